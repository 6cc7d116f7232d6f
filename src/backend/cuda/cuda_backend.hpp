#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backend/backend.hpp"

namespace jetpinn::backend {

struct CudaDevices {
  std::vector<std::string> descriptions;  // of the GPUs that can run the kernels
  std::string why_none;                   // the driver's reason, or that this build has no CUDA
};

CudaDevices find_cuda_devices();

/// On the first GPU. Throws RunError if there is none.
std::unique_ptr<Backend> make_cuda_backend(const ir::Model& model, ir::Precision precision,
                                           Schedule schedule = Schedule::Automatic);

}  // namespace jetpinn::backend
