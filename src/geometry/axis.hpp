#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

namespace jetpinn::geometry {

/// One side of the domain's box. Networks see it mapped to [-1, 1].
struct Axis {
  std::string name;
  double low = 0;
  double high = 0;

  bool is_time() const { return name == "t"; }
  double half_length() const { return (high - low) / 2; }
  double scaled(double x) const { return (x - low) / half_length() - 1; }

  /// Exact at both ends.
  double physical(double scaled) const {
    return scaled < 0 ? low + (scaled + 1) * half_length() : high - (1 - scaled) * half_length();
  }

  /// How far off a coordinate may be through rounding, single precision included.
  double slack() const {
    const double magnitude = std::max(std::fabs(low), std::fabs(high));
    return 1e-7 * (high - low) + 4 * std::numeric_limits<double>::epsilon() * magnitude;
  }
  bool contains(double x) const { return x >= low - slack() && x <= high + slack(); }
};

}  // namespace jetpinn::geometry
