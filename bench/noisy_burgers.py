#!/usr/bin/env python3
"""Identifies Burgers' coefficients from noisy data, and tests the reported standard errors.

Each seed has its own points, noise and starting weights.
"""

import argparse
import csv
import math
import random
import statistics
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from known_values import BURGERS_COEFFICIENTS
from machine import CORES
from markdown_table import markdown_table
from paths import BURGERS_GRID, EXAMPLES
from solves.checks import Coefficient
from solves.command import failure_lines, finish, positive, runs_parser, seed
from solves.run import Run
from solves.store import Record, Store

PROBLEM = EXAMPLES / "burgers_identification.toml"
OBSERVATIONS = 2000
ALLOWED_DEVIATION = 3  # standard errors


def parse_arguments() -> argparse.Namespace:
    parser = runs_parser(__doc__, "noisy_burgers")
    add = parser.add_argument
    add("--seeds", nargs="+", type=seed, default=range(10), metavar="SEED", help="default: 0 to 9")
    add("--noise", type=float, default=0.01, help="over the data's own deviation (default: 0.01)")
    add("--sigma", action="store_true", help="tell jetpinn how large the noise is")
    add("--max-seconds", type=float, default=120, help="for each run (default: 120)")
    add("--jobs", type=positive, default=CORES, help="default: one for each core")
    return parser.parse_args()


def noisy_run(n: int, grid: Sequence[dict[str, str]], options: argparse.Namespace) -> Run:
    draw = random.Random(n)
    rows = draw.sample(grid, OBSERVATIONS)
    sigma = options.noise * statistics.pstdev(float(row["u"]) for row in rows)
    lines = [f"{row['x']},{row['t']},{draw.gauss(float(row['u']), sigma)}\n" for row in rows]
    file: Path = options.store.resolve() / f"observations-{options.noise:g}-{n}.csv"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("x,t,u\n" + "".join(lines))
    overrides = {"data.0.file": str(file), "run.max_seconds": options.max_seconds}
    if options.sigma:
        overrides["data.0.sigma"] = {"u": sigma}
    return Run(PROBLEM, overrides | dict(options.set), n, options.device)


class Estimates:
    """Of one unknown, in its own terms. A missing standard error is NaN, and so covers nothing."""

    def __init__(self, known: Coefficient, records: Sequence[Record]) -> None:
        self.name = known.unknown
        self.truth = math.log(known.truth) if known.logarithmic else known.truth
        self.values = [record.summary["unknowns"][self.name] for record in records]
        self.errors = [
            record.summary.get("standard_errors", {}).get(self.name) or math.nan
            for record in records
        ]
        self.deviations = [
            (value - self.truth) / error
            for value, error in zip(self.values, self.errors, strict=True)
        ]
        self.covered = [abs(deviation) <= ALLOWED_DEVIATION for deviation in self.deviations]

    def cell(self, index: int) -> str:
        value, error = self.values[index], self.errors[index]
        return f"{value:.5f} ± {error:.5f} ({self.deviations[index]:+.1f})"

    def row(self) -> list[str]:
        spread = statistics.stdev(self.values) if len(self.values) > 1 else math.nan
        error = statistics.fmean(self.errors)
        return [
            self.name,
            *(f"{value:.5f}" for value in (self.truth, statistics.fmean(self.values))),
            *(f"{value:.2e}" for value in (spread, error)),
            f"{error / spread:.2f}",
            f"{sum(self.covered)} of {len(self.covered)}",
        ]


def report(records: Sequence[Record]) -> list[str]:
    unknowns = [Estimates(known, records) for known in BURGERS_COEFFICIENTS]
    covered = Counter(map(all, zip(*(unknown.covered for unknown in unknowns), strict=True)))
    return [
        markdown_table(
            ["Seed", *(unknown.name for unknown in unknowns), "Error of u", "Seconds", "Ending"],
            [
                [
                    str(record.summary["seed"]),
                    *(unknown.cell(index) for unknown in unknowns),
                    f"{record.figures['u']:.1e}",
                    f"{record.figures['seconds']:.1f}",
                    record.summary["ending"],
                ]
                for index, record in enumerate(records)
            ],
        ),
        markdown_table(
            ["Unknown", "True", "Mean", "Spread", "Mean standard error", "Over spread", "Covered"],
            [unknown.row() for unknown in unknowns],
        ),
        f"All true values lie within {ALLOWED_DEVIATION} standard errors in {covered[True]} of "
        f"{len(records)} runs.",
    ]


def main() -> int:
    options = parse_arguments()
    grid = list(csv.DictReader(BURGERS_GRID.read_text().splitlines()))
    runs = [noisy_run(n, grid, options) for n in dict.fromkeys(options.seeds)]
    succeeded = finish(runs, options, options.jobs)
    store = Store(options.store)
    records = [record for record in map(store.load, runs) if record and not record.failure]
    parts = [
        f"{OBSERVATIONS} observations with {options.noise:.1%} noise, whose size jetpinn is "
        f"{'' if options.sigma else 'not '}told; {len(records)} of {len(runs)} runs have a result. "
        "In brackets: the distance from the true value, in standard errors.",
        *(report(records) if records else []),
        failure_lines(store, runs),
    ]
    print("\n\n".join(filter(None, parts)))
    return 0 if succeeded else 1


if __name__ == "__main__":
    sys.exit(main())
