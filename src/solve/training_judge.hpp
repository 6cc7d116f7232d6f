#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "problem/problem.hpp"

namespace jetpinn::solver {

inline constexpr std::size_t kMostFreshPoints = 1 << 17;  // for each term

struct Verdict {
  std::vector<double> losses;  // by term, on fresh points
  bool converged = false;
  std::string assessment;            // how the losses stand against the tolerance, as a clause
  std::optional<std::string> fault;  // where a residual is not finite
};

/// Decides whether parameters meet the tolerance, on points that training has not seen.
///
/// Equations are not scaled, so on a long axis or for a faint field any network at all has a small
/// residual. The default tolerance therefore comes with a second bound for each term: a hundredth
/// of an untrained network's residual, shrunk further if a field varies by less than 1.
class Judge {
 public:
  /// `backend` is the judge's own.
  Judge(const problem::Problem& problem, std::unique_ptr<backend::Backend> backend);

  /// Each term's loss, on new points at every call.
  std::vector<double> fresh_losses(const std::vector<double>& parameters);

  /// On the same points as the last call of `fresh_losses`, for a fair comparison.
  std::vector<double> losses_on_same_points(const std::vector<double>& parameters);

  std::optional<double> tolerance() const { return tolerance_; }

  /// A quick test of training losses, which fresh points will hardly beat.
  bool is_worth_judging(const std::vector<double>& losses) const;
  Verdict judge(const std::vector<double>& parameters);

 private:
  bool can_converge() const { return tolerance_ && !missing_condition_ && !zero_is_a_solution_; }
  ir::Points latest_draw(int term) const;
  std::vector<double> untrained_residuals();
  double bound(std::size_t term, double variation) const;

  const problem::Problem& problem_;
  std::unique_ptr<backend::Backend> backend_;
  std::optional<double> tolerance_;
  std::vector<double> untrained_;  // RMS residuals by term; empty under the user's own tolerance
  std::optional<std::string> missing_condition_;
  bool zero_is_a_solution_ = false;
  std::int64_t draws_ = 0;
};

}  // namespace jetpinn::solver
