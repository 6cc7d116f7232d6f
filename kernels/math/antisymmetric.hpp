#pragma once

// An antisymmetric RNN multiplies by W - Wᵀ - γI, where the parameters W are strictly upper
// triangular. Backends form that matrix once for each pass, and fold its gradient back.

#include "kernels/math/lane.hpp"

namespace jetpinn::math {

struct Antisymmetric {
  int size;
  int triangle;  // where W's entries above the diagonal start among the weights, row by row
  int matrix;    // where the whole matrix starts; its diagonal is constant

  /// For row < column.
  JETPINN_INLINE int parameter(int row, int column) const {
    return triangle + row * (2 * size - row - 1) / 2 + column - row - 1;
  }
  JETPINN_INLINE int entry(int row, int column) const { return matrix + row * size + column; }

  template <class Real>
  JETPINN_INLINE void form(int row, int column, const Real* parameters, Real* weights) const {
    weights[entry(row, column)] = parameters[parameter(row, column)];
    weights[entry(column, row)] = -parameters[parameter(row, column)];
  }

  /// The parameter's gradient, from that of the weights.
  template <class Gradient>
  JETPINN_INLINE auto fold(int row, int column, const Gradient& gradient) const {
    return gradient[entry(row, column)] - gradient[entry(column, row)];
  }

  template <class Gradient>
  JETPINN_INLINE void fold_all(const Gradient& gradient) const {
    for (int row = 0; row < size; ++row) {
      for (int column = row + 1; column < size; ++column) {
        gradient[parameter(row, column)] = fold(row, column, gradient);
      }
    }
  }
};

}  // namespace jetpinn::math
