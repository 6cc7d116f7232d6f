// The layered schedule's elementwise kernels. The whole grid shares one tile.

#include "kernels/cuda/programs.cuh"

namespace jetpinn::cuda {
namespace {

template <Stage Which, class Real>
__global__ void __launch_bounds__(kThreads, 2) layered(const LayeredStage<Real> arguments) {
  const Pass<Real>& pass = arguments.pass;
  const TermPlan<Real>& term = pass.terms[arguments.term];
  const Tile<Real> tile{&term, arguments.workspace, batch_of(pass, term), arguments.first_point};
  const Team grid{block_index() * kThreads + thread_index(),
                  static_cast<int>(gridDim.x) * kThreads};

  if constexpr (Which == Stage::Inputs) {
    load_inputs(grid, tile, arguments.evaluation);
  } else if constexpr (Which == Stage::Programs) {
    record_squares(pass, term.first_block + block_index(), run_programs(grid, pass, tile),
                   tile.first_point == 0);
  } else {
    const Table<Real> table = tile.table(arguments.evaluation);
    const math::Step& step = term.view.evaluations[arguments.evaluation].steps[arguments.step];
    if constexpr (Which == Stage::Forward) {
      elementwise_forward(grid, table, step, pass.parameters);
    } else {
      elementwise_backward(grid, table, step);
    }
  }
}

}  // namespace

template <class Real>
Kernel<LayeredStage<Real>> LayeredStage<Real>::kernel() const {
  if (stage == Stage::Inputs) return layered<Stage::Inputs, Real>;
  if (stage == Stage::Forward) return layered<Stage::Forward, Real>;
  if (stage == Stage::Programs) return layered<Stage::Programs, Real>;
  return layered<Stage::Backward, Real>;
}

template struct LayeredStage<float>;
template struct LayeredStage<double>;

}  // namespace jetpinn::cuda
