#include <gtest/gtest.h>

#include <cmath>

#include "io/safetensors.hpp"
#include "tests/solve/fixture.hpp"

namespace jetpinn::test {
namespace {

using ModelFile = Api;

TEST_F(ModelFile, SavedSolutionGivesTheSameBits) {
  const Problem problem = heat("", {"network.kind=gated", "network.width=5", "run.seed=3"});
  const Solution solution = solve(problem, on_cpu());
  solution.save(ResultFolder(scratch / "out", problem));
  const Solution loaded = Solution::load(scratch / "out");
  const Numbers points = {0.25, 0.5, 1, 2};
  EXPECT_EQ(loaded.eval({"u", "u_xx"}, points), solution.eval({"u", "u_xx"}, points));
  EXPECT_EQ(loaded.axes(), (Names{"x", "t"}));
  EXPECT_EQ(solution.summary()->seed, 3);
  EXPECT_FALSE(loaded.summary());

  loaded.save(ResultFolder(scratch / "copy", problem));
  EXPECT_EQ(scratch.read("copy/model.safetensors"), scratch.read("out/model.safetensors"));
}

// The file's problem leaves the network and the scaling to the defaults of its day. The expected
// values are from a separate forward pass, in Python, over its tensors.
TEST_F(ModelFile, ReadsFormatVersionOne) {
  const Solution solution = Solution::load(JETPINN_SOURCE_DIR "/tests/solve/format-1.safetensors");
  const Numbers values = solution.eval({"u", "u_x"}, Numbers{0.25, 0.5, 1, 2});
  const Numbers expected = {0.45067283406372405, 1.1647047272407072, 0.09447370476988512,
                            -0.25016428514209144};
  ASSERT_EQ(values.size(), expected.size());
  for (std::size_t k = 0; k < values.size(); ++k) EXPECT_NEAR(values[k], expected[k], 1e-12);
}

// The plate problem's result, with the expected values again from a separate pass in Python.
TEST_F(ModelFile, ReadsFormatVersionTwo) {
  const Solution solution = Solution::load(JETPINN_SOURCE_DIR "/tests/solve/format-2.safetensors");
  const Numbers values =
      solution.eval({"T", "k"}, Numbers{0.5, 0.75, 0.7, 1.5, 0.25, 4, 1.5, 0.75, 1});
  const Numbers expected = {306.67417266496113, 0.02, 305.8399859977887, 0.025};
  for (std::size_t k = 0; k < expected.size(); ++k) EXPECT_NEAR(values.at(k), expected[k], 1e-11);
  EXPECT_TRUE(std::isnan(values.at(4)));  // in the notch of the L
}

TEST_F(ModelFile, NeedsNoInputFileAndNamesNoFolder) {
  const std::string folder = (scratch / "").string();
  struct Case {
    std::filesystem::path file;
    Names overrides;
    Names quantities;
    Numbers points;
  };
  const Numbers in_plate = {0.5, 0.75, 0.7, 1.5, 0.25, 4};
  const std::vector<Case> cases = {
      {write_plate_problem(scratch),
       {"tables.k=" + folder + "k.csv", "region=polygon('" + folder + "outline.csv')"},
       {"k*T_x", "T_t"},
       in_plate},
      {write_plate_problem(scratch),
       {"network={kind='antisymmetric_rnn', width=3, epsilon=0.3, gamma=0.1, readout='per_stage'}"},
       {"T", "T_xy"},
       in_plate},
      {write_decay_problem(scratch),
       {"reference={file='" + folder + "displaced.csv'}", "data.0.file=" + folder + "readings.csv",
        " reference.file = " + folder + "readings.csv", "train.0.steps=3"},
       {"rate", "diff(u, a)"},
       {0.5, 2, 1, 4}},
  };
  for (const Case& one : cases) {
    write_plate_problem(scratch);
    write_decay_problem(scratch);
    const Problem problem = Problem::load(one.file, one.overrides);
    const Solution solution = solve(problem, on_cpu());
    solution.save(ResultFolder(scratch / "out", problem, true));
    const std::string bytes = scratch.read("out/model.safetensors");
    EXPECT_EQ(bytes.find(folder), std::string::npos);
    EXPECT_EQ(bytes.find("roof"), std::string::npos);  // a cell of the data

    for (const std::string& name : scratch.list(".")) std::filesystem::remove_all(scratch / name);
    const Solution loaded = Solution::load(scratch.write("moved", bytes));
    EXPECT_EQ(loaded.eval(one.quantities, one.points), solution.eval(one.quantities, one.points));
    loaded.save(ResultFolder(scratch / "copy", problem));
    EXPECT_TRUE(scratch.read("copy/model.safetensors") == bytes);
  }
}

TEST_F(ModelFile, WhatIsStoredWinsOverOtherDefaults) {
  save(Problem::load(write_plate_problem(scratch),
                     {"network={fourier={features=2, scale=1}}", "run.seed=1"}));
  io::TensorFile contents = io::decode_safetensors(scratch.read("out/model.safetensors"), "");
  // These act as a later release's defaults and random numbers would.
  contents.metadata.at("override.0") = "network={kind='gated', width=3, activation='sin'}";
  contents.metadata.at("override.1") = "run.seed=2";
  const Solution later = Solution::load(scratch.write("later", io::encode_safetensors(contents)));
  const Numbers point = {0.25, 0.5, 3};
  EXPECT_EQ(later.eval({"T", "T_x"}, point),
            Solution::load(scratch / "out").eval({"T", "T_x"}, point));
}

TEST_F(ModelFile, RefusesWhatItCannotTrust) {
  save(heat());
  const std::string bytes = scratch.read("out/model.safetensors");
  const auto error_for = [&](const std::string& changed) {
    return error_of([&] { Solution::load(scratch.write("changed", changed)); });
  };
  const auto with = [&](const std::string& key, const std::string& old, const std::string& value) {
    io::TensorFile contents = io::decode_safetensors(bytes, "");
    std::string& text = contents.metadata.at(key);
    text.replace(text.find(old), old.size(), value);
    return error_for(io::encode_safetensors(contents));
  };
  EXPECT_HAS(with("format_version", "2", "3"), "format version '3'");
  EXPECT_HAS(with("format", "jetpinn", "pt"), "not a jetpinn model");
  EXPECT_HAS(with("windows", "\"width\":6", "\"width\":7"), "does not fit");
  EXPECT_HAS(with("windows", "\"depth\":2", "\"depth\":1"), "network.0.hidden1.bias does not fit");
  EXPECT_HAS(with("windows", "mlp", "lstm"), "the windows do not fit");
  EXPECT_HAS(error_for(bytes.substr(0, bytes.size() - 8)), "truncated");
  EXPECT_HAS(error_for(std::string(bytes).replace(bytes.find("0.1*u_xx"), 3, "0.2")), "checksum");
}

}  // namespace
}  // namespace jetpinn::test
