#pragma once

#include <array>
#include <chrono>
#include <memory>

#include "backend/backend.hpp"

namespace jetpinn::bench {

enum Part { kGram, kFactor, kRows, kProducts, kSolves, kResiduals, kOtherPasses, kParts };

struct Tally {
  double seconds = 0;
  double multiply_adds = 0;  // of the first two parts alone
};

using Tallies = std::array<Tally, kParts>;

/// Adds the time of its own life to a sum.
class Stopwatch {
 public:
  explicit Stopwatch(double& seconds) : seconds_(seconds) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { seconds_ += std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;

  double& seconds_;
  Clock::time_point start_ = Clock::now();
};

/// Passes every call on, and adds those on points and matrices to `tallies`, but for `adam`.
std::unique_ptr<backend::Backend> timed(std::unique_ptr<backend::Backend> backend, int parameters,
                                        Tallies& tallies);

}  // namespace jetpinn::bench
