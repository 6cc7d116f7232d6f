#pragma once

#include <cstdint>
#include <vector>

#include "ir/model.hpp"

namespace jetpinn::network {

/// Drawn as each tensor says.
std::vector<double> initial_parameters(const ir::Model& model, std::uint64_t seed);

/// Makes every output nearly constant, at `level`.
void level_outputs(const ir::Model& model, double level, std::vector<double>& parameters);

}  // namespace jetpinn::network
