#include <gtest/gtest.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "tests/cli/process.hpp"
#include "tests/solve/problems.hpp"

namespace jetpinn::test {
namespace {

const std::string kSolve = "solve heat.toml -o out --device cpu --threads 2 ";
const std::string kEndless = kSolve + "--set train.0.steps=1e9 ";
const std::set<std::string> kResultFiles = {"checkpoint.safetensors",
                                            "gradient_histograms.csv",
                                            "history.csv",
                                            "model.safetensors",
                                            "report.html",
                                            "solution.csv",
                                            "solution.vtu",
                                            "summary.json"};

class CommandLine : public CommandTest {
 protected:
  CommandLine() {
    scratch.write("heat.toml", kHeatProblem + "[reference]\nu = 'exp(-0.1*pi^2*t)*sin(pi*x)'\n");
  }

  nlohmann::json summary() const { return nlohmann::json::parse(scratch.read("out/summary.json")); }

  std::string whole_result() const {
    std::string bytes;
    for (const std::string& name : scratch.list("out")) {
      if (name != "checkpoint.safetensors") bytes += name + scratch.read("out/" + name);
    }
    return bytes;
  }
};

TEST_F(CommandLine, SolveWritesTheResult) {
  const Outcome outcome = run(0, kSolve + "--seed 4 --precision f32 --set run.seed=5");
  EXPECT_HAS(outcome.out, "steps_done");
  EXPECT_HAS(outcome.out, "error of u");
  EXPECT_HAS(outcome.err, "loss");
  EXPECT_EQ(scratch.list("out"), kResultFiles);

  const nlohmann::json json = summary();
  const nlohmann::json expected = nlohmann::json::parse(R"({
    "converged": false, "ending": "steps_done", "steps": 20, "device": "cpu", "precision": "f32",
    "threads": 2, "seed": 4, "parameters": 67, "unknowns": {}, "tolerance": null,
    "weights": {"pde": 1, "start": 1, "=ends, both": 1}})");
  for (const auto& entry : expected.items()) EXPECT_EQ(json.at(entry.key()), entry.value());
  EXPECT_GT(json.at("losses").at("start").get<double>(), 0);
  EXPECT_GT(json.at("errors").at("u").get<double>(), 0);

