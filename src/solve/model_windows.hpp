#pragma once

// How a model file describes its windows, as JSON text.

#include <string>
#include <vector>

#include "solve/window/window.hpp"

namespace jetpinn::solver {

/// Each window's time bounds, and all of its architectures that evaluation depends on.
std::string describe_windows(const std::vector<Window>& windows);

/// The parts of `whole` that such a text describes. Throws InputError, which names `file`.
std::vector<problem::Problem> windows_described(const std::string& text,
                                                const problem::Problem& whole,
                                                const std::string& file);

}  // namespace jetpinn::solver
