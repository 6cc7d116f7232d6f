"""Error against time on logarithmic axes, as SVG."""

import math
from collections.abc import Mapping, Sequence
from html import escape

Curve = Sequence[tuple[float, float]]  # seconds and errors
Panel = Mapping[str, Sequence[Curve]]  # by solver, a curve for each seed

WIDTH, HEIGHT = 400, 290  # of a panel
LEFT, RIGHT, TOP, BOTTOM = 62, 380, 34, 244
COLOURS = ("#0b61a4", "#c8500a")


class Axis:
    def __init__(self, values: Sequence[float], start: int, end: int) -> None:
        low = math.floor(math.log10(min(values)))
        self.decades = range(low, math.floor(math.log10(max(values))) + 2)
        self.start, self.end = start, end

    def place(self, value: float) -> float:
        share = (math.log10(value) - self.decades[0]) / (len(self.decades) - 1)
        return round(self.start + share * (self.end - self.start), 1)


def text(x: float, y: float, content: str, anchor: str = "middle", more: str = "") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}"{more}>{escape(content)}</text>'


def frame(title: str, seconds: Axis, errors: Axis) -> list[str]:
    middle = (LEFT + RIGHT) / 2
    parts = [
        text(middle, TOP - 14, title, more=' font-weight="bold"'),
        text(middle, BOTTOM + 36, "seconds"),
        text(-(TOP + BOTTOM) / 2, 16, "relative L2 error", more=' transform="rotate(-90)"'),
    ]
    for decade in seconds.decades:
        x = seconds.place(10**decade)
        parts.append(f'<path d="M{x} {TOP}V{BOTTOM}" stroke="#ddd"/>')
        parts.append(text(x, BOTTOM + 16, f"{10**decade:g}"))
    for decade in errors.decades:
        y = errors.place(10**decade)
        parts.append(f'<path d="M{LEFT} {y}H{RIGHT}" stroke="#ddd"/>')
        parts.append(text(LEFT - 6, y + 4, f"1e{decade}", "end"))
    return parts


def draw(title: str, panel: Panel) -> list[str]:
    points = [point for curves in panel.values() for curve in curves for point in curve]
    seconds = Axis([point[0] for point in points], LEFT, RIGHT)
    errors = Axis([point[1] for point in points], BOTTOM, TOP)
    parts = frame(title, seconds, errors)
    for row, ((solver, curves), colour) in enumerate(zip(panel.items(), COLOURS, strict=True)):
        parts.append(text(LEFT + 8, BOTTOM - 26 + 16 * row, solver, "start", f' fill="{colour}"'))
        for curve in curves:
            places = [(seconds.place(time), errors.place(error)) for time, error in curve]
            line = " ".join(f"{x},{y}" for x, y in places)
            parts.append(
                f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>'
            )
            parts.append(
                f'<circle cx="{places[-1][0]}" cy="{places[-1][1]}" r="3" fill="{colour}"/>'
            )
    return parts


def error_plot(panels: Mapping[str, Panel]) -> str:
    size = f'width="{WIDTH * len(panels)}" height="{HEIGHT}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">',
        f'<rect {size} fill="white"/>',
    ]
    for index, (title, panel) in enumerate(panels.items()):
        parts += [f'<g transform="translate({WIDTH * index})">', *draw(title, panel), "</g>"]
    return "\n".join([*parts, "</svg>\n"])
