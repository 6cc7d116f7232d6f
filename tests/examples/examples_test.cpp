#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "tests/solve/fixture.hpp"

namespace jetpinn {
namespace {

namespace fs = std::filesystem;

/// The problem files in and below a folder, as paths from the repository's root.
std::vector<std::string> problems_in(const std::vector<std::string>& folders) {
  std::vector<std::string> files;
  for (const std::string& folder : folders) {
    for (const fs::path& file :
         fs::recursive_directory_iterator(fs::path(JETPINN_SOURCE_DIR) / folder)) {
      if (file.extension() == ".toml") files.push_back(file.lexically_relative(JETPINN_SOURCE_DIR));
    }
  }
  std::sort(files.begin(), files.end());
  return files;
}

std::string label(const testing::TestParamInfo<std::string>& info) {
  std::string name = fs::path(info.param).replace_extension();
  std::replace(name.begin(), name.end(), '/', '_');
  return name;
}

Problem load(const std::string& file, const std::vector<std::string>& overrides = {}) {
  return Problem::load(fs::path(JETPINN_SOURCE_DIR) / file, overrides);
}

/// Small networks and few steps, which keep the test quick.
std::vector<std::string> brief_training(const std::string& file) {
  std::vector<std::string> networks;
  std::ifstream text(fs::path(JETPINN_SOURCE_DIR) / file);
  for (std::string line; std::getline(text, line);) {
    if (line == "[[network]]") networks.push_back("network." + std::to_string(networks.size()));
  }
  if (networks.empty()) networks.emplace_back("network");
  std::vector<std::string> overrides = {R"(train=[{optimizer="lm", steps=60}])"};
  for (const std::string& network : networks) {
    overrides.insert(overrides.end(), {network + ".depth=3", network + ".width=12"});
  }
  return overrides;
}

using Example = testing::TestWithParam<std::string>;

TEST_P(Example, PassesCheck) { EXPECT_FALSE(load(GetParam()).describe().empty()); }

INSTANTIATE_TEST_SUITE_P(All, Example, testing::ValuesIn(problems_in({"examples", "bench/cases"})),
                         label);

using Gallery = testing::TestWithParam<std::string>;

// An untrained network is off by about 1. The noisy example gets to about 0.007, and the rest
// lower.
TEST_P(Gallery, ApproachesItsKnownSolutionInAFewSteps) {
  const Solution solution = solve(load(GetParam(), brief_training(GetParam())), test::on_cpu());
  ASSERT_FALSE(solution.errors().empty());
  for (const ReferenceError& error : solution.errors()) {
    EXPECT_LT(error.relative_l2.value_or(1), 0.02) << error.quantity;
  }
}

INSTANTIATE_TEST_SUITE_P(All, Gallery, testing::ValuesIn(problems_in({"examples/gallery"})), label);

}  // namespace
}  // namespace jetpinn
