#include <gtest/gtest.h>

#include <chrono>
#include <cstdlib>
#include <random>
#include <thread>

#include "tests/cli/process.hpp"
#include "tests/solve/problems.hpp"

namespace jetpinn::test {
namespace {

const std::string kSolve = "solve heat.toml --device cpu --threads 1 ";
const std::string kEndless = kSolve + "--set train.0.steps=1e9 ";

class Checkpoints : public CommandTest {
 protected:
  Checkpoints() {
    scratch.write("heat.toml", kHeatProblem);
    scratch.write("points.csv", "x,t\n0.5,0.1\n");
  }

  std::string model(const std::string& folder) const {
    return scratch.read(folder + "/model.safetensors");
  }
};

// JETPINN_KILLS=100 makes it thorough.
TEST_F(Checkpoints, KillsAtRandomMomentsChangeNothing) {
  const char* wanted = std::getenv("JETPINN_KILLS");
  const int kills = wanted != nullptr ? std::stoi(wanted) : 4;
  const std::string solve =
      kSolve +
      "--set time.windows=2 --set \"train=[{steps=2000}, {optimizer='lbfgs', steps=30}, "
      "{optimizer='lm', steps=15}]\" --resume -o ";
  run(0, solve + "whole");
  std::mt19937 random(1);
  for (int kill = 0; kill < kills;) {
    const bool had_checkpoint = scratch.has("out/checkpoint.safetensors");
    Process process(scratch, solve + "out --checkpoint-seconds 0");
    process.wait_for("training on");
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 60'000));
    process.send(SIGKILL);
    kill += process.finish().status == -1 ? 1 : 0;
    if (had_checkpoint || scratch.has("out/checkpoint.safetensors")) {
      run(0, "eval out/checkpoint.safetensors points.csv");
    }
    if (kill < kills && !scratch.has("out/model.safetensors")) continue;
    run(0, solve + "out");
    ASSERT_TRUE(model("out") == model("whole"));
    ASSERT_EQ(scratch.list("out"), scratch.list("whole"));
    std::filesystem::remove_all(scratch / "out");
  }
}

TEST_F(Checkpoints, AKilledRunIsNeitherEvaluatedNorOverwrittenUnasked) {
  Process killed(scratch, kEndless + "-o out");
  killed.wait_for("loss");
  killed.send(SIGKILL);
  killed.finish();
  EXPECT_EQ(scratch.list("out"), std::set<std::string>{"checkpoint.safetensors"});
  EXPECT_HAS(run(2, "eval out points.csv").err, "name out/checkpoint.safetensors");
  run(0, "eval out/checkpoint.safetensors points.csv");
  EXPECT_HAS(run(2, kSolve + "-o out").err, "the resume or the overwrite option");
}

TEST_F(Checkpoints, ResumingReplacesNoFileWhereThereIsNoCheckpoint) {
  std::filesystem::create_directory(scratch / "out");
  scratch.write("out/report.html", "mine");
  EXPECT_HAS(run(2, kSolve + "-o out --resume").err, "(report.html), but no checkpoint");
  EXPECT_EQ(scratch.list("out"), std::set<std::string>{"report.html"});
}

TEST_F(Checkpoints, ASignalLeavesACheckpointOfItsStep) {
  Process process(scratch, kEndless + "-o out");
  process.wait_for("loss");
  process.send(SIGTERM);
  const Outcome stopped = process.finish();
  EXPECT_EQ(stopped.status, 130);
  const int step = std::stoi(stopped.out.substr(stopped.out.find("\nsteps") + 6));
  EXPECT_HAS(run(3, kEndless + "-o out --resume --max-seconds 0.01").err,
             "resuming from step " + std::to_string(step) + "\n");
}

TEST_F(Checkpoints, AFailedWriteKeepsTheLastCheckpoint) {
  const std::string solve = kSolve + "--set \"train={optimizer='lbfgs', steps=60}\" --resume -o ";
  const std::string error = run(1, solve + "out --checkpoint-seconds 0", "ulimit -f 48;").err;
  EXPECT_HAS(error, "File too large");
  EXPECT_HAS(error, "is kept");
  run(0, solve + "out");
  run(0, solve + "whole");
  EXPECT_TRUE(model("out") == model("whole"));
}

TEST_F(Checkpoints, FromNamesItsOwnFolderOnlyWithOverwrite) {
  run(0, kSolve + "-o out");
  const std::string first = model("out");
  const std::string changed = kSolve + "--set 'equations=u_t = 0.2*u_xx' --from out ";
  for (const std::string flags : {"-o out", "-o out/ --resume"}) {
    EXPECT_HAS(run(2, changed + flags).err, "only with --overwrite");
  }
  EXPECT_HAS(run(2, changed + "-o other --set network.depth=1").err, "depth = 2");
  EXPECT_FALSE(scratch.has("other"));
  EXPECT_HAS(run(0, changed + "-o other").err, "starting from the earlier solution");
  EXPECT_TRUE(model("out") == first);
  run(0, changed + "-o out --overwrite");
  EXPECT_TRUE(model("out") == model("other"));
}

}  // namespace
}  // namespace jetpinn::test
