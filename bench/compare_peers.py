#!/usr/bin/env python3
"""Times the same Adam step in jetpinn, PyTorch and JAX, one after another on the same cores.

The peers come from this interpreter; scripts/bench installs them. Each tries a few formulations
and is credited with its fastest. Use taskset to choose the cores.
"""

import argparse
import json
import math
import platform
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from machine import CORES, PEER_ENVIRONMENT, hardware
from markdown_table import markdown_table
from peers import STEPS_PER_CALL
from solves.run import set_flags

HERE = Path(__file__).resolve().parent
CASES = HERE / "cases"
# Those that the peers can express: see peers/case.py and peers/rnn/case.py.
MLP_CASES = [
    "burgers_8x20",
    "helmholtz_3x50",
    "helmholtz_5x50",
    "allen_cahn_4x128",
    "allen_cahn_4x256",
]
RNN_CASE = "allen_cahn_rnn"
PEER_CASES = [*MLP_CASES, RNN_CASE]
# Each is a module of peers, and of peers.rnn.
PEERS = {"torch_autograd": "PyTorch", "jax_nested": "JAX, nested", "jax_jets": "JAX, jets"}
LOSS_TOLERANCE = {"f32": 1e-4, "f64": 1e-9}
SECONDS_PER_UNIT = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}


@dataclass(frozen=True)
class Timing:
    peer: str
    case: str
    formulation: str
    version: str
    seconds: float
    first_loss: float
    later_loss: float  # after a few steps, so that it checks the gradient and the update too

    @property
    def losses(self) -> tuple[float, float]:
        return self.first_loss, self.later_loss


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--cases", nargs="+", choices=PEER_CASES, default=PEER_CASES[:1], help="default: the first")
    add("--device", choices=["cpu", "cuda"], default="cpu")
    add("--precision", choices=["f32", "f64"], default="f32")
    add("--repeats", type=int, default=5, help="timings behind each median (default: 5)")
    add("--bench", type=Path, default=HERE.parent / "build/bin/jetpinn_bench", metavar="BINARY")
    add("--jetpinn", type=Path, default=HERE.parent / "build/bin/jetpinn", help=f"for {RNN_CASE}")
    add("--output", type=Path, metavar="FILE", help="also write the report here")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be positive")
    if not options.bench.is_file():
        parser.error(f"{options.bench} does not exist; scripts/bench builds it")
    if RNN_CASE in options.cases and not options.jetpinn.is_file():
        parser.error(f"{options.jetpinn} does not exist; scripts/bench builds it")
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


def train_jetpinn(folder: Path, adam: dict[str, float], options: argparse.Namespace) -> float:
    """The loss of the RNN case after one stage."""
    command = [options.jetpinn.resolve(), "solve", CASES / f"{RNN_CASE}.toml", "-o", folder]
    command += ["--quiet", "--device", options.device, "--precision", options.precision]
    command += set_flags({"train": [{"optimizer": "adam", "average": False, **adam}]})
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    summary = json.loads((folder / "summary.json").read_bytes())
    return float(sum(loss * summary["weights"][term] for term, loss in summary["losses"].items()))


def time_peer(
    peer: str, files: list[Path], options: argparse.Namespace, faults: list[str]
) -> list[Timing]:
    column = peer.removeprefix("rnn.")
    print(f"Timing {PEERS[column]} on {', '.join(file.stem for file in files)}", file=sys.stderr)
    command = [sys.executable, "-m", "peers.harness", peer, options.device, options.precision]
    command += [str(options.repeats), *map(str, files)]
    done = subprocess.run(
        command, cwd=HERE, env=PEER_ENVIRONMENT, stdout=subprocess.PIPE, text=True
    )
    if done.returncode != 0:
        faults.append(f"{PEERS[column]} ended with status {done.returncode} before it tried all.")
    return [Timing(column, **json.loads(line)) for line in done.stdout.splitlines()]


def time_rnn_peers(options: argparse.Namespace, faults: list[str]) -> tuple[list[Timing], float]:
    """From jetpinn's own starting weights. Also gives the spread of the losses, with jetpinn's."""
    with tempfile.TemporaryDirectory(prefix="jetpinn-peers-") as scratch:
        start = Path(scratch) / RNN_CASE
        first = train_jetpinn(start, {"steps": 1, "learning_rate": 1e-30}, options)
        steps = STEPS_PER_CALL[options.device]
        later = train_jetpinn(Path(scratch) / "later", {"steps": steps}, options)
        timings = [t for peer in PEERS for t in time_peer(f"rnn.{peer}", [start], options, faults)]
    return timings, loss_spread([(first, later), *(timing.losses for timing in timings)])


def loss_spread(losses: list[tuple[float, float]]) -> float:
    """The largest relative difference between two formulations' losses on one case."""
    differences = [abs(a[when] / b[when] - 1) for a in losses for b in losses for when in (0, 1)]
    return (
        max(differences) if len(losses) > 1 and all(map(math.isfinite, differences)) else math.inf
    )


def time_peers(options: argparse.Namespace, faults: list[str]) -> tuple[list[Timing], float]:
    files = [CASES / f"{case}.toml" for case in options.cases if case in MLP_CASES]
    timings = [t for peer in PEERS if files for t in time_peer(peer, files, options, faults)]
    spreads = [loss_spread([t.losses for t in timings if t.case == file.stem]) for file in files]
    if RNN_CASE in options.cases:
        recurrent, spread = time_rnn_peers(options, faults)
        timings += recurrent
        spreads.append(spread)
    return timings, max(spreads)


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
    timings, spread = time_peers(options, faults)
    if spread > LOSS_TOLERANCE[options.precision]:
        faults.append("The losses do not agree, so the steps may not be the same.")

    versions = [f"Python {platform.python_version()}", *sorted({t.version for t in timings})]
    parts = [
        f"Milliseconds per Adam step in {options.precision}, as medians of {options.repeats}, "
        f"on {machine}. {', '.join(versions)}.",
        markdown_table(
            ["Case", "jetpinn", *PEERS.values(), "Fastest peer / jetpinn"],
            [summary_row(case, seconds, timings) for case, seconds in ours.items()],
        ),
        *(f"**{fault}**" for fault in faults),
        f"From the same weights, before and after a few steps, the losses differ by at most "
        f"{spread:.1e} (relative): among the peers, and on {RNN_CASE} from jetpinn's too. "
        "These are the formulations that the peers tried:",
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
