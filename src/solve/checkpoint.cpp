#include "solve/checkpoint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "io/files.hpp"
#include "problem/portable_source.hpp"
#include "solve/model_file.hpp"

namespace jetpinn::solver {
namespace {

constexpr const char* kVersionKey = "checkpoint_version";
constexpr const char* kVersion = "1";

/// As far as the bits of a result depend on it.
std::string describe(const Machine& machine) {
  const std::string ranks =
      machine.ranks == 1 ? "" : fmt::format(" on each of {} ranks", machine.ranks);
  if (machine.is_cuda) return "a GPU" + ranks;
  return fmt::format("the CPU with {} thread{}{}", machine.threads, machine.threads == 1 ? "" : "s",
                     ranks);
}

io::TensorFile read_contents(const std::filesystem::path& path) {
  const std::string file = path.string();
  const std::string bytes = io::read_file(path, kLargestModelFile);
  const std::string version = io::safetensors_metadata(bytes, file)[kVersionKey];
  if (version.empty()) throw InputError(file + ": this is not a jetpinn checkpoint");
  if (version != kVersion) {
    throw InputError(
        fmt::format("{}: the checkpoint has format version '{}', but this jetpinn reads up to {}; "
                    "use a newer one",
                    file, version, kVersion));
  }
  return io::decode_safetensors(bytes, file);
}

}  // namespace

Checkpoints::Checkpoints(std::filesystem::path file, const problem::Problem& problem,
                         const Machine& machine, double seconds)
    : file_(std::move(file)),
      problem_(problem),
      identity_(problem),
      machine_(describe(machine)),
      seconds_(seconds) {}

std::unique_ptr<Trainer> Checkpoints::resume(const TrainingHooks& hooks) {
  io::TensorFile contents = read_contents(file_);
  const auto archive = io::Archive::for_reading(contents, kCheckpointPart, file_.string());
  Identity earlier;
  archive("problem", earlier);
  if (const auto difference = identity_.difference_from(earlier)) {
    archive.refuse(fmt::format(
        "resuming needs the same problem, but {}. Start a new run from these weights, or replace "
        "them with the overwrite option",
        *difference));
  }
  restore_scales(archive);
  auto trainer = std::make_unique<Trainer>(problem_, hooks, archive);
  saved_step_ = trainer->steps();
  hooks.log(fmt::format("resuming from step {}", *saved_step_));
  std::string machine;
  archive("machine", machine);
  if (machine != machine_) {
    hooks.log(
        fmt::format("the run was on {}, so its bits will differ from an unbroken run's", machine));
  }
  return trainer;
}

/// Another release may estimate other scales, under which the weights would be another function.
void Checkpoints::restore_scales(const io::Archive& archive) {
  std::vector<std::string> scales;
  archive("scales", scales);
  if (scales == problem::scale_settings(problem_)) return;
  problem::Source source = problem_.source();
  source.overrides.insert(source.overrides.end(), scales.begin(), scales.end());
  problem_ = problem::Problem(std::move(source));
}

void Checkpoints::follow(Trainer& trainer) {
  if (!saved_step_) write(trainer);  // in place of any earlier run's
  bool is_saved = true;
  while (!trainer.is_stopped() && trainer.advance()) {
    is_saved = std::chrono::duration<double>(Clock::now() - written_at_).count() >= pause_;
    if (is_saved) write(trainer);
  }
  if (!is_saved) write(trainer);
}

void Checkpoints::write(Trainer& trainer) {
  const Clock::time_point start = Clock::now();
  io::TensorFile contents = model_contents({problem_, trainer.windows()});
  contents.metadata.emplace(kVersionKey, kVersion);
  const auto archive = io::Archive::for_writing(contents, kCheckpointPart);
  std::vector<std::string> scales = problem::scale_settings(problem_);
  archive("problem", identity_);
  archive("scales", scales);
  archive("machine", machine_);
  trainer.visit(archive);
  try {
    io::write_file(file_, io::encode_safetensors(std::move(contents)));
  } catch (const RunError& error) {
    if (!saved_step_) throw;
    throw RunError(
        fmt::format("{}; the checkpoint of step {} is kept, and the run can resume from it",
                    error.what(), *saved_step_));
  }
  saved_step_ = trainer.steps();
  written_at_ = Clock::now();
  constexpr double kPausePerCost = 19;
  const double cost = std::chrono::duration<double>(written_at_ - start).count();
  if (seconds_ > 0) pause_ = std::max(seconds_, kPausePerCost * cost);
}

}  // namespace jetpinn::solver
