#pragma once

// cuBLAS and cuSOLVER are loaded on first use: linking them would slow every start.

#include <cublas_v2.h>
#include <cusolverDn.h>

namespace jetpinn::cuda {

/// Of a row-major matrix, in the terms of the libraries, which are column-major.
inline constexpr cublasFillMode_t kUpperTriangle = CUBLAS_FILL_MODE_LOWER;

struct CublasLibrary {
  decltype(&cublasCreate_v2) create;
  decltype(&cublasDestroy_v2) destroy;
  decltype(&cublasSetStream_v2) set_stream;
  decltype(&cublasSetWorkspace_v2) set_workspace;
  decltype(&cublasSgemm_v2) sgemm;
  decltype(&cublasDgemm_v2) dgemm;
  decltype(&cublasDsyrk_v2_64) dsyrk;
  decltype(&cublasDgemv_v2_64) dgemv;
  decltype(&cublasGetStatusString) status_string;
};

struct CusolverLibrary {
  decltype(&cusolverDnCreate) create;
  decltype(&cusolverDnDestroy) destroy;
  decltype(&cusolverDnSetStream) set_stream;
  decltype(&cusolverDnCreateParams) create_options;
  decltype(&cusolverDnDestroyParams) destroy_options;
  decltype(&cusolverDnXpotrf_bufferSize) potrf_workspace;
  decltype(&cusolverDnXpotrf) potrf;
  decltype(&cusolverDnXpotrs) potrs;
};

const CublasLibrary& cublas_library();
const CusolverLibrary& cusolver_library();

}  // namespace jetpinn::cuda
