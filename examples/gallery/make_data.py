#!/usr/bin/env python3
"""Writes the gallery's made-up measurements beside this script, from exact solutions."""

import math
import random
from collections.abc import Iterable, Iterator
from pathlib import Path


def soil_probes() -> Iterator[str]:
    """Two days of a daily wave. The deep probes are the better kind, and one fails for a night."""
    noise = random.Random(0)
    frequency = 2 * math.pi / 86400
    skin_depth = math.sqrt(2 * 6e-7 / frequency)
    yield "Hour,Probe,Depth [cm],Temperature [C],Accuracy [K]"
    for hour in range(49):
        for probe, centimetres in zip("ABCDE", (0, 5, 10, 20, 40), strict=True):
            lag = centimetres / 100 / skin_depth
            sigma = 0.1 if centimetres < 10 else 0.02
            exact = 15 + 8 * math.exp(-lag) * math.sin(frequency * 3600 * hour - lag)
            reading = "" if probe == "C" and 18 <= hour < 30 else f"{noise.gauss(exact, sigma):.3f}"
            yield f"{hour},{probe},{centimetres},{reading},{sigma}"


def vortex_velocities() -> Iterator[str]:
    """A Taylor-Green vortex in water, at scattered places and times."""
    draw = random.Random(0)
    k = math.pi / 0.01
    yield "x,y,t,u,v"
    for _ in range(300):
        x, y, t = (round(draw.uniform(0, high), 6) for high in (0.01, 0.01, 5))
        speed = 0.002 * math.exp(-2 * 1e-6 * k * k * t)
        u, v = math.sin(k * x) * math.cos(k * y), -math.cos(k * x) * math.sin(k * y)
        yield f"{x},{y},{t},{speed * u:.7g},{speed * v:.7g}"


def river_tracer() -> Iterator[str]:
    """A cloud that drifts at 0.4 m/s, disperses at 15 m²/s and decays at 2e-4 per second."""
    yield "x,t,c"
    for t in range(0, 1801, 150):
        for x in range(0, 2001, 80):
            variance = 150**2 + 2 * 15 * t
            exponent = -((x - 500 - 0.4 * t) ** 2) / (2 * variance) - 2e-4 * t
            yield f"{x},{t},{0.005 * 150 / math.sqrt(variance) * math.exp(exponent):.7g}"


def write(name: str, lines: Iterable[str]) -> None:
    Path(__file__).with_name(name).write_text("".join(f"{line}\n" for line in lines))


if __name__ == "__main__":
    write("soil_probes.csv", soil_probes())
    write("vortex_velocities.csv", vortex_velocities())
    write("river_tracer.csv", river_tracer())
