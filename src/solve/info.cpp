#include "jetpinn/info.hpp"

#include <utility>

#include "backend/cpu/cpu_backend.hpp"
#include "backend/cuda/cuda_backend.hpp"
#include "mpi/link.hpp"

namespace jetpinn {

std::string version() { return JETPINN_VERSION; }

Info info() {
  backend::CudaDevices cuda = backend::find_cuda_devices();
  return {.version = version(),
          .cores = backend::available_cores(),
          .instruction_set = std::string(name(backend::supported_instruction_sets().back())),
          .blas = backend::describe_blas(),
          .gpus = std::move(cuda.descriptions),
          .why_no_gpu = std::move(cuda.why_none),
          .has_mpi = mpi::has_module()};
}

}  // namespace jetpinn
