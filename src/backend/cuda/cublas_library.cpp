#include "backend/cuda/cublas_library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "jetpinn/error.hpp"

namespace jetpinn::cuda {
namespace {

void* loaded(void* result) {
  if (result != nullptr) return result;
  throw RunError(fmt::format(
      "wide layers need cuBLAS: {}; add its folder to LD_LIBRARY_PATH, or lower network.width",
      dlerror()));
}

CublasLibrary load() {
  void* library =
      loaded(dlopen(fmt::format("libcublas.so.{}", CUBLAS_VER_MAJOR).c_str(), RTLD_NOW));
  const auto bind = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(loaded(dlsym(library, name)));
  };
  CublasLibrary functions{};
  bind(functions.create, "cublasCreate_v2");
  bind(functions.destroy, "cublasDestroy_v2");
  bind(functions.set_stream, "cublasSetStream_v2");
  bind(functions.set_workspace, "cublasSetWorkspace_v2");
  bind(functions.sgemm, "cublasSgemm_v2");
  bind(functions.dgemm, "cublasDgemm_v2");
  bind(functions.status_string, "cublasGetStatusString");
  return functions;
}

}  // namespace

const CublasLibrary& cublas_library() {
  static const CublasLibrary functions = load();
  return functions;
}

}  // namespace jetpinn::cuda
