#pragma once

#include <cstdint>
#include <optional>

#include "network/architecture.hpp"
#include "network/builder.hpp"

namespace jetpinn::network {

/// The value that the first layer reads: the inputs, with a cosine and a sine in place of each
/// periodic one, and then the Fourier features. A `time` joins them as a constant.
int embed_inputs(Builder& builder, const NetworkPlan& plan, std::uint64_t seed,
                 std::optional<double> time = {});

}  // namespace jetpinn::network
