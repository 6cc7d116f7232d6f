#!/usr/bin/env python3
"""Writes the Allen-Cahn, KdV and Schrödinger solutions beside this script. Needs NumPy.

Each is solved twice, the second time with half the spacing in x and in t. The finer one is
written, and the printed difference estimates the coarser one's error.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from spectral import Array, Equation, solve

HERE = Path(__file__).resolve().parent

ALLEN_CAHN = Equation(
    half_length=1,
    start=lambda x: x**2 * np.cos(np.pi * x),
    linear=lambda k: 5 - 1e-4 * k**2,
    nonlinear=lambda u, _: np.fft.fft(-5 * u * u * u),
)
KDV = Equation(
    half_length=1,
    start=lambda x: np.cos(np.pi * x),
    linear=lambda k: 0.0025j * k**3,
    nonlinear=lambda u, k: -0.5j * k * np.fft.fft(u.real**2),
)
# Short waves turn at twice the mean of |h|², which is conserved. The steps cannot resolve them, so
# that turning is moved into the linear part, which is integrated exactly.
TURNING = 1.6
SCHRODINGER = Equation(
    half_length=5,
    start=lambda x: 2 / np.cosh(x),
    linear=lambda k: 1j * (TURNING - k**2 / 2),
    nonlinear=lambda h, _: np.fft.fft(1j * h * (h * h.conj() - TURNING)),
)


def table(equation: Equation, times: Sequence[float], kept: int, points: int, step: float) -> Array:
    """Rows of x, t and the solution's real and imaginary parts, at `kept` of the points."""
    coarse, fine = (
        solve(equation, times, points * n, step / n)[:, :: points * n // kept] for n in (1, 2)
    )
    difference = np.linalg.norm(coarse - fine) / np.linalg.norm(fine)
    print(f"{points} and {2 * points} points differ by {difference:.1e}")
    x, t = np.meshgrid(equation.positions(kept), times)
    return np.column_stack([column.ravel() for column in (x, t, fine.real, fine.imag)])


def write(name: str, header: str, rows: Array) -> None:
    columns = rows[:, : len(header.split(","))]
    np.savetxt(HERE / name, columns, fmt="%.12g", delimiter=",", header=header, comments="")
    print(f"wrote {name}")


def main() -> None:
    # Two of the starts have a jump in slope at the periodic ends, and so need many points.
    allen_cahn = table(ALLEN_CAHN, [0, 0.1, 0.25, 0.5, 0.75, 0.9, 1], 512, 32768, 2e-3)
    write("allen_cahn.csv", "x,t,u", allen_cahn)
    start = allen_cahn[allen_cahn[:, 1] == 0.1]
    write("allen_cahn_start.csv", "x,t,u", start[np.arange(200) * len(start) // 200])
    write("kdv.csv", "x,t,u", table(KDV, [0.2, 0.8], 512, 512, 5e-5))
    times = [np.pi / 2 * n / 8 for n in range(9)]
    write("schrodinger.csv", "x,t,u,v", table(SCHRODINGER, times, 256, 8192, np.pi / 16000))


if __name__ == "__main__":
    main()
