#pragma once

#include <string>
#include <vector>

#include "jetpinn/error.hpp"

namespace jetpinn {

/// This build and this machine.
struct Info {
  std::string version;
  int cores = 0;
  std::string instruction_set;
  std::string blas;
  std::vector<std::string> gpus;
  std::string why_no_gpu;  // the driver's reason, or that this build has no CUDA
  bool has_mpi = false;
};

JETPINN_API std::string version();
JETPINN_API Info info();

}  // namespace jetpinn
