"""The MLP and its loss in JAX. The two peers differ in how they get derivatives."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import jax.numpy as jnp

from peers import jax_training
from peers.case import Case, Layers
from peers.equation import Array
from peers.harness import Trainer

# u, its first derivatives by axis and its sum of second derivatives, in physical coordinates.
Jet = tuple[Array, dict[int, Array], Array]
Derivatives = Callable[[Case, Layers, Array], Jet]


def network(layers: Layers, values: Array) -> Array:
    *hidden, (last_weights, last_bias) = layers
    for weights, bias in hidden:
        values = jnp.tanh(values @ weights + bias)
    return (values @ last_weights + last_bias)[:, 0]


def objective(derivatives: Derivatives, case: Case, layers: Layers, data: Any) -> Array:
    residual = case.equation.residual(*derivatives(case, layers, data["points"]), data["sources"])
    misfit = network(layers, data["target_points"]) - data["targets"]
    return jnp.mean(residual**2) + jnp.sum(data["target_weights"] * misfit**2)


def trainers(
    ways: Mapping[str, Derivatives], device: str, precision: str
) -> dict[str, Callable[[Any, int], Trainer]]:
    objectives = {name: functools.partial(objective, way) for name, way in ways.items()}
    return jax_training.trainers(objectives, device, precision)
