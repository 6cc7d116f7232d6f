#include "report/svg/frame.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/markup/markup.hpp"

namespace jetpinn::report {
namespace {

constexpr const char* kStyle =
    R"(font-family="Helvetica,Arial,sans-serif" font-size="13" fill="currentColor")";

std::string strokes(const std::string& path, double opacity) {
  return fmt::format(R"(<path d="{}" fill="none" stroke="currentColor" opacity="{}"/>)", path,
                     opacity);
}

}  // namespace

std::string element_of(const Panel& panel, const std::string& description) {
  return fmt::format("<svg viewBox=\"0 0 {} {:.0f}\" role=\"img\" aria-label=\"{}\" {}>{}</svg>\n",
                     kPanelWidth, panel.height, escaped(description, 200), kStyle, panel.markup);
}

std::string document_of(const Figure& figure) {
  constexpr double kMargin = 8;
  const std::size_t columns = figure.panels.size() > 1 ? 2 : 1;
  std::string body;
  double top = kMargin;
  double bottom = top;
  for (std::size_t k = 0; k < figure.panels.size(); ++k) {
    if (k % columns == 0) top = bottom;
    body +=
        fmt::format("<g transform=\"translate({} {:.0f})\">{}</g>\n",
                    kPanelWidth * static_cast<double>(k % columns), top, figure.panels[k].markup);
    bottom = std::max(bottom, top + figure.panels[k].height);
  }
  if (!figure.note.empty()) {
    bottom += Frame::kLine;
    body += text_at(kMargin, bottom - 4, escaped(figure.note, 72 * columns));
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1:.0f}" )"
      R"(viewBox="0 0 {0} {1:.0f}" color="#1d232b" style="max-width:100%;height:auto" {2}>)"
      "<title>{3}</title>\n"
      R"(<rect width="100%" height="100%" rx="6" fill="#fff"/>{4}</svg>)"
      "\n",
      kPanelWidth * static_cast<double>(columns), bottom + kMargin, kStyle,
      escaped(figure.title, 200), body);
}

std::string text_at(double x, double y, const std::string& content, const char* anchor) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor,
                     content);
}

std::string Frame::axes(bool with_grid) const {
  const Ticks horizontal = ticks_of(across, std::max(2, static_cast<int>(width / 56)));
  const Ticks vertical = ticks_of(up, std::max(2, static_cast<int>(height / 34)));
  std::string marks =
      fmt::format("M{:.1f} {:.1f}H{:.1f}V{:.1f}H{:.1f}z", left, top, right(), bottom(), left);
  std::string grid;
  std::string labels;
  for (const Ticks::Tick& tick : horizontal.ticks) {
    const double at = left + width * tick.share;
    marks += fmt::format("M{:.1f} {:.1f}v4", at, bottom());
    grid += fmt::format("M{:.1f} {:.1f}V{:.1f}", at, top, bottom());
    labels += text_at(at, bottom() + 18, tick.label, "middle");
  }
  for (const Ticks::Tick& tick : vertical.ticks) {
    const double at = bottom() - height * tick.share;
    marks += fmt::format("M{:.1f} {:.1f}h-4", left, at);
    grid += fmt::format("M{:.1f} {:.1f}H{:.1f}", left, at, right());
    labels += text_at(left - 7, at + 4, tick.label, "end");
  }
  labels += text_at(left + width / 2, bottom() + 36, horizontal.title, "middle");
  labels +=
      fmt::format(R"svg(<g transform="rotate(-90)">{}</g>)svg",
                  text_at(-top - height / 2, left - kLeftMargin + 12, vertical.title, "middle"));
  return (with_grid ? strokes(grid, 0.1) : "") + strokes(marks, 0.45) + labels;
}

std::string Frame::unsolved_band(std::optional<double> start) const {
  if (!start) return "";
  const double from = x(*start);
  const std::string band =
      fmt::format(R"(<path d="M{0:.1f} {1:.1f}H{2:.1f}V{3:.1f}H{0:.1f}z" opacity=".14"/>)", from,
                  top, right(), bottom());
  return band +
         fmt::format(R"svg(<g transform="rotate(-90)">{}</g>)svg",
                     text_at(-top - height / 2, (from + right()) / 2 + 4, "not solved", "middle"));
}

}  // namespace jetpinn::report
