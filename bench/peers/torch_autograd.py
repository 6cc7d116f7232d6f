"""PyTorch: an MLP's input derivatives by autograd."""

import functools
from typing import Any

import torch

from peers import torch_training
from peers.case import Case, Layers
from peers.equation import Array


def derivative(values: Array, points: Array) -> Array:
    return torch.autograd.grad(values, points, torch.ones_like(values), create_graph=True)[0]


def network(layers: Layers, values: Array) -> Array:
    *hidden, (last_weights, last_bias) = layers
    for weights, bias in hidden:
        values = torch.tanh(torch.addmm(bias, values, weights))
    return torch.addmm(last_bias, values, last_weights).squeeze(1)


def objective(case: Case, layers: Layers, data: Any) -> Array:
    equation, scale, points = case.equation, case.scale, data["points"].requires_grad_()
    u = network(layers, points)
    slopes = derivative(u, points)
    first = {axis: slopes[:, axis] * scale[axis] for axis in equation.first}
    second = sum(
        derivative(slopes[:, axis], points)[:, axis] * scale[axis] ** 2 for axis in equation.second
    )
    residual = equation.residual(u, first, second, data["sources"])
    misfit = network(layers, data["target_points"]) - data["targets"]
    return residual.square().mean() + torch.dot(data["target_weights"], misfit.square())


VERSION = torch_training.VERSION
load_case = Case
formulations = functools.partial(torch_training.trainers, {"eager": objective})
