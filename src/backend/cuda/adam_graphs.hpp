#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <vector>

#include "backend/cuda/graph.hpp"
#include "backend/cuda/passes.hpp"
#include "backend/cuda/vector_store.hpp"
#include "kernels/cuda/steps.hpp"

namespace jetpinn::cuda {

/// Runs Adam steps as graphs. A graph fixes only its vectors and which of its steps anneal, so
/// that the others pay nothing for annealing. It reads all else from the step table.
template <class Real>
class AdamGraphs {
 public:
  AdamGraphs(const Device& device, const ir::Model& model, const Passes<Real>& passes,
             const VectorStore<Real>& vectors, double* multipliers)
      : device_(device), passes_(passes), vectors_(vectors) {
    table_ = {arrays_.blank<std::int64_t>(kMaxGraphSteps),
              arrays_.blank<math::AdamFactors>(kMaxGraphSteps),
              arrays_.blank<math::AnnealingRule>(1)};
    term_gradients_ = arrays_.blank<Real>(model.terms.size() * model.parameter_count);
    std::vector<Extent> matrices;
    for (const ir::Tensor& tensor : ir::weight_tensors(model)) {
      matrices.push_back({tensor.first, tensor.size()});
    }
    anneal_ = {table_.rule,
               term_gradients_,
               model.parameter_count,
               arrays_(matrices),
               static_cast<int>(matrices.size()),
               multipliers};
  }

  /// For when the passes have been prepared anew.
  void forget() {
    if (!graphs_.empty()) device_.synchronize();
    graphs_.clear();
  }

  /// Waits for the call before the last. That keeps the GPU fed, and yet the caller cannot get far
  /// ahead of it, and so go deaf to an interrupt or a time limit.
  void run(const backend::AdamSteps& steps) {
    Event& done = calls_done_[calls_++ % calls_done_.size()];
    done.wait();
    const auto longest = std::clamp<std::int64_t>(kLaunchesPerGraph / passes_.launches_per_pass(),
                                                  1, kMaxGraphSteps);
    const std::int64_t end = steps.first + steps.count;
    for (std::int64_t first = steps.first; first < end; first += longest) {
      std::vector<bool> anneals;
      for (std::int64_t step = first; step < std::min(first + longest, end); ++step) {
        anneals.push_back(math::anneals_at(steps.annealing, step));
      }
      device_.launch(
          BeginSteps{table_, first, steps.steps_per_batch, steps.learning_rate, steps.annealing},
          dim3(1));
      // A graph takes memory for every launch, and steps this long have no need of one.
      if (passes_.launches_per_pass() > kLaunchesPerGraph) {
        enqueue_steps(steps, anneals);
      } else {
        graph_for(steps, anneals).launch(device_);
      }
    }
    done.record();
  }

 private:
  static constexpr std::int64_t kLaunchesPerGraph = 2048;
  static constexpr std::size_t kMostGraphs = 64;

  using Key =
      std::tuple<backend::VectorId, backend::VectorId, backend::VectorId, std::vector<bool>>;

  const Graph& graph_for(const backend::AdamSteps& steps, const std::vector<bool>& anneals) {
    const Key key{steps.parameters, steps.mean, steps.mean_square, anneals};
    if (graphs_.size() == kMostGraphs && !graphs_.contains(key)) forget();
    return graphs_.try_emplace(key, device_, [&] { enqueue_steps(steps, anneals); }).first->second;
  }

  void enqueue_steps(const backend::AdamSteps& steps, const std::vector<bool>& anneals) const {
    for (std::size_t slot = 0; slot < anneals.size(); ++slot) {
      enqueue_step(steps, slot, anneals[slot]);
    }
  }

  void enqueue_step(const backend::AdamSteps& steps, std::size_t slot, bool anneals) const {
    const int terms = passes_.all_terms().end;
    Pass<Real> pass = passes_.with_gradient(passes_.pass(vectors_[steps.parameters]));
    pass.draw = table_.draws + slot;
    passes_.enqueue(pass, passes_.all_terms());
    if (anneals && terms > 1) {
      passes_.enqueue_sum(SumTerms<Real>{passes_.partials(), 0, term_gradients_}, terms);
      device_.launch(anneal_, dim3(terms - 1), Anneal<Real>::kSharedBytes);
    }
    passes_.enqueue_sum(AdamStep<Real>{passes_.partials(), anneal_.multipliers,
                                       table_.factors + slot, vectors_[steps.parameters],
                                       vectors_[steps.mean], vectors_[steps.mean_square]});
  }

  const Device& device_;
  const Passes<Real>& passes_;
  const VectorStore<Real>& vectors_;
  FixedArrays arrays_{device_};
  StepTable table_{};
  Real* term_gradients_ = nullptr;
  Anneal<Real> anneal_{};
  std::map<Key, Graph> graphs_;
  std::array<Event, 2> calls_done_{Event(device_), Event(device_)};
  std::size_t calls_ = 0;
};

}  // namespace jetpinn::cuda
