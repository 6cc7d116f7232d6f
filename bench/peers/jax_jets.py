"""JAX: input derivatives carried through the layers by hand, as jetpinn carries them.

A jet is the value, the first derivatives and one sum of second derivatives.
"""

import functools
from collections.abc import Callable

import jax.numpy as jnp

from peers import jax_mlp, jax_training
from peers.case import Case, Layers
from peers.equation import Array
from peers.jax_mlp import Jet

Product = Callable[[list[Array], Array], list[Array]]


def separate(components: list[Array], weights: Array) -> list[Array]:
    return [component @ weights for component in components]


def stacked(components: list[Array], weights: Array) -> list[Array]:
    return list(jnp.split(jnp.concatenate(components) @ weights, len(components)))


def propagate(product: Product, case: Case, layers: Layers, points: Array) -> Jet:
    axes = sorted({*case.equation.first, *case.equation.second})
    (weights, bias), *rest = layers
    value = points @ weights + bias
    first = {axis: weights[axis] * case.scale[axis] for axis in axes}
    second = 0
    for weights, bias in rest:
        value = jnp.tanh(value)
        slope = 1 - value * value
        squares = sum(first[axis] ** 2 for axis in case.equation.second)
        jet = [value, slope * (second - 2 * value * squares), *(slope * first[a] for a in axes)]
        value, second, *slopes = product(jet, weights)
        value += bias
        first = dict(zip(axes, slopes, strict=True))
    return value[:, 0], {axis: first[axis][:, 0] for axis in axes}, jnp.ravel(second)


VERSION = jax_training.VERSION
load_case = Case
formulations = functools.partial(
    jax_mlp.trainers,
    {
        "a product a component": functools.partial(propagate, separate),
        "one stacked product": functools.partial(propagate, stacked),
    },
)
