#include "solve/model_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

#include "io/files.hpp"
#include "io/safetensors.hpp"
#include "jetpinn/error.hpp"
#include "problem/portable_source.hpp"

namespace jetpinn::solver {
namespace {

constexpr const char* kVersion = "1";
constexpr const char* kFormat = "jetpinn";
constexpr std::size_t kLargestFile = std::size_t{17} << 30;  // 2^31 parameters and their header

using Metadata = std::map<std::string, std::string>;

/// Where a tensor lies in the parameter vector.
struct Slot {
  std::string name;
  std::vector<std::int64_t> shape;
  int first = 0;
  int size = 0;
};

std::vector<Slot> slots_of(const ir::Model& model) {
  std::vector<Slot> slots;
  for (const ir::Tensor& tensor : model.tensors) {
    slots.push_back({tensor.name, tensor.shape, tensor.first, tensor.size()});
  }
  return slots;
}

std::string override_key(std::size_t index) { return fmt::format("override.{}", index); }

void check_format(Metadata metadata, const std::string& file) {
  if (metadata["format"] != kFormat) throw InputError(file + ": this is not a jetpinn model file");
  if (metadata["format_version"] != kVersion) {
    throw InputError(fmt::format(
        "{}: the model has format version '{}', but this jetpinn reads version {}; use a newer one",
        file, metadata["format_version"], kVersion));
  }
}

problem::Source source_in(Metadata metadata) {
  problem::Source source{metadata["problem"], metadata["problem_file"], {}};
  while (metadata.contains(override_key(source.overrides.size()))) {
    source.overrides.push_back(metadata[override_key(source.overrides.size())]);
  }
  return source;
}

}  // namespace

std::string encode_model(const TrainedModel& model) {
  const problem::Source source = problem::portable_source(model.problem);
  io::TensorFile contents;
  contents.metadata = {{"format", kFormat},
                       {"format_version", kVersion},
                       {"problem", source.text},
                       {"problem_file", source.file.string()}};
  for (std::size_t k = 0; k < source.overrides.size(); ++k) {
    contents.metadata[override_key(k)] = source.overrides[k];
  }
  for (const Slot& slot : slots_of(model.problem.model())) {
    const auto first = model.windows.front().parameters.begin() + slot.first;
    contents.tensors[slot.name] = {slot.shape, {first, first + slot.size}};
  }
  return io::encode_safetensors(std::move(contents));
}

TrainedModel read_model(const std::filesystem::path& file) {
  const std::string bytes = io::read_file(file, kLargestFile);
  check_format(io::safetensors_metadata(bytes, file.string()), file.string());
  io::TensorFile contents = io::decode_safetensors(bytes, file.string());

  Window model{problem::Problem(source_in(contents.metadata)), {}};
  model.parameters.resize(model.problem.model().parameter_count);
  const auto misfit = [&](const std::string& name) {
    return InputError(fmt::format("{}: the tensor {} does not fit the problem that the file holds",
                                  file.string(), name));
  };
  for (const Slot& slot : slots_of(model.problem.model())) {
    const io::Tensor tensor = std::move(contents.tensors[slot.name]);
    if (tensor.shape != slot.shape || std::ssize(tensor.values) != slot.size)
      throw misfit(slot.name);
    std::copy(tensor.values.begin(), tensor.values.end(), model.parameters.begin() + slot.first);
    contents.tensors.erase(slot.name);
  }
  if (!contents.tensors.empty()) throw misfit(contents.tensors.begin()->first);
  return {model.problem, {model}};
}

}  // namespace jetpinn::solver
