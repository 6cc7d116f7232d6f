"""Periodic equations u_t = L u + N(u) in one dimension, solved in Fourier space."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = Any  # of NumPy


@dataclass(frozen=True)
class Equation:
    half_length: float  # the period is [-half_length, half_length)
    start: Callable[[Array], Array]  # of x
    linear: Callable[[Array], Array]  # the factor by which L multiplies wavenumber k
    nonlinear: Callable[[Array, Array], Array]  # the spectrum of N, from u and k

    def positions(self, points: int) -> Array:
        return np.linspace(-self.half_length, self.half_length, points, endpoint=False)

    def wavenumbers(self, points: int) -> Array:
        return np.fft.fftfreq(points, 1 / points) * np.pi / self.half_length


def phi(order: int, z: Array) -> Array:
    """(e^z less its first `order` Taylor terms) / z^order.

    That cancels badly near 0, so it is averaged over a circle around z, which by Cauchy's formula
    changes nothing.
    """
    around = z[:, None] + np.exp(2j * np.pi * (np.arange(32) + 0.5) / 32)
    value = np.exp(around)
    for term in (1, 1, 1 / 2)[:order]:
        value = (value - term) / around
    return value.mean(axis=1)


def advance(equation: Equation, u: Array, duration: float, steps: int) -> Array:
    """Cox and Matthews's exponential Runge-Kutta method of order 4."""
    k, h = equation.wavenumbers(len(u)), duration / steps
    z = h * equation.linear(k)
    whole, half, to_middle = np.exp(z), np.exp(z / 2), h / 2 * phi(1, z / 2)
    p1, p2, p3 = (h * phi(order, z) for order in (1, 2, 3))
    first, middle, last = p1 - 3 * p2 + 4 * p3, 2 * p2 - 4 * p3, 4 * p3 - p2

    def rate(spectrum: Array) -> Array:
        return equation.nonlinear(np.fft.ifft(spectrum), k)

    v = np.fft.fft(u)
    for _ in range(steps):
        at_start = rate(v)
        a = half * v + to_middle * at_start
        at_a = rate(a)
        at_b = rate(half * v + to_middle * at_a)
        at_end = rate(half * a + to_middle * (2 * at_b - at_start))
        v = whole * v + first * at_start + middle * (at_a + at_b) + last * at_end
    return np.fft.ifft(v)


def solve(equation: Equation, times: Sequence[float], points: int, step: float) -> Array:
    """Complex values as [time][point], from the start at t = 0."""
    u, now, snapshots = equation.start(equation.positions(points)) + 0j, 0.0, []
    for time in times:
        if time > now:
            u = advance(equation, u, time - now, round((time - now) / step))
        now = time
        snapshots.append(u)
    return np.array(snapshots)
