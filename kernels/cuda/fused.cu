// The fused schedule: a block takes a tile forward, through the programs and back.

#include <cuda_pipeline_primitives.h>

#include "kernels/cuda/products.cuh"
#include "kernels/cuda/programs.cuh"

namespace jetpinn::cuda {
namespace {

__device__ __forceinline__ Team block_team() { return {thread_index(), kThreads}; }

template <class Real>
__device__ __forceinline__ PackedRows<Real> packed(const Table<Real>& table, int row, int count) {
  constexpr int kSize = Pack<Real>::kSize;
  return {reinterpret_cast<Pack<Real>*>(table.row(row)), count, table.stride / kSize,
          table.shape.components * table.points / kSize};
}

/// Starts copying a layer's weights to shared memory; elementwise work hides the wait. A block
/// that works in global memory reads them where they are.
template <bool InShared, class Real>
__device__ __forceinline__ Matrix<Real> fetch_weights(const math::Step& step,
                                                      const Real* parameters) {
  const Real* weights = parameters + step.weights;
  if constexpr (InShared) {
    Real* staged = shared_at<Real>(kReductionBytes);
    const int stride = staged_stride(step.fan_in);
    for (int i = thread_index(); i < step.width * step.fan_in; i += kThreads) {
      __pipeline_memcpy_async(staged + i / step.fan_in * stride + i % step.fan_in, weights + i,
                              sizeof(Real));
    }
    __pipeline_commit();
    return {staged, stride, 1};
  } else {
    return {weights, step.fan_in, 1};
  }
}

/// Round s finishes step s - 1 while the weights of step s arrive, and then multiplies by them.
template <bool InShared, class Real>
__device__ __forceinline__ void forward(const Tile<Real>& tile, int evaluation,
                                        const Real* parameters) {
  const math::Step* steps = tile.term->view.evaluations[evaluation].steps;
  const int count = tile.term->view.evaluations[evaluation].step_count;
  load_inputs(block_team(), tile, evaluation);
  const Table<Real> table = tile.table(evaluation);
  for (int s = 0; s <= count; ++s) {
    const bool dense = s < count && steps[s].kind == math::StepKind::Dense;
    Matrix<Real> weights{};
    if (dense) weights = fetch_weights<InShared>(math::Step(steps[s]), parameters);
    if (s > 0) elementwise_forward(block_team(), table, steps[s - 1], parameters);
    if (!dense) continue;

    const math::Step step = steps[s];
    __pipeline_wait_prior(0);
    __syncthreads();
    multiply(weights, packed(table, step.operands[0].row, step.fan_in),
             packed(table, step.saved_row, step.width), false);
    __syncthreads();
  }
}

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

template <bool InShared, class Real>
__device__ __forceinline__ void backward(const Tile<Real>& tile, int evaluation,
                                         const Real* parameters, Real* gradient, bool accumulate) {
  const math::Step* steps = tile.term->view.evaluations[evaluation].steps;
  const Table<Real> table = tile.table(evaluation);
  for (int s = tile.term->view.evaluations[evaluation].step_count - 1; s >= 0; --s) {
    const bool dense = steps[s].kind == math::StepKind::Dense;
    const bool propagates = dense && steps[s].operands[0].adjoint_row != math::kNoRow;
    Matrix<Real> weights{};
    if (propagates) weights = fetch_weights<InShared>(math::Step(steps[s]), parameters);
    elementwise_backward(block_team(), table, steps[s]);
    if (!dense) continue;

    const math::Step step = steps[s];
    const math::Operand input = step.operands[0];
    const PackedRows<Real> adjoint = packed(table, step.adjoint_row, step.width);
    __pipeline_wait_prior(0);
    __syncthreads();
    if (propagates) {
      multiply(weights.transposed(), adjoint, packed(table, input.adjoint_row, step.fan_in),
               input.accumulate);
    }
    bias_gradient(table, step, gradient + step.bias, accumulate);
    correlate(adjoint, packed(table, input.row, step.fan_in), gradient + step.weights, accumulate);
    __syncthreads();
  }
}

template <bool InShared, class Real>
__global__ void __launch_bounds__(kThreads, InShared ? kFusedBlocksPerMultiprocessor : 1)
    fused(const FusedPass<Real> arguments) {
  const Pass<Real>& pass = arguments.pass;
  const int block = arguments.first_block + block_index();
  const TermPlan<Real>& term = pass.terms[arguments.block_terms[block]];
  Real* workspace = InShared ? shared_at<Real>(kReductionBytes) + arguments.staged_size
                             : arguments.scratch + std::int64_t{block} * arguments.tile_size;

  for (int index = block - term.first_block; std::int64_t{index} * term.tile < term.count;
       index += term.blocks) {
    const Tile<Real> tile{&term, workspace, batch_of(pass, term), std::int64_t{index} * term.tile};
    const bool first_tile = index < term.blocks;
    for (int e = 0; e < term.view.evaluation_count; ++e) {
      forward<InShared>(tile, e, pass.parameters);
    }
    __syncthreads();
    record_squares(pass, block, run_programs(block_team(), pass, tile), first_tile);
    if (pass.partials != nullptr) {
      __syncthreads();
      Real* gradient = pass.partials + std::int64_t{block} * pass.parameter_count;
      for (int e = 0; e < term.view.evaluation_count; ++e) {
        const bool accumulate = !first_tile || !term.placements[e].first_use;
        backward<InShared>(tile, e, pass.parameters, gradient, accumulate);
      }
    }
  }
}

}  // namespace

template <class Real>
Kernel<FusedPass<Real>> FusedPass<Real>::kernel() const {
  if (scratch == nullptr) return fused<true, Real>;
  return fused<false, Real>;
}

template struct FusedPass<float>;
template struct FusedPass<double>;

}  // namespace jetpinn::cuda
