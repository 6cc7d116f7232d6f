#include "solve/training/training.hpp"

#include <utility>

#include "solve/training/trainer.hpp"

namespace jetpinn::solver {

TrainingResult train(const problem::Problem& problem, const TrainingHooks& hooks,
                     std::vector<Window> starts) {
  return Trainer(problem, hooks, std::move(starts)).finish();
}

}  // namespace jetpinn::solver
