"""The loss and Adam step that both JAX peers share. They differ in how they get derivatives."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import jax
import jax.numpy as jnp

from peers.case import Case, Layers
from peers.equation import Array
from peers.harness import Trainer

VERSION = f"JAX {jax.__version__}"
BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8

# u, its first derivatives by axis and its sum of second derivatives, in physical coordinates.
Jet = tuple[Array, dict[int, Array], Array]
Derivatives = Callable[[Case, Layers, Array], Jet]
State = tuple[Layers, Layers, Layers, Array]  # parameters, Adam's two moments, steps taken


def network(layers: Layers, values: Array) -> Array:
    *hidden, (last_weights, last_bias) = layers
    for weights, bias in hidden:
        values = jnp.tanh(values @ weights + bias)
    return (values @ last_weights + last_bias)[:, 0]


class JaxTrainer:
    def __init__(self, derivatives: Derivatives, scanned: bool, case: Case, steps: int) -> None:
        self.derivatives = derivatives
        self.case = case
        self.steps = steps
        # Arguments rather than constants, or XLA would fold work on them while compiling.
        data = case.points, case.equation.sources, case.target_points, case.targets
        self.data = jax.tree.map(jnp.asarray, (*data, case.target_weights))
        moments = [jax.tree.map(jnp.zeros_like, case.layers) for _ in range(2)]
        self.state = (jax.tree.map(jnp.array, case.layers), *moments, jnp.zeros(()))
        self.compiled_objective = jax.jit(self.objective)
        self.compiled = jax.jit(self.scan if scanned else self.step, donate_argnums=0)
        self.calls = 1 if scanned else steps

    def objective(self, layers: Layers, data: Any) -> Array:
        points, sources, target_points, targets, target_weights = data
        residual = self.case.equation.residual(
            *self.derivatives(self.case, layers, points), sources
        )
        misfit = network(layers, target_points) - targets
        return jnp.mean(residual**2) + jnp.sum(target_weights * misfit**2)

    def step(self, state: State, data: Any) -> State:
        layers, mean, mean_square, taken = state
        taken += 1
        gradient = jax.grad(self.objective)(layers, data)
        mean = jax.tree.map(lambda m, g: BETA1 * m + (1 - BETA1) * g, mean, gradient)
        mean_square = jax.tree.map(
            lambda v, g: BETA2 * v + (1 - BETA2) * g * g, mean_square, gradient
        )
        root = jnp.sqrt(1 - BETA2**taken)
        rate = self.case.learning_rate * root / (1 - BETA1**taken)
        layers = jax.tree.map(
            lambda p, m, v: p - rate * m / (jnp.sqrt(v) + EPSILON * root), layers, mean, mean_square
        )
        return layers, mean, mean_square, taken

    def scan(self, state: State, data: Any) -> State:
        state, _ = jax.lax.scan(lambda s, _: (self.step(s, data), None), state, length=self.steps)
        return state

    def loss(self) -> float:
        return float(self.compiled_objective(self.state[0], self.data))

    def advance(self) -> None:
        for _ in range(self.calls):
            self.state = self.compiled(self.state, self.data)

    def wait(self) -> None:
        jax.block_until_ready(self.state)


def trainers(
    ways: Mapping[str, Derivatives], device: str, precision: str
) -> dict[str, Callable[[Case, int], Trainer]]:
    jax.config.update("jax_platforms", device)
    jax.config.update("jax_enable_x64", precision == "f64")
    jax.config.update("jax_default_matmul_precision", "highest")
    return {
        f"{name}, {calls}": functools.partial(JaxTrainer, derivatives, scanned)
        for name, derivatives in ways.items()
        for calls, scanned in (("a call a step", False), ("lax.scan", True))
    }
