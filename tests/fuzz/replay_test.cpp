// Gives each fuzz target its saved inputs. Those named refused-* must be refused, and the others
// accepted.

#include <gtest/gtest.h>

#include <filesystem>

#include "io/files.hpp"
#include "tests/fuzz/targets.hpp"

namespace jetpinn::fuzz {
namespace {

void replay(const std::string& name, bool (*target)(std::string_view)) {
  const std::filesystem::path folder = JETPINN_SOURCE_DIR "/tests/fuzz/inputs/" + name;
  ASSERT_FALSE(std::filesystem::is_empty(folder));
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::filesystem::path& file = entry.path();
    SCOPED_TRACE(file);
    const bool is_good = !file.filename().string().starts_with("refused-");
    EXPECT_NO_THROW(EXPECT_EQ(target(io::read_file(file, 1 << 20)), is_good));
  }
}

TEST(FuzzInputs, Expression) { replay("expression", expression); }
TEST(FuzzInputs, Problem) { replay("problem", problem); }
TEST(FuzzInputs, Csv) { replay("csv", csv); }
TEST(FuzzInputs, Model) { replay("model", model); }

TEST(FuzzInputs, Checkpoint) {
  for (const std::string name : {"adam", "lbfgs", "strategy"}) {
    const std::string file = JETPINN_SOURCE_DIR "/tests/resume/format-1-" + name + ".safetensors";
    EXPECT_TRUE(checkpoint(io::read_file(file, 1 << 20))) << name;
  }
  replay("checkpoint", checkpoint);
}

}  // namespace
}  // namespace jetpinn::fuzz
