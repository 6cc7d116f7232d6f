"""JAX: input derivatives by nesting its own transformations."""

import functools
from collections.abc import Callable

import jax
import jax.numpy as jnp

from peers import jax_mlp, jax_training
from peers.case import Case, Layers
from peers.equation import Array
from peers.jax_mlp import Jet, network


def along(case: Case, axis: int, function: Callable[[Array], Array], points: Array) -> Array:
    direction = jnp.zeros_like(points).at[:, axis].set(case.scale[axis])
    return jax.jvp(function, (points,), (direction,))[1]


def forward_twice(case: Case, layers: Layers, points: Array) -> Jet:
    """XLA merges the passes that these calls repeat."""
    u = functools.partial(network, layers)
    first = {axis: along(case, axis, u, points) for axis in case.equation.first}
    second = sum(
        along(case, axis, functools.partial(along, case, axis, u), points)
        for axis in case.equation.second
    )
    return u(points), first, second


def forward_over_reverse(case: Case, layers: Layers, points: Array) -> Jet:
    gradient = jax.grad(lambda p: network(layers, p).sum())
    slopes = gradient(points)
    first = {axis: slopes[:, axis] * case.scale[axis] for axis in case.equation.first}
    second = sum(
        along(case, axis, gradient, points)[:, axis] * case.scale[axis]
        for axis in case.equation.second
    )
    return network(layers, points), first, second


VERSION = jax_training.VERSION
load_case = Case
formulations = functools.partial(
    jax_mlp.trainers, {"jvp of jvp": forward_twice, "jvp of grad": forward_over_reverse}
)
