// The Jacobian's rows: the fused reverse pass with a unit seed, and with no sum over the points.

#include "kernels/cuda/network.cuh"
#include "kernels/cuda/programs.cuh"

namespace jetpinn::cuda {
namespace {

/// Seeds one equation's residual at one stage.
template <class Real>
struct UnitSeedIo : PointIo<Real> {
  int equation;
  int seeded_stage;

  __device__ __forceinline__ Real seed(int result) const {
    const math::TermView<Real>& view = this->tile.term->view;
    if (result == equation) return this->stage == seeded_stage ? 1 : 0;
    const bool mixed_in = result == view.equations() + equation;
    return mixed_in ? view.mixing[seeded_stage * view.stages + this->stage] : 0;
  }
};

template <class Real>
__device__ __forceinline__ void seed_outputs(const Tile<Real>& tile, int residual) {
  const math::TermView<Real>& view = tile.term->view;
  for_each_point<false>(block_team(), tile, [&](const PointIo<Real>& point) {
    point.clear_adjoints();
    const UnitSeedIo<Real> io{point, residual / view.stages, residual % view.stages};
    if (io.in_batch()) math::interpret(view.adjoint, io.registers, io);
  });
}

/// One row for each point of a tile that is in the batch.
struct Rows {
  double* first;
  std::int64_t stride;
  int count;

  __device__ __forceinline__ double& at(int point, int parameter) const {
    return first[point * stride + parameter];
  }

  /// Calls `visit(point, parameter)`. Neighbouring threads take neighbouring parameters.
  template <class Visit>
  __device__ __forceinline__ void for_each(int length, Visit visit) const {
    for (int point = 0; point < count; ++point) {
      for (int i = thread_index(); i < length; i += kThreads) visit(point, i);
    }
  }
};

/// The gradient of a dense step's matrix at one point, by weight.
template <class Real>
struct OuterProduct {
  const Table<Real>& table;
  const math::Step& step;
  int point;

  __device__ __forceinline__ Real operator[](int weight) const {
    const int entry = weight - step.weights;
    const math::Strided<Real> bar = table.jet(step.adjoint_row + entry / step.fan_in, point);
    const math::Strided<Real> input = table.jet(step.operands[0].row + entry % step.fan_in, point);
    Real sum = 0;
    for (int c = 0; c < table.shape.components; ++c) sum += bar[c] * input[c];
    return sum;
  }
};

template <class Real>
__device__ __forceinline__ void add_step(const JacobianPass<Real>& arguments,
                                         const Table<Real>& table, const math::Step& step,
                                         Rows rows) {
  const auto for_each = [&](int count, auto visit) {
    for (int item = thread_index(); item < count * rows.count; item += kThreads) {
      visit(item / rows.count, item % rows.count);
    }
  };
  const int parameters = arguments.weights.parameter_count;
  if (lies_within(step.bias, parameters)) {
    for_each(step.width, [&](int neuron, int point) {
      rows.at(point, step.bias + neuron) += table.jet(step.adjoint_row + neuron, point)[0];
    });
  }
  if (lies_within(step.weights, parameters)) {
    for_each(step.width * step.fan_in, [&](int entry, int point) {
      const int weight = step.weights + entry;
      rows.at(point, weight) += OuterProduct<Real>{table, step, point}[weight];
    });
    return;
  }
  for (int i = 0; i < arguments.antisymmetric.count; ++i) {
    const math::Antisymmetric matrix = arguments.antisymmetric.matrices[i];
    if (matrix.matrix != step.weights) continue;
    for_each(matrix.size * matrix.size, [&](int entry, int point) {
      const int row = entry / matrix.size;
      const int column = entry % matrix.size;
      if (row >= column) return;
      rows.at(point, matrix.parameter(row, column)) +=
          matrix.fold(row, column, OuterProduct<Real>{table, step, point});
    });
  }
}

template <class Real>
__device__ __forceinline__ void write_rows(const JacobianPass<Real>& arguments,
                                           const BlockNetwork<Fusion::General, Real>& network,
                                           const Tile<Real>& tile, int residual) {
  const TermPlan<Real>& term = *tile.term;
  const int length = arguments.weights.parameter_count;
  const std::int64_t first = term.first_residual + residual * term.count + tile.first_point;
  const std::int64_t left = term.count - tile.first_point;
  const Rows out{arguments.rows + first * arguments.pitch, arguments.pitch,
                 left < term.tile ? static_cast<int>(left) : term.tile};
  const Rows sums =
      arguments.holds_rows ? Rows{shared_at<double>(0), held_row_stride(length), out.count} : out;

  sums.for_each(length, [&](int point, int i) { sums.at(point, i) = 0; });
  seed_outputs(tile, residual);
  __syncthreads();
  for (int e = 0; e < term.view.evaluation_count; ++e) {
    network.backward(tile, e, [&](const Table<Real>& table, const math::Step& step) {
      add_step(arguments, table, step, sums);
    });
  }
  if (!arguments.holds_rows) return;
  sums.for_each(length, [&](int point, int i) { out.at(point, i) = sums.at(point, i); });
}

template <class Real>
__global__ void __launch_bounds__(kThreads, 1) jacobian(const JacobianPass<Real> arguments) {
  const TermPlan<Real>& term = arguments.terms[arguments.block_terms[block_index()]];
  const BlockNetwork<Fusion::General, Real> network{arguments.weights, false};
  Real* workspace = arguments.scratch + std::int64_t{block_index()} * arguments.tile_size;
  const int residuals = term.view.equations() * term.view.stages;
  const std::int64_t jobs = ceil_div<std::int64_t>(term.count, term.tile) * residuals;
  const int share = block_index() - term.first_block;
  const std::int64_t first = jobs * share / term.blocks;
  const std::int64_t end = jobs * (share + 1) / term.blocks;

  for (std::int64_t job = first; job < end; ++job) {
    const Tile<Real> tile{&term, workspace, term.pool, job / residuals * term.tile};
    const auto residual = static_cast<int>(job % residuals);
    if (job == first || residual == 0) {
      for (int e = 0; e < term.view.evaluation_count; ++e) network.forward(tile, e);
      __syncthreads();
    }
    write_rows(arguments, network, tile, residual);
  }
}

}  // namespace

template <class Real>
Kernel<JacobianPass<Real>> JacobianPass<Real>::kernel() const {
  return jacobian<Real>;
}

template struct JacobianPass<float>;
template struct JacobianPass<double>;

}  // namespace jetpinn::cuda
