#pragma once

// The memory that a run needs at its peak, estimated before it takes any.

#include <map>
#include <string>

#include "problem/problem.hpp"
#include "solve/machine.hpp"

namespace jetpinn::solver {

/// Such as "about 42 MB on the CPU with 8 threads, where 16.7 GB can be had".
std::string describe_memory(const problem::Problem& problem, const Machine& machine);

/// Throws InputError, naming the settings to lower, if the run cannot fit. The ranks on a node are
/// taken to share one limit.
void check_memory(const problem::Problem& problem, const Machine& machine);

/// Bytes, by the setting that lowers them.
using Needs = std::map<std::string, double>;

double total_of(const Needs& needs);

/// In the memory of one rank's GPU. Throws RunError if there is no GPU.
Needs gpu_needs(const problem::Problem& problem, int ranks = 1);

}  // namespace jetpinn::solver
