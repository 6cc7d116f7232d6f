#include "solve/training/trials.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "problem/options.hpp"
#include "solve/training/defaults.hpp"

namespace jetpinn::solver {
namespace {

struct Start {
  math::Activation activation;
  double frequency;
};

std::vector<network::Architecture> started(const problem::Problem& problem, Start start) {
  std::vector<network::Architecture> architectures = problem.architectures();
  for (std::size_t k = 0; k < architectures.size(); ++k) {
    network::Architecture& each = architectures[k];
    if (each.kind != network::Kind::Mlp) continue;
    if (each.free_activation) each.activation = start.activation;
    // The same spread of a neuron's input, however many inputs add up to it.
    each.frequency =
        start.frequency * std::sqrt(2.0 / std::max(2, problem.model().networks[k].inputs));
  }
  return architectures;
}

/// Whether the goal is so close that other starts would only cost time.
bool is_enough(const Attempt& attempt) {
  return attempt.score() <= attempt.problem().plan().tolerance.value_or(1e-6);
}

std::string describe(const Attempt& attempt) {
  const network::Architecture& first = attempt.problem().architectures().front();
  return fmt::format("{} at frequency {:.2g}", problem::activations().word(first.activation),
                     first.frequency.value_or(1));
}

}  // namespace

std::unique_ptr<Attempt> best_start(const problem::Problem& problem, const DescentState& state,
                                    std::uint64_t seed, Journal& journal, double& spent) {
  constexpr int kSteps = 40;
  constexpr double kPromising = 1e-3;
  constexpr double kMostMultiplyAdds = 2e11;
  using enum math::Activation;
  // tanh follows fronts, and sines follow waves.
  constexpr Start kStarts[] = {{Tanh, kFirstFrequency}, {Sin, 8}, {Sin, 2}, {Sin, 32}, {Sin, 128}};
  const auto is_mlp = [](const network::Architecture& each) {
    return each.kind == network::Kind::Mlp;
  };

  std::unique_ptr<Attempt> best;
  std::string scores;
  const double spent_before = spent;
  for (const Start start : kStarts) {
    if (best && (journal.stop() || is_enough(*best) ||
                 std::ranges::none_of(problem.architectures(), is_mlp)))
      break;
    if (best && spent - spent_before + best->multiply_adds() > kMostMultiplyAdds) break;
    // High frequencies are for when the others fail, and only while each does better than the last.
    if (best && start.frequency > 8 && (best->score() < kPromising)) break;
    auto next = std::make_unique<Attempt>(problem.with_architectures(started(problem, start)),
                                          std::vector<double>(), seed, state, journal);
    while (next->iterations() < kSteps && !is_enough(*next) && !next->fault() && !journal.stop())
      next->iterate(kSteps / 8);
    scores += fmt::format("{}{} ({:.1e})", best ? ", " : "", describe(*next), next->score());
    const bool wins = !best || (best->fault() && !next->fault()) ||
                      (!next->fault() && next->score() < best->score());
    if (wins) std::swap(best, next);
    if (next) spent += next->multiply_adds();
    if (start.frequency > 8 && !wins) break;
  }
  if (best->problem().architectures().front().frequency) {
    journal.decide(fmt::format("tried {}; going on with {}", scores, describe(*best)));
  }
  return best;
}

}  // namespace jetpinn::solver
