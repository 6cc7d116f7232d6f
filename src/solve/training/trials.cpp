#include "solve/training/trials.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "problem/options.hpp"
#include "solve/training/data_fit.hpp"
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
  return fmt::format("{} at frequency {:.3g}", problem::activations().word(first.activation),
                     first.frequency.value_or(1));
}

bool is_ahead(const Attempt& one, const Attempt& other) {
  if (one.fault().has_value() != other.fault().has_value()) return !one.fault();
  // Where both fit the data about equally, the closer one may only have fitted more of the noise,
  // and the one with the lower residual a smoother solution. So a challenger must win on both.
  constexpr double kAlike = 1.5;
  const problem::Problem& problem = one.problem();
  const double ratio =
      data_residual(problem, one.best_losses()) / data_residual(problem, other.best_losses());
  if (ratio < kAlike && ratio > 1 / kAlike) {
    constexpr double kClearLead = 3;
    return ratio <= 1 && kClearLead * worst_residual(problem, one.best_losses()) <
                             worst_residual(problem, other.best_losses());
  }
  return one.score() < other.score();
}

void advance(Attempt& attempt, int steps, const Journal& journal) {
  constexpr int kStepsPerLook = 5;
  for (; steps > 0 && !is_enough(attempt) && !attempt.fault() && !journal.stop();
       steps -= kStepsPerLook) {
    attempt.iterate(kStepsPerLook);
  }
}

math::Activation activation_of(const Attempt& attempt) {
  return attempt.problem().architectures().front().activation;
}

using Field = std::vector<std::unique_ptr<Attempt>>;  // the leader first

double multiply_adds(const Field& field) {
  double sum = 0;
  for (const auto& attempt : field) sum += attempt->multiply_adds();
  return sum;
}

bool is_decided(const Field& field, const Journal& journal) {
  constexpr double kMostMultiplyAdds = 2e11;
  return journal.stop() || is_enough(*field.front()) || multiply_adds(field) > kMostMultiplyAdds;
}

Field first_round(const problem::Problem& problem, const DescentState& state, std::uint64_t seed,
                  Journal& journal) {
  constexpr int kSteps = 40;
  constexpr double kPromising = 1e-3;
  using enum math::Activation;
  // tanh follows fronts, and sines follow waves.
  constexpr Start kStarts[] = {{Tanh, kFirstFrequency}, {Sin, 8}, {Sin, 2}, {Sin, 32}, {Sin, 128}};
  const bool has_mlp = std::ranges::count(problem.architectures(), network::Kind::Mlp,
                                          &network::Architecture::kind) > 0;

  Field field;
  for (const Start start : kStarts) {
    // High frequencies are for when the others fail, and only while each takes the lead.
    const bool is_high = start.frequency > 8;
    if (is_high && field.front()->score() < kPromising) break;
    field.push_back(std::make_unique<Attempt>(problem.with_architectures(started(problem, start)),
                                              std::vector<double>(), seed, state, journal));
    advance(*field.back(), kSteps, journal);
    const bool leads = is_ahead(*field.back(), *field.front());
    if (leads) std::swap(field.front(), field.back());
    if (!has_mlp || is_decided(field, journal) || (is_high && !leads)) break;
  }
  return field;
}

/// Activations differ most in their later progress, so a close race between two runs on.
void second_round(Field& field, const Journal& journal) {
  constexpr int kSteps = 30;
  constexpr double kClose = 5;
  std::unique_ptr<Attempt>* rival = nullptr;
  for (std::unique_ptr<Attempt>& attempt : field) {
    if (activation_of(*attempt) == activation_of(*field.front())) continue;
    if (rival == nullptr || is_ahead(*attempt, **rival)) rival = &attempt;
  }
  if (rival == nullptr || (*rival)->score() > kClose * field.front()->score()) return;
  advance(*field.front(), kSteps, journal);
  if (!is_enough(*field.front())) advance(**rival, kSteps, journal);
  if (is_ahead(**rival, *field.front())) std::swap(field.front(), *rival);
}

}  // namespace

std::unique_ptr<Attempt> best_start(const problem::Problem& problem, const DescentState& state,
                                    std::uint64_t seed, Journal& journal, double& spent) {
  Field field = first_round(problem, state, seed, journal);
  second_round(field, journal);
  spent += multiply_adds(field) - field.front()->multiply_adds();
  std::vector<std::string> scores;
  for (const auto& attempt : field) {
    scores.push_back(fmt::format("{} ({:.1e} after {} steps)", describe(*attempt), attempt->score(),
                                 attempt->iterations()));
  }
  if (field.size() > 1) {
    journal.decide(fmt::format("going on with {}, ahead of {}", scores.front(),
                               fmt::join(scores.begin() + 1, scores.end(), ", ")));
  }
  return std::move(field.front());
}

}  // namespace jetpinn::solver
