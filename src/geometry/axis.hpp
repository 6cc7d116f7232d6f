#pragma once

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
};

}  // namespace jetpinn::geometry
