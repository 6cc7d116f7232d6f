#include "solve/training/data_fit.hpp"

namespace jetpinn::solver {

bool DataFit::has_settled(const problem::Problem& problem, const std::vector<double>& losses,
                          std::int64_t step) {
  constexpr double kImprovement = 0.98;
  constexpr double kAsClose = 3;
  if (!has_data(problem)) return true;
  double squares = 0;
  for (int term = 0; term < std::ssize(losses); ++term) {
    if (problem.term_points(term).is_data)
      squares += losses[term] / problem.model().terms[term].stages;
  }
  if (first_step_ < 0) first_step_ = step;
  if (std::sqrt(squares) < kImprovement * lowest_) {
    lowest_ = std::sqrt(squares);
    improved_at_ = step;
  }
  const bool is_level = 5 * (step - improved_at_) > step - first_step_;
  const bool is_close = std::sqrt(squares) <= kAsClose * worst_residual(problem, losses);
  at_noise_ = is_level && !is_close;
  return settled_ = is_level || is_close;
}

void DataFit::qualify(Verdict& verdict) const {
  if (settled_ || !verdict.converged) return;
  verdict.converged = false;
  verdict.assessment += ", but the fit to the data is still improving";
}

}  // namespace jetpinn::solver
