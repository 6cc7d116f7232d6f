"""PyTorch: input derivatives by autograd, and fused Adam."""

import functools
import os
from collections.abc import Callable

import torch

from peers.case import Case
from peers.equation import Array
from peers.harness import Trainer

VERSION = f"PyTorch {torch.__version__}"


def derivative(values: Array, points: Array) -> Array:
    return torch.autograd.grad(values, points, torch.ones_like(values), create_graph=True)[0]


class Eager:
    def __init__(self, device: str, precision: str, case: Case, steps: int) -> None:
        dtype = torch.float32 if precision == "f32" else torch.float64
        tensor = functools.partial(torch.tensor, dtype=dtype, device=device)
        self.case = case
        self.steps = steps
        self.on_gpu = device == "cuda"
        self.points = tensor(case.points, requires_grad=True)
        self.sources = {name: tensor(values) for name, values in case.equation.sources.items()}
        self.target_points = tensor(case.target_points)
        self.targets = tensor(case.targets)
        self.target_weights = tensor(case.target_weights)
        self.layers = [[tensor(p, requires_grad=True) for p in layer] for layer in case.layers]
        self.parameters = [p for layer in self.layers for p in layer]
        self.adam = torch.optim.Adam(
            self.parameters, case.learning_rate, fused=True, capturable=self.on_gpu
        )

    def network(self, values: Array) -> Array:
        *hidden, (last_weights, last_bias) = self.layers
        for weights, bias in hidden:
            values = torch.tanh(torch.addmm(bias, values, weights))
        return torch.addmm(last_bias, values, last_weights).squeeze(1)

    def objective(self) -> Array:
        equation, scale = self.case.equation, self.case.scale
        u = self.network(self.points)
        slopes = derivative(u, self.points)
        first = {axis: slopes[:, axis] * scale[axis] for axis in equation.first}
        second = sum(
            derivative(slopes[:, axis], self.points)[:, axis] * scale[axis] ** 2
            for axis in equation.second
        )
        residual = equation.residual(u, first, second, self.sources)
        misfit = self.network(self.target_points) - self.targets
        return residual.square().mean() + torch.dot(self.target_weights, misfit.square())

    def step(self) -> None:
        self.adam.zero_grad()
        self.objective().backward(inputs=self.parameters)
        self.adam.step()

    def loss(self) -> float:
        return float(self.objective().detach())

    def advance(self) -> None:
        for _ in range(self.steps):
            self.step()

    def wait(self) -> None:
        if self.on_gpu:
            torch.cuda.synchronize()


class Graphed(Eager):
    """The whole step replayed as a CUDA graph."""

    def __init__(self, device: str, precision: str, case: Case, steps: int) -> None:
        super().__init__(device, precision, case, steps)
        start = [p.detach().clone() for p in self.parameters]
        # Capture needs earlier steps on a side stream, to create Adam's state and cuBLAS's handles.
        stream = torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            super().advance()
        torch.cuda.current_stream().wait_stream(stream)
        self.adam.zero_grad()
        self.graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self.graph, stream=stream):
            self.step()
        # Undo those steps, so that the losses can be compared with the other peers'.
        for parameter, values in zip(self.parameters, start, strict=True):
            parameter.detach().copy_(values)
            for state in self.adam.state[parameter].values():
                state.zero_()

    def advance(self) -> None:
        for _ in range(self.steps):
            self.graph.replay()


def formulations(device: str, precision: str) -> dict[str, Callable[[Case, int], Trainer]]:
    torch.set_num_threads(len(os.sched_getaffinity(0)))
    torch.set_float32_matmul_precision("highest")
    kinds = {"eager": Eager, "CUDA graph": Graphed} if device == "cuda" else {"eager": Eager}
    return {name: functools.partial(kind, device, precision) for name, kind in kinds.items()}
