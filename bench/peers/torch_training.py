"""The fused Adam step that all PyTorch peers share."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch.utils import _pytree as pytree

from machine import CORES
from peers.equation import Array
from peers.harness import Trainer

VERSION = f"PyTorch {torch.__version__}"

Objective = Callable[[Any, Any, Any], Array]  # of a case, its parameters and its arrays


class Eager:
    def __init__(
        self, objective: Objective, device: str, precision: str, case: Any, steps: int
    ) -> None:
        dtype = torch.float32 if precision == "f32" else torch.float64
        tensor = functools.partial(torch.tensor, dtype=dtype, device=device)
        self.objective = functools.partial(objective, case)
        self.steps = steps
        self.on_gpu = device == "cuda"
        self.data = pytree.tree_map(tensor, case.arrays)
        self.weights = pytree.tree_map(lambda p: tensor(p, requires_grad=True), case.parameters)
        self.parameters = pytree.tree_leaves(self.weights)
        self.adam = torch.optim.Adam(
            self.parameters, case.learning_rate, fused=True, capturable=self.on_gpu
        )

    def step(self) -> None:
        self.adam.zero_grad()
        self.objective(self.weights, self.data).backward(inputs=self.parameters)
        self.adam.step()

    def loss(self) -> float:
        return float(self.objective(self.weights, self.data).detach())

    def advance(self) -> None:
        for _ in range(self.steps):
            self.step()

    def wait(self) -> None:
        if self.on_gpu:
            torch.cuda.synchronize()


class Graphed(Eager):
    """The whole step replayed as a CUDA graph."""

    def __init__(
        self, objective: Objective, device: str, precision: str, case: Any, steps: int
    ) -> None:
        super().__init__(objective, device, precision, case, steps)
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


def trainers(
    ways: Mapping[str, Objective], device: str, precision: str
) -> dict[str, Callable[[Any, int], Trainer]]:
    torch.set_num_threads(CORES)
    torch.set_float32_matmul_precision("highest")
    kinds = {"": Eager, ", CUDA graph": Graphed} if device == "cuda" else {"": Eager}
    return {
        name + suffix: functools.partial(kind, objective, device, precision)
        for suffix, kind in kinds.items()
        for name, objective in ways.items()
    }
