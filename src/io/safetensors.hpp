#pragma once

// The safetensors format: the header's size in 8 bytes, a JSON header, and the tensors' bytes.

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace jetpinn::io {

struct Tensor {
  std::vector<std::int64_t> shape;
  std::vector<double> values;  // row-major

  bool operator==(const Tensor&) const = default;
};

struct TensorFile {
  std::map<std::string, std::string> metadata;
  std::map<std::string, Tensor> tensors;
};

/// Adds the metadata entry "checksum", a CRC-32 of everything else. Bytes of the metadata that are
/// not UTF-8 are replaced.
std::string encode_safetensors(TensorFile contents);

/// Only the metadata, unchecked, so that a newer format can be told from a damaged file.
std::map<std::string, std::string> safetensors_metadata(std::string_view bytes,
                                                        const std::string& file);

/// Checks and removes the checksum. Throws InputError for a truncated or altered file.
TensorFile decode_safetensors(std::string_view bytes, const std::string& file);

}  // namespace jetpinn::io
