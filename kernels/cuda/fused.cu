// The fused schedule: a block takes a tile forward, through the programs and back.

#include "kernels/cuda/network.cuh"
#include "kernels/cuda/programs.cuh"

namespace jetpinn::cuda {
namespace {

template <class Real>
__device__ __forceinline__ void bias_gradient(const Table<Real>& table, const math::Step& step,
                                              Real* out, bool accumulate) {
  // From the block's far end, whose threads have least to do in the products.
  for (int neuron = kThreads - 1 - thread_index(); neuron < step.width; neuron += kThreads) {
    const Real* values = table.row(step.adjoint_row + neuron);
    Real sum = 0;
    for (int point = 0; point < table.points; ++point) sum += values[point];
    out[neuron] = accumulate ? out[neuron] + sum : sum;
  }
}

template <bool Plain, class Real>
__device__ __forceinline__ void step_gradient(const Table<Real>& table, const math::Step& step,
                                              Real* gradient, int length, bool accumulate) {
  if (Plain || lies_within(step.bias, length)) {
    bias_gradient(table, step, gradient + step.bias, accumulate);
  }
  if (Plain || lies_within(step.weights, length)) {
    correlate(packed(table, step.adjoint_row, step.width),
              packed(table, step.operands[0].row, step.fan_in), gradient + step.weights,
              accumulate);
  }
}

/// A weight's gradient sums over whole packs. Products keep zeros in the padding once they are
/// there.
template <class Real>
__device__ __forceinline__ void clear_padding(const Tile<Real>& tile) {
  for (int e = 0; e < tile.term->view.evaluation_count; ++e) {
    const Table<Real> table = tile.table(e);
    for (int column = table.shape.components * table.points; column % Pack<Real>::kSize != 0;
         ++column) {
      const int rows = tile.term->view.evaluations[e].rows;
      for (int row = thread_index(); row < rows; row += kThreads) table.row(row)[column] = 0;
    }
  }
}

/// The barrier before the first product publishes them.
template <class Real>
__device__ __forceinline__ void hold_weights(const FusedPass<Real>& arguments) {
  for (int i = 0; i < arguments.matrix_count; ++i) {
    const WeightMatrix matrix = arguments.matrices[i];
    stage_matrix(shared_at<Real>(kReductionBytes) + held_at(matrix.first), arguments.pass.weights,
                 matrix);
  }
  __pipeline_wait_prior(0);
}

/// The general version, whose steps may share weights, adds to a `gradient` of zeros. In the others
/// the first write overwrites.
template <Fusion Version, class Real>
__device__ __forceinline__ void run_tile(const Pass<Real>& pass,
                                         const BlockNetwork<Version, Real>& network,
                                         const Tile<Real>& tile, int block, bool first_tile,
                                         Real* gradient) {
  constexpr bool kPlain = Version == Fusion::Plain;
  const TermPlan<Real>& term = *tile.term;
  for (int e = 0; e < term.view.evaluation_count; ++e) network.forward(tile, e);
  __syncthreads();
  const Range phases{kResults, pass.partials == nullptr ? kAdjoints : kPhases};
  record_squares(pass, block, run_programs<kPlain>(block_team(), pass, tile, phases), first_tile);
  if (pass.partials == nullptr) return;
  __syncthreads();
  for (int e = 0; e < term.view.evaluation_count; ++e) {
    const bool accumulate =
        Version == Fusion::General || !first_tile || !term.placements[e].first_use;
    network.backward(tile, e, [&](const Table<Real>& table, const math::Step& step) {
      step_gradient<kPlain>(table, step, gradient, pass.gradient_length, accumulate);
    });
  }
}

template <Fusion Version, class Real>
__global__ void __launch_bounds__(kThreads,
                                  Version == Fusion::General ? 1 : kFusedBlocksPerMultiprocessor)
    fused(const FusedPass<Real> arguments) {
  constexpr bool kPlain = Version == Fusion::Plain;
  constexpr bool kGeneral = Version == Fusion::General;
  const Pass<Real>& pass = arguments.pass;
  const int block = arguments.first_block + block_index();
  const TermPlan<Real>& term = pass.terms[arguments.block_terms[block]];
  Real* held_gradient = shared_at<Real>(kReductionBytes) + arguments.shared.weights;
  Real* workspace = kGeneral && arguments.shared.tile == 0
                        ? arguments.scratch + std::int64_t{block} * arguments.tile_size
                        : held_gradient + arguments.shared.gradient;

  BlockNetwork<Version, Real> network{pass.weights, kGeneral && arguments.shared.weights > 0};
  if (kPlain) network.weights.derived = network.weights.parameters;  // so `at` needs no test
  if (network.held) hold_weights(arguments);

  const bool differentiates = pass.partials != nullptr;
  const bool holds_gradient = kGeneral && arguments.shared.gradient > 0;
  Real* partial =
      differentiates ? pass.partials + std::int64_t{block} * pass.gradient_length : nullptr;
  Real* gradient = holds_gradient ? held_gradient : partial;
  if (kGeneral && differentiates) {
    for (int i = thread_index(); i < pass.gradient_length; i += kThreads) gradient[i] = 0;
    clear_padding(Tile<Real>{&term, workspace, nullptr, 0});
  }

  for (int index = block - term.first_block; std::int64_t{index} * term.tile < term.count;
       index += term.blocks) {
    const Tile<Real> tile{&term, workspace, batch_of(pass, term), std::int64_t{index} * term.tile};
    run_tile(pass, network, tile, block, index < term.blocks, gradient);
  }
  if (holds_gradient && differentiates) {
    for (int i = thread_index(); i < pass.gradient_length; i += kThreads) partial[i] = gradient[i];
  }
}

}  // namespace

template <class Real>
Kernel<FusedPass<Real>> FusedPass<Real>::kernel() const {
  if (fusion == Fusion::Plain) return fused<Fusion::Plain, Real>;
  if (fusion == Fusion::Shared) return fused<Fusion::Shared, Real>;
  return fused<Fusion::General, Real>;
}

template struct FusedPass<float>;
template struct FusedPass<double>;

}  // namespace jetpinn::cuda
