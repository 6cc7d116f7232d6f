"""True values, for the problems that are judged by them."""

import math

from solves.checks import Coefficient, Extremum

VERTICAL = {"x": (0.5, 0.5), "y": (0, 1)}
HORIZONTAL = {"x": (0, 1), "y": (0.5, 0.5)}

# The lid-driven cavity at Re = 100: Botella and Peyret, Computers & Fluids 27, 1998.
CAVITY = (
    Extremum("least u", -0.2140424, "least", "u", VERTICAL),
    Extremum("least v", -0.2538030, "least", "v", HORIZONTAL),
    Extremum("greatest v", 0.1795728, "greatest", "v", HORIZONTAL),
)
BURGERS_COEFFICIENTS = (
    Coefficient("speed", 1, "speed"),
    Coefficient("viscosity", 0.01 / math.pi, "log_nu", logarithmic=True),
)
KDV_COEFFICIENTS = (
    Coefficient("speed", 1, "speed"),
    Coefficient("dispersion", 0.0025, "log_dispersion", logarithmic=True),
)
