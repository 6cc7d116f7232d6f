#!/usr/bin/env python3
"""Times the same Adam step in jetpinn, PyTorch and JAX, one after another on the same cores.

The peers come from this interpreter; scripts/bench installs them. Each tries a few formulations
and is credited with its fastest. Use taskset to choose the cores.
"""

import argparse
import json
import math
import os
import platform
import re
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from markdown_table import markdown_table

HERE = Path(__file__).resolve().parent
CASES = HERE / "cases"
# Those that the peers can express: see peers/case.py.
PEER_CASES = [
    "burgers_8x20",
    "helmholtz_3x50",
    "helmholtz_5x50",
    "allen_cahn_4x128",
    "allen_cahn_4x256",
]
CORES = len(os.sched_getaffinity(0))
PEERS = {"torch_autograd": "PyTorch", "jax_nested": "JAX, nested", "jax_jets": "JAX, jets"}
LOSS_TOLERANCE = {"f32": 1e-4, "f64": 1e-9}
SECONDS_PER_UNIT = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
# The peers allocate their large temporaries at every step. By default glibc hands those back to
# the kernel each time, and the page faults would be counted against them.
KEEP_FREED_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**40)}


@dataclass(frozen=True)
class Timing:
    peer: str
    case: str
    formulation: str
    version: str
    seconds: float
    first_loss: float
    later_loss: float  # after a few steps, so that it checks the gradient and the update too


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--cases", nargs="+", choices=PEER_CASES, default=PEER_CASES[:1], help="default: the first")
    add("--device", choices=["cpu", "cuda"], default="cpu")
    add("--precision", choices=["f32", "f64"], default="f32")
    add("--repeats", type=int, default=5, help="timings behind each median (default: 5)")
    add("--bench", type=Path, default=HERE.parent / "build/bin/jetpinn_bench", metavar="BINARY")
    add("--output", type=Path, metavar="FILE", help="also write the report here")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be positive")
    if not options.bench.is_file():
        parser.error(f"{options.bench} does not exist; scripts/bench builds it")
    if options.output and not options.output.parent.is_dir():
        parser.error(f"the folder {options.output.parent} does not exist")
    return options


def time_jetpinn(case: str, options: argparse.Namespace) -> float:
    name = f"adam_step/{case}/{options.device}/{options.precision}"
    print(f"Timing jetpinn on {case}", file=sys.stderr)
    command = [
        options.bench.resolve(),
        f"--cases={CASES}",
        f"--threads={CORES}",
        f"--benchmark_filter=^{name}(/|$)",
        f"--benchmark_repetitions={options.repeats}",
        "--benchmark_format=json",
    ]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    runs = json.loads(done.stdout)["benchmarks"] if done.returncode == 0 and done.stdout else []
    errors = {run["error_message"] for run in runs if run.get("error_occurred")}
    if errors or not runs:
        sys.exit(f"{options.bench} could not time {name}. {' '.join(errors)}")
    return statistics.median(
        float(run["real_time"]) * SECONDS_PER_UNIT[run["time_unit"]]
        for run in runs
        if run["run_type"] == "iteration"
    )


def time_peer(peer: str, options: argparse.Namespace, faults: list[str]) -> list[Timing]:
    print(f"Timing {PEERS[peer]}", file=sys.stderr)
    command = [sys.executable, "-m", "peers.harness", peer, options.device, options.precision]
    command += [str(options.repeats), *(str(CASES / f"{case}.toml") for case in options.cases)]
    environment = KEEP_FREED_MEMORY | dict(os.environ)
    done = subprocess.run(command, cwd=HERE, env=environment, stdout=subprocess.PIPE, text=True)
    if done.returncode != 0:
        faults.append(f"{PEERS[peer]} ended with status {done.returncode} before it tried all.")
    return [Timing(peer, **json.loads(line)) for line in done.stdout.splitlines()]


def loss_spread(timings: list[Timing]) -> float:
    """The largest relative difference between two formulations' losses on one case."""
    differences = [
        abs(mine / theirs - 1)
        for a in timings
        for b in timings
        if a.case == b.case
        for mine, theirs in ((a.first_loss, b.first_loss), (a.later_loss, b.later_loss))
    ]
    return max(differences) if differences and all(map(math.isfinite, differences)) else math.inf


def hardware(device: str) -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    processor = f"{CORES} cores of {model[1] if model else platform.machine()}"
    if device == "cpu":
        return processor
    query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    gpus = dict.fromkeys(subprocess.check_output(query, text=True).splitlines())
    return f"{' or '.join(gpus)}, with {processor}"


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:.4g}"


def summary_row(case: str, ours: float, timings: list[Timing]) -> list[str]:
    best = [
        min((t.seconds for t in timings if (t.peer, t.case) == (peer, case)), default=math.inf)
        for peer in PEERS
    ]
    peers = [milliseconds(seconds) if seconds < math.inf else "failed" for seconds in best]
    ratio = f"{min(best) / ours:.2f}" if max(best) < math.inf else "-"
    return [case, milliseconds(ours), *peers, ratio]


def main() -> int:
    options = parse_arguments()
    ours = {case: time_jetpinn(case, options) for case in options.cases}
    machine = hardware(options.device)
    faults: list[str] = []
    timings = [timing for peer in PEERS for timing in time_peer(peer, options, faults)]
    spread = loss_spread(timings)
    if spread > LOSS_TOLERANCE[options.precision]:
        faults.append("The peers' losses do not agree, so the steps may not be the same.")

    versions = [f"Python {platform.python_version()}", *sorted({t.version for t in timings})]
    parts = [
        f"Milliseconds per Adam step in {options.precision}, as medians of {options.repeats}, "
        f"on {machine}. {', '.join(versions)}.",
        markdown_table(
            ["Case", "jetpinn", *PEERS.values(), "Fastest peer / jetpinn"],
            [summary_row(case, seconds, timings) for case, seconds in ours.items()],
        ),
        *(f"**{fault}**" for fault in faults),
        f"From the same weights, before and after a few steps, the peers' losses differ by at "
        f"most {spread:.1e} (relative). These are the formulations that they tried:",
        markdown_table(
            ["Case", "Peer", "Formulation", "ms"],
            [
                [t.case, PEERS[t.peer], t.formulation, milliseconds(t.seconds)]
                for t in sorted(timings, key=lambda t: (t.case, t.seconds))
            ],
        ),
    ]
    report = "\n\n".join(parts) + "\n"
    print(report, end="")
    if options.output:
        options.output.write_text(report, encoding="utf-8")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
