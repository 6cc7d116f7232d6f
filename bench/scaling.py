#!/usr/bin/env python3
"""Measures how an Adam step on the CPU scales with points and threads, and on a busy machine.

Exits with 1 if a figure misses its bound. Use taskset to choose the cores. Under a CPU quota,
time is CPU time, which the last rows compare.
"""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from machine import CORES, hardware
from markdown_table import markdown_table
from paths import BINARIES
from solves.run import set_flags
from timings import CASES, milliseconds, time_pass

LARGE, SMALL = "burgers_8x20", "helmholtz_3x50"
BYTES_PER_POINT = 16  # two coordinates in double


@dataclass(frozen=True)
class Figure:
    name: str
    measured: str
    ratio: float
    bound: float
    is_floor: bool = False

    def holds(self) -> bool:
        return self.ratio >= self.bound if self.is_floor else self.ratio <= self.bound

    def cells(self) -> list[str]:
        bound = f"{'at least' if self.is_floor else 'at most'} {self.bound:g}"
        verdict = "" if self.holds() else " **missed**"
        return [self.name, self.measured, f"{self.ratio:.2f}", bound + verdict]


def times(name: str, top: float, bottom: float, bound: float, is_floor: bool = False) -> Figure:
    measured = f"{milliseconds(top)} / {milliseconds(bottom)} ms"
    return Figure(name, measured, top / bottom, bound, is_floor)


@contextlib.contextmanager
def busy_machine() -> Iterator[None]:
    """An endless loop for each core."""
    with contextlib.ExitStack() as stack:
        for _ in range(CORES):
            loop = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(loop.kill)
        yield


@dataclass(frozen=True)
class Scaling:
    bench: Path
    jetpinn: Path
    precision: str
    repeats: int

    def step(self, case: str, threads: int, points: int | None = None) -> dict[str, Any]:
        flags = [
            f"--threads={threads}",
            *set_flags({"sampling.interior": points} if points else {}),
        ]
        return time_pass(self.bench, f"adam_step/{case}/cpu/{self.precision}", self.repeats, flags)

    def peak_bytes(self, points: int) -> int:
        settings = {"sampling.interior": points, "train": [{"optimizer": "adam", "steps": 2}]}
        with tempfile.TemporaryDirectory(prefix="jetpinn-scaling-") as scratch:
            command = [
                str(self.jetpinn.resolve()),
                "solve",
                str(CASES / f"{LARGE}.toml"),
                "--quiet",
            ]
            command += ["-o", f"{scratch}/result", "--device", "cpu", "--precision", self.precision]
            solve = subprocess.Popen([*command, *set_flags(settings)], stdout=subprocess.DEVNULL)
            _, solve.returncode, usage = os.wait4(solve.pid, 0)
        if solve.returncode != 0:
            sys.exit(f"{self.jetpinn} could not train on {points} points.")
        return usage.ru_maxrss * 1024

    def points(self) -> Iterator[Figure]:
        seconds = {n: self.step(LARGE, CORES, n)["seconds"] for n in (10**4, 10**5, 10**6)}
        for n in (10**4, 10**5):
            yield times(f"Time of {10 * n:,} points / {n:,}", seconds[10 * n], seconds[n], 11)
        few, many = 400_000, 4_000_000
        low, high = self.peak_bytes(few), self.peak_bytes(many)
        yield Figure(
            f"Memory added from {few:,} to {many:,} points / their coordinates",
            f"{low / 1e6:.0f} to {high / 1e6:.0f} MB",
            (high - low) / (BYTES_PER_POINT * (many - few)),
            1.05,
        )

    def threads(self) -> Iterator[Figure]:
        for case, points in ((LARGE, 10**5), ("helmholtz_5x50", 10**5), ("allen_cahn_4x128", 8192)):
            one, two = (self.step(case, threads, points)["seconds"] for threads in (1, 2))
            yield times(f"{case}, {points:,} points: 1 thread / 2", one, two, 1.8, is_floor=True)

    def crowds(self) -> Iterator[Figure]:
        for case in (SMALL, LARGE):
            with busy_machine():
                one, every = (self.step(case, threads)["seconds"] for threads in (1, CORES))
            yield times(f"{case}, every core busy: {CORES} threads / 1", every, one, 1.5)
        for case in (SMALL, LARGE):
            alone, crowd = self.step(case, 1), self.step(case, 4 * CORES)
            for key, kind, bound in (("seconds", "time", 1.5), ("cpu_seconds", "CPU time", 2)):
                name = f"{case}: {kind} of {4 * CORES} threads / 1"
                yield times(name, crowd[key], alone[key], bound)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    parts = {"points": Scaling.points, "threads": Scaling.threads, "crowds": Scaling.crowds}
    add("--only", nargs="+", choices=parts, default=list(parts))
    add("--precision", choices=["f32", "f64"], default="f32")
    add("--repeats", type=int, default=3, help="timings behind each median (default: 3)")
    add("--bench", type=Path, default=BINARIES / "jetpinn_bench", metavar="BINARY")
    add("--jetpinn", type=Path, default=BINARIES / "jetpinn", metavar="BINARY")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be positive")
    for binary in (options.bench, options.jetpinn):
        if not binary.is_file():
            parser.error(f"{binary} does not exist; scripts/bench builds it")
    if CORES < 2 and options.only != ["points"]:
        parser.error("threads need two cores; one serves for --only points")

    scaling = Scaling(options.bench, options.jetpinn, options.precision, options.repeats)
    figures = [figure for part in options.only for figure in parts[part](scaling)]
    print(f"One Adam step in {options.precision}, on {hardware('cpu')}.\n")
    print(markdown_table(["Figure", "Measured", "Ratio", "Bound"], [f.cells() for f in figures]))
    return 0 if all(figure.holds() for figure in figures) else 1


if __name__ == "__main__":
    sys.exit(main())
