#!/usr/bin/env python3
"""Times the same Adam step in jetpinn, PyTorch and JAX, one after another on the same cores.

The peers come from this interpreter; scripts/bench installs them. Each tries a few formulations
and is credited with its fastest. Use taskset to choose the cores.
"""

import argparse
import json
import math
import platform
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from machine import CORES, PEER_ENVIRONMENT, hardware
from markdown_table import markdown_table
from paths import BINARIES
from peers import CHECKED_STEPS
from ratio_plot import ratio_plot
from solves.run import digest, set_flags
from solves.store import kept
from timings import CASES, milliseconds, time_pass

HERE = Path(__file__).resolve().parent
RNN_CASE = "allen_cahn_rnn"
TITLES = {
    "burgers_8x20": "Burgers, 8x20, 10,000 points",
    "helmholtz_3x50": "Helmholtz, 3x50, 128 points",
    "helmholtz_5x50": "Helmholtz, 5x50, 4,096 points",
    "helmholtz_gated_5x50": "Helmholtz, gated 5x50, annealed",
    RNN_CASE: "Antisymmetric RNN, q = 100, 200 points",
    "plate_4x32": "Plate, 4x32, 4,096 points",
    "allen_cahn_4x128": "Allen-Cahn, 4x128, 8,192 points",
    "allen_cahn_4x256": "Allen-Cahn, 4x256, 8,192 points",
}
# Each is a module of peers, and of peers.rnn.
PEERS = {"torch_autograd": "PyTorch", "jax_nested": "JAX, nested", "jax_jets": "JAX, jets"}
LOSS_TOLERANCE = {"f32": 1e-4, "f64": 1e-9}


@dataclass(frozen=True)
class Timing:
    peer: str
    formulation: str
    version: str
    seconds: float
    losses: list[float]  # at the start, and after a few steps


@dataclass(frozen=True)
class Row:
    case: str
    ours: dict[str, Any]
    timings: list[Timing]
    finished: list[str]  # the peers that tried all their formulations

    def best(self) -> dict[str, float]:
        return {
            name: min((t.seconds for t in self.timings if t.peer == peer), default=math.inf)
            for peer, name in PEERS.items()
        }

    def loss_spread(self) -> float:
        """The largest relative difference between two formulations' losses."""
        losses = [*self.ours["losses"], *(timing.losses for timing in self.timings)]
        gaps = [abs(a[when] / b[when] - 1) for a in losses for b in losses for when in (0, 1)]
        return max(gaps) if len(losses) > 1 and all(map(math.isfinite, gaps)) else math.inf


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--cases", nargs="+", choices=TITLES, default=list(TITLES), help="default: all")
    add("--device", choices=["cpu", "cuda"], default="cpu")
    add("--precision", choices=["f32", "f64"], default="f32")
    add("--repeats", type=int, default=3, help="timings behind each median (default: 3)")
    add("--bench", type=Path, default=BINARIES / "jetpinn_bench", metavar="BINARY")
    add("--jetpinn", type=Path, default=BINARIES / "jetpinn", help=f"for {RNN_CASE}")
    add("--keep", type=Path, metavar="FOLDER", help="keep timings here, and reuse those it holds")
    add("--output", type=Path, metavar="FILE", help="also write the report here")
    add("--plot", type=Path, metavar="FILE", help="write a plot as SVG")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be positive")
    for binary in [options.bench, *([options.jetpinn] if RNN_CASE in options.cases else [])]:
        if not binary.is_file():
            parser.error(f"{binary} does not exist; scripts/bench builds it")
    for file in (options.output, options.plot):
        if file and not file.parent.is_dir():
            parser.error(f"the folder {file.parent} does not exist")
    if options.keep and options.keep.is_file():
        parser.error(f"{options.keep} is not a folder")
    return options


