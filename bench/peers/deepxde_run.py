"""Trains DeepXDE in fp64. Usage: python -m peers.deepxde_run PROBLEM SEED SHARE REFERENCE OUT

The networks, points and optimisers are those of its examples Burgers.py and
Helmholtz_Dirichlet_2d.py, and SHARE scales their step counts. REFERENCE is a CSV file of two
coordinates and u. OUT gets the curve of seconds and errors as JSON. The clock starts after the
imports, and stops while an error is measured.
"""

import json
import math
import sys
import time
from collections.abc import Callable
from pathlib import Path

import deepxde as dde
import numpy as np
import torch

from machine import CORES
from peers.equation import Array

STEPS_BETWEEN_ERRORS = 250


class Curve(dde.callbacks.Callback):  # type: ignore[misc]
    def __init__(self, reference: Array) -> None:
        super().__init__()
        self.reference = reference
        self.points: list[tuple[float, float]] = []
        self.measured_step = 0
        self.started = time.perf_counter()

    def measure(self) -> None:
        stopped = time.perf_counter()
        self.measured_step = self.model.train_state.step
        predicted, exact = self.model.predict(self.reference[:, :2])[:, 0], self.reference[:, 2]
        error = np.linalg.norm(predicted - exact) / np.linalg.norm(exact)
        self.points.append((stopped - self.started, float(error)))
        self.started += time.perf_counter() - stopped

    def on_epoch_end(self) -> None:
        if self.model.train_state.step >= self.measured_step + STEPS_BETWEEN_ERRORS:
            self.measure()


def burgers(curve: Curve, steps: Callable[[int], int]) -> None:
    def residual(p: Array, u: Array) -> Array:
        u_x, u_t = (dde.grad.jacobian(u, p, j=axis) for axis in (0, 1))
        return u_t + u * u_x - 0.01 / math.pi * dde.grad.hessian(u, p)

    domain = dde.geometry.GeometryXTime(dde.geometry.Interval(-1, 1), dde.geometry.TimeDomain(0, 1))
    conditions = [
        dde.icbc.DirichletBC(domain, lambda _: 0, lambda _, at_end: at_end),
        dde.icbc.IC(domain, lambda p: -np.sin(np.pi * p[:, :1]), lambda _, at_start: at_start),
    ]
    counts = {"num_domain": 2540, "num_boundary": 80, "num_initial": 160}
    network = dde.nn.FNN([2, 20, 20, 20, 1], "tanh", "Glorot normal")
    model = dde.Model(dde.data.TimePDE(domain, residual, conditions, **counts), network)
    model.compile("adam", lr=1e-3)
    model.train(iterations=steps(15000), callbacks=[curve])
    lbfgs = dde.optimizers.LBFGS_options
    for key in ("maxiter", "maxfun", "iter_per_step", "fun_per_step"):
        lbfgs[key] = steps(lbfgs[key])
    model.compile("L-BFGS")
    model.train(callbacks=[curve])


def helmholtz(curve: Curve, steps: Callable[[int], int]) -> None:
    def residual(p: Array, u: Array) -> Array:
        laplacian = sum(dde.grad.hessian(u, p, i=axis, j=axis) for axis in (0, 1))
        exact = torch.sin(math.pi * p[:, :1]) * torch.sin(4 * math.pi * p[:, 1:])
        return laplacian + u - (1 - 17 * math.pi**2) * exact

    # The example takes ten points to a wavelength, and builds the zero boundary into the network.
    along_edge = 10 * 4
    square = dde.geometry.Rectangle([-1, -1], [1, 1])
    data = dde.data.PDE(square, residual, [], num_domain=along_edge**2, num_boundary=4 * along_edge)
    network = dde.nn.FNN([2, 150, 150, 150, 1], "sin", "Glorot uniform")
    network.apply_output_transform(lambda p, u: (1 - p[:, :1] ** 2) * (1 - p[:, 1:] ** 2) * u)
    model = dde.Model(data, network)
    model.compile("adam", lr=1e-3)
    model.train(iterations=steps(5000), callbacks=[curve])


def main() -> None:
    problem, seed, share, reference, out = sys.argv[1:]
    torch.set_num_threads(CORES)
    dde.config.set_default_float("float64")
    dde.config.set_random_seed(int(seed))
    torch.optim.Adam([torch.zeros(1)])  # the first one imports much of PyTorch
    curve = Curve(np.loadtxt(reference, delimiter=",", skiprows=1))
    solve = {"burgers": burgers, "helmholtz": helmholtz}[problem]
    solve(curve, lambda steps: math.ceil(steps * float(share)))
    curve.measure()
    version = f"DeepXDE {dde.__version__} on PyTorch {torch.__version__}"
    Path(out).write_text(json.dumps({"version": version, "curve": curve.points}))


if __name__ == "__main__":
    main()
