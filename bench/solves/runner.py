"""Takes runs through the command line, several at a time."""

import asyncio
import json
import math
import signal
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from subprocess import DEVNULL, PIPE, CalledProcessError, check_output

from reproduction import cavity
from reproduction.model import ROOT
from reproduction.runs import Run, problem_text, set_flags
from reproduction.store import Record, Store
from reproduction.tables import DEFAULT_RULE, RULES


def has_expected_default_rule(jetpinn: Path) -> bool:
    """Whether spelling the rule out leaves jetpinn's description of a problem as it was."""
    check = [str(jetpinn), "check", str(ROOT / "examples" / "burgers.toml")]
    check += set_flags(
        {"weighting.method": "annealing", "train.0.optimizer": "adam", "train.0.steps": 1}
    )
    return check_output(check) == check_output(check + set_flags(RULES[DEFAULT_RULE]))


async def output_of(*command: str | Path) -> str:
    # In a group of its own the child misses Ctrl-C, so stopping is never taken for a failure.
    child = await asyncio.create_subprocess_exec(
        *command, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, process_group=0
    )
    try:
        output, errors = await child.communicate()
    finally:
        if child.returncode is None:
            child.kill()
        status = await child.wait()
    if status != 0:
        raise CalledProcessError(status, command, stderr=errors.decode().strip())
    return output.decode()


async def measure(jetpinn: Path, run: Run, scratch: Path) -> Record:
    if run.file.read_text(encoding="utf-8") != problem_text(run.file):
        raise ValueError("the problem file has changed since this command started")
    result = scratch / "result"
    await output_of(
        jetpinn, "solve", run.file, "-o", result, "--threads", "1", "--quiet", *run.flags
    )
    summary = json.loads((result / "summary.json").read_bytes())
    figures = {"seconds": summary["seconds"], "steps": summary["steps"]}
    if run.file.stem.startswith("cavity"):
        points = scratch / "centrelines.csv"
        points.write_text(cavity.POINTS_CSV)
        velocities = await output_of(jetpinn, "eval", result, points, "-q", "u,v")
        figures |= cavity.cavity_figures(velocities)
    else:
        figures |= summary["errors"]
    if any(value is None or not math.isfinite(value) for value in figures.values()):
        raise ValueError(f"not every figure is finite: {figures}")
    return Record(str(run), figures, summary["weights"])


async def attempt(jetpinn: Path, run: Run) -> Record:
    with tempfile.TemporaryDirectory(prefix="jetpinn-reproduce-") as scratch:
        try:
            return await measure(jetpinn, run, Path(scratch))
        except CalledProcessError as error:
            return Record(str(run), failure=f"exit status {error.returncode}: {error.stderr}")
        except ValueError as error:
            return Record(str(run), failure=str(error))


async def complete(jetpinn: Path, runs: Sequence[Run], jobs: int, store: Store) -> None:
    """Stores a record for each run. A signal to stop cancels this, and kills those under way."""
    main = asyncio.current_task()
    assert main is not None
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
            asyncio.get_running_loop().add_signal_handler(stop, main.cancel)
    finished = 0

    async def take(run: Run, slots: asyncio.Semaphore) -> None:
        nonlocal finished
        async with slots:
            record = await attempt(jetpinn, run)
        store.save(run, record)
        finished += 1
        figures = ", ".join(f"{name} {value:.5g}" for name, value in record.figures.items())
        outcome = f"FAILED, {record.failure}" if record.failure else figures
        print(f"[{finished}/{len(runs)}] {run}: {outcome}", file=sys.stderr)

    for alone in (False, True):
        slots = asyncio.Semaphore(1 if alone else jobs)
        async with asyncio.TaskGroup() as group:
            for run in runs:
                if run.alone == alone:
                    group.create_task(take(run, slots))
