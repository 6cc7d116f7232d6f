#include "solve/training/data_misfit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "train/adaptive_sampling.hpp"

namespace jetpinn::solver {
namespace {

/// One quantity's residuals, with neighbours next to each other. A gap's residual is exactly 0.
std::vector<double> observed(const double* residuals, int stages,
                             const std::vector<std::uint32_t>& order) {
  std::vector<double> means;
  for (const std::uint32_t point : order) {
    double sum = 0;
    for (int stage = 0; stage < stages; ++stage) sum += residuals[stage * order.size() + point];
    if (sum != 0) means.push_back(sum / stages);
  }
  return means;
}

/// Whether signs repeat more often than noise would make them, by three standard deviations.
bool is_smooth(const std::vector<double>& residuals) {
  double surplus = 0;
  for (std::size_t i = 1; i < residuals.size(); ++i)
    surplus += residuals[i] * residuals[i - 1] > 0 ? 1 : -1;
  return surplus > 3 * std::sqrt(static_cast<double>(residuals.size()));
}

}  // namespace

void DataMisfit::add(const problem::Problem& problem, int term, const ir::Points& points,
                     const std::vector<double>& residuals) {
  constexpr double kMostSigmas = 3;
  // Of the data's scale. Measurements often differ smoothly from a sound model, by an amount
  // between the last two.
  constexpr double kMostShare = 0.3;
  constexpr double kMostTrend = 3e-2;
  constexpr double kSmallShare = 3e-3;
  const ir::Term& lowered = problem.model().terms[term];
  const bool has_sigma = problem.term_points(term).has_sigma;
  const auto order = train::curve_order(points, static_cast<int>(problem.axes().size()));
  for (std::size_t first = 0; first < residuals.size(); first += points.count * lowered.stages) {
    const std::vector<double> own = observed(&residuals[first], lowered.stages, order);
    double square = 0;
    for (const double residual : own)
      square += residual * residual / static_cast<double>(own.size());
    const double size = std::sqrt(square);
    const bool has_trend = !has_sigma && is_smooth(own);
    if (has_trend && size < kSmallShare) smooth = std::max(smooth, size);
    if (has_trend && size > kMostTrend) {
      gross = fmt::format(
          "the fit misses {} by {:.2g} times its scale, and not at random: the equations are "
          "wrong, or training ended in a wrong minimum",
          lowered.name, size);
    } else if (size > (has_sigma ? kMostSigmas : kMostShare)) {
      gross = fmt::format("the fit misses {} by {:.2g} times {}", lowered.name, size,
                          has_sigma ? "its sigma" : "its scale; if that is noise, give its sigma");
    }
  }
}

}  // namespace jetpinn::solver
