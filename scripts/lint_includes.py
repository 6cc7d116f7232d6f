"""Checks the C++ includes against the table of folders in docs/architecture.md."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

TABLE = "docs/architecture.md"
SOURCE_FOLDERS = ("include", "kernels", "python", "src")
INCLUDE_PATH = (".", "src", "include")
SUFFIXES = {".c", ".cpp", ".cu", ".cuh", ".h", ".hpp"}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)')


@dataclass(frozen=True)
class Row:
    name: str
    folders: frozenset[Path]
    uses: frozenset[Path]  # folders and headers


def located(root: Path, name: str) -> Path:
    """Where the include path leads `name`, which need not exist."""
    paths = [root / folder / name for folder in INCLUDE_PATH]
    return next((path for path in paths if path.exists()), paths[0]).resolve()


def read_rows(root: Path) -> list[Row]:
    def paths(cell: str) -> frozenset[Path]:
        return frozenset(located(root, name.strip(" `")) for name in cell.split(",") if name)

    table = (root / TABLE).read_text("utf-8").split("| Folder | Holds | Uses |\n")[1]
    rows = []
    for line in table.split("\n\n")[0].splitlines()[1:]:
        folders, _, uses = (cell.strip() for cell in line.strip("|").split("|"))
        rows.append(Row(folders, paths(folders), paths(uses)))
    return rows


def table_faults(root: Path, rows: list[Row]) -> Iterator[str]:
    row_of: dict[Path, Row] = {}
    for row in rows:
        for folder in row.folders:
            if row_of.setdefault(folder, row) is not row or not folder.is_dir():
                yield f"{TABLE}: {folder.relative_to(root)} is no folder, or has two rows"
    graph: TopologicalSorter[str] = TopologicalSorter()
    for row in rows:
        for used in row.uses:
            if owner := row_of.get(used.parent if used.is_file() else used):
                graph.add(row.name, owner.name)
            else:
                yield f"{TABLE}: {row.name} uses {used.relative_to(root)}, which is in no row"
    try:
        graph.prepare()
    except CycleError as error:
        yield f"{TABLE}: these use one another in a cycle: {' <- '.join(error.args[1])}"


def include_faults(root: Path, source: Path, rows: list[Row]) -> Iterator[str]:
    name = source.relative_to(root)
    row = next((row for row in rows if source.parent in row.folders), None)
    if row is None:
        yield f"{name}: {name.parent} has no row in {TABLE}"
        return
    for number, line in enumerate(source.read_text("utf-8").splitlines(), 1):
        if found := INCLUDE.match(line):
            beside = (source.parent / found[1]).resolve()
            header = beside if beside.is_file() else located(root, found[1])
            if header.is_file() and not {header, header.parent} & (row.folders | row.uses):
                yield f"{name}:{number}: {TABLE} does not let {name.parent} use {found[1]}"


def faults(root: Path) -> list[str]:
    rows = read_rows(root)
    found = list(table_faults(root, rows))
    for folder in SOURCE_FOLDERS:
        for source in sorted((root / folder).rglob("*")):
            if source.suffix in SUFFIXES:
                found += include_faults(root, source, rows)
    return found


if __name__ == "__main__":
    checkout = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent
    sys.exit("\n".join(faults(checkout.resolve())) or 0)
