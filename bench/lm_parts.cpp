// Times the parts of real Levenberg-Marquardt iterations on all cores, and prints a row for each
// network. Usage: jetpinn_lm_parts FILE WIDTH...

#include <cblas.h>
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <exception>

#include "backend/cpu/cpu_backend.hpp"
#include "bench/timed_backend.hpp"
#include "io/files.hpp"
#include "solve/training/training.hpp"

namespace jetpinn::bench {
namespace {

constexpr int kWarmUp = 50;  // by then the rows have grown to their full number
constexpr int kTimed = 30;

/// In multiply-adds a second, on OpenBLAS's own threads.
double dgemm_rate() {
  constexpr int kSize = 2000;
  const std::vector<double> factor(std::size_t{kSize} * kSize, 0.5);
  std::vector<double> product(factor.size());
  double least = HUGE_VAL;
  for (int repeat = 0; repeat < 5; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, kSize, kSize, kSize, 1, factor.data(),
                kSize, factor.data(), kSize, 0, product.data(), kSize);
    least = std::min(
        least, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return std::pow(kSize, 3) / least;
}

struct Timing {
  Tallies parts;
  double seconds = 0;
};

Timing time_iterations(const problem::Problem& problem) {
  Tallies running;
  Timing timing;
  double start = 0;
  solver::TrainingHooks hooks;
  hooks.make_backend = [&](const ir::Model& model, ir::Precision precision) {
    return timed(backend::make_cpu_backend(model, precision), model.parameter_count, running);
  };
  hooks.log = [](const std::string& /*line*/) {};
  hooks.progress = [&](const solver::HistoryRow& row) {
    if (row.step == kWarmUp && start == 0) {
      running = {};
      start = row.seconds;
    }
    timing = {running, row.seconds - start};
    return row.step < kWarmUp + kTimed;
  };
  solver::train(problem, hooks);
  return timing;
}

void print_row(const std::filesystem::path& file, const std::string& width, double dgemm) {
  const problem::Problem problem(
      {io::read_file(file, problem::kLargestSource),
       file,
       {"network.depth=5", "network.width=" + width, "train=[{optimizer='lm', steps=1000}]"}});
  const auto [parts, seconds] = time_iterations(problem);
  fmt::print("| {} |", problem.model().parameter_count);
  double rest = seconds;
  for (const Tally& part : std::span(parts).first(kOtherPasses)) {
    fmt::print(" {:.1f} |", 1e3 * part.seconds / kTimed);
    rest -= part.seconds;
  }
  const Tally& gram = parts[kGram];
  const Tally& factor = parts[kFactor];
  const double dense = gram.seconds + factor.seconds;
  fmt::print(" {:.1f} | {:.0f}% | {:.0f}% | {:.0f}% | {:.2f} |\n", 1e3 * rest / kTimed,
             100 * gram.multiply_adds / gram.seconds / dgemm,
             100 * factor.multiply_adds / factor.seconds / dgemm,
             100 * (gram.multiply_adds + factor.multiply_adds) / dense / dgemm,
             (seconds - dense) / dense);
}

}  // namespace
}  // namespace jetpinn::bench

int main(int argc, char** argv) try {
  if (argc < 3) throw jetpinn::InputError("usage: jetpinn_lm_parts FILE WIDTH...");
  const double dgemm = jetpinn::bench::dgemm_rate();
  fmt::print(
      "Milliseconds an iteration, and shares of dgemm's {:.0f}e9 multiply-adds a second. {}\n\n"
      "| Parameters | JᵀJ | Cholesky | J | Products with J | Triangular solves | Residuals | Rest "
      "| Rate of JᵀJ | of Cholesky | of both | All else / both |\n"
      "|---|---|---|---|---|---|---|---|---|---|---|---|\n",
      dgemm / 1e9, jetpinn::backend::describe_blas());
  for (int i = 2; i < argc; ++i) jetpinn::bench::print_row(argv[1], argv[i], dgemm);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
