#pragma once

#include <array>
#include <memory>
#include <vector>

#include "solve/training/stage_bench.hpp"

namespace jetpinn::solver {

/// One entry of [[train]], on a bench. Everything but `max_seconds` goes by step counts, so that a
/// run repeats.
class Stage {
 public:
  Stage() = default;
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  virtual ~Stage() = default;

  /// One piece of work (see run.hpp), unless it `is_over` or the bench has ended.
  virtual void advance() = 0;
  virtual bool is_over() const = 0;

  /// Does all that belongs to the last step alone, so that until then more steps can follow. Leaves
  /// the result on the bench.
  virtual void close() = 0;

  /// The latest that are known to be sound.
  virtual std::vector<double> parameters() = 0;
  virtual void visit(const io::Archive& archive) = 0;
};

std::unique_ptr<Stage> make_adam_stage(const ir::TrainingStage& plan, StageBench& bench);
std::unique_ptr<Stage> make_lbfgs_stage(const ir::TrainingStage& plan, StageBench& bench);
std::unique_ptr<Stage> make_lm_stage(const ir::TrainingStage& plan, StageBench& bench);

inline std::unique_ptr<Stage> make_stage(const ir::TrainingStage& plan, StageBench& bench) {
  constexpr std::array kMakers = {make_adam_stage, make_lbfgs_stage, make_lm_stage};
  static_assert(kMakers.size() == ir::kOptimizerNames.size());
  return kMakers.at(static_cast<std::size_t>(plan.optimizer))(plan, bench);
}

}  // namespace jetpinn::solver
