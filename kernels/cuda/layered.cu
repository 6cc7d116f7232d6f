// The layered schedule's elementwise kernels. The whole grid shares one tile.

#include "kernels/cuda/programs.cuh"

namespace jetpinn::cuda {
namespace {

template <Work Which, class Real>
__global__ void __launch_bounds__(kThreads, 2) layered(const LayeredWork<Real> arguments) {
  const Pass<Real>& pass = arguments.pass;
  const TermPlan<Real>& term = pass.terms[arguments.term];
  const Tile<Real> tile{&term, arguments.workspace, batch_of(pass, term), arguments.first_point};
  const Team grid{block_index() * kThreads + thread_index(),
                  static_cast<int>(gridDim.x) * kThreads};
  const Range range = arguments.range;

  if constexpr (Which == Work::Inputs) {
    load_inputs(grid, tile, arguments.evaluation);
  } else if constexpr (Which == Work::Programs) {
    const double squares = run_programs<false>(grid, pass, tile, range);
    if (range.first <= kResiduals && kResiduals < range.end) {
      record_squares(pass, term.first_block + block_index(), squares, tile.first_point == 0);
    }
  } else {
    const Table<Real> table = tile.table(arguments.evaluation);
    const math::Step* steps = term.view.evaluations[arguments.evaluation].steps;
    if constexpr (Which == Work::Forward) {
      for (int s = range.first; s < range.end; ++s) {
        elementwise_forward<false>(grid, table, steps[s], pass.weights);
      }
    } else {
      for (int s = range.end - 1; s >= range.first; --s) {
        if (steps[s].adjoint_row != math::kNoRow)
          elementwise_backward<false>(grid, table, steps[s]);
      }
    }
  }
}

}  // namespace

template <class Real>
Kernel<LayeredWork<Real>> LayeredWork<Real>::kernel() const {
  if (work == Work::Inputs) return layered<Work::Inputs, Real>;
  if (work == Work::Forward) return layered<Work::Forward, Real>;
  if (work == Work::Programs) return layered<Work::Programs, Real>;
  return layered<Work::Backward, Real>;
}

template struct LayeredWork<float>;
template struct LayeredWork<double>;

}  // namespace jetpinn::cuda
