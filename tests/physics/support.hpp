#pragma once

// Small problems whose answers are known, trained through the public API.

#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "jetpinn/jetpinn.hpp"
#include "tests/io/scratch.hpp"

namespace jetpinn::physics {

struct Example {
  std::string text;
  std::map<std::string, std::string> files = {};  // beside the problem file
  std::vector<std::string> overrides = {};
};

/// A tiny network under Levenberg-Marquardt, unless the overrides say otherwise.
inline Solution train(const Example& example) {
  const test::Scratch folder;
  for (const auto& file : example.files) folder.write(file.first, file.second);
  const std::string settings = R"toml(
    [network]
    width = 10
    depth = 2
    [[train]]
    optimizer = "lm"
    steps = 100)toml";
  Options options;
  options.device = Device::Cpu;
  options.threads = 1;
  return solve(
      Problem::load(folder.write("problem.toml", example.text + settings), example.overrides),
      options);
}

inline double value(const Solution& solution, const std::string& quantity,
                    const std::vector<double>& point) {
  return solution.eval({quantity}, point).at(0);
}

/// The largest relative L2 error among the quantities of [reference], or NaN.
inline double error(const Solution& solution) {
  double largest = solution.errors().empty() ? NAN : 0;
  for (const ReferenceError& each : solution.errors()) {
    const double relative = each.relative_l2.value_or(NAN);
    if (std::isnan(relative) || relative > largest) largest = relative;
  }
  return largest;
}

}  // namespace jetpinn::physics
