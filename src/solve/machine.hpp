#pragma once

#include "mpi/link.hpp"

namespace jetpinn::solver {

/// What one rank trains on.
struct Machine {
  bool is_cuda = false;
  int threads = 0;
  int ranks = 1;
  mpi::Node node = {};
  bool writes_checkpoints = false;
};

}  // namespace jetpinn::solver
