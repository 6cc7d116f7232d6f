#include "solve/training_judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace jetpinn::solver {
namespace {

/// The index of the largest loss, or of a NaN.
std::size_t worst_term(const std::vector<double>& losses) {
  std::size_t worst = 0;
  for (std::size_t term = 0; term < losses.size(); ++term) {
    if (std::isnan(losses[term]) || losses[term] > losses[worst]) worst = term;
  }
  return worst;
}

double worst_residual(const std::vector<double>& losses) {
  return std::sqrt(losses[worst_term(losses)]);
}

}  // namespace

Judge::Judge(const problem::Problem& problem, std::unique_ptr<backend::Backend> backend,
             std::optional<double> tolerance, bool relative)
    : problem_(problem), backend_(std::move(backend)), tolerance_(tolerance) {
  backend_->reserve_vectors(1);
  if (!tolerance_) return;
  const std::vector<double> zero(problem.model().parameter_count);
  const double forcing = worst_residual(fresh_losses(zero));
  zero_is_a_solution_ = forcing == 0;
  if (relative && forcing > 0 && forcing < 1) *tolerance_ *= forcing;
}

std::vector<double> Judge::fresh_losses(std::span<const double> parameters) {
  // Enough points to find a thin layer that a small batch misses, and few enough to be quick.
  constexpr std::size_t kFewest = 1 << 14;
  constexpr std::size_t kMost = 1 << 17;
  const std::size_t terms = problem_.model().terms.size();
  const std::size_t fewest = std::min(kFewest, 8 * kFewest / terms);
  for (int term = 0; term < static_cast<int>(terms); ++term) {
    const problem::TermPoints& points = problem_.term_points(term);
    const std::size_t count =
        points.exhaustive ? points.count : std::clamp(2 * points.count, fewest, kMost);
    backend_->set_points(
        term, problem_.sample(
                  term, {problem_.plan().seed, problem::Stream::Validation, draws_, 1, count}));
  }
  ++draws_;
  return losses_on_same_points(parameters);
}

std::vector<double> Judge::losses_on_same_points(std::span<const double> parameters) {
  backend_->write(0, parameters);
  return backend_->losses(0);
}

bool Judge::accepts(const std::vector<double>& losses) const {
  return tolerance_ && !zero_is_a_solution_ && worst_residual(losses) <= *tolerance_;
}

std::string Judge::assess(const std::vector<double>& losses) const {
  std::string clause =
      fmt::format("the largest RMS residual on fresh points is {:.2e} ({})", worst_residual(losses),
                  problem_.model().terms[worst_term(losses)].name);
  if (zero_is_a_solution_) {
    return clause +
           ", but zero meets every equation and condition, so a small residual proves nothing: add "
           "a condition that rules zero out";
  }
  if (!tolerance_) return clause;
  return fmt::format("{}, {} the tolerance {:.2e}", clause, accepts(losses) ? "within" : "above",
                     *tolerance_);
}

}  // namespace jetpinn::solver
