#pragma once

#include <cublas_v2.h>

namespace jetpinn::cuda {

struct CublasLibrary {
  decltype(&cublasCreate_v2) create;
  decltype(&cublasDestroy_v2) destroy;
  decltype(&cublasSetStream_v2) set_stream;
  decltype(&cublasSetWorkspace_v2) set_workspace;
  decltype(&cublasSgemm_v2) sgemm;
  decltype(&cublasDgemm_v2) dgemm;
  decltype(&cublasGetStatusString) status_string;
};

/// Loads cuBLAS on first use: linking it would slow every start, and most runs never need it.
const CublasLibrary& cublas_library();

}  // namespace jetpinn::cuda
