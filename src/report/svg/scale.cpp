#include "report/svg/scale.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "report/markup/markup.hpp"

namespace jetpinn::report {
namespace {

constexpr double kTiniest = 1e-290;
constexpr std::size_t kLongestTitle = 40;

std::string label(double value) {
  const std::string text = number(std::abs(value), std::abs(value) < 1e6 ? 6 : 5);
  if (std::abs(value) >= 1e-3 || value == 0) return value < 0 ? "−" + text : text;
  const double decade = std::floor(std::log10(std::abs(value)) + 1e-9);
  return fmt::format("{}e{}", label(value / std::pow(10, decade)), decade);
}

/// The least of 1, 2 or 5 times a power of ten that is at least `length`.
double round_step(double length) {
  const double decade = std::pow(10, std::floor(std::log10(length)));
  for (const double digit : {1, 2, 5}) {
    if (digit * decade >= length * (1 - 1e-9)) return digit * decade;
  }
  return 10 * decade;
}

Ticks linear_ticks(const Scale& scale, int most) {
  const double length = scale.high - scale.low;
  Ticks result{{}, escaped(scale.title, kLongestTitle)};
  const double step = round_step(length / most);
  double origin = 0;
  if (std::abs(scale.low) > 1000 * length) {
    origin = std::round(scale.low / (10 * step)) * 10 * step;
    result.title +=
        fmt::format(" {} {}", origin < 0 ? "+" : "−", number_in(std::abs(origin), length));
  }
  const double first = std::ceil((scale.low - origin) / step - 1e-6);
  for (int k = 0; k <= most && (first + k) * step <= scale.high - origin + 1e-6 * step; ++k) {
    const double value = (first + k) * step;
    result.ticks.push_back({scale.share(origin + value), label(value)});
  }
  return result;
}

Ticks logarithmic_ticks(const Scale& scale, int most) {
  const double low = std::log10(scale.low) - 1e-9;
  const double high = std::log10(scale.high) + 1e-9;
  const int stride = static_cast<int>(std::ceil((high - low) / most - 1e-6));
  const std::vector<double> digits = high - low < 1.99 ? std::vector{1., 2., 5.} : std::vector{1.};
  Ticks result{{}, escaped(scale.title, kLongestTitle)};
  for (int decade = static_cast<int>(std::floor(low / stride)) * stride; decade <= high;
       decade += stride) {
    for (const double digit : digits) {
      const double value = digit * std::pow(10, decade);
      if (std::log10(value) < low || std::log10(value) > high) continue;
      result.ticks.push_back({scale.share(value), label(value)});
    }
  }
  return result;
}

}  // namespace

void Range::include(std::span<const double> values) {
  for (const double value : values) {
    if (!is_drawable(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
    if (value > kTiniest) least_positive = std::min(least_positive, value);
  }
}

bool Range::is_flat() const { return high - low <= 1e-13 * std::abs(low) + kTiniest; }

double Scale::share(double value) const {
  const double within = std::clamp(value, low, high);
  return logarithmic ? std::log(within / low) / std::log(high / low)
                     : (within - low) / (high - low);
}

Scale linear_scale(std::string title, const Range& range) {
  if (range.empty()) return {std::move(title)};
  if (!range.is_flat()) return {std::move(title), range.low, range.high};
  const double margin = std::abs(range.low) > kTiniest ? std::abs(range.low) / 10 : 1;
  return {std::move(title), range.low - margin, range.low + margin};
}

Scale logarithmic_scale(std::string title, const Range& range, int most_decades) {
  if (range.least_positive > range.high) return {std::move(title), 0.1, 1, true};
  const double high = std::max(range.high, 10 * range.least_positive);
  const double low = std::max(range.least_positive, high / std::pow(10, most_decades));
  return {std::move(title), low, high, true};
}

Ticks ticks_of(const Scale& scale, int most) {
  return scale.logarithmic && scale.high >= 5 * scale.low ? logarithmic_ticks(scale, most)
                                                          : linear_ticks(scale, most);
}

}  // namespace jetpinn::report
