#pragma once

// A jet is a value together with its derivatives along a few directions of the input space.
// Along one direction everything is univariate, so two rules serve every equation:
//
//   Faà di Bruno   f(a)' = f' a',   f(a)'' = f'' a'² + f' a'',   ...
//   Leibniz        (ab)⁽ᵏ⁾ = Σⱼ C(k, j) a⁽ʲ⁾ b⁽ᵏ⁻ʲ⁾
//
// A jet may end with a *sum* L = Σᵢ wᵢ Dᵢ² + D_drift over its first-order directions. It obeys
//
//   L f(a) = f' La + f'' Σᵢ wᵢ (Dᵢa)²        L(ab) = a Lb + b La + 2 Σᵢ wᵢ Dᵢa Dᵢb
//
// so u_t - Δu costs one component. The drift only shows in the jets of the network's inputs.
//
// The reverse pass needs one more rule. A change δa moves y = f(a) by the jet product f'(a) δa,
// and y = ab by b δa: both adjoints are the transpose of multiplying by a known jet.

#include "kernels/math/lane.hpp"

namespace jetpinn::math {

inline constexpr int kMaxOrder = 4;

/// Components are the value, each direction's derivatives from the first up, and then the sum.
/// Directions come in rising order.
template <class Real>
struct JetShape {
  int components;
  int directions[kMaxOrder];  // how many are carried to order 1, 2, 3 and 4
  bool has_sum;
  const Real* sum_weights;  // one for each first-order direction
};

/// A value and its derivatives along one direction.
template <int Order, class Lane>
struct Series {
  Lane terms[Order + 1];

  JETPINN_INLINE Lane& operator[](int k) { return terms[k]; }
  JETPINN_INLINE const Lane& operator[](int k) const { return terms[k]; }
};

template <int N>
struct OrderTag {
  static constexpr int kValue = N;
};

/// Calls `visit(OrderTag<order>, first component)` for each direction.
template <class Real, class Visit>
JETPINN_INLINE void for_each_direction(const JetShape<Real>& shape, Visit visit) {
  int first = 1;
  for (int i = 0; i < shape.directions[0]; ++i, first += 1) visit(OrderTag<1>{}, first);
  for (int i = 0; i < shape.directions[1]; ++i, first += 2) visit(OrderTag<2>{}, first);
  for (int i = 0; i < shape.directions[2]; ++i, first += 3) visit(OrderTag<3>{}, first);
  for (int i = 0; i < shape.directions[3]; ++i, first += 4) visit(OrderTag<4>{}, first);
}

/// C(k, j), for k up to 4.
JETPINN_INLINE constexpr int binomial(int k, int j) {
  if (j == 0 || j == k) return 1;
  return k == 4 && j == 2 ? 6 : k;
}

/// The jet whose component c is `components[c]`.
template <class Lane, class Components>
class StoredJet {
 public:
  JETPINN_INLINE explicit StoredJet(Components components)
      : components_(components), value_(components[0]) {}

  JETPINN_INLINE Lane value() const { return value_; }

  template <int Order>
  JETPINN_INLINE Series<Order, Lane> along(int first) const {
    Series<Order, Lane> series;
    series[0] = value_;
    JETPINN_UNROLL
    for (int k = 1; k <= Order; ++k) series[k] = components_[first + k - 1];
    return series;
  }

  JETPINN_INLINE Lane sum(int component) const { return components_[component]; }

 private:
  Components components_;
  Lane value_;
};

/// The jet of f(a), from the derivatives of f at a's value. Ask for every direction once, and for
/// the sum after them.
template <class Lane, class Real>
class ComposedJet {
 public:
  JETPINN_INLINE ComposedJet(const JetShape<Real>& shape, const Series<kMaxOrder, Lane>& f,
                             Strided<Lane> a)
      : shape_(shape), f_(f), a_(a), squares_(0) {}

  JETPINN_INLINE Lane value() const { return f_[0]; }

  template <int Order>
  JETPINN_INLINE Series<Order, Lane> along(int first) {
    const auto a = a_.template along<Order>(first);
    const Lane square = a[1] * a[1];
    Series<Order, Lane> y;
    y[0] = f_[0];
    y[1] = f_[1] * a[1];
    if constexpr (Order >= 2) y[2] = f_[1] * a[2] + f_[2] * square;
    if constexpr (Order >= 3) {
      y[3] = f_[1] * a[3] + a[1] * (Lane(3) * f_[2] * a[2] + f_[3] * square);
    }
    if constexpr (Order >= 4) {
      y[4] = f_[1] * a[4] + f_[2] * (Lane(4) * a[1] * a[3] + Lane(3) * a[2] * a[2]) +
             square * (Lane(6) * f_[3] * a[2] + f_[4] * square);
    }
    if (Order == 1 && shape_.has_sum) squares_ += Lane(shape_.sum_weights[first - 1]) * square;
    return y;
  }

