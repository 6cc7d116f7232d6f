#pragma once

#include <vector>

#include "problem/problem.hpp"

namespace jetpinn::solver {

/// A trained part of the time axis, or the whole problem.
struct Window {
  problem::Problem problem;  // with the part's own bounds, and the networks that training ended on
  std::vector<double> parameters;
  std::vector<double> constants = {};  // from a model file, in place of ir::Model::derived
};

/// The weights that are not trained, such as Fourier frequencies.
inline const std::vector<double>& constants_of(const Window& window) {
  return window.constants.empty() ? window.problem.model().derived : window.constants;
}

}  // namespace jetpinn::solver
