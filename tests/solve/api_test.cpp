#include <gtest/gtest.h>

#include <cmath>
#include <future>

#include "io/safetensors.hpp"
#include "jetpinn/jetpinn.hpp"
#include "tests/io/scratch.hpp"
#include "tests/solve/heat_problem.hpp"

namespace jetpinn {
namespace {

using test::error_of;
using Names = std::vector<std::string>;
using Numbers = std::vector<double>;

Options on_cpu() {
  Options options;
  options.device = Device::Cpu;
  options.threads = 1;
  return options;
}

class Api : public testing::Test {
 protected:
  Problem heat(const std::string& more = "", const Names& overrides = {}) const {
    return Problem::load(scratch.write("heat.toml", test::kHeatProblem + more), overrides);
  }

  Problem heat_with_file(const std::string& csv, const std::string& more = "") const {
    scratch.write("exact.csv", csv);
    return heat("[reference]\nfile = 'exact.csv'\n" + more);
  }

  void save(const Problem& problem) const {
    solve(problem, on_cpu()).save(ResultFolder(scratch / "out", problem));
  }

  test::Scratch scratch;
};

TEST_F(Api, SavedSolutionGivesTheSameBits) {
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
TEST_F(Api, ReadsFormatVersionOne) {
  const Solution solution = Solution::load(JETPINN_SOURCE_DIR "/tests/solve/format-1.safetensors");
  const Numbers values = solution.eval({"u", "u_x"}, Numbers{0.25, 0.5, 1, 2});
  const Numbers expected = {0.45067283406372405, 1.1647047272407072, 0.09447370476988512,
                            -0.25016428514209144};
  ASSERT_EQ(values.size(), expected.size());
  for (std::size_t k = 0; k < values.size(); ++k) EXPECT_NEAR(values[k], expected[k], 1e-12);
}

TEST_F(Api, StoredSettingsWinOverOtherDefaults) {
  save(heat("", {"network={}"}));
  io::TensorFile contents = io::decode_safetensors(scratch.read("out/model.safetensors"), "");
  // In the place of the empty table, these act as a later release's defaults would.
  contents.metadata.at("override.0") = "network={kind='gated', width=3, depth=1, activation='sin'}";
  contents.metadata.at("problem") += "[run]\nscaling = 'auto'\n";
  const Solution later = Solution::load(scratch.write("later", io::encode_safetensors(contents)));
  const Numbers point = {0.25, 0.5};
  EXPECT_EQ(later.eval({"u", "u_x"}, point),
            Solution::load(scratch / "out").eval({"u", "u_x"}, point));
}

TEST_F(Api, RefusesARunThatNoMachineHolds) {
  const Problem problem = heat("", {"network={width=4096, depth=128}",
                                    "train.1={optimizer='lbfgs', steps=1, history=1000}"});
  EXPECT_HAS(error_of([&] { solve(problem, on_cpu()); }), "lower train.1.history");
}

TEST_F(Api, RefusesModelsThatItCannotTrust) {
  save(heat());
  const std::string bytes = scratch.read("out/model.safetensors");
  const auto error_for = [&](const std::string& changed) {
    return error_of([&] { Solution::load(scratch.write("changed", changed)); });
  };
  const auto with = [&](const std::string& key, const std::string& value) {
    io::TensorFile contents = io::decode_safetensors(bytes, "");
    contents.metadata[key] = value;
    return io::encode_safetensors(contents);
  };
  EXPECT_HAS(error_for(with("format_version", "2")), "format version '2'");
  EXPECT_HAS(error_for(with("format", "pt")), "not a jetpinn model");
  EXPECT_HAS(error_for(with("override.1", "network.0.width=7")), "does not fit");
  EXPECT_HAS(error_for(with("override.2", "network.0.depth=1")), "hidden1.bias does not fit");
  EXPECT_HAS(error_for(bytes.substr(0, bytes.size() - 8)), "truncated");
  EXPECT_HAS(error_for(std::string(bytes).replace(bytes.find("0.1*u_xx"), 3, "0.2")), "checksum");
}

TEST_F(Api, EvalKeepsRowsInOrderAcrossChunksAndThreads) {
  const Solution solution = solve(heat(), on_cpu());
  constexpr std::size_t kRows = 40001;
  Numbers points;
  for (std::size_t row = 0; row < kRows; ++row) {
    points.insert(points.end(), {static_cast<double>(row) / kRows, row % 1000 == 7 ? 2.1 : 1.0});
  }
  const auto evaluate = [&] { return solution.eval({"2*x + t", "u"}, points); };
  auto concurrent = std::async(std::launch::async, evaluate);
  const Numbers values = evaluate();
  const Numbers again = concurrent.get();
  for (std::size_t row = 0; row < kRows; ++row) {
    if (row % 1000 == 7) {
      ASSERT_TRUE(std::isnan(values[2 * row]) && std::isnan(values[2 * row + 1]));
    } else {
      ASSERT_NEAR(values[2 * row], 2 * points[2 * row] + 1, 1e-14);
      ASSERT_EQ(values[2 * row + 1], again[2 * row + 1]);
    }
  }
  EXPECT_EQ(solution.eval({"u"}, std::span(points).last(2)), Numbers{values.back()});
  EXPECT_TRUE(solution.eval({"u"}, {}).empty());
  EXPECT_HAS(error_of([&] { solution.eval({"u"}, Numbers{1, 2, 3}); }), "whole points");
}

TEST_F(Api, CallbacksSeeAndStopTheRun) {
  Options options = on_cpu();
  std::int64_t last_step = 0;
  std::string log;
  options.progress = [&](const Progress& progress) { return (last_step = progress.step) < 200; };
  options.log = [&](const std::string& line) { log += line; };
  const Summary summary = *solve(heat("", {"train.0.steps=100000"}), options).summary();
  EXPECT_EQ(summary.ending, Ending::Interrupted);
  EXPECT_FALSE(summary.converged());
  EXPECT_EQ(summary.steps, last_step);
  EXPECT_LT(summary.steps, 100000);
  EXPECT_HAS(log, "on 1 thread");
}

TEST_F(Api, MeasuresErrorsOnAGridWithItsEdges) {
  const Solution solution = solve(heat("[reference]\nu = 'x*t + 1'\nu_t = '0'\n"), on_cpu());
  double difference = 0;
  double size = 0;
  Numbers grid;
  for (int i = 0; i < 100; ++i) {
    for (int j = 0; j < 100; ++j) grid.insert(grid.end(), {i / 99.0, 2 * j / 99.0});
  }
  const Numbers u = solution.eval({"u"}, grid);
  for (std::size_t k = 0; k < u.size(); ++k) {
    const double exact = grid[2 * k] * grid[2 * k + 1] + 1;
    difference += (u[k] - exact) * (u[k] - exact);
    size += exact * exact;
  }
  const std::vector<ReferenceError>& errors = solution.errors();
  ASSERT_EQ(errors.size(), 2);
  EXPECT_NEAR(errors[0].relative_l2.value(), std::sqrt(difference / size), 1e-12);
  EXPECT_NEAR(errors[0].rms, std::sqrt(difference / 10000), 1e-12);
  EXPECT_EQ(errors[1].quantity, "u_t");
  EXPECT_FALSE(errors[1].relative_l2);
  EXPECT_GT(errors[1].rms, 0);
}

TEST_F(Api, MeasuresErrorsAtTheObservedCellsOfAFile) {
  const Problem problem =
      heat_with_file("t,X,site,U,u_x\n1,0.5,a,3,\n2,0.25,b,4,-1\n1,1,c,NaN,\n9,0,d,100,100\n",
                     "where = 't < 5'\n");
  EXPECT_HAS(problem.describe(), "u at 2 points, u_x at 1 points");
  EXPECT_HAS(problem.describe(), "ignored columns: 'site'");
  const Solution solution = solve(problem, on_cpu());
  const Numbers values = solution.eval({"u", "u_x"}, Numbers{0.5, 1, 0.25, 2});
  ASSERT_EQ(solution.errors().size(), 2);
  EXPECT_NEAR(solution.errors()[0].relative_l2.value(),
              std::hypot(values[0] - 3, values[2] - 4) / 5, 1e-14);
  EXPECT_NEAR(solution.errors()[1].relative_l2.value(), std::abs(values[3] + 1), 1e-14);
}

TEST_F(Api, RefusesABadReferenceOnLoading) {
  const auto for_file = [&](const std::string& csv, const std::string& more = "") {
    return error_of([&] { heat_with_file(csv, more); });
  };
  EXPECT_HAS(for_file("x,t,u\n0,0,1\n0,3,1\n"), "exact.csv:3: the point x = 0, t = 3 is outside");
  EXPECT_HAS(for_file("x,t,v,u\n0,0,1,\n"), "nothing to compare");
  EXPECT_HAS(for_file("x,t,u\n0,0,1\n", "where = 't > 1'\n"), "leaves out all");
  EXPECT_HAS(error_of([&] { heat("[reference]\nfile = 'no.csv'\n"); }), "no.csv does not exist");
  EXPECT_HAS(error_of([&] { heat("[reference]\nu = '1/x'\n"); }), "not finite at x = 0");
  EXPECT_HAS(heat("[reference]\nu = '1/x'\nwhere = 'x > 0'\n").describe(), "u at 9900 points");
}

TEST_F(Api, CoversAnyDimensionWithAboutTenThousandPoints) {
  std::string text = "fields = 'u'\nequations = 'u = a'\n[reference]\nu = 'a'\n[domain]\n";
  char axis = 'a';
  for (const std::string count : {"10000", "10000", "10648", "10000", "10000"}) {
    text += std::string(1, axis++) + " = [1, 3]\n";
    EXPECT_HAS(Problem::load(scratch.write("p.toml", text)).describe(), "u at " + count);
  }
}

TEST_F(Api, AFailedLaterFileCostsNeitherTheModelNorTheRest) {
  const Problem problem = heat();
  const ResultFolder folder(scratch / "out", problem);
  scratch.write("out/summary.json", "of an earlier result");
  scratch.write("out/.summary.json.partial/obstacle", "");
  const Solution solution = solve(problem, on_cpu());
  EXPECT_HAS(error_of<RunError>([&] { solution.save(folder); }), "the model is saved");
  EXPECT_EQ(Solution::load(scratch / "out").fields(), Names{"u"});
  EXPECT_FALSE(scratch.has("out/summary.json"));
  EXPECT_TRUE(scratch.has("out/solution.csv"));
}

TEST_F(Api, AFailedModelLeavesTheEarlierResult) {
  save(heat());
  const std::string before =
      scratch.read("out/model.safetensors") + scratch.read("out/history.csv");
  scratch.write("out/.model.safetensors.partial/obstacle", "");
  const Problem problem = heat("", {"run.seed=1"});
  const ResultFolder folder(scratch / "out", problem, true);
  EXPECT_THROW(solve(problem, on_cpu()).save(folder), RunError);
  EXPECT_EQ(scratch.read("out/model.safetensors") + scratch.read("out/history.csv"), before);
}

TEST_F(Api, NeverReplacesAnInput) {
  save(heat());
  const Problem problem = heat("[reference]\nfile = 'out/solution.csv'\n");
  const auto claim = [&](const std::string& name, bool overwrite) {
    return error_of([&] { const ResultFolder folder(scratch / name, problem, overwrite); });
  };
  EXPECT_HAS(claim("out", true), "would replace the input");
  EXPECT_HAS(claim(".", false), "holds the input heat.toml");
  EXPECT_EQ(claim(".", true), "");
}

}  // namespace
}  // namespace jetpinn
