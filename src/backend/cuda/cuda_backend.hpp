#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "backend/batch_runner.hpp"
#include "backend/cuda/launch_shape.hpp"

namespace jetpinn::backend {

struct CudaDevices {
  /// Of the GPUs that can run the kernels, from the thread's current one. Backends take the first.
  std::vector<std::string> descriptions;
  std::string why_none;  // the driver's reason, or that this build has no CUDA
};

/// Unlike all that follows, this does not load the driver.
bool is_built_with_cuda();

CudaDevices find_cuda_devices();

// The rest throw RunError if there is no GPU.

/// Makes one of the usable GPUs the thread's current one. Successive turns go round them all.
void take_cuda_device(int turn);

/// Returns the GPU's free bytes. Also throws if it is taken, or cannot load this build's code.
double start_cuda_device();

/// The GPU memory of one backend's passes over terms with these numbers of points: all but the
/// points, the vectors and a Jacobian.
double cuda_workspace_bytes(const ir::Model& model, ir::Precision precision,
                            std::span<const std::int64_t> counts);

std::unique_ptr<Backend> make_cuda_backend(const ir::Model& model, ir::Precision precision,
                                           Schedule schedule = Schedule::Automatic,
                                           const LaunchShape& shape = {});

/// For arrays in device memory, and a cudaStream_t of the thread's current GPU.
template <class Real>
std::unique_ptr<BatchRunner<Real>> make_cuda_runner(const BatchModels& models, void* stream);

}  // namespace jetpinn::backend
