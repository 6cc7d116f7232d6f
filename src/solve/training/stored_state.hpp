#pragma once

// How a checkpoint holds networks and windows.

#include <vector>

#include "io/archive.hpp"
#include "solve/training/training.hpp"

namespace jetpinn::solver {

/// Reading gives the problem the networks that were written.
void visit_networks(const io::Archive& archive, problem::Problem& problem);

/// Reading makes `window` the part of `whole` after `previous`, which is null for the first.
void visit_window(const io::Archive& archive, Window& window, const problem::Problem& whole,
                  const Window* previous);

/// The parts of `whole`, from its first time on.
void visit_windows(const io::Archive& archive, std::vector<Window>& windows,
                   const problem::Problem& whole);

void visit_optimizer(const io::Archive& archive, ir::Optimizer& optimizer);

}  // namespace jetpinn::solver
