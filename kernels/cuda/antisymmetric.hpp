#pragma once

// The kernels before and after a pass through antisymmetric layers. Along x, the grid has a thread
// for each entry of the largest matrix.

#include "kernels/cuda/launch.hpp"
#include "kernels/math/antisymmetric.hpp"

namespace jetpinn::cuda {

struct AntisymmetricList {
  const math::Antisymmetric* matrices;
  int count;
};

template <class Real>
struct FormMatrices {
  AntisymmetricList list;
  const Real* parameters;
  Real* weights;

  Kernel<FormMatrices> kernel() const;
};

/// Writes the triangles' gradients, in one row for each y of the grid.
template <class Real>
struct FoldGradients {
  AntisymmetricList list;
  Real* rows;
  int stride;

  Kernel<FoldGradients> kernel() const;
};

}  // namespace jetpinn::cuda
