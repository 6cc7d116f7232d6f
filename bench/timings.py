"""Runs jetpinn_bench."""

import json
import statistics
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from paths import ROOT

CASES = ROOT / "bench" / "cases"
SECONDS_PER_UNIT = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}


def time_pass(bench: Path, name: str, repeats: int, flags: Sequence[str]) -> dict[str, Any]:
    """The median `seconds` and `cpu_seconds` of one benchmark, with its counters and context."""
    command = [str(bench.resolve()), f"--cases={CASES}", *flags]
    command += [f"--benchmark_filter=^{name}(/|$)", f"--benchmark_repetitions={repeats}"]
    command += ["--benchmark_min_time=0.2", "--benchmark_format=json"]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    output = json.loads(done.stdout) if done.returncode == 0 and done.stdout else {"benchmarks": []}
    runs = [run for run in output["benchmarks"] if run["run_type"] == "iteration"]
    errors = {run["error_message"] for run in runs if run.get("error_occurred")}
    if errors or not runs:
        sys.exit(f"{bench} could not time {name}. {' '.join(errors)}")

    def median(key: str) -> float:
        return statistics.median(float(r[key]) * SECONDS_PER_UNIT[r["time_unit"]] for r in runs)

    times = {"seconds": median("real_time"), "cpu_seconds": median("cpu_time")}
    return {**output["context"], **runs[0], **times}


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:.3g}" if seconds < 1 else f"{seconds * 1e3:.0f}"
