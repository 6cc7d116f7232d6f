#pragma once

// checkpoint.safetensors: a model file of the best solution so far, and beside it, under names that
// begin with "checkpoint.", all that training needs to go on.

#include <chrono>
#include <filesystem>
#include <memory>
#include <string>

#include "jetpinn/options.hpp"
#include "solve/checkpoint_identity.hpp"
#include "solve/machine.hpp"
#include "solve/training/trainer.hpp"

namespace jetpinn::solver {

/// The checkpoints of one run.
class Checkpoints {
 public:
  /// `seconds` is Options::checkpoint_seconds.
  Checkpoints(std::filesystem::path file, const problem::Problem& problem, const Machine& machine,
              double seconds);

  /// The run in the file. Throws InputError if that is damaged, newer or of another problem.
  std::unique_ptr<Trainer> resume(const TrainingHooks& hooks);

  /// After `resume`, it has the scales that the run began with.
  const problem::Problem& problem() const { return problem_; }

  /// Advances the run until it stops or has no more to do, and leaves that state in the file.
  /// Throws RunError if a write fails.
  void follow(Trainer& trainer);

 private:
  using Clock = std::chrono::steady_clock;

  void restore_scales(const io::Archive& archive);
  void write(Trainer& trainer);

  std::filesystem::path file_;
  problem::Problem problem_;
  Identity identity_;
  std::string machine_;
  double seconds_;
  std::optional<std::int64_t> saved_step_;  // of the checkpoint in the file, if it is this run's
  Clock::time_point written_at_ = Clock::now();
  double pause_ = seconds_;  // until the next
};

}  // namespace jetpinn::solver
