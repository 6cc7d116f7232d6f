"""Tables of medians, from whichever records exist."""

import statistics
from collections.abc import Mapping, Sequence

from markdown_table import markdown_table
from reproduction.model import Cell, Table
from reproduction.runs import Run, runs_of
from reproduction.store import Store


class Report:
    def __init__(self, store: Store, seeds: Sequence[int], device: str) -> None:
        self.store = store
        self.seeds = seeds
        self.device = device

    def section(self, name: str, table: Table) -> str:
        ratio = table.ratio if table.ratio and set(table.ratio) <= set(table.columns) else None
        header = ["", *table.columns, *(["/".join(ratio)] if ratio else [])]
        rows = [[label, *self.row(cells, ratio)] for label, cells in table.rows.items()]
        seeds = ", ".join(map(str, self.seeds))
        caption = f"{table.caption} Ours are medians over seeds {seeds}, on {self.device}."
        parts = [f"## {name}", caption, markdown_table(header, rows), self.failures(table)]
        return "\n\n".join(filter(None, parts))

    def values(self, cell: Cell) -> list[float]:
        records = [self.store.load(Run(cell, seed, self.device)) for seed in self.seeds]
        return [record.figures[cell.figure] for record in records if record and not record.failure]

    def row(self, cells: Mapping[str, Cell], ratio: tuple[str, str] | None) -> list[str]:
        texts = [self.cell(cell) for cell in cells.values()]
        return [*texts, self.ratio(cells[ratio[0]], cells[ratio[1]])] if ratio else texts

    def cell(self, cell: Cell) -> str:
        values = self.values(cell)
        ours = self.marked(statistics.median(values), cell.style, len(values)) if values else "-"
        return ours if cell.published is None else f"{ours} ({cell.published:{cell.style}})"

    def ratio(self, above: Cell, below: Cell) -> str:
        tops, bottoms = self.values(above), self.values(below)
        count = min(len(tops), len(bottoms))
        if count == 0:
            return "-"
        return self.marked(statistics.median(tops) / statistics.median(bottoms), ".2f", count)

    def marked(self, value: float, style: str, count: int) -> str:
        seeds = len(self.seeds)
        return f"{value:{style}}" + (f" [{count} of {seeds} seeds]" if count < seeds else "")

    def failures(self, table: Table) -> str:
        records = map(self.store.load, runs_of([table], self.seeds, self.device))
        return "\n".join(
            f"- Failed: `{record.run}`: {' '.join(record.failure.split())}"
            for record in records
            if record and record.failure
        )