  const std::string history = scratch.read("out/history.csv");
  EXPECT_HAS(history,
             "step,seconds,optimizer,loss,loss.pde,loss.start,\"loss.=ends, both\",weight.pde,"
             "weight.start,\"weight.=ends, both\"\n0,");
  EXPECT_HAS(history, "\n20,");
  EXPECT_HAS(scratch.read("out/gradient_histograms.csv"), "\n20,\"'=ends, both\",hidden0,");
  const std::string solution = scratch.read("out/solution.csv");
  EXPECT_EQ(std::count(solution.begin(), solution.end(), '\n'), 1 + 100 * 100);
  EXPECT_HAS(solution, "x,t,u\n0,0,");
  EXPECT_HAS(solution, "\n1,2,");
}

TEST_F(CommandLine, SolvesToATolerance) {
  run(0,
      kSolve + "--set train.0.optimizer=lbfgs --set train.0.steps=3000 --set run.tolerance=0.02");
  EXPECT_EQ(summary().at("converged"), true);
  EXPECT_LT(summary().at("errors").at("u").get<double>(), 0.1);
}

TEST_F(CommandLine, ReportsUnknownsAndTheWorstPoint) {
  write_decay_problem(scratch);
  const Outcome outcome = run(0, "solve decay.toml -o out --device cpu --threads 1");
  EXPECT_HAS(outcome.err, "ignored columns: 'site'");
  EXPECT_HAS(outcome.out, "unknown          rate = ");
  EXPECT_HAS(outcome.out, " ± ");
  const nlohmann::json json = summary();
  const double rate = json.at("unknowns").at("rate");
  EXPECT_NEAR(rate, 2, 0.02);
  EXPECT_NEAR(std::log10(json.at("standard_errors").at("rate").get<double>()), -2.5, 1);
  const nlohmann::json& worst = json.at("worst_point");
  EXPECT_HAS(outcome.out, "(scaled) in " + worst.at("term").get<std::string>() + ", at t = ");
  EXPECT_NEAR(worst.at("coordinates").at("a").get<double>(), 2.5, 1.5);

  scratch.write("points.csv", "a,t\n3,0.5\n5,0.5\n");
  const std::string values = run(0, "eval out points.csv -q 'rate,-u_t/u'").out;
  const std::string start = "t,a,rate,-u_t/u\n0.5,3,";
  ASSERT_EQ(values.substr(0, start.size()), start);
  EXPECT_NEAR(std::stod(values.substr(start.size())), rate, 1e-14);
  EXPECT_HAS(values, "\n0.5,5,NaN,NaN\n");
  scratch.write("points.csv", "t\n0.5\n");
  EXPECT_HAS(run(2, "eval out points.csv").err, "no column 'a'");
}

TEST_F(CommandLine, DescribesWindowsAndScalesAndCoversTheRegion) {
  write_plate_problem(scratch);
  run(0, "solve plate.toml -o out --device cpu --threads 1");
  const nlohmann::json json = summary();
  EXPECT_EQ(json.at("windows").at(1), nlohmann::json::parse(R"({
    "t": [2, 4], "parameters": 43, "networks": [
      {"kind": "mlp", "width": 4, "depth": 1, "activation": "tanh", "fourier_features": 2}]})"));
  EXPECT_EQ(json.at("parameters"), 86);
  EXPECT_NEAR(json.at("scales").at("fields").at("T").at("shift").get<double>(), 310, 11);
  EXPECT_GT(json.at("scales").at("equations").at("pde").at(0).get<double>(), 0);

  const std::string solution = scratch.read("out/solution.csv");
  EXPECT_EQ(std::count(solution.begin(), solution.end(), '\n'), 1 + 22 * 22 * 22 * 3 / 4);
  EXPECT_EQ(solution.find("NaN"), std::string::npos);
  EXPECT_TRUE(run(0, "eval out out/solution.csv").out == solution);
}

TEST_F(CommandLine, ExitsThreeWhenItFallsShort) {
  run(3, kSolve + "--set run.tolerance=1e-9");
  EXPECT_EQ(summary().at("converged"), false);
  run(3, kEndless + "--overwrite --max-seconds 0.01");
  EXPECT_EQ(summary().at("ending"), "out_of_time");
}

TEST_F(CommandLine, TheSameRunGivesTheSameModelFromAnyFolder) {
  EXPECT_EQ(run(0, kSolve + "--quiet --seed 1").err, "");
  const std::string model = scratch.read("out/model.safetensors");
  const auto copy = scratch.write("elsewhere/heat.toml", scratch.read("heat.toml"));
  run(0, "solve '" + copy.string() + "' -o again --device cpu --threads 2 --seed 1");
  EXPECT_EQ(scratch.read("again/model.safetensors"), model);
  const std::string values = scratch.read("out/solution.csv");
  run(0, kSolve + "--seed 2 --overwrite");
  EXPECT_NE(scratch.read("out/solution.csv"), values);
}

TEST_F(CommandLine, EvalNeedsOnlyTheModel) {
  scratch.write("exact.csv", "x,t,u\n0,0,1\n");
  scratch.write("heat.toml", kHeatProblem + "[reference]\nfile = 'exact.csv'\n");
  run(0, kSolve + "--set network.width=4");
  std::filesystem::rename(scratch / "out/solution.csv", scratch / "points.csv");
  for (const char* name : {"heat.toml", "exact.csv", "out/summary.json", "out/history.csv"}) {
    std::filesystem::remove(scratch / name);
  }
  EXPECT_TRUE(run(0, "eval out points.csv").out == scratch.read("points.csv"));

  scratch.write("points.csv", "T;site;x\r\n1;a;0,5\r\n3;b;0,5\r\n");
  const Outcome outcome = run(0, "eval out points.csv -q 'diff(x^3, x, 2), t' -q -x");
  EXPECT_EQ(outcome.out, "x,t,\"diff(x^3, x, 2)\",t,-x\n0.5,1,3,1,-0.5\n0.5,3,NaN,NaN,NaN\n");
  EXPECT_HAS(outcome.err, "1 of 2 points are outside");
  EXPECT_HAS(outcome.err, "'site'");
  EXPECT_HAS(run(0, "eval out points.csv -q 'at(u, t = 9)'").err,
             "at 1 of 2 points a quantity is NaN");
  EXPECT_EQ(run(2, "eval out points.csv -q v").out, "");
  EXPECT_HAS(run(2, "eval out points.csv -q u,").err, "empty");
  EXPECT_HAS(run(1, "eval out points.csv >/dev/full").err, "cannot write");
}

TEST_F(CommandLine, ASignalSavesTheModel) {
  for (const int signal : {SIGINT, SIGTERM}) {
    Process process(scratch, kEndless + "--overwrite");
    process.wait_for("loss");
    EXPECT_HAS(run(2, kSolve + "--overwrite").err, "another solve is running");
    process.send(signal);
    EXPECT_EQ(process.finish().status, 130);
    EXPECT_EQ(summary().at("ending"), "interrupted");
    EXPECT_GT(summary().at("steps"), 0);
    EXPECT_EQ(scratch.list("out"), kResultFiles);
  }
}

TEST_F(CommandLine, AnEarlierResultSurvivesFailures) {
  if (kSanitized) GTEST_SKIP() << "a sanitizer may need a file of its own to start";
  run(0, kSolve);
  const std::string before = whole_result();
  EXPECT_HAS(run(1, kEndless + "--overwrite", "ulimit -f 0;").err, "cannot write");
  Process killed(scratch, kEndless + "--overwrite");
  killed.wait_for("loss");
  killed.send(SIGKILL);
  killed.finish();
  EXPECT_TRUE(whole_result() == before);
  run(0, kSolve + "--overwrite");
}

TEST_F(CommandLine, AResultThatFitsOnlyInPartStillGetsItsVerdict) {
  if (kSanitized) GTEST_SKIP() << "a sanitizer may need a file of its own to start";
  const Outcome outcome = run(1, kSolve, "ulimit -f 100;");
  EXPECT_HAS(outcome.err, "the result is incomplete");
  EXPECT_HAS(outcome.out, "steps_done");
  EXPECT_TRUE(scratch.has("out/model.safetensors"));
}

TEST_F(CommandLine, BadInputMakesNoFolder) {
  scratch.write("bad.csv", "x,t,u\n0,0,#N/A\n");
  scratch.write("bad.toml", kHeatProblem + "[reference]\nfile = 'bad.csv'\n");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"solve bad.toml", "bad.csv:2"},
      {"check bad.toml", "bad.csv:2"},
      {"solve missing.toml", "missing.toml"},
      {"solve heat.toml -o heat.toml", "not a folder"},
      {"solve heat.toml --threads -1", "--threads"},
      {"solve heat.toml --device gpu", "--device"},
      {kSolve + "--precision f16", "f32"},
      {kSolve + "--max-seconds -2", "max_seconds"},
      {"solve heat.toml --resume", "--output"},
      {kSolve + "--resume --overwrite", "excludes"},
      {kSolve + "--from other", "other"},
      {kSolve + "--checkpoint-seconds -1", "between checkpoints"},
      {"eval out bad.csv", "out"},
      {"slove heat.toml", "slove"},
      {"", "Usage"},
  };
  for (const auto& [arguments, message] : cases) EXPECT_HAS(run(2, arguments).err, message);
  EXPECT_EQ(scratch.list("."), (std::set<std::string>{"bad.csv", "bad.toml", "heat.toml"}));
}

TEST_F(CommandLine, CheckPredictsThePeakMemory) {
  if (kSanitized) GTEST_SKIP() << "a sanitizer's own memory would count";
  const std::string problem =
      "heat.toml --set sampling.interior=3e6 --set network.width=2 --set train.0.steps=2";
  const std::string description = run(0, "check " + problem).out;
  const std::string label = "memory     about ";
  const double megabytes =
      std::stod(description.substr(description.find(label)).substr(label.size()));
  run(0, "solve -o out --device cpu " + problem);
  rusage children{};  // of which this run is by far the largest
  ::getrusage(RUSAGE_CHILDREN, &children);
  EXPECT_NEAR(static_cast<double>(children.ru_maxrss) * 1024 / 1e6, megabytes, 0.4 * megabytes);
}

TEST_F(CommandLine, DescribesTheProblemAndTheMachine) {
  EXPECT_HAS(run(0, "check --set sampling.interior=777 heat.toml").out, "777");
  EXPECT_HAS(run(0, "info").out, "OpenBLAS");
  EXPECT_HAS(run(0, "solve --help").out, "--overwrite");
}

}  // namespace
}  // namespace jetpinn::test
