#pragma once

// The elementwise work on a tile of points, for both schedules. One thread has all the components
// of a neuron's jet at a point, and it is the same thread in every step: elementwise steps that
// follow each other need no barrier.

#include "kernels/cuda/block.cuh"
#include "kernels/cuda/pass.hpp"
#include "kernels/math/add.hpp"

namespace jetpinn::cuda {

/// This thread's place among those that share a tile: a block, or the whole grid.
struct Team {
  int rank;
  int size;
};

__device__ __forceinline__ Team block_team() { return {thread_index(), kThreads}; }

/// One evaluation's rows, each [component][point].
template <class Real>
struct Table {
  Real* rows;
  int stride;
  int points;
  math::JetShape<Real> shape;

  __device__ __forceinline__ Real* row(int index) const { return rows + index * stride; }

  __device__ __forceinline__ math::Strided<Real> jet(int index, int point) const {
    return {row(index) + point, points};
  }

  /// Calls `visit(neuron, point)` for this thread's share.
  template <class Visit>
  __device__ __forceinline__ void for_each(Team team, int width, Visit visit) const {
    for (int item = team.rank; item < width * points; item += team.size) {
      visit(item / points, item % points);
    }
  }
};

template <class Real>
struct Tile {
  const TermPlan<Real>* term;
  Real* workspace;
  const Real* batch;  // [column][point]
  std::int64_t first_point;

  __device__ __forceinline__ Table<Real> table(int evaluation) const {
    const Placement& placement = term->placements[evaluation];
    return {workspace + placement.offset, placement.stride, term->tile,
            term->view.evaluations[evaluation].shape};
  }

  /// Places past the batch's end repeat its last point, so that their jets are finite.
  __device__ __forceinline__ Real column(int index, int point) const {
    const std::int64_t at = first_point + point;
    return batch[index * term->count + (at < term->count ? at : term->count - 1)];
  }
};

template <class Real>
__device__ __forceinline__ const Real* batch_of(const Pass<Real>& pass,
                                                const TermPlan<Real>& term) {
  const std::int64_t batch = pass.draw == nullptr ? 0 : *pass.draw % term.batches;
  return term.pool + batch * term.view.columns * term.count;
}

template <class Real>
__device__ __forceinline__ void load_inputs(Team team, const Tile<Real>& tile, int evaluation) {
  const math::EvaluationView<Real>& view = tile.term->view.evaluations[evaluation];
  const Table<Real> table = tile.table(evaluation);
  const int components = table.shape.components;
  table.for_each(team, view.inputs, [&](int input, int point) {
    const math::Strided<Real> jet = table.jet(input, point);
    for (int c = 1; c < components; ++c) jet[c] = view.input_jets[input * components + c];
    jet[0] = tile.column(view.first_column + input, point);
  });
}

/// All of a step but its matrix product, which comes before.
template <bool Plain, class Real>
__device__ __forceinline__ void elementwise_forward(Team team, const Table<Real>& table,
                                                    const math::Step step, Weights<Real> weights) {
  table.for_each(team, step.width, [&](int neuron, int point) {
    const auto jet = [&](int row) { return table.jet(row + neuron, point); };
    if (step.kind == math::StepKind::Blend) {
      math::blend_forward(table.shape, jet(step.operands[0].row), jet(step.operands[1].row),
                          jet(step.operands[2].row), jet(step.row));
      return;
    }
    if (!Plain && step.kind == math::StepKind::Add) {
      const bool has_second = step.operands[1].row != math::kNoRow;
      math::add_forward(table.shape.components, static_cast<Real>(step.factor),
                        jet(step.operands[0].row), has_second,
                        jet(has_second ? step.operands[1].row : step.row), jet(step.row));
      return;
    }
    if (Plain || step.bias != math::kNoBias)
      jet(step.saved_row)[0] += weights.at(step.bias)[neuron];
    const bool wave = !Plain && step.kind == math::StepKind::Embed && neuron >= step.plain;
    math::with_activation(wave ? math::Activation::Sin : step.activation, [&](auto phi) {
      math::activate_forward(phi, table.shape, jet(step.saved_row), jet(step.row));
    });
  });
}

/// All of a step's reverse but its matrix products, which come after.
template <bool Plain, class Real>
__device__ __forceinline__ void elementwise_backward(Team team, const Table<Real>& table,
                                                     const math::Step step) {
  table.for_each(team, step.width, [&](int neuron, int point) {
    const auto jet = [&](int row) { return table.jet(row + neuron, point); };
    const auto sink = [&](const math::Operand& operand) {
      return math::AdjointSink<Real>{jet(operand.adjoint_row), operand.accumulate};
    };
    if (step.kind == math::StepKind::Blend) {
      math::blend_backward(table.shape, jet(step.operands[0].row), jet(step.operands[1].row),
                           jet(step.operands[2].row), jet(step.adjoint_row), sink(step.operands[0]),
                           sink(step.operands[1]), sink(step.operands[2]));
      return;
    }
    if (!Plain && step.kind == math::StepKind::Add) {
      const bool has_second = step.operands[1].row != math::kNoRow;
      math::add_backward(table.shape.components, static_cast<Real>(step.factor),
                         jet(step.adjoint_row), sink(step.operands[0]), has_second,
                         has_second ? sink(step.operands[1]) : sink(step.operands[0]));
      return;
    }
    math::with_activation(step.activation, [&](auto phi) {
      math::activate_backward(phi, table.shape, jet(step.saved_row), jet(step.adjoint_row));
    });
  });
}

}  // namespace jetpinn::cuda
