#!/usr/bin/env python3
"""Writes burgers_exact.csv, the exact solution of burgers.toml, beside this script.

The Cole-Hopf transform turns Burgers' equation into the heat equation, so that

    u(x, t) = -∫ sin(πy) g(z) dz / ∫ g(z) dz
    g(z) = exp(-z² - cos(πy) / (2π nu)),  y = x - z √(4 nu t)

Both integrands are smooth and vanish quickly, so the trapezoid rule converges geometrically.
"""

import math
from pathlib import Path

VISCOSITY = 0.01 / math.pi
# The cosine moves the exponent by at most 100, so beyond |z| = 12 the terms are below rounding.
NODES = [k / 16 for k in range(-12 * 16, 12 * 16 + 1)]
# Even spacing makes a sum over the rows an L2 norm. The shock is about five points wide.
POSITIONS = [k / 250 for k in range(-250, 251)]
TIMES = [k / 20 for k in range(21)]


def velocity(x: float, t: float) -> float:
    spread = math.sqrt(4 * VISCOSITY * t)
    moments, weights = [], []
    for z in NODES:
        angle = math.pi * (x - z * spread)
        weight = math.exp(-z * z - math.cos(angle) / (2 * math.pi * VISCOSITY))
        weights.append(weight)
        moments.append(-math.sin(angle) * weight)
    return math.fsum(moments) / math.fsum(weights)


def main() -> None:
    rows = [f"{x:g},{t:g},{velocity(x, t):z.12f}\n" for t in TIMES for x in POSITIONS]
    Path(__file__).with_suffix(".csv").write_text("x,t,u\n" + "".join(rows))


if __name__ == "__main__":
    main()
