#include "train/line_search.hpp"

#include <algorithm>
#include <cmath>

namespace jetpinn::train {
namespace {

constexpr double kDecrease = 1e-4;
constexpr double kCurvature = 0.9;
constexpr int kMostEvaluations = 30;

bool is_finite(const LinePoint& point) {
  return std::isfinite(point.value) && std::isfinite(point.slope);
}

/// Where the slope's secant crosses zero, as a share of the way from `a` to `b`.
double secant_share(const LinePoint& a, const LinePoint& b) {
  return a.slope / (a.slope - b.slope);
}

/// Likewise for the minimum of the cubic through both values and slopes; NaN if it has none.
double cubic_share(const LinePoint& a, const LinePoint& b) {
  const double bend = a.slope + b.slope - 3 * (b.value - a.value) / (b.step - a.step);
  const double root = std::sqrt(bend * bend - a.slope * b.slope);
  return 1 - (b.slope + root - bend) / (b.slope - a.slope + 2 * root);
}

double between(const LinePoint& low, const LinePoint& high, double noise) {
  constexpr double kMargin = 0.1;
  double share = kMargin;
  if (is_finite(high)) {
    const bool values_tell = std::abs(high.value - low.value) > noise;
    share = values_tell ? cubic_share(low, high) : secant_share(low, high);
    share = std::isnan(share) ? 0.5 : std::clamp(share, kMargin, 1 - kMargin);
  }
  return low.step + share * (high.step - low.step);
}

double beyond(const LinePoint& start, const LinePoint& low) {
  constexpr double kLeast = 2;
  constexpr double kMost = 10;
  const bool flattens = low.slope > start.slope;
  return low.step * (flattens ? std::clamp(secant_share(start, low), kLeast, kMost) : kMost);
}

}  // namespace

std::optional<LinePoint> search_line(const std::function<LinePoint(double)>& evaluate,
                                     const LinePoint& start, double first_step, double noise) {
  // An acceptable step lies between `low`, where the line still falls steeply, and `high`.
  LinePoint low = start;
  std::optional<LinePoint> high;
  double step = first_step;
  for (int evaluations = 0; evaluations < kMostEvaluations; ++evaluations) {
    const LinePoint trial = evaluate(step);
    const bool low_enough =
        is_finite(trial) && (trial.value <= start.value + kDecrease * step * start.slope ||
                             std::abs(trial.value - start.value) <= noise);
    if (low_enough && std::abs(trial.slope) <= -kCurvature * start.slope) return trial;
    if (low_enough && trial.slope < 0) {
      low = trial;
    } else {
      high = trial;
    }
    step = high ? between(low, *high, noise) : beyond(start, low);
  }
  if (low.value < start.value) return evaluate(low.step);
  return std::nullopt;
}

}  // namespace jetpinn::train
