// Stands in for the CUDA backend in a build without it.

#include "backend/cuda/cuda_backend.hpp"

#include "jetpinn/error.hpp"

namespace jetpinn::backend {

CudaDevices find_cuda_devices() {
  return {{}, "this build has no CUDA; build again with nvcc on the PATH"};
}

std::unique_ptr<Backend> make_cuda_backend(const ir::Model& /*model*/, ir::Precision /*precision*/,
                                           Schedule /*schedule*/) {
  throw RunError("cannot use a GPU: " + find_cuda_devices().why_none);
}

}  // namespace jetpinn::backend
