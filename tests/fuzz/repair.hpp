#pragma once

#include <optional>
#include <string_view>

#include "io/safetensors.hpp"

namespace jetpinn::fuzz {

/// What a safetensors file holds, whatever its sizes, offsets and checksum say, since nearly every
/// mutation would otherwise stop at those.
std::optional<io::TensorFile> repaired(std::string_view bytes);

}  // namespace jetpinn::fuzz
