"""Times one peer. Usage: python -m peers.harness PEER DEVICE PRECISION REPEATS FILE...

PEER is a module of this package, which says what its files are.
Prints a line of JSON for each formulation and case as soon as it is measured, so that a
formulation that crashes costs only those after it.
"""

import importlib
import json
import math
import statistics
import sys
import time
from pathlib import Path
from typing import Protocol

from peers import STEPS_PER_CALL

SECONDS_PER_REPEAT = 0.2


class Trainer(Protocol):
    def loss(self) -> float: ...

    def advance(self) -> None:
        """Starts one call's steps."""

    def wait(self) -> None: ...


def seconds_per_call(trainer: Trainer, calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        trainer.advance()
    trainer.wait()
    return (time.perf_counter() - start) / calls


def measure(trainer: Trainer, steps: int, repeats: int) -> dict[str, float]:
    first_loss = trainer.loss()
    trainer.advance()  # compiles
    later_loss = trainer.loss()
    calls = math.ceil(SECONDS_PER_REPEAT / seconds_per_call(trainer, 1))
    seconds = statistics.median(seconds_per_call(trainer, calls) for _ in range(repeats)) / steps
    return {"seconds": seconds, "first_loss": first_loss, "later_loss": later_loss}


def main() -> None:
    name, device, precision, repeats, *files = sys.argv[1:]
    peer = importlib.import_module(f"peers.{name}")
    steps = STEPS_PER_CALL[device]
    for formulation, make_trainer in peer.formulations(device, precision).items():
        for file in map(Path, files):
            figures = measure(make_trainer(peer.load_case(file), steps), steps, int(repeats))
            line = {"case": file.stem, "formulation": formulation, "version": peer.VERSION}
            print(json.dumps(line | figures), flush=True)


if __name__ == "__main__":
    main()
