// Measures a step's work and messages on two ranks of one thread, and from them models more ranks.
// Usage: mpirun -n 2 jetpinn_cost_model FILE

#include <fmt/core.h>

#include <cmath>
#include <exception>
#include <string>
#include <vector>

#include "backend/cpu/cpu_backend.hpp"
#include "backend/shared/shared_backend.hpp"
#include "bench/ranks/counted_link.hpp"
#include "io/files.hpp"
#include "jetpinn/error.hpp"
#include "solve/training/training.hpp"

namespace jetpinn::bench {
namespace {

// Assumed, for a network such as 100 Gbit/s InfiniBand.
constexpr double kLatency = 2e-6;
constexpr double kBytesPerSecond = 1e10;

struct Case {
  const char* name;
  std::vector<std::string> settings;
  int first_step;  // of those that are timed
  int end_step;
};

std::vector<Case> cases() {
  const std::string lbfgs = "train.0.optimizer=lbfgs";
  const std::string lm = "train.0.optimizer=lm";
  return {{"Adam, 10⁶ points", {}, 10, 20},
          {"Adam, 10⁶ points, new every 100", {"sampling.every=100"}, 1, 101},
          {"Adam, 10⁴ points", {"sampling={interior=1e4, boundary=1e3}"}, 100, 1100},
          {"L-BFGS, 10⁶ points", {lbfgs}, 5, 15},
          {"LM, its own 2P rows", {lm, "sampling={}"}, 50, 60},
          {"LM, 10⁵ points", {lm, "sampling={interior=1e5, boundary=1e4}"}, 1, 3}};
}

/// Rank 0's, since the start of the timed steps.
struct Measured {
  double seconds = 0;
  Tallies work;
  Traffic traffic;
};

Measured measure(mpi::Link& link, const problem::Problem& problem, const Case& timed_case) {
  Measured running;
  Measured result;
  CountedLink counted(link, running.traffic);
  const backend::MakeBackend local = [&](const ir::Model& model, ir::Precision precision) {
    return timed(backend::make_cpu_backend(model, precision, {.threads = 1}), model.parameter_count,
                 running.work);
  };
  backend::lead_or_serve(counted, local, [&](const backend::MakeBackend& shared) {
    double start = 0;
    const auto progress = [&](const solver::HistoryRow& row) {
      if (row.step == timed_case.first_step && start == 0) {
        running = {};
        start = row.seconds;
      }
      result = {row.seconds - start, running.work, running.traffic};
      return row.step < timed_case.end_step;
    };
    solver::train(problem, {shared, progress, [](const std::string& /*line*/) {}});
  });
  return result;
}

void print_row(const Case& timed_case, const Measured& of_two) {
  double own = 0;
  for (const Part part : {kGram, kRows, kProducts, kResiduals, kOtherPasses}) {
    own += of_two.work[part].seconds;
  }
  const Traffic& traffic = of_two.traffic;
  const double shared = 2 * own;
  const double serial = of_two.seconds - own - traffic.seconds;
  const double dealt_bytes = 2 * traffic.to_one.bytes;
  // A collective goes down a binary tree, and rank 0 deals to one rank after another.
  const auto seconds_on = [&](double ranks) {
    return serial + shared / ranks +
           std::log2(ranks) *
               (traffic.to_all.count * kLatency + traffic.to_all.bytes / kBytesPerSecond) +
           (ranks - 1) * (traffic.to_one.count * kLatency + dealt_bytes / ranks / kBytesPerSecond);
  };
  const double steps = timed_case.end_step - timed_case.first_step;
  fmt::print("| {} | {:.1f} | {:.3g} | {:.3g} of {:.3g} MB | {:.2g} of {:.3g} MB |",
             timed_case.name, 1e3 * shared / steps, 1e3 * serial / steps,
             traffic.to_all.count / steps, traffic.to_all.bytes / steps / 1e6,
             traffic.to_one.count / steps, dealt_bytes / steps / 1e6);
  for (const int ranks : {8, 16, 32, 64, 128, 256}) {
    fmt::print(" {:.3g} |", seconds_on(1) / seconds_on(ranks));
  }
  fmt::print("\n");
}

void run(const std::filesystem::path& file) {
  const std::unique_ptr<mpi::Link> link(mpi::jetpinn_mpi_join(nullptr));
  if (link->size() != 2) throw InputError("start it on two ranks");
  if (link->rank() == 0) {
    fmt::print(
        "| Step | Shared, ms | Rank 0 alone, ms | Collectives | Deals | 8 | 16 | 32 | 64 | 128 | "
        "256 |\n"
        "|---|---|---|---|---|---|---|---|---|---|---|\n");
  }
  for (Case each : cases()) {
    each.settings.push_back("train.0.steps=" + std::to_string(each.end_step + 100));
    const problem::Problem problem(
        {io::read_file(file, problem::kLargestSource), file, each.settings});
    const Measured measured = measure(*link, problem, each);
    if (link->rank() == 0) print_row(each, measured);
  }
}

}  // namespace
}  // namespace jetpinn::bench

int main(int argc, char** argv) try {
  if (argc != 2) throw jetpinn::InputError("usage: mpirun -n 2 jetpinn_cost_model FILE");
  jetpinn::bench::run(argv[1]);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
