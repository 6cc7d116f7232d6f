#pragma once

#include <functional>
#include <optional>

namespace jetpinn::train {

struct LinePoint {
  double step = 0;
  double value = 0;
  double slope = 0;
};

/// Looks for a step that meets the strong Wolfe conditions, and failing that for any that lowers
/// the value. The result is always the last point evaluated. Non-finite points count as too far.
///
/// Rounding hides small decreases long before it spoils slopes. So, as Hager and Zhang (2005) do,
/// the slope alone decides wherever the value is within `noise` of the start's.
std::optional<LinePoint> search_line(const std::function<LinePoint(double)>& evaluate,
                                     const LinePoint& start, double first_step, double noise);

}  // namespace jetpinn::train
