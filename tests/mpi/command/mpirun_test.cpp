#include <gmock/gmock.h>

#include <string>

#include "tests/cli/process.hpp"
#include "tests/solve/problems.hpp"

namespace jetpinn::test {
namespace {

using testing::HasSubstr;
using testing::Not;

const std::string kSolve = "solve heat.toml --device cpu -o out ";
const std::string kEndless = kSolve + "--set train.0.steps=1e9 --checkpoint-seconds 0 ";

int count_of(const std::string& part, const std::string& text) {
  int count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

class Mpirun : public CommandTest {
 protected:
  Mpirun() {
    // So slow that rounding stays rounding, however many steps a run gets to take.
    scratch.write("heat.toml", kHeatProblem + "learning_rate = 1e-5\naverage = false");
    scratch.write("points.csv", "x,t\n0.5,0.1\n");
    // Each rank leaves its process id, and runs the commands in its own file if it has one.
    scratch.write("rank.sh", R"(rank=$OMPI_COMM_WORLD_RANK; echo $$ >id$rank
      if [ -f setup$rank ]; then . ./setup$rank; fi; exec "$@")");
  }

  static std::string on(int ranks) {
    return JETPINN_MPIRUN " -n " + std::to_string(ranks) + " sh rank.sh";
  }

  Outcome run_on(int ranks, int status, const std::string& arguments) const {
    return run(status, arguments, "", on(ranks));
  }

  void signal_rank(int rank, int signal) const {
    ::kill(std::stoi(scratch.read("id" + std::to_string(rank))), signal);
  }

  double value_in(const std::string& folder) const {
    const std::string table = run(0, "eval " + folder + " points.csv").out;
    return std::stod(table.substr(table.rfind(',') + 1));
  }

  /// Its checkpoint must lead, on other ranks, to what an unbroken run on one gives.
  void expect_to_resume_on(int ranks) const {
    const std::string stopped = run_on(ranks, 3, kEndless + "--resume --max-seconds 1e-9").out;
    const int steps = std::stoi(stopped.substr(stopped.find("\nsteps") + 6));
    EXPECT_GT(steps, 1);
    run(0, "solve heat.toml --device cpu -o whole --set train.0.steps=" + std::to_string(steps));
    EXPECT_NEAR(value_in("out"), value_in("whole"), 1e-8);
  }
};

TEST_F(Mpirun, OneRankReportsAndWrites) {
  const Outcome outcome = run_on(3, 0, kSolve);
  EXPECT_EQ(count_of("ending ", outcome.out), 1) << outcome.out;
  EXPECT_EQ(count_of("training on", outcome.err), 1) << outcome.err;
  EXPECT_THAT(scratch.read("out/summary.json"), HasSubstr("\"ranks\": 3"));
  run(0, "solve heat.toml --device cpu -o alone");
  EXPECT_EQ(scratch.list("out"), scratch.list("alone"));
  EXPECT_NEAR(value_in("out"), value_in("alone"), 1e-10);

  const std::string model = scratch.read("out/model.safetensors");
  EXPECT_EQ(count_of("already holds a result", run_on(2, 2, kSolve).err), 1);
  EXPECT_TRUE(scratch.read("out/model.safetensors") == model);
}

TEST_F(Mpirun, ARankThatCannotStartEndsTheJobWithItsReason) {
  scratch.write("setup1", "cd /");
  EXPECT_THAT(run_on(2, 2, kSolve).err, HasSubstr("error: rank 1: heat.toml"));
  EXPECT_FALSE(scratch.has("out"));
}

TEST_F(Mpirun, AFailedCheckpointEndsTheJob) {
  Process job(scratch, kEndless, "", on(2));
  job.wait_for("loss");
  std::filesystem::rename(scratch / "out", scratch / "moved");
  const Outcome outcome = job.finish();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(count_of("error: ", outcome.err), 1) << outcome.err;
}

TEST_F(Mpirun, AKilledRankEndsTheJobWhichResumesOnOtherRanks) {
  for (const int victim : {0, 2}) {
    Process job(scratch, kEndless, "", on(3));
    job.wait_for("loss");
    job.wait_for("\nstep");
    signal_rank(victim, SIGKILL);
    EXPECT_NE(job.finish().status, 0);
    expect_to_resume_on(victim == 0 ? 1 : 2);
    for (const char* folder : {"out", "whole"}) std::filesystem::remove_all(scratch / folder);
  }
}

TEST_F(Mpirun, ASchedulersSignalToAllRanksSavesTheRun) {
  Process job(scratch, kEndless, "", on(2));
  job.wait_for("loss");
  for (const int rank : {1, 0}) signal_rank(rank, SIGTERM);
  EXPECT_EQ(job.finish().status, 130);
  EXPECT_TRUE(scratch.has("out/model.safetensors"));
  expect_to_resume_on(3);
}

TEST_F(Mpirun, RanksCanWorkAlone) {
  for (const std::string rank : {"0", "1"}) {
    scratch.write("setup" + rank, R"(set -- "$@" -o out$rank)");
  }
  const std::string solve = "solve heat.toml --device cpu ";
  EXPECT_THAT(run_on(2, 2, solve).err, HasSubstr("--no-mpi"));
  run_on(2, 0, solve + "--no-mpi");
  EXPECT_EQ(value_in("out0"), value_in("out1"));
}

TEST_F(Mpirun, APlainRunDoesNotLoadMpi) {
  const auto loaded = [&](const std::string& launcher) {
    return run(0, kSolve + "--overwrite", "", launcher + " env LD_DEBUG=files").err;
  };
  EXPECT_THAT(loaded(""), Not(HasSubstr("libmpi")));
  EXPECT_THAT(loaded(on(2)), HasSubstr("libmpi"));
}

}  // namespace
}  // namespace jetpinn::test
