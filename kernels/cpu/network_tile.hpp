#pragma once

// One evaluation of a network on a tile of points, forward and back.

#include "kernels/cpu/kernels.hpp"
#include "kernels/cpu/products.hpp"
#include "kernels/cpu/simd_functions.hpp"
#include "kernels/math/blend.hpp"

namespace jetpinn::cpu::JETPINN_ISA {

template <class Real>
class NetworkTile {
 public:
  using Lane = Simd<Real>;
  using Jet = math::Strided<Lane>;

  NetworkTile(const math::EvaluationView<Real>& view, const Pass<Real>& pass, Lane* table,
              int vectors)
      : view_(view),
        pass_(pass),
        table_(table),
        vectors_(vectors),
        stride_(stride(view, vectors)) {}

  static std::size_t table_vectors(const math::EvaluationView<Real>& view, int vectors) {
    return static_cast<std::size_t>(view.rows) * stride(view, vectors);
  }

  Jet output(int index, int vector) const { return jet(view_.output_row + index, vector); }
  Jet output_adjoint(int index, int vector) const {
    return jet(view_.output_adjoint_row + index, vector);
  }

  /// `columns` points at the tile's part of the first column.
  void forward(const Lane* columns, std::size_t column_stride) const {
    const int components = view_.shape.components;
    for_each_neuron(view_.inputs, [&](const NetworkTile& tile, int input, int v) JETPINN_LAMBDA {
      const Jet x = tile.jet(input, v);
      x[0] = columns[(view_.first_column + input) * column_stride + v];
      for (int c = 1; c < components; ++c) x[c] = Lane(view_.input_jets[input * components + c]);
    });
    for (int k = 0; k < view_.step_count; ++k) {
      const math::Step& step = view_.steps[k];
      step.kind == math::StepKind::Dense ? dense_forward(step) : blend_forward(step);
    }
  }

  void clear_output_adjoints() const {
    __builtin_memset(output_adjoint(0, 0).first, 0, sizeof(Lane) * stride_ * view_.outputs);
  }

  void backward() const {
    for (int k = view_.step_count - 1; k >= 0; --k) {
      const math::Step& step = view_.steps[k];
      step.kind == math::StepKind::Dense ? dense_backward(step) : blend_backward(step);
    }
  }

 private:
  /// Odd, so that a column of the table spreads over all sets of the cache.
  static int stride(const math::EvaluationView<Real>& view, int vectors) {
    return view.shape.components * vectors | 1;
  }

  JETPINN_INLINE Lane* row(int index) const {
    return table_ + static_cast<std::ptrdiff_t>(index) * stride_;
  }
  JETPINN_INLINE Jet jet(int index, int vector) const { return {row(index) + vector, vectors_}; }
  Rows<Real> rows(int first) const {
    return {row(first), stride_, view_.shape.components * vectors_};
  }

  /// The visitor gets a copy of the tile, which no store can alias and so stays in registers.
  template <class Visit>
  JETPINN_INLINE void for_each_neuron(int width, Visit visit) const {
    const NetworkTile tile = *this;
    for (int neuron = 0; neuron < width; ++neuron) {
      for (int v = 0; v < tile.vectors_; ++v) visit(tile, neuron, v);
    }
  }

  /// Runs a jet rule on every neuron. The commonest shapes get loops of their own, in which the
  /// compiler knows the directions.
  template <class Rule>
  JETPINN_INLINE void apply_rule(int width, Rule rule) const {
    const math::JetShape<Real> any = view_.shape;
    const auto run = [&](const math::JetShape<Real>& shape) JETPINN_LAMBDA {
      for_each_neuron(width, [&](const NetworkTile& tile, int neuron, int v) JETPINN_LAMBDA {
        rule(
            shape, [&](int first_row) JETPINN_LAMBDA { return tile.jet(first_row + neuron, v); },
            neuron);
      });
    };
    const bool only_a_sum = any.has_sum && any.components == any.directions[0] + 2;
    if (any.components == 1) return run({1, {0, 0, 0, 0}, false, nullptr});
    if (only_a_sum && any.components == 3) return run({3, {1, 0, 0, 0}, true, any.sum_weights});
    if (only_a_sum && any.components == 4) return run({4, {2, 0, 0, 0}, true, any.sum_weights});
    run(any);
  }

