#include "report/svg/line_chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>

#include "report/markup/markup.hpp"

namespace jetpinn::report {
namespace {

using Style = Series::Style;

constexpr double kRightMargin = 18;
constexpr std::size_t kLongestLabel = 26;
constexpr double kLetterWidth = 7;
constexpr double kGap = 12;

Scale vertical_scale(const LineChart& chart) {
  Range range;
  for (const Series& series : chart.series) range.include(series.y);
  if (chart.y_decades > 0) {
    Scale scale = logarithmic_scale(chart.y_title, range, chart.y_decades);
    const double margin = std::pow(scale.high / scale.low, 0.04);
    return {scale.title, scale.low / margin, scale.high * margin, true};
  }
  const Scale scale = linear_scale(chart.y_title, range);
  const double margin = 0.04 * (scale.high - scale.low);
  return {scale.title, scale.low - margin, scale.high + margin};
}

std::string stroked(const std::string& path, const Series& series) {
  const char* style = R"(stroke-width="1.8")";
  if (series.style == Style::Dashed) style = R"(stroke-width="1.2" stroke-dasharray="4 5")";
  if (series.style == Style::Dots) style = R"(stroke-width="4" opacity=".7")";
  return fmt::format(
      R"(<path d="{}" fill="none" stroke="{}" stroke-linejoin="round" stroke-linecap="round" {}/>)",
      path, series.color, style);
}

/// Of each column of pixels, only the lowest and the highest point.
std::string path_of(const Series& series, const Frame& frame) {
  const auto column = [&](std::size_t k) { return static_cast<int>(frame.x(series.x[k])); };
  std::string path;
  bool joins = false;
  const auto add = [&](std::size_t k) {
    path += fmt::format("{}{:.1f} {:.1f}{}", joins ? 'L' : 'M', frame.x(series.x[k]),
                        frame.y(series.y[k]), joins ? "" : "h0");
    joins = series.style != Style::Dots;
  };
  for (std::size_t first = 0, end = 0; first < series.y.size(); first = end) {
    std::optional<std::size_t> lowest;
    std::size_t highest = 0;
    for (; end < series.y.size() && column(end) == column(first); ++end) {
      if (!is_drawable(series.y[end])) continue;
      if (!lowest || series.y[end] > series.y[highest]) highest = end;
      if (!lowest || series.y[end] < series.y[*lowest]) lowest = end;
    }
    if (!lowest) {
      joins = false;
      continue;
    }
    add(std::min(*lowest, highest));
    if (std::abs(frame.y(series.y[*lowest]) - frame.y(series.y[highest])) > 1) {
      add(std::max(*lowest, highest));
    }
  }
  return path;
}

/// The heading and the legend, in as many lines as they need.
Panel header_of(const LineChart& chart) {
  Panel header{"", Frame::kLine};
  double x = Frame::kLeftMargin;
  const auto room_for = [&](double width) {
    if (x > Frame::kLeftMargin && x + width > kPanelWidth) {
      x = Frame::kLeftMargin;
      header.height += Frame::kLine;
    }
    x += width + kGap;
    return x - width - kGap;
  };
  const auto width_of = [](const std::string& text, std::size_t most) {
    return kLetterWidth * static_cast<double>(std::min(text.size(), most + 1));
  };
  if (!chart.heading.empty()) {
    header.markup += text_at(room_for(width_of(chart.heading, 56) + 6), header.height - 4,
                             escaped(chart.heading, 56));
    x = kPanelWidth;
  }
  for (const Series& series : chart.series) {
    if (series.label.empty()) continue;
    const double at = room_for(18 + width_of(series.label, kLongestLabel));
    const bool is_dot = series.style == Style::Dots;
    header.markup += stroked(
        fmt::format("M{} {}h{}", is_dot ? at + 9 : at, header.height - 8, is_dot ? 0 : 13), series);
    header.markup += text_at(at + 18, header.height - 4, escaped(series.label, kLongestLabel));
  }
  return header;
}

}  // namespace

Panel draw(const LineChart& chart) {
  const Panel header = header_of(chart);
  const Frame frame{chart.across,
                    vertical_scale(chart),
                    Frame::kLeftMargin,
                    header.height + 6,
                    kPanelWidth - Frame::kLeftMargin - kRightMargin,
                    chart.height};
  std::string markup = header.markup + frame.unsolved_band(chart.unsolved_from) + frame.axes(true);
  for (const Series& series : chart.series) markup += stroked(path_of(series, frame), series);
  return {markup, frame.panel_height()};
}

}  // namespace jetpinn::report
