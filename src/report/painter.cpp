#include "report/painter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/markup/markup.hpp"
#include "report/rows.hpp"

namespace jetpinn::report {
namespace {

using Kind = Quantity::Kind;
using Style = Series::Style;

constexpr std::size_t kFewestPoints = 64;
constexpr std::size_t kMostDots = 400;
constexpr int kResidualDecades = 4;

std::string title_of(const Quantity& quantity) {
  if (quantity.kind == Kind::Value) return quantity.name;
  return (quantity.kind == Kind::Residual ? "Residual of " : "Error of ") + quantity.name;
}

std::string unit_of(const Quantity& quantity) {
  if (quantity.kind == Kind::Value) return quantity.name;
  return quantity.kind == Kind::Residual ? "residual" : "error";
}

ColorScale colors_of(const Quantity& quantity, const Range& range) {
  if (quantity.kind == Kind::Value) return value_colors(unit_of(quantity), range);
  return quantity.kind == Kind::Residual ? magnitude_colors(unit_of(quantity), range)
                                         : signed_colors(unit_of(quantity), range);
}

void add_sentence(std::string& note, const std::string& sentence) {
  note += note.empty() ? sentence : " " + sentence;
}

/// The rows of all data entries.
Rows data_of(const problem::Problem& problem, const std::string& quantity) {
  Rows all{problem.axes().size(), {}, {}};
  for (const problem::Requirement& requirement : problem.statement().requirements) {
    if (!requirement.is_data() || all.values.size() > 2 * kMostDots) continue;
    const Rows rows = rows_of(requirement.observations, quantity, kMostDots);
    all.points.insert(all.points.end(), rows.points.begin(), rows.points.end());
    all.values.insert(all.values.end(), rows.values.begin(), rows.values.end());
  }
  return all;
}

}  // namespace

std::vector<Slice> Painter::slices_for(const std::vector<Quantity>& quantities,
                                       const Allowance& allowance) const {
  std::vector<int> free = quantities.front().axes;
  std::erase_if(free, [&](int axis) { return fixed_.contains(axis); });
  Point through = extent_.base();
  for (const auto& [axis, value] : fixed_) through[axis] = value;
  std::vector<Slice> slices =
      choose_slices(extent_, free, through, allowance, quantities.front().kind == Kind::Value);
  label_slices(extent_, quantities.front().axes, slices);
  return slices;
}

std::vector<Figure> Painter::figures(const std::vector<Quantity>& quantities, double wanted_points,
                                     double work) {
  const Names texts = texts_of(quantities);
  const Allowance allowance = allowance_for(subject_, texts, wanted_points, work);
  std::vector<Figure> result;
  if (allowance.points < (quantities.front().axes.empty() ? 1 : kFewestPoints)) {
    for (const Quantity& quantity : quantities) {
      result.push_back({title_of(quantity), {}, "This is too costly to draw."});
    }
    return result;
  }
  const std::vector<Slice> slices = slices_for(quantities, allowance);
  std::vector<double> points;
  for (const Slice& slice : slices) slice.append_points(points);
  const std::vector<double> values = subject_.eval(texts, points);

  const std::size_t axes = extent_.axes().size();
  for (std::size_t k = 0; k < quantities.size(); ++k) {
    const Quantity& quantity = quantities[k];
    std::vector<Sample> samples;
    std::size_t index = 0;
    for (const Slice& slice : slices) {
      if (quantity.kind != Kind::Value && !slice.is_map && slices.front().is_map) break;
      Sample sample{slice, {&points[index * axes], slice.size() * axes}, {}, {}};
      for (const std::size_t end = index + slice.size(); index < end; ++index) {
        const std::span<const double> point(&points[index * axes], axes);
        const double value = values[index * texts.size() + k];
        const bool is_outside = (std::isnan(value) || !quantity.zone.is_whole()) &&
                                !extent_.contains(quantity.zone, point);
        sample.values.push_back(is_outside ? NAN : value);
        sample.outside.push_back(is_outside);
      }
      samples.push_back(std::move(sample));
    }
    result.push_back(figure(quantity, samples));
  }
  return result;
}

Figure Painter::figure(const Quantity& quantity, const std::vector<Sample>& samples) {
  Figure result{title_of(quantity)};
  Range range;
  std::size_t inside = 0;
  std::size_t undefined = 0;
  for (const Sample& sample : samples) {
    range.include(sample.values);
    for (std::size_t k = 0; k < sample.values.size(); ++k) {
      inside += sample.outside[k] ? 0 : 1;
      undefined += sample.outside[k] || is_drawable(sample.values[k]) ? 0 : 1;
    }
  }
  if (range.empty()) {
    result.note = inside > 0 ? "It is not finite at any point of the picture."
                             : "The region is too thin to draw, or lies beside these slices.";
    return result;
  }
  if (samples.front().slice.across.axis == Sweep::kNone) {
    result.note = fmt::format("{} = {}", unit_of(quantity), number(range.low, 9));
    return result;
  }
  if (range.is_flat()) result.note = fmt::format("It is {} throughout.", number(range.low, 9));
  if (inside < kFewestPoints && std::ranges::count(samples.front().outside, true) > 0) {
    add_sentence(result.note, "The region is too thin to draw well.");
  }
  if (undefined > 0) {
    add_sentence(result.note,
                 fmt::format("It is not finite at {} of {} points.", undefined, inside));
  }
  if (!quantity.zone.is_whole()) add_sentence(result.note, "Drawn only where it applies.");
  bool has_dots = false;
  for (const Sample& sample : samples) {
    if (!sample.slice.is_map) {
      result.panels.push_back(draw(curves(quantity, sample)));
      continue;
    }
    const ColorMap picture = map(quantity, sample);
    has_dots |= !picture.dots.empty();
    if (picture.ring) add_sentence(result.note, "The ring marks the worst point.");
    result.panels.push_back(draw(picture, colors_of(quantity, range)));
  }
  if (has_dots) add_sentence(result.note, "Dots mark the data.");
  return result;
}

LineChart Painter::curves(const Quantity& quantity, const Sample& sample) const {
  const Sweep& across = sample.slice.across;
  const Sweep& family = sample.slice.other;
  LineChart chart{extent_.scale(across.axis), unit_of(quantity),
                  quantity.kind == Kind::Residual ? kResidualDecades : 0, sample.slice.held};
  chart.unsolved_from = extent_.unsolved_from(across.axis);
  const std::ptrdiff_t length = std::ssize(across.values);
  for (int k = 0; k < std::ssize(family.values); ++k) {
    const auto first = sample.values.begin() + k * length;
    Series curve{"", line_color(0), Style::Solid, across.values, {first, first + length}};
    if (family.axis != Sweep::kNone) {
      curve.label = extent_.equality(family.axis, family.values[k]);
      if (k > 0) curve.label.erase(0, curve.label.find('=') + 2);
      curve.color = ordered_color(k / (static_cast<double>(family.values.size()) - 1));
    }
    chart.series.push_back(std::move(curve));
  }
  if (quantity.kind != Kind::Value) return chart;
  add_reference(quantity, sample, chart);
  if (quantity.axes.size() > 1) return chart;

  const auto add_rows = [&](const Rows& rows, const char* label, const std::string& color) {
    if (rows.values.empty()) return;
    chart.series.insert(chart.series.begin(), rows.along(across.axis, {label, color, Style::Dots}));
  };
  add_rows(data_of(subject_.problem, quantity.name), "data", line_color(1));
  if (const std::optional<problem::Reference>& reference = subject_.problem.reference()) {
    add_rows(rows_of(reference->rows, quantity.name, kMostDots / 4), "reference", kInk);
  }
  return chart;
}

void Painter::add_reference(const Quantity& quantity, const Sample& sample,
                            LineChart& chart) const {
  const std::optional<std::string> expression = catalogue_.reference_of(quantity.name);
  if (!expression) return;
  std::vector<double> values = subject_.problem.evaluate(*expression, sample.points);
  const std::size_t axes = extent_.axes().size();
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (sample.outside[k] ||
        !catalogue_.reference_zone().contains(sample.points.subspan(k * axes, axes))) {
      values[k] = NAN;
    }
  }
  const std::vector<double>& x = sample.slice.across.values;
  for (auto first = values.begin(); first != values.end(); first += std::ssize(x)) {
    chart.series.push_back({first == values.begin() ? "reference" : "",
                            kInk,
                            Style::Dashed,
                            x,
                            {first, first + std::ssize(x)}});
  }
}

