"""What the default strategy is held to, by the name of the problem's file."""

from dataclasses import dataclass

from known_values import BURGERS_COEFFICIENTS, CAVITY, KDV_COEFFICIENTS
from solves.checks import Check, Coefficient

# No run may call itself converged with a larger error.
LARGEST_CONVERGED_ERROR = 1e-3


@dataclass(frozen=True)
class Target:
    error: float | None = None  # that the median must meet
    checks: tuple[Check, ...] = ()  # these take the place of the reference's errors
    must_converge: bool = False  # in every run that meets the error
    noisy: bool = False  # the data limit the error, so a larger one can still be converged


SIX_DIGITS = Target(1e-6, must_converge=True)
FOUR_DIGITS = Target(1e-4)

TARGETS = {
    "annulus": SIX_DIGITS,
    "beam": SIX_DIGITS,
    "burgers": SIX_DIGITS,
    "helmholtz": SIX_DIGITS,
    "klein_gordon": SIX_DIGITS,
    "kovasznay": SIX_DIGITS,
    "oscillator": SIX_DIGITS,
    "parametric_heat": SIX_DIGITS,
    "plate": SIX_DIGITS,
    "poisson": SIX_DIGITS,
    "two_materials": SIX_DIGITS,
    "volterra": SIX_DIGITS,
    "wave": SIX_DIGITS,
    "allen_cahn": FOUR_DIGITS,
    "allen_cahn_rk": FOUR_DIGITS,
    "conductivity_inverse": FOUR_DIGITS,
    "convection": FOUR_DIGITS,
    "kdv": FOUR_DIGITS,
    "l_shape": FOUR_DIGITS,
    "poisson_6d": FOUR_DIGITS,
    "schrodinger": Target(5e-4),
    "cavity": Target(2e-3, CAVITY),
    "burgers_inverse": Target(1e-4, BURGERS_COEFFICIENTS),
    "kdv_inverse_rk": Target(1e-4, KDV_COEFFICIENTS),
    "burgers_identification": Target(checks=BURGERS_COEFFICIENTS),
    "kdv_identification": Target(checks=KDV_COEFFICIENTS),
    "soil_probes": Target(checks=(Coefficient("diffusivity", 6e-7, "diffusivity"),), noisy=True),
    "pressure_from_velocity": Target(checks=(Coefficient("viscosity", 1e-3, "viscosity"),)),
    "discover_equation": Target(
        checks=(
            Coefficient("drift", 0.4, "drift"),
            Coefficient("dispersion", 15, "dispersion"),
            Coefficient("decay", 2e-4, "decay"),
        )
    ),
}
