#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <compare>
#include <cstdint>
#include <map>

#include "kernels/math/jet.hpp"

namespace jetpinn::expr {

inline constexpr int kMaxAxes = 128;

/// Names a partial derivative by the axes that it is taken along: none for the value itself.
class Partial {
 public:
  Partial() = default;
  explicit Partial(int code) : slots_(std::bit_cast<Slots>(code)) {}

  int code() const { return std::bit_cast<int>(slots_); }
  int order() const {
    return math::kMaxOrder - static_cast<int>(std::count(slots_.begin(), slots_.end(), kEmpty));
  }
  /// The axes rise with `index`, which is below the order.
  int axis(int index) const { return slots_[index]; }
  bool is_pure() const { return order() > 0 && axis(0) == axis(order() - 1); }

  /// One more derivative; the order must be below the highest.
  Partial along(int axis) const {
    Partial next = *this;
    next.slots_.back() = static_cast<std::uint8_t>(axis);
    std::sort(next.slots_.begin(), next.slots_.end());
    return next;
  }

  auto operator<=>(const Partial&) const = default;

 private:
  using Slots = std::array<std::uint8_t, math::kMaxOrder>;
  static constexpr std::uint8_t kEmpty = 0xFF;

  Slots slots_{kEmpty, kEmpty, kEmpty, kEmpty};
};

/// A weighted sum of partial derivatives.
using Form = std::map<Partial, double>;

}  // namespace jetpinn::expr
