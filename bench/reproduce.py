#!/usr/bin/env python3
"""Reruns the published tables and prints our medians beside the published figures."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from subprocess import check_output

from machine import CORES
from paths import EXAMPLES
from reproduction import discrete_tables, tables
from reproduction.model import Table
from reproduction.report import Report
from solves.command import find_jetpinn, finish, positive, runs_parser, seed
from solves.run import set_flags
from solves.store import Store

TABLES = tables.TABLES | discrete_tables.TABLES


def argument_parser() -> argparse.ArgumentParser:
    parser = runs_parser(__doc__, "reproduce")
    add = parser.add_argument
    add("tables", nargs="*", metavar="TABLE", help=f"of {', '.join(TABLES)} (default: all)")
    add("--only", nargs="+", default=[], metavar="WORD", help="of rows and columns, as in q=8 MLP")
    add("--seeds", nargs="+", type=seed, metavar="SEED", help="default: each table's own")
    add("--jobs", type=positive, default=CORES, help="default: one for each core")
    return parser


def chosen_tables(names: list[str], words: list[str]) -> dict[str, Table]:
    for name in names:
        if name not in TABLES:
            raise ValueError(f"no table is called {name}; choose from {', '.join(TABLES)}")
    whole = {name: TABLES[name] for name in names or TABLES}
    for word in words:
        if not any(table.only([word]) for table in whole.values()):
            raise ValueError(f"no row or column of these tables has the word {word}")
    if not words:
        return whole
    return {name: part for name, table in whole.items() if (part := table.only(words))}


def adjusted(table: Table, options: argparse.Namespace) -> Table:
    rows = {
        label: {
            column: replace(cell, overrides={**cell.overrides, **dict(options.set)})
            for column, cell in row.items()
        }
        for label, row in table.rows.items()
    }
    caption = table.caption + "".join(f" Changed: `{key}={value}`." for key, value in options.set)
    seeds = tuple(dict.fromkeys(options.seeds or table.seeds))
    return replace(table, caption=caption, rows=rows, seeds=seeds)


def has_expected_default_rule(jetpinn: Path) -> bool:
    """Whether spelling the rule out leaves jetpinn's description of a problem as it was."""
    check = [str(jetpinn), "check", str(EXAMPLES / "published" / "helmholtz.toml")]
    return check_output(check) == check_output(check + set_flags(tables.RULES[tables.DEFAULT_RULE]))


def main() -> int:
    parser = argument_parser()
    options = parser.parse_args()
    try:
        parts = chosen_tables(options.tables, options.only)
    except ValueError as error:
        parser.error(str(error))
    chosen = {name: adjusted(table, options) for name, table in parts.items()}
    if not options.report and not has_expected_default_rule(find_jetpinn(options)):
        parser.error("jetpinn's default annealing rule is not DEFAULT_RULE of tables.py")

    runs = [run for table in chosen.values() for run in table.runs(options.device)]
    succeeded = finish(runs, options, options.jobs)
    store = Store(options.store)
    sections = [
        Report(table, store, options.device).section(name) for name, table in chosen.items()
    ]
    print("\n\n".join(sections))
    return 0 if succeeded else 1


if __name__ == "__main__":
    sys.exit(main())
