#!/usr/bin/env python3
"""Times DeepXDE and jetpinn on the same problems and cores, and plots error against time.

DeepXDE comes from this interpreter; scripts/bench-deepxde installs it. Each point of jetpinn's
curve is a whole process with default settings and its own --max-seconds. Measuring the errors
counts for neither. DeepXDE's finished runs are kept, so that a stopped command can continue;
jetpinn is always timed anew.
"""

import argparse
import csv
import json
import math
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from error_plot import Curve, error_plot
from machine import PEER_ENVIRONMENT, hardware
from markdown_table import markdown_table
from paths import EXAMPLES, ROOT
from solves.command import add_common_flags, find_jetpinn, seed
from solves.run import SAVED_STATUSES, digest, set_flags
from solves.store import write_json

PEER = ROOT / "bench" / "peers" / "deepxde_run.py"
SHORTEST_SECONDS = 0.25


def helmholtz_exact() -> str:
    grid = [k / 50 - 1 for k in range(101)]
    rows = [
        f"{x},{y},{math.sin(math.pi * x) * math.sin(4 * math.pi * y)}\n" for y in grid for x in grid
    ]
    return "x,y,u\n" + "".join(rows)


# By file of examples, what gives its exact solution as CSV.
REFERENCES = {"burgers": (EXAMPLES / "burgers_exact.csv").read_text, "helmholtz": helmholtz_exact}


@dataclass(frozen=True)
class Comparison:
    problem: str
    seed: int
    ours: Curve
    theirs: Curve
    version: str
    kept: bool  # DeepXDE's curve is from an earlier command

    def row(self) -> list[str]:
        """jetpinn has reached an error once no longer run of its own is above it."""
        their_seconds, their_error = self.theirs[-1]
        reached = math.inf
        for seconds, error in reversed(self.ours):
            if not error <= their_error:
                break
            reached = seconds
        return [
            self.problem,
            str(self.seed),
            f"{their_error:.1e} in {their_seconds:.0f} s" + (" (kept)" if self.kept else ""),
            f"{reached:.2f} s" if reached < math.inf else "not reached",
            f"{their_seconds / reached:.0f}" if reached < math.inf else "-",
            f"{self.ours[-1][1]:.1e} in {self.ours[-1][0]:.1f} s",
        ]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_flags(parser, "deepxde")
    add = parser.add_argument
    add("--only", nargs="+", choices=REFERENCES, default=list(REFERENCES), help="default: both")
    add("--seeds", nargs="+", type=seed, default=[0], metavar="SEED", help="default: 0")
    add("--max-seconds", type=float, default=16, help="of jetpinn's longest run (default: 16)")
    add(
        "--share", type=float, default=1, help="of DeepXDE's steps, to try the command (default: 1)"
    )
    add("--plot", type=Path, metavar="FILE", help="default: error_against_time.svg in the store")
    options = parser.parse_args()
    if not (SHORTEST_SECONDS <= options.max_seconds < math.inf and 0 < options.share <= 1):
        parser.error(f"--max-seconds must be at least {SHORTEST_SECONDS}, and --share in (0, 1]")
    options.plot = options.plot or options.store / "error_against_time.svg"
    options.plot.parent.mkdir(parents=True, exist_ok=True)
    options.jetpinn = find_jetpinn(options)
    return options


def values_of_u(table: str) -> list[float]:
    return [float(row["u"]) for row in csv.DictReader(table.splitlines())]


def error_of(jetpinn: Path, result: Path, reference: Path) -> float:
    command: list[str | Path] = [jetpinn, "eval", result, reference]
    found = values_of_u(subprocess.run(command, capture_output=True, text=True, check=True).stdout)
    exact = values_of_u(reference.read_text())
    return math.dist(found, exact) / math.hypot(*exact)


