#include "backend/cuda/libraries.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "jetpinn/error.hpp"

namespace jetpinn::cuda {
namespace {

class SharedObject {
 public:
  /// `need` says who needs what.
  SharedObject(const char* name, int version, const char* need)
      : need_(need),
        handle_(loaded(dlopen(fmt::format("lib{}.so.{}", name, version).c_str(), RTLD_NOW))) {}

  template <class Function>
  void bind(Function& function, const char* name) const {
    function = reinterpret_cast<Function>(loaded(dlsym(handle_, name)));
  }

 private:
  void* loaded(void* result) const {
    if (result != nullptr) return result;
    throw RunError(fmt::format("{} on a GPU: {}; add its folder to LD_LIBRARY_PATH, or use the CPU",
                               need_, dlerror()));
  }

  const char* need_;
  void* handle_;
};

CublasLibrary load_cublas() {
  const SharedObject library("cublas", CUBLAS_VER_MAJOR,
                             "wide layers and Levenberg-Marquardt need cuBLAS");
  CublasLibrary functions{};
  library.bind(functions.create, "cublasCreate_v2");
  library.bind(functions.destroy, "cublasDestroy_v2");
  library.bind(functions.set_stream, "cublasSetStream_v2");
  library.bind(functions.set_workspace, "cublasSetWorkspace_v2");
  library.bind(functions.sgemm, "cublasSgemm_v2");
  library.bind(functions.dgemm, "cublasDgemm_v2");
  library.bind(functions.dsyrk, "cublasDsyrk_v2_64");
  library.bind(functions.dgemv, "cublasDgemv_v2_64");
  library.bind(functions.status_string, "cublasGetStatusString");
  return functions;
}

CusolverLibrary load_cusolver() {
  const SharedObject library("cusolver", CUSOLVER_VER_MAJOR, "Levenberg-Marquardt needs cuSOLVER");
  CusolverLibrary functions{};
  library.bind(functions.create, "cusolverDnCreate");
  library.bind(functions.destroy, "cusolverDnDestroy");
  library.bind(functions.set_stream, "cusolverDnSetStream");
  library.bind(functions.create_options, "cusolverDnCreateParams");
  library.bind(functions.destroy_options, "cusolverDnDestroyParams");
  library.bind(functions.potrf_workspace, "cusolverDnXpotrf_bufferSize");
  library.bind(functions.potrf, "cusolverDnXpotrf");
  library.bind(functions.potrs, "cusolverDnXpotrs");
  return functions;
}

}  // namespace

const CublasLibrary& cublas_library() {
  static const CublasLibrary functions = load_cublas();
  return functions;
}

const CusolverLibrary& cusolver_library() {
  static const CusolverLibrary functions = load_cusolver();
  return functions;
}

}  // namespace jetpinn::cuda
