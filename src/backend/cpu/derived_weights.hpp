#pragma once

#include <algorithm>
#include <vector>

#include "ir/model.hpp"

namespace jetpinn::backend {

/// Goes from the parameters to the weights that kernels read, and back for gradients.
template <class Real>
class DerivedWeights {
 public:
  explicit DerivedWeights(const ir::Model& model)
      : parameters_(model.parameter_count),
        count_(model.weight_count()),
        antisymmetric_(model.antisymmetric) {
    if (model.derived.empty()) return;
    weights_.resize(count_);
    std::copy(model.derived.begin(), model.derived.end(), weights_.begin() + parameters_);
  }

  int count() const { return count_; }
  const std::vector<math::Antisymmetric>& antisymmetric() const { return antisymmetric_; }

  const Real* from(const Real* parameters) {
    if (weights_.empty()) return parameters;
    std::copy_n(parameters, parameters_, weights_.begin());
    for (const math::Antisymmetric& matrix : antisymmetric_) {
      for (int row = 0; row < matrix.size; ++row) {
        for (int column = row + 1; column < matrix.size; ++column) {
          matrix.form(row, column, parameters, weights_.data());
        }
      }
    }
    return weights_.data();
  }

  /// Leaves the parameters' gradient, and zeros after it.
  void fold(Real* gradient) const {
    for (const math::Antisymmetric& matrix : antisymmetric_) matrix.fold_all(gradient);
    std::fill(gradient + parameters_, gradient + count_, Real(0));
  }

 private:
  int parameters_;
  int count_;
  std::vector<math::Antisymmetric> antisymmetric_;
  std::vector<Real> weights_;
};

}  // namespace jetpinn::backend