def time_jetpinn(problem: str, n: int, reference: Path, options: argparse.Namespace) -> Curve:
    file, result = reference.with_name(f"{problem}.toml"), reference.with_name("result")
    text = (EXAMPLES / file.name).read_text(encoding="utf-8")
    file.write_text(text[: text.index("[reference]")], encoding="utf-8")
    command = [options.jetpinn, "solve", file, "-o", result, "--overwrite", "--quiet"]
    command += ["--device", "cpu", "--seed", str(n), *set_flags(dict(options.set))]
    curve = []
    for step in range(int(2 * math.log2(options.max_seconds / SHORTEST_SECONDS)) + 1):
        limit = ["--max-seconds", str(SHORTEST_SECONDS * 2 ** (step / 2))]
        started = time.perf_counter()
        done = subprocess.run(command + limit, capture_output=True, text=True)
        seconds = time.perf_counter() - started
        if done.returncode not in SAVED_STATUSES:
            sys.exit(f"jetpinn ended with status {done.returncode}: {done.stderr}")
        curve.append((seconds, error_of(options.jetpinn, result, reference)))
        print(f"jetpinn on {problem}: {curve[-1][1]:.1e} in {seconds:.2f} s", file=sys.stderr)
        if json.loads((result / "summary.json").read_bytes())["ending"] != "out_of_time":
            break
    return curve


def time_deepxde(problem: str, n: int, reference: Path, share: float, record: Path) -> None:
    out = reference.with_name("deepxde.json")
    arguments = map(str, (problem, n, share, reference, out))
    subprocess.run(
        [sys.executable, "-m", f"peers.{PEER.stem}", *arguments],
        cwd=PEER.parents[1],
        env=PEER_ENVIRONMENT | {"DDE_BACKEND": "pytorch", "CUDA_VISIBLE_DEVICES": ""},
        stdout=sys.stderr,
        check=True,
    )
    write_json(record, json.loads(out.read_bytes()))


def compare(problem: str, n: int, options: argparse.Namespace) -> Comparison:
    with tempfile.TemporaryDirectory(prefix="jetpinn-deepxde-") as scratch:
        reference = Path(scratch) / "reference.csv"
        reference.write_text(REFERENCES[problem]())
        ours = time_jetpinn(problem, n, reference, options)
        identity = [PEER.read_bytes(), reference.read_bytes(), options.share, hardware("cpu")]
        record = options.store / f"{problem}-{n}-{digest(repr(identity).encode())}.json"
        kept = record.exists() and not options.fresh
        if not kept:
            time_deepxde(problem, n, reference, options.share, record)
    theirs = json.loads(record.read_bytes())
    return Comparison(problem, n, ours, theirs["curve"], theirs["version"], kept)


def main() -> None:
    options = parse_arguments()
    by_problem = {
        problem: [compare(problem, n, options) for n in options.seeds] for problem in options.only
    }
    panels = {
        problem.title(): {"jetpinn": [c.ours for c in seeds], "DeepXDE": [c.theirs for c in seeds]}
        for problem, seeds in by_problem.items()
    }
    options.plot.write_text(error_plot(panels), encoding="utf-8")
    every = [comparison for seeds in by_problem.values() for comparison in seeds]
    notes = [f"{every[0].version} in fp64, and jetpinn, on {hardware('cpu')}."]
    if options.share < 1:
        notes.append(f"**DeepXDE took only {options.share:.1%} of its steps.**")
    if any(comparison.kept for comparison in every):
        notes.append("A kept run is from an earlier command; --fresh times all in one.")
    notes += [f"Changed: `{key}={value}`." for key, value in options.set]
    header = [
        "Problem",
        "Seed",
        "DeepXDE ends at",
        "jetpinn is there in",
        "Ratio",
        "jetpinn ends at",
    ]
    print(" ".join(notes), markdown_table(header, [c.row() for c in every]), sep="\n\n")
    print(f"The plot is in {options.plot}", file=sys.stderr)


if __name__ == "__main__":
    main()
