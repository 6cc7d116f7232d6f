#pragma once

#include <string>
#include <vector>

#include "solve/window/window.hpp"

namespace jetpinn::solver {

/// Throws InputError. In `cause`, "it" is the earlier solution.
[[noreturn]] void refuse_start(const std::string& cause);

/// Those that one network gives, in its order.
std::vector<std::string> fields_of(const problem::Problem& problem, int network);

/// Makes a network of `to` give the same physical fields as one of `from`, which has the same
/// architecture. Its first and last layers take up the differences in axes, bounds and scales.
void carry_network(const Window& from, int source, Window& to, int target);

}  // namespace jetpinn::solver
