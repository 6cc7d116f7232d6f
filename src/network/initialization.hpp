#pragma once

#include <cstdint>
#include <vector>

#include "ir/model.hpp"

namespace jetpinn::network {

/// Drawn from each layer's normal distributions.
std::vector<double> initial_parameters(const ir::Model& model, std::uint64_t seed);

}  // namespace jetpinn::network
