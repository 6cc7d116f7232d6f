#!/usr/bin/env python3
"""Reruns the published tables and prints our medians beside the published figures.

Each finished run is kept, so stop with Ctrl-C and repeat the command to continue. Failed runs are
tried again, and so are runs whose settings changed. After changing jetpinn itself, empty the store.
"""

import argparse
import asyncio
import os
import sys
from pathlib import Path

from reproduction.model import ROOT, Table
from reproduction.report import Report
from reproduction.runner import complete, has_expected_default_rule
from reproduction.runs import runs_of
from reproduction.store import Store
from reproduction.tables import TABLES


def argument_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("tables", nargs="*", metavar="TABLE", help=f"of {', '.join(TABLES)} (default: all)")
    add("--only", nargs="+", default=[], metavar="WORD", help="of rows and columns, as in 3x50 M4")
    add("--seeds", nargs="+", type=int, default=[0, 1, 2], metavar="SEED", help="default: 0 1 2")
    add("--report", action="store_true", help="print what is stored, and run nothing")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="default: one for each core")
    add("--device", choices=["cpu", "cuda"], default="cpu")
    add("--jetpinn", type=Path, default=ROOT / "build/bin/jetpinn", help="default: %(default)s")
    add("--store", type=Path, default=ROOT / "runs/reproduce", help="default: %(default)s")
    return parser


def chosen_tables(names: list[str], words: list[str]) -> dict[str, Table]:
    for name in names:
        if name not in TABLES:
            raise ValueError(f"no table is called {name}; choose from {', '.join(TABLES)}")
    tables = {name: TABLES[name] for name in names or TABLES}
    for word in words:
        if not any(table.only([word]) for table in tables.values()):
            raise ValueError(f"no row or column of these tables has the word {word}")
    if not words:
        return tables
    return {name: part for name, table in tables.items() if (part := table.only(words))}


def main() -> int:
    parser = argument_parser()
    options = parser.parse_args()
    try:
        tables = chosen_tables(options.tables, options.only)
    except ValueError as error:
        parser.error(str(error))
    seeds = list(dict.fromkeys(options.seeds))
    if options.jobs < 1 or min(seeds) < 0:
        parser.error("--jobs must be positive, and seeds must not be negative")

    store = Store(options.store)
    runs = runs_of(tables.values(), seeds, options.device)
    pending = [] if options.report else [run for run in runs if not store.succeeded(run)]
    if pending:
        if not options.jetpinn.is_file():
            parser.error(f"{options.jetpinn} does not exist; build it with scripts/test")
        if not has_expected_default_rule(options.jetpinn.resolve()):
            parser.error("jetpinn's default annealing rule is not DEFAULT_RULE of tables.py")
        store.folder.mkdir(parents=True, exist_ok=True)
        print(f"{len(pending)} of {len(runs)} runs to go", file=sys.stderr)
        try:
            asyncio.run(complete(options.jetpinn.resolve(), pending, options.jobs, store))
        except asyncio.CancelledError:
            print("Stopped. The same command continues from here.", file=sys.stderr)
            return 130

    report = Report(store, seeds, options.device)
    print("\n\n".join(report.section(name, table) for name, table in tables.items()))
    return 0 if all(map(store.succeeded, pending)) else 1


if __name__ == "__main__":
    sys.exit(main())
