"""Takes runs through the command line, several at a time."""

import asyncio
import json
import math
import signal
import sys
import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path
from subprocess import DEVNULL, PIPE, CalledProcessError

from solves.checks import Result, measure_checks
from solves.run import SAVED_STATUSES, Run
from solves.store import Record, Store


async def outputs_of(*command: str | Path, statuses: Collection[int] = (0,)) -> tuple[str, str]:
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
    if status not in statuses:
        raise CalledProcessError(status, command, stderr=errors.decode())
    return output.decode(), errors.decode()


async def measure(jetpinn: Path, run: Run, scratch: Path) -> Record:
    if run.fingerprint() != run.key:
        raise ValueError("the problem or its data have changed since this command started")
    folder, points_file = scratch / "result", scratch / "points.csv"
    _, log = await outputs_of(
        jetpinn, "solve", run.file, "-o", folder, *run.flags, statuses=SAVED_STATUSES
    )

    async def evaluate(quantity: str, points: str) -> str:
        points_file.write_text(points)
        return (await outputs_of(jetpinn, "eval", folder, points_file, "-q", quantity))[0]

    summary = json.loads((folder / "summary.json").read_bytes())
    figures = {name: summary[name] for name in ("seconds", "steps", "parameters")}
    # A run that is cut short has no error over its unsolved time windows.
    errors = summary.get("errors", {})
    figures |= {name: math.inf if error is None else error for name, error in errors.items()}
    figures |= await measure_checks(run.checks, Result(summary, evaluate))
    return Record(str(run), figures, summary, log.splitlines())


async def attempt(jetpinn: Path, run: Run) -> Record:
    with tempfile.TemporaryDirectory(prefix="jetpinn-bench-") as scratch:
        try:
            return await measure(jetpinn, run, Path(scratch))
        except CalledProcessError as error:
            log = error.stderr.splitlines()
            failure = f"exit status {error.returncode}: {' '.join(log[-3:])}"
            return Record(str(run), log=log, failure=failure)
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
