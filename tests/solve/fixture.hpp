#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "jetpinn/jetpinn.hpp"
#include "tests/io/scratch.hpp"
#include "tests/solve/problems.hpp"

namespace jetpinn::test {

using Names = std::vector<std::string>;
using Numbers = std::vector<double>;

inline Options on_cpu() {
  Options options;
  options.device = Device::Cpu;
  options.threads = 1;
  return options;
}

class Api : public testing::Test {
 protected:
  Problem heat(const std::string& more = "", const Names& overrides = {}) const {
    return Problem::load(scratch.write("heat.toml", kHeatProblem + more), overrides);
  }

  Problem heat_with_file(const std::string& csv, const std::string& more = "") const {
    scratch.write("exact.csv", csv);
    return heat("[reference]\nfile = 'exact.csv'\n" + more);
  }

  void save(const Problem& problem) const {
    solve(problem, on_cpu()).save(ResultFolder(scratch / "out", problem));
  }

  Scratch scratch;
};

}  // namespace jetpinn::test
