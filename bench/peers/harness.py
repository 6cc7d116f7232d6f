"""Times one peer. Usage: python -m peers.harness PEER DEVICE PRECISION REPEATS RESULTS FILE...

PEER is a module of this package, which says what its files are. Each formulation's figures are kept
in the folder RESULTS as soon as they are measured, and those that are there are not measured again.
"""

import importlib
import math
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

from peers import CHECKED_STEPS
from peers.equation import Array
from solves.store import kept

SECONDS_PER_REPEAT = 0.1
HOPELESS = 1.5  # times the peer's best so far; such a formulation is timed only once


class Trainer(Protocol):
    steps: int  # of one call

    def advance(self) -> Sequence[Array]:
        """Starts one call's steps. Gives the loss before each, without waiting for it."""

    def wait(self) -> None: ...


Makers = dict[str, Callable[[Any], Trainer]]  # by the way of calling; each takes a case
Formulations = dict[str, Makers]


def seconds_per_call(trainer: Trainer, calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        trainer.advance()
    trainer.wait()
    return (time.perf_counter() - start) / calls


def measure(trainer: Trainer, repeats: int, best: float) -> dict[str, Any]:
    losses: list[float] = []
    while len(losses) <= CHECKED_STEPS:  # compiles and warms up
        losses += map(float, trainer.advance())
    trainer.wait()
    times = [seconds_per_call(trainer, 1)]
    calls = math.ceil(SECONDS_PER_REPEAT / times[0])
    if calls > 1:
        times = [seconds_per_call(trainer, calls)]
    if times[0] / trainer.steps < HOPELESS * best:
        times += [seconds_per_call(trainer, calls) for _ in range(repeats - 1)]
    seconds = statistics.median(times) / trainer.steps
    return {"seconds": seconds, "losses": [losses[0], losses[CHECKED_STEPS]]}


def trials(formulations: Formulations, seconds: dict[str, float]) -> Iterator[tuple[str, str]]:
    """Every formulation with its first way of calling, and then the fastest with the others."""
    for name, makers in formulations.items():
        yield name, next(iter(makers))
    fastest = min(seconds, key=seconds.__getitem__)
    for calling in list(formulations[fastest])[1:]:
        yield fastest, calling


def time_case(peer: Any, formulations: Formulations, file: Path, repeats: int, stem: Path) -> None:
    seconds: dict[str, float] = {}

    def trial(name: str, calling: str) -> dict[str, Any]:
        trainer = formulations[name][calling](peer.load_case(file))
        figures = measure(trainer, repeats, min(seconds.values(), default=math.inf))
        return {"formulation": f"{name}, {calling}", "version": peer.VERSION, **figures}

    for index, (name, calling) in enumerate(trials(formulations, seconds)):
        seconds[name] = kept(Path(f"{stem}.{index}.json"), trial, name, calling)["seconds"]


def main() -> None:
    name, device, precision, repeats, results, *files = sys.argv[1:]
    peer = importlib.import_module(f"peers.{name}")
    formulations = peer.formulations(device, precision)
    for file in map(Path, files):
        print(f"Timing {name} on {file.stem}", file=sys.stderr)
        stem = Path(results) / f"{file.stem}.{name.removeprefix('rnn.')}"
        time_case(peer, formulations, file, int(repeats), stem)
        Path(f"{stem}.done").touch()


if __name__ == "__main__":
    main()
