// cuBLAS as plain loops, with its rules for sizes and strides.

#include <cstdint>

#include "backend/cuda/cublas_library.hpp"
#include "tests/emulator/machine/device_memory.hpp"

struct cublasContext {
  cudaStream_t stream = nullptr;
  void* workspace = nullptr;
};

namespace {

using jetpinn::emulator::device_memory;

/// Column-major, and `rows` × `columns` after the operation.
template <class Real>
struct Operand {
  Real* first;
  int rows;
  int columns;
  int stride;
  cublasOperation_t operation;

  Real& at(std::size_t row, std::size_t column) const {
    return operation == CUBLAS_OP_N ? first[row + column * stride] : first[column + row * stride];
  }

  bool is_valid() const {
    return rows > 0 && columns > 0 && stride >= (operation == CUBLAS_OP_N ? rows : columns) &&
           device_memory().holds(first, (&at(rows - 1, columns - 1) + 1 - first) * sizeof(Real));
  }
};

template <class Real>
cublasStatus_t gemm(cublasHandle_t handle, cublasOperation_t a_operation,
                    cublasOperation_t b_operation, int m, int n, int k, const Real* alpha,
                    const Real* a_first, int lda, const Real* b_first, int ldb, const Real* beta,
                    Real* c_first, int ldc) {
  const Operand<const Real> a{a_first, m, k, lda, a_operation};
  const Operand<const Real> b{b_first, k, n, ldb, b_operation};
  const Operand<Real> c{c_first, m, n, ldc, CUBLAS_OP_N};
  // Without a workspace the real library may allocate, which a graph must not depend on.
  if (!a.is_valid() || !b.is_valid() || !c.is_valid() || handle->workspace == nullptr) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  const auto multiply = [a, b, c, scale = *alpha, kept = *beta] {
    for (int column = 0; column < c.columns; ++column) {
      for (int row = 0; row < c.rows; ++row) {
        Real sum = 0;
        for (int i = 0; i < a.columns; ++i) sum += a.at(row, i) * b.at(i, column);
        c.at(row, column) = kept == 0 ? scale * sum : scale * sum + kept * c.at(row, column);
      }
    }
  };
  const cudaError_t status = jetpinn::emulator::launch_plain(handle->stream, multiply);
  return status == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

cublasStatus_t create(cublasHandle_t* handle) {
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t destroy(cublasHandle_t handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t set_stream(cublasHandle_t handle, cudaStream_t stream) {
  *handle = {stream, nullptr};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t set_workspace(cublasHandle_t handle, void* workspace, std::size_t bytes) {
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
  static const CublasLibrary functions{create,      destroy,      set_stream,   set_workspace,
                                       gemm<float>, gemm<double>, status_string};
  return functions;
}
