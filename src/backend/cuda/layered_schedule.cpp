#include <algorithm>

#include "backend/cuda/blas.hpp"
#include "backend/cuda/schedule.hpp"
#include "backend/row_plan.hpp"
#include "kernels/cuda/vectors.hpp"

namespace jetpinn::cuda {
namespace {

template <class Real>
class LayeredSchedule final : public PassSchedule<Real> {
 public:
  LayeredSchedule(const Device& device, const ir::Model& model)
      : device_(device),
        model_(model),
        blas_(device),
        workspace_buffer_(device, kLowerNetwork),
        ones_buffer_(device, kLowerNetwork) {
    for (const ir::Network& network : model.networks) {
      steps_.push_back(backend::plan_rows(network).steps);
    }
  }

  const Tiling& prepare(std::span<const std::int64_t> counts) override {
    counts_.assign(counts.begin(), counts.end());
    tiling_ = layered_tiling({model_, counts, sizeof(Real), device_.properties()});
    rows_ = Numbering(tiling_, &TermTiling::gradient_rows);
    workspace_ = workspace_buffer_.reserve<Real>(tiling_.tile_size);
    int points = 0;
    for (const TermTiling& term : tiling_.terms) points = std::max(points, term.layout.points);
    ones_ = ones_buffer_.reserve<Real>(points);
    fill(device_.stream(), ones_, points, Real(1));
    return tiling_;
  }

  void enqueue(const Pass<Real>& pass, TermRange terms) const override {
    for (int term = terms.first; term < terms.end; ++term) {
      const TermTiling& tiling = tiling_.terms[term];
      const auto evaluations = static_cast<int>(model_.terms[term].evaluations.size());
      LayeredStage<Real> chunk{pass, workspace_, term, 0, Stage::Programs, 0, 0};
      for (; chunk.first_point < counts_[term]; chunk.first_point += tiling.layout.points) {
        for (int e = 0; e < evaluations; ++e) forward(evaluate(chunk, e));
        device_.launch(chunk, dim3(tiling.blocks), kReductionBytes);
        if (pass.partials == nullptr) continue;
        for (int e = 0; e < evaluations; ++e) backward(evaluate(chunk, e));
      }
    }
  }

  std::int64_t launches_per_pass() const override {
    constexpr std::int64_t kLaunchesPerStep = 6;
    std::int64_t launches = 1;
    for (std::size_t term = 0; term < counts_.size(); ++term) {
      if (counts_[term] == 0) continue;
      const auto chunks = ceil_div<std::int64_t>(counts_[term], tiling_.terms[term].layout.points);
      for (const ir::Evaluation& evaluation : model_.terms[term].evaluations) {
        launches += chunks * kLaunchesPerStep * std::ssize(steps_[evaluation.network]);
      }
    }
    return launches;
  }

 private:
  /// One evaluation of a network on one chunk of points.
  struct Evaluation {
    LayeredStage<Real> stage;
    const std::vector<math::Step>& steps;
    Placement placement;
    int points;
    int columns;

    Real* row(int index) const {
      return stage.workspace + placement.offset + index * placement.stride;
    }

    Factor<Real> rows(int index, bool transposed = false) const {
      return {row(index), placement.stride, transposed};
    }

    Factor<Real> weights(const math::Step& step, bool transposed = false) const {
      return {stage.pass.parameters + step.weights, step.fan_in, transposed};
    }
  };

  Evaluation evaluate(LayeredStage<Real> chunk, int index) const {
    const ir::Evaluation& evaluation = model_.terms[chunk.term].evaluations[index];
    const TileLayout& layout = tiling_.terms[chunk.term].layout;
    chunk.evaluation = index;
    return {chunk, steps_[evaluation.network], layout.placements[index], layout.points,
            layout.points * evaluation.layout.components()};
  }

  void elementwise(const Evaluation& e, Stage stage, int step, int width) const {
    LayeredStage<Real> arguments = e.stage;
    arguments.stage = stage;
    arguments.step = step;
    device_.launch(arguments, dim3(ceil_div(width * e.points, kThreads)));
  }

  void forward(const Evaluation& e) const {
    elementwise(e, Stage::Inputs, 0, e.steps.front().fan_in);
    for (int s = 0; s < std::ssize(e.steps); ++s) {
      const math::Step& step = e.steps[s];
      if (step.kind == math::StepKind::Dense) {
        blas_.multiply({step.width, e.columns, step.fan_in}, e.weights(step),
                       e.rows(step.operands[0].row), e.row(step.saved_row), e.placement.stride,
                       false);
      }
      elementwise(e, Stage::Forward, s, step.width);
    }
  }

  void backward(const Evaluation& e) const {
    for (auto s = static_cast<int>(e.steps.size()) - 1; s >= 0; --s) {
      const math::Step& step = e.steps[s];
      const bool dense = step.kind == math::StepKind::Dense;
      if (!dense || step.activation != math::Activation::None) {
        elementwise(e, Stage::Backward, s, step.width);
      }
      if (dense) products_backward(e, step);
    }
  }

  void products_backward(const Evaluation& e, const math::Step& step) const {
    const Pass<Real>& pass = e.stage.pass;
    Real* gradient =
        pass.partials + std::int64_t{rows_.starts[e.stage.term]} * pass.parameter_count;
    const bool accumulate = e.stage.first_point > 0 || !e.placement.first_use;
    const math::Operand& input = step.operands[0];
    const Factor<Real> adjoint = e.rows(step.adjoint_row);
    blas_.multiply({step.width, step.fan_in, e.columns}, adjoint, e.rows(input.row, true),
                   gradient + step.weights, step.fan_in, accumulate);
    // The values are a row's first `points` columns.
    blas_.multiply({step.width, 1, e.points}, adjoint, Factor<Real>{ones_, 1}, gradient + step.bias,
                   1, accumulate);
    if (input.adjoint_row == math::kNoRow) return;
    blas_.multiply({step.fan_in, e.columns, step.width}, e.weights(step, true), adjoint,
                   e.row(input.adjoint_row), e.placement.stride, input.accumulate);
  }

  const Device& device_;
  const ir::Model& model_;
  std::vector<std::vector<math::Step>> steps_;  // of each network
  Blas blas_;
  std::vector<std::int64_t> counts_;
  Tiling tiling_;
  Numbering rows_;
  Buffer workspace_buffer_;
  Buffer ones_buffer_;
  Real* workspace_ = nullptr;
  Real* ones_ = nullptr;
};

}  // namespace

template <class Real>
std::unique_ptr<PassSchedule<Real>> make_layered_schedule(const Device& device,
                                                          const ir::Model& model) {
  return std::make_unique<LayeredSchedule<Real>>(device, model);
}

template std::unique_ptr<PassSchedule<float>> make_layered_schedule(const Device&,
                                                                    const ir::Model&);
template std::unique_ptr<PassSchedule<double>> make_layered_schedule(const Device&,
                                                                     const ir::Model&);

}  // namespace jetpinn::cuda