  [[gnu::noinline]] void dense_forward(const math::Step step) const {
    affine_product(step);
    const Real* bias = pass_.parameters + step.bias;
    if (step.activation == math::Activation::None) {
      for_each_neuron(step.width, [&](const NetworkTile& tile, int neuron, int v) JETPINN_LAMBDA {
        tile.jet(step.row + neuron, v)[0] += Lane(bias[neuron]);
      });
    }
    math::with_activation(step.activation, [&](auto phi) JETPINN_LAMBDA {
      apply_rule(step.width, [&](const auto& shape, auto at, int neuron) JETPINN_LAMBDA {
        at(step.saved_row)[0] += Lane(bias[neuron]);
        math::activate_forward(phi, shape, at(step.saved_row), at(step.row));
      });
    });
  }

  [[gnu::noinline]] void dense_backward(const math::Step step) const {
    math::with_activation(step.activation, [&](auto phi) JETPINN_LAMBDA {
      apply_rule(step.width, [&](const auto& shape, auto at, int /*neuron*/) JETPINN_LAMBDA {
        math::activate_backward(phi, shape, at(step.saved_row), at(step.adjoint_row));
      });
    });
    for (int neuron = 0; neuron < step.width; ++neuron) {
      const Lane* values = row(step.adjoint_row + neuron);
      Lane sum = values[0];
      for (int v = 1; v < vectors_; ++v) sum += values[v];
      pass_.gradient[step.bias + neuron] += sum_lanes(sum);
    }
    adjoint_products(step);
  }

  [[gnu::noinline]] void blend_forward(const math::Step step) const {
    const math::Operand* in = step.operands;
    apply_rule(step.width, [&](const auto& shape, auto at, int /*neuron*/) JETPINN_LAMBDA {
      math::blend_forward(shape, at(in[0].row), at(in[1].row), at(in[2].row), at(step.row));
    });
  }

  [[gnu::noinline]] void blend_backward(const math::Step step) const {
    const math::Operand* in = step.operands;
    apply_rule(step.width, [&](const auto& shape, auto at, int /*neuron*/) JETPINN_LAMBDA {
      const auto sink = [&](int k) JETPINN_LAMBDA {
        return math::AdjointSink<Lane>{at(in[k].adjoint_row), in[k].accumulate};
      };
      math::blend_backward(shape, at(in[0].row), at(in[1].row), at(in[2].row), at(step.adjoint_row),
                           sink(0), sink(1), sink(2));
    });
  }

  [[gnu::noinline]] void affine_product(const math::Step& step) const {
    weight_product<false>(step, rows(step.operands[0].row), rows(step.saved_row), false);
  }

  [[gnu::noinline]] void adjoint_products(const math::Step& step) const {
    const math::Operand& operand = step.operands[0];
    const Rows<Real> bar = rows(step.adjoint_row);
    const Rows<Real> in = rows(operand.row);
    if (operand.adjoint_row != math::kNoRow) {
      weight_product<true>(step, bar, rows(operand.adjoint_row), operand.accumulate);
    }
    Real* gradient = pass_.gradient + step.weights;
    if (pass_.gemm == nullptr) return outer_product(bar, in, step.width, step.fan_in, gradient);
    const int ld = stride_ * Lane::kLanes;
    pass_.gemm(false, true, step.width, step.fan_in, in.vectors * Lane::kLanes, scalars(bar), ld,
               scalars(in), ld, true, gradient, step.fan_in);
  }

  template <bool Transposed>
  void weight_product(const math::Step& step, Rows<Real> in, Rows<Real> out,
                      bool accumulate) const {
    const Real* weights = pass_.parameters + step.weights;
    if (pass_.gemm == nullptr) {
      return product<Transposed>(weights, step.width, step.fan_in, in, out, accumulate);
    }
    const int ld = stride_ * Lane::kLanes;
    pass_.gemm(Transposed, false, Transposed ? step.fan_in : step.width, in.vectors * Lane::kLanes,
               Transposed ? step.width : step.fan_in, weights, step.fan_in, scalars(in), ld,
               accumulate, scalars(out), ld);
  }

  static Real* scalars(Rows<Real> matrix) { return reinterpret_cast<Real*>(matrix.first); }

  const math::EvaluationView<Real>& view_;
  const Pass<Real>& pass_;
  Lane* table_;  // [row][component][vector]
  int vectors_;
  int stride_;
};

}  // namespace jetpinn::cpu::JETPINN_ISA
