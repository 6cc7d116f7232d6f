#!/usr/bin/env python3
"""Solves every problem of a folder as it stands, and tabulates the errors, times and verdicts.

Exits with 1 if a run fails, a median misses its target or a verdict is wrong.
"""

import argparse
import math
import statistics
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from machine import CORES, hardware
from markdown_table import markdown_table
from paths import SHARED
from solves.checks import WORST
from solves.command import failure_lines, finish, positive, runs_parser, seed
from solves.run import Run
from solves.store import Record, Store
from suite_targets import LARGEST_CONVERGED_ERROR, TARGETS, Target


def parse_arguments() -> argparse.Namespace:
    parser = runs_parser(__doc__, "suite")
    add = parser.add_argument
    add("folder", nargs="?", type=Path, default=SHARED / "problems", help="default: %(default)s")
    add("--only", nargs="+", metavar="NAME", help="of the files, without .toml")
    add("--seeds", nargs="+", type=seed, default=[0, 1, 2], metavar="SEED", help="default: 0 1 2")
    add("--max-seconds", type=float, default=120, help="for each run (default: 120)")
    add(
        "--jobs",
        type=positive,
        default=1,
        help="runs at a time, which share the cores (default: 1)",
    )
    options = parser.parse_args()
    names = sorted(file.stem for file in options.folder.glob("*.toml"))
    if not names:
        parser.error(f"{options.folder} holds no .toml file")
    if missing := set(options.only or []) - set(names):
        parser.error(f"{options.folder} has no problem called {' or '.join(sorted(missing))}")
    options.only = list(dict.fromkeys(options.only or names))
    options.seeds = list(dict.fromkeys(options.seeds))
    options.threads = max(1, CORES // options.jobs)
    return options


def reference_errors(record: Record) -> list[float]:
    return [record.figures[quantity] for quantity in record.summary.get("errors", {})]


class Outcome:
    """One problem's runs."""

    def __init__(self, name: str, options: argparse.Namespace) -> None:
        self.name = name
        self.target = TARGETS.get(name, Target())
        self.store = Store(options.store)
        file = options.folder / f"{name}.toml"
        overrides = {"run.max_seconds": options.max_seconds, **dict(options.set)}
        self.runs = [
            Run(file, overrides, n, options.device, self.target.checks, options.threads)
            for n in options.seeds
        ]

    def records(self) -> list[Record]:
        return [record for record in map(self.store.load, self.runs) if record]

    def error(self, record: Record) -> float | None:
        if record.failure:
            return math.inf
        if self.target.checks:
            return record.figures[WORST]
        return max(reference_errors(record), default=None)

    def errors(self) -> list[float]:
        return [error for error in map(self.error, self.records()) if error is not None]

    def missed(self) -> bool:
        errors, target = self.errors(), self.target.error
        return target is not None and bool(errors) and statistics.median(errors) > target

    def row(self) -> list[str]:
        records, errors = self.records(), self.errors()
        seconds = [record.figures["seconds"] for record in records if not record.failure]
        endings = Counter(record.summary.get("ending", "failed") for record in records)
        endings["not run"] = len(self.runs) - len(records)
        target = "" if self.target.error is None else f"{self.target.error:.0e}"
        return [
            self.name,
            *median_and_largest(errors, ".1e"),
            target + (" **missed**" if self.missed() else ""),
            *median_and_largest(seconds, ".1f"),
            ", ".join(f"{count} {ending}" for ending, count in endings.items() if count),
        ]

    def check_rows(self) -> list[list[str]]:
        records = [record for record in self.records() if not record.failure]
        rows = []
        for check in self.target.checks if records else ():
            found = [record.figures[check.name] for record in records]
            errors = median_and_largest([abs(value / check.truth - 1) for value in found], ".1e")
            values = [f"{value:.7g}" for value in (check.truth, statistics.median(found))]
            rows.append([self.name, check.name, *values, *errors])
        return rows

    def wrong_verdicts(self) -> list[str]:
        lines = []
        for record in self.records():
            error = self.error(record)
            if error is None or record.failure or self.target.noisy:
                continue
            largest = max([error, *reference_errors(record)])
            met = self.target.error is not None and error <= self.target.error
            if record.summary["converged"] and largest > LARGEST_CONVERGED_ERROR:
                lines.append(f"- **Converged with an error of {largest:.1e}**: `{record.run}`")
            elif not record.summary["converged"] and met and self.target.must_converge:
                lines.append(f"- **Not converged with an error of {error:.1e}**: `{record.run}`")
        return lines


def median_and_largest(values: Sequence[float], style: str) -> list[str]:
    return [f"{pick(values):{style}}" if values else "-" for pick in (statistics.median, max)]


def report(outcomes: Sequence[Outcome], options: argparse.Namespace) -> str:
    checks = [row for outcome in outcomes for row in outcome.check_rows()]
    wrong = [line for outcome in outcomes for line in outcome.wrong_verdicts()]
    parts = [
        f"Seeds {', '.join(map(str, options.seeds))}, for at most {options.max_seconds:g} s each, "
        f"{options.jobs} at a time on {hardware(options.device)}. A run's error is the relative L2 "
        "error of its worst quantity or, where values are known, the worst relative error of those."
        + "".join(f" Changed: `{key}={value}`." for key, value in options.set),
        markdown_table(
            ["Problem", "Median error", "Worst", "Target", "Median s", "Longest", "Endings"],
            [outcome.row() for outcome in outcomes],
        ),
        markdown_table(["Problem", "Value", "True", "Median", "Median error", "Worst"], checks)
        if checks
        else "",
        "\n".join(wrong) or f"No run without noise is `converged` above {LARGEST_CONVERGED_ERROR}.",
        failure_lines(Store(options.store), (run for outcome in outcomes for run in outcome.runs)),
    ]
    return "\n\n".join(filter(None, parts))


def main() -> int:
    options = parse_arguments()
    outcomes = [Outcome(name, options) for name in options.only]
    succeeded = finish((run for outcome in outcomes for run in outcome.runs), options, options.jobs)
    print(report(outcomes, options))
    return int(not succeeded or any(each.missed() or each.wrong_verdicts() for each in outcomes))


if __name__ == "__main__":
    sys.exit(main())
