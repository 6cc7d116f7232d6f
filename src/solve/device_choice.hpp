#pragma once

#include "jetpinn/options.hpp"
#include "problem/problem.hpp"
#include "solve/machine.hpp"

namespace jetpinn::solver {

/// Whether to train on a GPU; the log gets its name, or else why `Device::Auto` took none. Under
/// `Device::Cuda` it throws instead: InputError if the run cannot fit, and otherwise RunError.
/// Ranks on one node take its GPUs in turn.
bool chooses_gpu(const problem::Problem& problem, Device device, const Machine& machine,
                 const Log& log);

}  // namespace jetpinn::solver
