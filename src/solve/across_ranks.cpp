#include "solve/across_ranks.hpp"

#include <fmt/core.h>

#include <string>
#include <tuple>
#include <utility>

#include "mpi/broadcast.hpp"
#include "mpi/together.hpp"
#include "solve/api_data.hpp"
#include "solve/checkpoint_identity.hpp"
#include "solve/model_file.hpp"

namespace jetpinn::solver {
namespace {

/// The bindings stop compiling when a struct gains a member.
struct RunMembers {
  auto operator()(RunRecord& run) const {
    return std::tie(run.summary, run.history, run.histograms);
  }
  auto operator()(Summary& summary) const {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q] = summary;
    return std::tie(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q);
  }
  auto operator()(TermSummary& term) const {
    auto& [a, b, c, d] = term;
    return std::tie(a, b, c, d);
  }
  auto operator()(FieldSummary& field) const {
    auto& [a, b, c] = field;
    return std::tie(a, b, c);
  }
  auto operator()(UnknownSummary& unknown) const {
    auto& [a, b, c, d] = unknown;
    return std::tie(a, b, c, d);
  }
  auto operator()(WorstResidual& worst) const {
    auto& [a, b, c] = worst;
    return std::tie(a, b, c);
  }
  auto operator()(WorstResidual::Coordinate& coordinate) const {
    auto& [a, b] = coordinate;
    return std::tie(a, b);
  }
  auto operator()(WindowSummary& window) const {
    auto& [a, b, c] = window;
    return std::tie(a, b, c);
  }
  auto operator()(NetworkSummary& network) const {
    auto& [a, b, c, d, e] = network;
    return std::tie(a, b, c, d, e);
  }
  auto operator()(HistoryRow& row) const {
    auto& [a, b, c, d, e, f] = row;
    return std::tie(a, b, c, d, e, f);
  }
  auto operator()(GradientHistogram& histogram) const {
    auto& [a, b, c, d, e] = histogram;
    return std::tie(a, b, c, d, e);
  }
};

/// All settings but the reference and the time, of which each rank may reckon its own remainder.
std::string all_that_counts(const problem::Problem& problem) {
  const ir::TrainingPlan plan = problem.plan();
  std::string text = fmt::format("{}{}", Identity(problem).text(), plan.tolerance.value_or(0));
  for (const ir::TrainingStage& stage : plan.stages) text += fmt::format(" {}", stage.steps);
  return text;
}

}  // namespace

void require_same_problem(const Ranks& ranks, const Problem& problem) {
  std::string own;
  ranks.together([&] { own = all_that_counts(Access::data(problem).problem); });
  const std::string first = ranks.from_first(own);
  ranks.together([&] {
    if (own == first) return;
    throw InputError(
        "its problem is not that of rank 0; ranks that share a run need the same file, data, "
        "settings and seed");
  });
}

Solution spread_solution(mpi::Link& link, const Problem& problem, std::optional<Solution> solution,
                         int threads) {
  std::string model;
  RunRecord run{problem, {}, {}, {}};
  mpi::together(link, [&] {
    if (!solution) return;
    model = solution->model_bytes();
    run = Access::data(*solution).run.value_or(run);
  });
  mpi::broadcast(link, model);
  mpi::broadcast(link, run, RunMembers());
  mpi::together(link, [&] {
    if (solution) return;
    solution = Access::solution(std::make_shared<const SolutionData>(
        decode_model(model, "the model of rank 0"), threads, std::move(run)));
  });
  return *solution;
}

}  // namespace jetpinn::solver
