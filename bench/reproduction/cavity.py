"""Judges the lid-driven cavity at Re = 100 by the extrema of its centreline velocities."""

import csv
import math

# Botella and Peyret, Computers & Fluids 27, 1998: u on x = 0.5, and v on y = 0.5.
EXTREMA = {"least u": -0.2140424, "least v": -0.2538030, "greatest v": 0.1795728}
WORST = "worst extremum error"

LINE = [k / 1000 for k in range(1001)]
POINTS_CSV = "x,y\n" + "".join([f"0.5,{y}\n" for y in LINE] + [f"{x},0.5\n" for x in LINE])


def cavity_figures(evaluated_csv: str) -> dict[str, float]:
    """From the values of u and v at POINTS_CSV."""
    rows = list(csv.DictReader(evaluated_csv.splitlines()))
    u = [float(row["u"]) for row in rows[: len(LINE)]]
    v = [float(row["v"]) for row in rows[len(LINE) :]]
    if not all(map(math.isfinite, u + v)):
        raise ValueError("the velocity is not finite on the centrelines")
    found = {"least u": min(u), "least v": min(v), "greatest v": max(v)}
    return {**found, WORST: max(abs(found[name] / EXTREMA[name] - 1) for name in EXTREMA)}
