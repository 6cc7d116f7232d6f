#include "report/svg/color_map.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "report/markup/markup.hpp"

namespace jetpinn::report {
namespace {

constexpr double kWidest = 330;
constexpr double kHighest = 290;
constexpr double kUsualHeight = 240;
constexpr double kMostElongation = 6;
constexpr double kShortestBar = 110;

Frame frame_of(const ColorMap& map) {
  Frame frame{map.across, map.up, Frame::kLeftMargin, Frame::kLine + 6, kWidest, kUsualHeight};
  if (!map.has_true_aspect) return frame;
  const double aspect = std::clamp((map.across.high - map.across.low) / (map.up.high - map.up.low),
                                   1 / kMostElongation, kMostElongation);
  frame.height = std::min(kHighest, kWidest / aspect);
  frame.width = frame.height * aspect;
  frame.left += (kWidest - frame.width) / 2;
  return frame;
}

std::string image(const std::string& address, double x, double y, double width, double height,
                  const char* rendering = "auto") {
  return fmt::format(R"(<image x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}" )"
                     R"(preserveAspectRatio="none" style="image-rendering:{}" href="{}"/>)",
                     x, y, width, height, rendering, address);
}

std::string color_bar(const ColorScale& colors, const Frame& frame, double height) {
  constexpr int kSteps = 64;
  constexpr double kWidth = 11;
  Raster ramp{1, kSteps, {}};
  for (int k = 0; k < kSteps; ++k) ramp.values.push_back((k + 0.5) / kSteps);
  const double left = frame.right() + 12;
  std::string markup =
      image(png_address(ramp, {{}, colors.palette}), left, frame.top, kWidth, height);
  const Ticks ticks = ticks_of(colors.scale, static_cast<int>(height / 34));
  for (const Ticks::Tick& tick : ticks.ticks) {
    const double y = frame.top + height * (1 - tick.share);
    markup +=
        fmt::format(R"(<path d="M{:.1f} {:.1f}h3" stroke="currentColor"/>)", left + kWidth, y);
    markup += text_at(left + kWidth + 6, y + 4, tick.label);
  }
  return markup + text_at(left + kWidth + 24, frame.top - 10, ticks.title, "end");
}

std::string path_of(const Loops& loops, const Frame& frame) {
  std::string path;
  for (const std::vector<Spot>& loop : loops) {
    for (const Spot& spot : loop) {
      path += fmt::format("{}{:.1f} {:.1f}", &spot == &loop.front() ? 'M' : 'L', frame.x(spot[0]),
                          frame.y(spot[1]));
    }
    path += 'z';
  }
  return path;
}

std::string picture(const ColorMap& map, const ColorScale& colors, const Frame& frame) {
  const double end = map.unsolved_from.value_or(map.across.high);
  const Loops whole = {{{map.across.low, map.up.low},
                        {end, map.up.low},
                        {end, map.up.high},
                        {map.across.low, map.up.high}}};
  const std::string path = path_of(map.outline ? *map.outline : whole, frame);
  const double width = frame.x(end) - frame.left;
  const double dx = map.is_smooth ? width / (map.raster.width - 1) : 0;
  const double dy = map.is_smooth ? frame.height / (map.raster.height - 1) : 0;
  const std::string pixels =
      image(png_address(map.raster, colors), frame.left - dx / 2, frame.top - dy / 2, width + dx,
            frame.height + dy, map.is_smooth ? "auto" : "pixelated");
  // Pictures share a page or a notebook, so the same name must mean the same outline.
  return fmt::format(
      R"(<clipPath id="c{0:x}"><path d="{1}"/></clipPath><path d="{1}" opacity=".16"/>)"
      R"svg(<g clip-path="url(#c{0:x})">{2}</g>)svg"
      R"(<path d="{1}" fill="none" stroke="currentColor" stroke-width=".7" opacity=".6"/>)",
      std::hash<std::string>()(path), path, pixels);
}

/// Black on white, so as to show on any colour.
std::string marks(const ColorMap& map, const Frame& frame) {
  std::string markup;
  std::string dots;
  for (const Spot& dot : map.dots) {
    dots += fmt::format("M{:.1f} {:.1f}h0", frame.x(dot[0]), frame.y(dot[1]));
  }
  for (const auto& [color, width] : {std::pair{"#fff", 3.4}, std::pair{"#000", 1.8}}) {
    if (!dots.empty()) {
      markup +=
          fmt::format(R"(<path d="{}" stroke="{}" stroke-width="{}" stroke-linecap="round"/>)",
                      dots, color, width);
    }
    if (!map.ring) continue;
    markup += fmt::format(
        R"(<circle cx="{:.1f}" cy="{:.1f}" r="7" fill="none" stroke="{}" stroke-width="{}"/>)",
        frame.x((*map.ring)[0]), frame.y((*map.ring)[1]), color, width);
  }
  return markup;
}

}  // namespace

Panel draw(const ColorMap& map, const ColorScale& colors) {
  const Frame frame = frame_of(map);
  const double bar = std::max(frame.height, kShortestBar);
  const double aspect = (map.across.high - map.across.low) / (map.up.high - map.up.low);
  std::string heading = map.heading;
  if (map.has_true_aspect && std::max(aspect, 1 / aspect) > kMostElongation) {
    heading += heading.empty() ? "not to scale" : "; not to scale";
  }
  return {text_at(Frame::kLeftMargin, frame.top - 10, escaped(heading, 42)) +
              picture(map, colors, frame) + frame.unsolved_band(map.unsolved_from) +
              frame.axes(false) + marks(map, frame) + color_bar(colors, frame, bar),
          std::max(frame.panel_height(), frame.top + bar + 10)};
}

}  // namespace jetpinn::report
