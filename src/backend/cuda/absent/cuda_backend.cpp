// Stands in for the CUDA backend in a build without it.

#include "backend/cuda/cuda_backend.hpp"

#include "jetpinn/error.hpp"

namespace jetpinn::backend {
namespace {

[[noreturn]] void refuse() { throw RunError("cannot use a GPU: " + find_cuda_devices().why_none); }

}  // namespace

bool is_built_with_cuda() { return false; }

CudaDevices find_cuda_devices() {
  return {{}, "this build has no CUDA; build again with nvcc on the PATH"};
}

void take_cuda_device(int /*turn*/) { refuse(); }

double start_cuda_device() { refuse(); }

double cuda_workspace_bytes(const ir::Model& /*model*/, ir::Precision /*precision*/,
                            std::span<const std::int64_t> /*counts*/) {
  refuse();
}

std::unique_ptr<Backend> make_cuda_backend(const ir::Model& /*model*/, ir::Precision /*precision*/,
                                           Schedule /*schedule*/, const LaunchShape& /*shape*/) {
  refuse();
}

template <class Real>
std::unique_ptr<BatchRunner<Real>> make_cuda_runner(const BatchModels& /*models*/,
                                                    void* /*stream*/) {
  refuse();
}

template std::unique_ptr<BatchRunner<float>> make_cuda_runner(const BatchModels&, void*);
template std::unique_ptr<BatchRunner<double>> make_cuda_runner(const BatchModels&, void*);

}  // namespace jetpinn::backend