  JETPINN_INLINE Lane sum(int component) const {
    return f_[1] * a_.sum(component) + f_[2] * squares_;
  }

 private:
  const JetShape<Real>& shape_;
  Series<kMaxOrder, Lane> f_;
  StoredJet<Lane, Strided<Lane>> a_;
  Lane squares_;  // Σ wᵢ (Dᵢa)² over the directions so far
};

/// Writes `jet` to `out`, which may be the memory that the jet reads.
template <class Real, class Jet, class Lane>
JETPINN_INLINE void store_jet(const JetShape<Real>& shape, Jet jet, Strided<Lane> out) {
  out[0] = jet.value();
  for_each_direction(shape, [&](auto order, int first) JETPINN_LAMBDA {
    constexpr int kOrder = decltype(order)::kValue;
    const auto series = jet.template along<kOrder>(first);
    JETPINN_UNROLL
    for (int k = 1; k <= kOrder; ++k) out[first + k - 1] = series[k];
  });
  if (shape.has_sum) out[shape.components - 1] = jet.sum(shape.components - 1);
}

/// Calls `emit(component, lane)` for each component of the product ab.
template <class Real, class JetA, class JetB, class Emit>
JETPINN_INLINE void multiply(const JetShape<Real>& shape, JetA a, JetB b, Emit emit) {
  using Lane = decltype(a.value());
  Lane cross(0);
  emit(0, a.value() * b.value());
  for_each_direction(shape, [&](auto order, int first) JETPINN_LAMBDA {
    constexpr int kOrder = decltype(order)::kValue;
    const auto da = a.template along<kOrder>(first);
    const auto db = b.template along<kOrder>(first);
    JETPINN_UNROLL
    for (int k = 1; k <= kOrder; ++k) {
      Lane y = da[0] * db[k];
      JETPINN_UNROLL
      for (int j = 1; j <= k; ++j) y += Lane(binomial(k, j)) * da[j] * db[k - j];
      emit(first + k - 1, y);
    }
    if (kOrder == 1 && shape.has_sum) cross += Lane(shape.sum_weights[first - 1]) * da[1] * db[1];
  });
  if (shape.has_sum) {
    const int last = shape.components - 1;
    emit(last, a.value() * b.sum(last) + a.sum(last) * b.value() + Lane(2) * cross);
  }
}

/// For y = factor · a and y's adjoint `bar`, calls `emit(component, lane)` with a's adjoint.
/// A component of `bar` is not read again once it has been emitted, so `emit` may overwrite it.
template <class Real, class Jet, class Lane, class Emit>
JETPINN_INLINE void multiply_transposed(const JetShape<Real>& shape, Jet factor, Strided<Lane> bar,
                                        Emit emit) {
  const int last = shape.components - 1;
  const Lane sum_bar = shape.has_sum ? bar[last] : Lane(0);
  const StoredJet<Lane, Strided<Lane>> bar_jet(bar);
  Lane value_bar = factor.value() * bar_jet.value();
  for_each_direction(shape, [&](auto order, int first) JETPINN_LAMBDA {
    constexpr int kOrder = decltype(order)::kValue;
    const auto g = factor.template along<kOrder>(first);
    const auto y_bar = bar_jet.template along<kOrder>(first);
    JETPINN_UNROLL
    for (int j = 1; j <= kOrder; ++j) {
      value_bar += g[j] * y_bar[j];
      Lane a_bar = g[0] * y_bar[j];
      JETPINN_UNROLL
      for (int k = j + 1; k <= kOrder; ++k) a_bar += Lane(binomial(k, j)) * g[k - j] * y_bar[k];
      if (kOrder == 1 && shape.has_sum) {
        a_bar += Lane(shape.sum_weights[first - 1]) * g[1] * (sum_bar + sum_bar);
      }
      emit(first + j - 1, a_bar);
    }
  });
  if (shape.has_sum) {
    value_bar += factor.sum(last) * sum_bar;
    emit(last, factor.value() * sum_bar);
  }
  emit(0, value_bar);
}

}  // namespace jetpinn::math
