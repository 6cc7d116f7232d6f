#pragma once

#include <array>
#include <memory>

#include "backend/backend.hpp"

namespace jetpinn::bench {

enum Part { kGram, kFactor, kRows, kProducts, kSolves, kResiduals, kParts };

struct Tally {
  double seconds = 0;
  double multiply_adds = 0;  // of the first two parts alone
};

using Tallies = std::array<Tally, kParts>;

/// Passes every call on, and adds those of Levenberg-Marquardt to `tallies`.
std::unique_ptr<backend::Backend> timed(std::unique_ptr<backend::Backend> backend, int parameters,
                                        Tallies& tallies);

}  // namespace jetpinn::bench