class Comparison:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.scratch = scratch
        self.machine = hardware(options.device)
        # Timings are reused only while the machine, the cases and the timed code stay the same.
        sources = sorted([*CASES.glob("*.toml"), *HERE.glob("peers/**/*.py")])
        identity = repr([self.machine, options.repeats, *(file.read_bytes() for file in sources)])
        name = f"{options.device}-{options.precision}-{digest(identity.encode())}"
        self.folder: Path = (options.keep or scratch).resolve() / name
        self.folder.mkdir(parents=True, exist_ok=True)
        self.build = digest(options.bench.read_bytes())

    def time_bench(self, name: str) -> dict[str, Any]:
        name += f"/{self.options.device}/{self.options.precision}"
        return time_pass(self.options.bench, name, self.options.repeats, [f"--threads={CORES}"])

    def run_peer(self, module: str, *arguments: object) -> subprocess.CompletedProcess[str]:
        command = [sys.executable, "-m", f"peers.{module}", *map(str, arguments)]
        return subprocess.run(
            command, cwd=HERE, env=PEER_ENVIRONMENT, stdout=subprocess.PIPE, text=True
        )

    def gemm_rates(self) -> dict[str, float]:
        """Multiply-adds a second in large matrix products, by library."""
        done = self.run_peer("torch_gemm", self.options.device, self.options.precision)
        if done.returncode != 0:
            sys.exit("PyTorch could not time a matrix product.")
        rates = {"PyTorch": float(done.stdout)}
        if self.options.device == "cpu":
            gemm = self.time_bench("gemm")
            rates[gemm["blas"]] = gemm["multiply_adds"] / gemm["seconds"]
        return rates

    def train_rnn(self, name: str, **adam: float) -> float:
        """Leaves a result folder of that name in the scratch folder, and returns its loss."""
        folder, options = self.scratch / name, self.options
        command = [options.jetpinn.resolve(), "solve", CASES / f"{RNN_CASE}.toml", "-o", folder]
        command += ["--quiet", "--device", options.device, "--precision", options.precision]
        command += set_flags({"train": [{"optimizer": "adam", "average": False, **adam}]})
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        summary = json.loads((folder / "summary.json").read_bytes())
        return float(sum(loss * summary["weights"][t] for t, loss in summary["losses"].items()))

    def time_jetpinn(self, case: str) -> dict[str, Any]:
        print(f"Timing jetpinn on {case}", file=sys.stderr)
        return self.time_bench(f"adam_step/{case}")

    def time_peers(self, package: str, files: list[Path]) -> None:
        options = self.options
        for peer in PEERS:
            if left := [file for file in files if not self.has_finished(file.stem, peer)]:
                settings = (options.device, options.precision, options.repeats, self.folder)
                self.run_peer("harness", package + peer, *settings, *left)

    def has_finished(self, case: str, peer: str) -> bool:
        return (self.folder / f"{case}.{peer}.done").exists()

    def rows(self) -> list[Row]:
        cases = self.options.cases
        ours = {
            case: kept(self.folder / f"{case}.{self.build}.json", self.time_jetpinn, case)
            | {"losses": []}
            for case in cases
        }
        self.time_peers("", [CASES / f"{case}.toml" for case in cases if case != RNN_CASE])
        if RNN_CASE in cases:  # where the peers start from jetpinn's own weights
            first = self.train_rnn(RNN_CASE, steps=1, learning_rate=1e-30)
            ours[RNN_CASE]["losses"] = [[first, self.train_rnn("later", steps=CHECKED_STEPS)]]
            self.time_peers("rnn.", [self.scratch / RNN_CASE])
        return [self.row(case, ours[case]) for case in cases]

    def row(self, case: str, ours: dict[str, Any]) -> Row:
        timings = [
            Timing(peer, **json.loads(file.read_bytes()))
            for peer in PEERS
            for file in self.folder.glob(f"{case}.{peer}.*.json")
        ]
        return Row(case, ours, timings, [peer for peer in PEERS if self.has_finished(case, peer)])


def summary_row(row: Row, gemm_rate: float) -> list[str]:
    ours, best = row.ours["seconds"], row.best().values()
    return [
        TITLES[row.case],
        milliseconds(ours),
        *(milliseconds(seconds) if seconds < math.inf else "failed" for seconds in best),
        f"{min(best) / ours:.2f}" if max(best) < math.inf else "-",
        f"{row.ours['multiply_adds'] / ours / gemm_rate:.0%}",
    ]


def find_faults(rows: list[Row], precision: str) -> list[str]:
    faults = [
        f"{name} failed on {row.case} before it tried all its formulations."
        for row in rows
        for peer, name in PEERS.items()
        if peer not in row.finished
    ]
    return faults + [
        f"The losses on {row.case} do not agree, so the steps may not be the same."
        for row in rows
        if row.loss_spread() > LOSS_TOLERANCE[precision]
    ]


def report(comparison: Comparison, rows: list[Row], rates: dict[str, float]) -> str:
    options = comparison.options
    versions = sorted({timing.version for row in rows for timing in row.timings})
    parts = [
        f"Milliseconds per Adam step in {options.precision}, as medians of {options.repeats}, on "
        f"{comparison.machine}. {', '.join([f'Python {platform.python_version()}', *versions])}.",
        markdown_table(
            ["Case", "jetpinn", *PEERS.values(), "Fastest peer / jetpinn", "Share of gemm"],
            [summary_row(row, max(rates.values())) for row in rows],
        ),
        *(f"**{fault}**" for fault in find_faults(rows, options.precision)),
        "The share counts only the multiply-adds of the layers' matrix products, against the best "
        "rate of a large product: "
        + "; ".join(f"{2 * rate / 1e9:.0f} GFLOP/s in {name}" for name, rate in rates.items())
        + ".",
        "From the same weights, before and after a few steps, the losses differ by at most "
        f"{max(row.loss_spread() for row in rows):.1e} (relative): among the peers, and on "
        f"{RNN_CASE} from jetpinn's too. These are the formulations that the peers tried:",
        markdown_table(
            ["Case", "Peer", "Formulation", "ms"],
            [
                [row.case, PEERS[t.peer], t.formulation, milliseconds(t.seconds)]
                for row in rows
                for t in sorted(row.timings, key=lambda t: t.seconds)
            ],
        ),
    ]
    return "\n\n".join(parts) + "\n"


def main() -> int:
    options = parse_arguments()
    with tempfile.TemporaryDirectory(prefix="jetpinn-peers-") as scratch:
        comparison = Comparison(options, Path(scratch))
        rates = kept(comparison.folder / f"gemm.{comparison.build}.json", comparison.gemm_rates)
        rows = comparison.rows()
    text = report(comparison, rows, rates)
    print(text, end="")
    if options.output:
        options.output.write_text(text, encoding="utf-8")
    if options.plot:
        ratios = {
            TITLES[row.case]: {
                peer: best / row.ours["seconds"] for peer, best in row.best().items()
            }
            for row in rows
        }
        title = f"One Adam step in {options.precision}, on {comparison.machine}"
        options.plot.write_text(ratio_plot(title, ratios), encoding="utf-8")
    return 1 if find_faults(rows, options.precision) else 0


if __name__ == "__main__":
    sys.exit(main())
