#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "solve/window/window.hpp"

namespace jetpinn::solver {

struct TrainedModel {
  problem::Problem problem;     // over the whole time axis
  std::vector<Window> windows;  // at least one, in order of time; they may end early
};

/// The position of the axis `t`, if there is one.
std::optional<std::size_t> time_axis(const problem::Problem& problem);

}  // namespace jetpinn::solver
