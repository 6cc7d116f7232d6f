#include "tests/fuzz/repair.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

namespace jetpinn::fuzz {
namespace {

using Json = nlohmann::json;

/// Takes its numbers from the end of `data`, which no change to the header shifts.
io::Tensor tensor_of(const Json& entry, std::string_view& data) {
  io::Tensor tensor;
  std::size_t size = 1;
  for (const Json& side : entry.at("shape")) {
    constexpr std::uint64_t kLargest = 1 << 12;
    const std::uint64_t length = side.get_ref<const std::uint64_t&>() % kLargest;
    tensor.shape.push_back(size * length < kLargest ? static_cast<std::int64_t>(length) : 1);
    size *= tensor.shape.back();
  }
  tensor.values.resize(size);
  const std::size_t taken = std::min(data.size(), size * sizeof(double));
  data.copy(reinterpret_cast<char*>(tensor.values.data()), taken, data.size() - taken);
  data.remove_suffix(taken);
  return tensor;
}

}  // namespace

std::optional<io::TensorFile> repaired(std::string_view bytes) {
  bytes.remove_prefix(std::min(bytes.size(), sizeof(std::uint64_t)));
  io::TensorFile contents;
  try {
    Json header;
    std::istringstream(std::string(bytes)) >> header;
    header.at("__metadata__").get_to(contents.metadata);
    header.erase("__metadata__");
    for (auto entry = header.rbegin(); entry != header.rend(); ++entry) {
      contents.tensors[entry.key()] = tensor_of(entry.value(), bytes);
    }
  } catch (const Json::exception&) {
    return std::nullopt;
  }
  contents.metadata.erase("checksum");
  return contents;
}

}  // namespace jetpinn::fuzz
