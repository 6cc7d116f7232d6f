#pragma once

// Levenberg-Marquardt. With the scaled residuals r, their Jacobian J and the damping λ, write
//
//   S(b) = -(JᵀJ + λI)⁻¹ Jᵀb = -Jᵀ(JJᵀ + λI)⁻¹ b,
//
// of which the smaller matrix is factored, if the backend can form it. The Gauss-Newton step v =
// S(r) soon leaves a network's curved valley. So it is bent to second order (geodesic
// acceleration), and then corrected with the same factor until the residuals are the r + Jv that it
// aimed for. The damping slows those corrections down, which Anderson acceleration makes up for.

#include <memory>
#include <optional>
#include <vector>

#include "backend/backend.hpp"
#include "train/anderson.hpp"

namespace jetpinn::train {

class LevenbergMarquardt {
 public:
  using Vector = std::vector<double>;

  /// Uses the backend's vector after `parameters`.
  LevenbergMarquardt(backend::Backend& backend, backend::VectorId parameters, int terms);

  /// Takes up the backend's present points and parameters. Returns the rows' squared norms.
  Vector linearize();
  /// Unscaled, as of `linearize`.
  const Vector& residuals() const { return residuals_; }

  /// Once after each `linearize`, and before the following.
  void scale_rows(Vector scales);

  /// Lowers the sum of the scaled residuals' squares. False, with the parameters unchanged, if no
  /// damping that it tries does.
  bool step();

  /// Prepares the two calls below. False if the matrix is singular to rounding.
  bool factor(double damping);
  /// (JᵀJ + λI)⁻¹ b.
  Vector inverse_times(const Vector& by_parameter);
  /// How the minimum's b·θ moves with each unscaled residual.
  Vector sensitivities(const Vector& by_parameter);

  double damping() const { return damping_; }
  void set_damping(double damping) { damping_ = damping; }

  /// Spent so far in the dense algebra.
  double multiply_adds() const { return multiply_adds_; }
  /// Passes over all points so far, but for the Jacobian's.
  int passes() const { return passes_; }

 private:
  Vector all_residuals(backend::VectorId parameters);
  /// Its residuals are scaled.
  Trial try_step(Vector step);
  Vector descent(const Vector& by_row);
  Trial corrected_step(const Vector& residuals);

  backend::Backend& backend_;
  std::unique_ptr<backend::Jacobian> jacobian_;
  backend::VectorId parameters_;
  backend::VectorId trial_;
  int terms_;
  double damping_ = 1;
  double factored_damping_ = 1;
  backend::Gram gram_ = backend::Gram::OfColumns;
  Vector start_;
  Vector residuals_;
  Vector scales_;
  double multiply_adds_ = 0;
  int passes_ = 0;
};

}  // namespace jetpinn::train
