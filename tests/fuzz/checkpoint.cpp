// The bytes, repaired, as a checkpoint of the problem that they hold. The run stops at its first
// chance.

#include "solve/checkpoint.hpp"

#include <sys/mman.h>

#include "backend/cpu/cpu_backend.hpp"
#include "io/descriptor.hpp"
#include "tests/fuzz/repair.hpp"
#include "tests/fuzz/targets.hpp"

namespace jetpinn::fuzz {
namespace {

/// As its user gave it: without the scales, which the file adds.
problem::Problem problem_in(std::map<std::string, std::string> metadata) {
  problem::Source source{metadata["problem"], "p.toml", {}, problem::FileCopies()};
  for (const auto& [key, text] : metadata) {
    if (key.starts_with("override.") && !text.starts_with("scales.")) {
      source.overrides.push_back(text);
    }
  }
  return problem::Problem(std::move(source));
}

void resume(const io::TensorFile& contents) {
  const io::Descriptor file(::memfd_create("checkpoint", 0));
  const std::string bytes = io::encode_safetensors(contents);
  require(::write(file.number(), bytes.data(), bytes.size()) == std::ssize(bytes),
          "the file is written");
  solver::TrainingHooks hooks;
  hooks.make_backend = [](const ir::Model& model, ir::Precision precision) {
    return backend::make_cpu_backend(model, precision, {.threads = 1});
  };
  hooks.progress = [](const solver::HistoryRow& /*row*/) { return false; };
  hooks.log = [](const std::string& /*line*/) {};
  solver::Checkpoints checkpoints("/proc/self/fd/" + std::to_string(file.number()),
                                  problem_in(contents.metadata), {false, 1}, 0);
  const std::unique_ptr<solver::Trainer> trainer = checkpoints.resume(hooks);
  while (!trainer->is_stopped() && trainer->advance()) continue;
  require(!trainer->windows().empty(), "a run has a solution");
}

}  // namespace

bool checkpoint(std::string_view bytes) {
  const std::optional<io::TensorFile> contents = repaired(bytes);
  return contents && accepted([&] { resume(*contents); });
}

}  // namespace jetpinn::fuzz
