#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "backend/cpu/worker_pool.hpp"
#include "backend/jacobian.hpp"
#include "kernels/cpu/kernels.hpp"

namespace jetpinn::backend {

/// The backend's side of a Jacobian.
struct RowSource {
  int parameters = 0;
  std::function<std::size_t()> count;
  /// Fills the matrix and the norms that it is pointed to.
  std::function<void(VectorId, const cpu::JacobianRows&)> fill;
};

/// BLAS and LAPACK run on the pool's threads rather than their own. Those would spin beside the
/// pool's, and their number belongs to the whole process.
std::unique_ptr<Jacobian> make_cpu_jacobian(RowSource rows, WorkerPool& pool);

}  // namespace jetpinn::backend
