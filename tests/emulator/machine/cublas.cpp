// cuBLAS as plain loops, with its rules for sizes and strides.

#include <cstdint>

#include "backend/cuda/libraries.hpp"
#include "tests/emulator/machine/operand.hpp"
#include "tests/emulator/machine/state.hpp"

struct cublasContext {
  cudaStream_t stream = nullptr;
  void* workspace = nullptr;
};

namespace {

using jetpinn::emulator::begin_call;
using jetpinn::emulator::device_memory;
using jetpinn::emulator::Operand;
using std::int64_t;

/// c = alpha a b + beta c, in the entries that `wanted(row, column)` names.
template <class Real, class Wanted>
cublasStatus_t product(cublasHandle_t handle, Real alpha, Operand<const Real> a,
                       Operand<const Real> b, Real beta, Operand<Real> c, Wanted wanted) {
  // Without a workspace the real library may allocate, which a graph must not depend on.
  if (!a.is_valid() || !b.is_valid() || !c.is_valid() || handle->workspace == nullptr) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  const auto multiply = [=] {
    for (int64_t column = 0; column < c.columns; ++column) {
      for (int64_t row = 0; row < c.rows; ++row) {
        if (!wanted(row, column)) continue;
        Real sum = 0;
        for (int64_t i = 0; i < a.columns; ++i) sum += a.at(row, i) * b.at(i, column);
        c.at(row, column) = beta == 0 ? alpha * sum : alpha * sum + beta * c.at(row, column);
      }
    }
  };
  const cudaError_t status = jetpinn::emulator::launch_plain(handle->stream, multiply);
  return status == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

constexpr auto kEverywhere = [](int64_t /*row*/, int64_t /*column*/) { return true; };

template <class Real>
cublasStatus_t gemm(cublasHandle_t handle, cublasOperation_t a_operation,
                    cublasOperation_t b_operation, int m, int n, int k, const Real* alpha,
                    const Real* a, int lda, const Real* b, int ldb, const Real* beta, Real* c,
                    int ldc) {
  return product<Real>(handle, *alpha, {a, m, k, lda, a_operation == CUBLAS_OP_T},
                       {b, k, n, ldb, b_operation == CUBLAS_OP_T}, *beta, {c, m, n, ldc},
                       kEverywhere);
}

cublasStatus_t syrk(cublasHandle_t handle, cublasFillMode_t triangle, cublasOperation_t operation,
                    int64_t n, int64_t k, const double* alpha, const double* a, int64_t lda,
                    const double* beta, double* c, int64_t ldc) {
  const bool transposed = operation == CUBLAS_OP_T;
  return product<double>(handle, *alpha, {a, n, k, lda, transposed}, {a, k, n, lda, !transposed},
                         *beta, {c, n, n, ldc}, [triangle](int64_t row, int64_t column) {
                           return triangle == CUBLAS_FILL_MODE_LOWER ? row >= column
                                                                     : row <= column;
                         });
}

/// Unlike gemm's, its m and n are those of the matrix as it is stored.
cublasStatus_t gemv(cublasHandle_t handle, cublasOperation_t operation, int64_t m, int64_t n,
                    const double* alpha, const double* a, int64_t lda, const double* x,
                    int64_t x_step, const double* beta, double* y, int64_t y_step) {
  const bool transposed = operation == CUBLAS_OP_T;
  if (m == 0 || n == 0) return CUBLAS_STATUS_SUCCESS;  // as in BLAS, y stays as it is
  if (transposed) std::swap(m, n);
  return product<double>(handle, *alpha, {a, m, n, lda, transposed}, {x, n, 1, x_step, true}, *beta,
                         {y, m, 1, y_step, true}, kEverywhere);
}

cublasStatus_t create(cublasHandle_t* handle) {
  const cudaError_t status = jetpinn::emulator::create(handle);
  return status == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_ALLOC_FAILED;
}

cublasStatus_t destroy(cublasHandle_t handle) {
  jetpinn::emulator::destroy(handle);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t set_stream(cublasHandle_t handle, cudaStream_t stream) {
  if (begin_call() != cudaSuccess) return CUBLAS_STATUS_EXECUTION_FAILED;
  *handle = {stream, nullptr};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t set_workspace(cublasHandle_t handle, void* workspace, std::size_t bytes) {
  if (begin_call() != cudaSuccess) return CUBLAS_STATUS_EXECUTION_FAILED;
  const bool aligned = reinterpret_cast<std::uintptr_t>(workspace) % 256 == 0;
  if (!aligned || !device_memory().holds(workspace, bytes)) return CUBLAS_STATUS_INVALID_VALUE;
  handle->workspace = workspace;
  return CUBLAS_STATUS_SUCCESS;
}

const char* status_string(cublasStatus_t status) {
  return status == CUBLAS_STATUS_INVALID_VALUE ? "invalid value" : "execution failed";
}

}  // namespace

const jetpinn::cuda::CublasLibrary& jetpinn::cuda::cublas_library() {
  static const CublasLibrary functions{create,        destroy,     set_stream,
                                       set_workspace, gemm<float>, gemm<double>,
                                       syrk,          gemv,        status_string};
  return functions;
}
