#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

namespace jetpinn::geometry {

/// One side of the domain's box, or one parameter's range. Networks see it mapped to [-1, 1].
struct Axis {
  enum class Kind { Domain, Parameter };

  std::string name;
  double low = 0;
  double high = 0;
  Kind kind = Kind::Domain;
  bool logarithmic = false;  // a positive parameter, scaled and sampled by its logarithm
  bool periodic = false;

  bool is_parameter() const { return kind == Kind::Parameter; }
  bool is_time() const { return !is_parameter() && name == "t"; }
  bool is_space() const { return !is_parameter() && !is_time(); }

  /// From `a` to `b`, in the quantity that the scaled coordinate is linear in.
  double distance(double a, double b) const { return logarithmic ? std::log(b / a) : b - a; }
  /// The same as a share of the whole axis.
  double share(double a, double b) const { return distance(a, b) / distance(low, high); }
  double half_length() const { return distance(low, high) / 2; }
  double scaled(double x) const { return distance(low, x) / half_length() - 1; }

  /// Exact at both ends.
  double physical(double scaled) const {
    const double end = scaled < 0 ? low : high;
    const double step = (scaled < 0 ? scaled + 1 : scaled - 1) * half_length();
    return logarithmic ? end * std::exp(step) : end + step;
  }

  /// How far off a coordinate near `x` may be through rounding, single precision included.
  double slack(double x) const { return logarithmic ? 1e-7 * std::fabs(x) : slack(); }
  /// The same for an axis that is not logarithmic.
  double slack() const { return 1e-7 * (high - low) + 4 * last_digit(); }
  bool contains(double x) const { return x >= low - slack(low) && x <= high + slack(high); }

  /// `x`, or the end that it is within rounding of.
  double snapped(double x) const {
    if (std::fabs(x - low) <= slack(low)) return low;
    return std::fabs(x - high) <= slack(high) ? high : x;
  }
  /// A key that values share if they differ only by rounding.
  double rounded(double x) const { return std::round((x - low) / slack()); }

  /// Surfaces that are closer than this touch.
  double resolution() const { return 1e-9 * (high - low) + 4 * last_digit(); }

  double last_digit() const {
    return std::numeric_limits<double>::epsilon() * std::max(std::fabs(low), std::fabs(high));
  }
};

inline std::vector<int> space_axes(const std::vector<Axis>& axes) {
  std::vector<int> space;
  for (int i = 0; i < std::ssize(axes); ++i) {
    if (axes[i].is_space()) space.push_back(i);
  }
  return space;
}

struct Interval {
  double low;
  double high;

  bool is_pinned() const { return low == high; }
  double length() const { return high - low; }
  double middle() const { return low + length() / 2; }
  Interval grown(double margin) const { return {low - margin, high + margin}; }
  bool contains(double x) const { return x >= low && x <= high; }
  bool operator==(const Interval&) const = default;
};

/// A box in physical coordinates, by axis.
using Bounds = std::vector<Interval>;

inline Bounds whole_box(const std::vector<Axis>& axes) {
  Bounds box;
  for (const Axis& axis : axes) box.push_back({axis.low, axis.high});
  return box;
}

}  // namespace jetpinn::geometry
