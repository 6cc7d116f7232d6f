#pragma once

#include <memory>

#include "solve/training/attempt.hpp"

namespace jetpinn::solver {

/// Tries a few activations and first-layer frequencies briefly, as far as the user left them open,
/// and returns the one that got furthest. Adds the losers' multiply-adds to `spent`.
std::unique_ptr<Attempt> best_start(const problem::Problem& problem, const DescentState& state,
                                    std::uint64_t seed, Journal& journal, double& spent);

}  // namespace jetpinn::solver
