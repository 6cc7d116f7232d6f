#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "problem/problem.hpp"

namespace jetpinn::solver {

/// Decides whether parameters meet the tolerance, on points that training has not seen.
class Judge {
 public:
  /// `backend` is the judge's own. A `relative` tolerance shrinks with a problem whose conditions
  /// and forcing are smaller than 1, which a network could otherwise meet by being zero.
  Judge(const problem::Problem& problem, std::unique_ptr<backend::Backend> backend,
        std::optional<double> tolerance, bool relative);

  /// Each term's loss, on new points at every call.
  std::vector<double> fresh_losses(std::span<const double> parameters);

  /// On the same points as the last call of `fresh_losses`, for a fair comparison.
  std::vector<double> losses_on_same_points(std::span<const double> parameters);

  std::optional<double> tolerance() const { return tolerance_; }
  bool accepts(const std::vector<double>& losses) const;

  /// How the losses stand against the tolerance, as a clause.
  std::string assess(const std::vector<double>& losses) const;

 private:
  const problem::Problem& problem_;
  std::unique_ptr<backend::Backend> backend_;
  std::optional<double> tolerance_;
  bool zero_is_a_solution_ = false;
  std::int64_t draws_ = 0;
};

}  // namespace jetpinn::solver
