#pragma once

#include <span>
#include <vector>

namespace jetpinn::backend {

/// Names one of a backend's vectors. Each has one entry for each parameter, and stays in the
/// backend's memory and precision.
using VectorId = int;

enum class Gram {
  OfColumns,  // JᵀJ, with a row for each parameter
  OfRows,     // JJᵀ, with a row for each residual
};

/// The derivatives J of all residuals by all parameters, and the dense algebra on them. The rows go
/// term after term, each in the order of `Backend::residuals`, without weights or multipliers.
/// The matrices are double in either precision and stay in the backend's memory. Failures throw
/// RunError.
class Jacobian {
 public:
  Jacobian() = default;
  Jacobian(const Jacobian&) = delete;
  Jacobian& operator=(const Jacobian&) = delete;
  virtual ~Jacobian() = default;

  /// Computes J on the backend's present points, of which Gram::OfRows needs at least one. Returns
  /// each row's squared norm.
  virtual std::vector<double> evaluate(VectorId parameters) = 0;

  /// Multiplies each row of J by its scale, and forms a Gram matrix of the result. Once for each
  /// `evaluate`, and before all of the following.
  virtual void form_gram(std::span<const double> row_scales, Gram gram) = 0;
  virtual bool forms_gram_of_rows() const { return true; }

  /// The Gram matrix's lower triangle, row by row, so that ranks can sum theirs.
  virtual std::vector<double> read_gram() = 0;
  virtual void write_gram(std::span<const double> triangle) = 0;

  virtual std::vector<double> times(std::span<const double> by_parameter) = 0;
  virtual std::vector<double> transposed_times(std::span<const double> by_row) = 0;

  /// Factors the Gram matrix plus damping · I by Cholesky, as often as wanted. False if that is not
  /// positive definite, or not finite.
  virtual bool factor(double damping) = 0;

  /// The inverse of the matrix last factored, times `right`.
  virtual std::vector<double> solve(std::span<const double> right) = 0;
};

}  // namespace jetpinn::backend
