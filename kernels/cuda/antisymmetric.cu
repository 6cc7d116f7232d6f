#include "kernels/cuda/antisymmetric.hpp"

#include <cstdint>

#include "kernels/cuda/block.cuh"

namespace jetpinn::cuda {
namespace {

/// Calls `visit(matrix, row, column)` for this thread's entry of each matrix, if that is above
/// the diagonal.
template <class Visit>
__device__ __forceinline__ void for_each_parameter(AntisymmetricList list, Visit visit) {
  const int entry = block_index() * kThreads + thread_index();
  for (int i = 0; i < list.count; ++i) {
    const math::Antisymmetric matrix = list.matrices[i];
    const int row = entry / matrix.size;
    const int column = entry % matrix.size;
    if (row < column) visit(matrix, row, column);
  }
}

template <class Real>
__global__ void __launch_bounds__(kThreads) form_matrices(const FormMatrices<Real> arguments) {
  for_each_parameter(arguments.list, [&](math::Antisymmetric matrix, int row, int column) {
    matrix.form(row, column, arguments.parameters, arguments.weights);
  });
}

template <class Real>
__global__ void __launch_bounds__(kThreads) fold_gradients(const FoldGradients<Real> arguments) {
  Real* gradient = arguments.rows + std::int64_t{blockIdx.y} * arguments.stride;
  for_each_parameter(arguments.list, [&](math::Antisymmetric matrix, int row, int column) {
    gradient[matrix.parameter(row, column)] = matrix.fold(row, column, gradient);
  });
}

}  // namespace

template <class Real>
Kernel<FormMatrices<Real>> FormMatrices<Real>::kernel() const {
  return form_matrices<Real>;
}

template <class Real>
Kernel<FoldGradients<Real>> FoldGradients<Real>::kernel() const {
  return fold_gradients<Real>;
}

template struct FormMatrices<float>;
template struct FormMatrices<double>;
template struct FoldGradients<float>;
template struct FoldGradients<double>;

}  // namespace jetpinn::cuda