ColorMap Painter::map(const Quantity& quantity, const Sample& sample) {
  const Slice& slice = sample.slice;
  const int across = slice.across.axis;
  const int up = slice.other.axis;
  ColorMap result{extent_.scale(across), extent_.scale(up), extent_.axes()[across].is_space(),
                  slice.held};
  result.raster = {static_cast<int>(slice.across.values.size()),
                   static_cast<int>(slice.other.values.size()), sample.values};
  result.unsolved_from = extent_.unsolved_from(across);
  if (!quantity.zone.is_whole() || !subject_.problem.statement().region.is_box()) {
    bleed(result.raster, sample.outside);
    result.outline = outline(quantity.zone, slice);
  }
  if (!slice.held.empty()) return result;
  if (quantity.kind == Kind::Value) result.dots = data_spots(quantity, slice);
  if (quantity.kind == Kind::Residual && worst_ && worst_->term == quantity.name &&
      subject_.problem.stages() == 0) {
    result.ring = {worst_->coordinates[across].value, worst_->coordinates[up].value};
  }
  return result;
}

std::vector<Spot> Painter::data_spots(const Quantity& quantity, const Slice& slice) const {
  const Rows rows = data_of(subject_.problem, quantity.name);
  std::vector<Spot> spots;
  for (std::size_t row = 0; row < rows.values.size(); ++row) {
    spots.push_back(
        {rows.coordinate(row, slice.across.axis), rows.coordinate(row, slice.other.axis)});
  }
  return spots;
}

const Loops& Painter::outline(const Zone& zone, const Slice& slice) {
  const std::vector<int> along = {slice.across.axis, slice.other.axis};
  for (const KnownOutline& known : outlines_) {
    if (known.zone == zone && known.along == along && known.through == slice.through) {
      return known.loops;
    }
  }

  outlines_.push_back(
      {zone, along, slice.through, extent_.outline(zone, along[0], along[1], slice.through)});
  return outlines_.back().loops;
}

}  // namespace jetpinn::report
