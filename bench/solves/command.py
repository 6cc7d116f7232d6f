"""The flags and the course of every command that keeps its runs."""

import argparse
import asyncio
import sys
from collections.abc import Iterable
from pathlib import Path

from paths import BINARIES, ROOT
from solves.run import Run
from solves.runner import complete
from solves.store import Store

RESUMING = (
    "Each finished run is kept, so stop with Ctrl-C and repeat the command to continue. Failed "
    "runs are tried again, and so are runs whose problem, data or settings changed. After "
    "changing jetpinn itself, give --fresh."
)


def seed(text: str) -> int:
    if int(text) < 0:
        raise ValueError(text)
    return int(text)


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def assignment(text: str) -> tuple[str, str]:
    key, value = text.split("=", 1)
    return key, value


def add_common_flags(parser: argparse.ArgumentParser, name: str) -> None:
    add = parser.add_argument
    add("--jetpinn", type=Path, default=BINARIES / "jetpinn", help="default: %(default)s")
    add("--store", type=Path, default=ROOT / "runs" / name, help="default: %(default)s")
    add("--fresh", action="store_true", help="forget the chosen runs first")
    add(
        "--set",
        type=assignment,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="passed on to every run of jetpinn",
    )


def runs_parser(description: str, name: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, epilog=RESUMING)
    add_common_flags(parser, name)
    parser.add_argument("--report", action="store_true", help="print what is stored; run nothing")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    return parser


def find_jetpinn(options: argparse.Namespace) -> Path:
    jetpinn: Path = options.jetpinn.resolve()
    if not jetpinn.is_file():
        sys.exit(f"{jetpinn} does not exist; build it with scripts/test")
    return jetpinn


def finish(runs: Iterable[Run], options: argparse.Namespace, jobs: int) -> bool:
    """Takes the runs that the store lacks, seed by seed. Returns whether they all succeeded."""
    if options.report:
        return True
    store, jetpinn = Store(options.store), find_jetpinn(options)
    distinct = sorted({run.key: run for run in runs}.values(), key=lambda run: run.seed)
    if options.fresh:
        for run in distinct:
            store.forget(run)
    pending = [run for run in distinct if not store.succeeded(run)]
    print(f"{len(pending)} of {len(distinct)} runs to go", file=sys.stderr)
    try:
        asyncio.run(complete(jetpinn, pending, jobs, store))
    except asyncio.CancelledError:
        print("Stopped. The same command, without --fresh, continues from here.", file=sys.stderr)
        sys.exit(130)
    return all(map(store.succeeded, pending))


def failure_lines(store: Store, runs: Iterable[Run]) -> str:
    records = [record for record in map(store.load, runs) if record]
    lines = [f"- Failed: `{r.run}`: {' '.join(r.failure.split())}" for r in records if r.failure]
    return "\n".join(dict.fromkeys(lines))
