#pragma once

// The recurrent kinds, unrolled with shared weights. Step s gives the fields at stage s. From zero
// states, each layer reads the one below at the same step, and the first reads the inputs:
//
//   plain           h ← φ(V x + W h + b)
//   antisymmetric   h ← h + ε φ(V x + (W - Wᵀ - γI) h + b)

#include "network/architecture.hpp"
#include "network/builder.hpp"

namespace jetpinn::network {

void unroll_recurrent(Builder& builder, const NetworkPlan& plan, int inputs, int stages);

}  // namespace jetpinn::network
