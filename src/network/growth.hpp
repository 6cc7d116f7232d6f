#pragma once

#include <cstdint>
#include <vector>

#include "ir/model.hpp"

namespace jetpinn::network {

/// Parameters for `wide`, which differs from `narrow` in its widths alone, that give the same
/// functions. The new neurons start at random, and no old one listens to them yet.
std::vector<double> widened(const ir::Model& narrow, const std::vector<double>& parameters,
                            const ir::Model& wide, std::uint64_t seed);

}  // namespace jetpinn::network
