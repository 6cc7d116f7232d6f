"""The Adam step that all JAX peers share."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import jax
import jax.numpy as jnp

from peers.equation import Array
from peers.harness import Trainer

VERSION = f"JAX {jax.__version__}"
BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8

Objective = Callable[[Any, Any, Any], Array]  # of a case, its parameters and its arrays
State = tuple[Any, Any, Any, Array]  # parameters, Adam's two moments, steps taken


class JaxTrainer:
    def __init__(self, objective: Objective, scanned: bool, case: Any, steps: int) -> None:
        self.objective = functools.partial(objective, case)
        self.case = case
        self.steps = steps
        # Arguments rather than constants, or XLA would fold work on them while compiling.
        self.data = jax.tree.map(jnp.asarray, case.arrays)
        moments = [jax.tree.map(jnp.zeros_like, case.parameters) for _ in range(2)]
        self.state = (jax.tree.map(jnp.array, case.parameters), *moments, jnp.zeros(()))
        self.compiled_objective = jax.jit(self.objective)
        self.compiled = jax.jit(self.scan if scanned else self.step, donate_argnums=0)
        self.calls = 1 if scanned else steps

    def step(self, state: State, data: Any) -> State:
        weights, mean, mean_square, taken = state
        taken += 1
        gradient = jax.grad(self.objective)(weights, data)
        mean = jax.tree.map(lambda m, g: BETA1 * m + (1 - BETA1) * g, mean, gradient)
        mean_square = jax.tree.map(
            lambda v, g: BETA2 * v + (1 - BETA2) * g * g, mean_square, gradient
        )
        root = jnp.sqrt(1 - BETA2**taken)
        rate = self.case.learning_rate * root / (1 - BETA1**taken)
        weights = jax.tree.map(
            lambda p, m, v: p - rate * m / (jnp.sqrt(v) + EPSILON * root),
            weights,
            mean,
            mean_square,
        )
        return weights, mean, mean_square, taken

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
    ways: Mapping[str, Objective], device: str, precision: str
) -> dict[str, Callable[[Any, int], Trainer]]:
    jax.config.update("jax_platforms", device)
    jax.config.update("jax_enable_x64", precision == "f64")
    jax.config.update("jax_default_matmul_precision", "highest")
    return {
        f"{name}, {calls}": functools.partial(JaxTrainer, objective, scanned)
        for name, objective in ways.items()
        for calls, scanned in (("a call a step", False), ("lax.scan", True))
    }
