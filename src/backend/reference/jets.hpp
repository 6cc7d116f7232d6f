#pragma once

#include <span>
#include <vector>

#include "backend/reference/tape.hpp"
#include "ir/jet_layout.hpp"
#include "ir/network.hpp"

namespace jetpinn::backend::reference {

using Jets = std::vector<std::vector<Scalar>>;  // [component][output]

Jets evaluate_jets(const ir::Network& network, const ir::JetLayout& layout,
                   std::span<const Scalar> weights, std::span<const double> inputs);

}  // namespace jetpinn::backend::reference
