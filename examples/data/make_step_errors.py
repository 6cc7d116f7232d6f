#!/usr/bin/env python3
"""Writes allen_cahn_step_errors.csv beside this script. Needs NumPy.

It holds the error at t = 0.9 of one Gauss-Legendre step from t = 0.1 whose stage equations are
solved to rounding on a fine grid. A network that solved them perfectly would have this error.
"""

import numpy as np
from make_periodic import ALLEN_CAHN, write
from numpy.polynomial import legendre
from spectral import Array, solve

STAGES = (2, 4, 8, 16, 32, 64, 100)
POINTS = 2048
DURATION = 0.8
DIFFUSION = -1e-4 * ALLEN_CAHN.wavenumbers(POINTS)[: POINTS // 2 + 1, None] ** 2


def tableau(q: int) -> tuple[Array, Array]:
    """a[i][j] integrates node j's Lagrange polynomial up to node i, and b[j] to the end."""
    nodes, weights = legendre.leggauss(q)
    lagrange = (np.arange(q) + 0.5)[:, None] * legendre.legvander(nodes, q - 1).T * weights
    return legendre.legval(nodes, legendre.legint(lagrange, lbnd=-1)).T / 2, weights / 2


def diffusion(stages: Array) -> Array:
    """Of values as [point][stage]."""
    return np.fft.irfft(DIFFUSION * np.fft.rfft(stages, axis=0), axis=0)


def rate(stages: Array) -> Array:
    return diffusion(stages) + 5 * stages * (1 - stages * stages)


def newton_change(a: Array, stages: Array, residual: Array, undo_diffusion: Array) -> Array:
    """By generalised conjugate residuals, preconditioned with the Jacobian's diffusive part."""
    reaction, goal = 5 - 15 * stages * stages, 1e-4 * np.linalg.norm(residual)
    change = np.zeros_like(stages)
    tried: list[tuple[Array, Array]] = []
    while np.linalg.norm(residual) > goal and len(tried) < 500:
        spectrum = undo_diffusion @ np.fft.rfft(residual, axis=0)[:, :, None]
        direction = np.fft.irfft(spectrum[:, :, 0], axis=0)
        image = direction - (diffusion(direction) + reaction * direction) @ a.T
        for old_direction, old_image in tried:
            overlap = np.vdot(old_image, image)
            direction, image = direction - overlap * old_direction, image - overlap * old_image
        direction, image = direction / np.linalg.norm(image), image / np.linalg.norm(image)
        tried.append((direction, image))
        length = np.vdot(image, residual)
        change, residual = change + length * direction, residual - length * image
    return change


def solve_stages(start: Array, a: Array, stages: Array) -> Array:
    undo_diffusion = np.linalg.inv(np.eye(len(a)) - DIFFUSION[:, :, None] * a) + 0j
    for _ in range(30):
        residual = stages - rate(stages) @ a.T - start[:, None]
        if np.abs(residual).max() < 1e-12:
            return stages
        stages = stages - newton_change(a, stages, residual, undo_diffusion)
    raise ArithmeticError(f"the equations of {len(a)} stages did not converge")


def step(start: Array, q: int) -> Array:
    """A long step of few stages has other roots, so the right one is followed from a short step."""
    a, b = tableau(q)
    stages = np.tile(start[:, None], q)
    for duration in np.linspace(0, DURATION, 4 + 64 // q)[1:]:
        stages = solve_stages(start, duration * a, stages)
    return start + DURATION * rate(stages) @ b


def main() -> None:
    start, end = solve(ALLEN_CAHN, [0.1, 0.1 + DURATION], POINTS, 2e-4).real
    errors = [np.linalg.norm(step(start, q) - end) / np.linalg.norm(end) for q in STAGES]
    rounded = [float(f"{error:.2e}") for error in errors]
    write("allen_cahn_step_errors.csv", "stages,error", np.column_stack([STAGES, rounded]))


if __name__ == "__main__":
    main()
