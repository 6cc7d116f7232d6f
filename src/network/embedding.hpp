#pragma once

#include <cstdint>

#include "network/architecture.hpp"
#include "network/builder.hpp"

namespace jetpinn::network {

/// The value that the first layer reads: the inputs, with a cosine and a sine in place of each
/// periodic one, and then the Fourier features.
int embed_inputs(Builder& builder, const NetworkPlan& plan, std::uint64_t seed);

}  // namespace jetpinn::network
