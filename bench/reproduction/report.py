"""Tables of medians, from whichever records exist."""

import statistics

from markdown_table import markdown_table
from reproduction.model import Cell, Table
from solves.command import failure_lines
from solves.store import Store


def beside(ours: str, published: float | None, style: str) -> str:
    return ours if published is None else f"{ours} ({published:{style}})"


class Report:
    def __init__(self, table: Table, store: Store, device: str) -> None:
        self.table = table
        self.store = store
        self.device = device
        self.ratio = table.ratio if table.ratio and set(table.ratio) <= set(table.columns) else None

    def section(self, name: str) -> str:
        table = self.table
        header = ["", *table.columns, *(["/".join(self.ratio)] if self.ratio else []), *table.notes]
        rows = [[label, *self.row(label)] for label in table.rows]
        if table.mean:
            means = ["mean", *map(self.mean, table.columns)]
            rows.append(means + [""] * (len(header) - len(means)))
        seeds = ", ".join(map(str, table.seeds))
        ours = (
            f"medians over seeds {seeds}" if len(table.seeds) > 1 else f"one run, of seed {seeds}"
        )
        caption = f"{table.caption} Ours are {ours}, on {self.device}."
        failures = failure_lines(self.store, table.runs(self.device))
        parts = [f"## {name}", caption, markdown_table(header, rows), failures]
        return "\n\n".join(filter(None, parts))

    def values(self, cell: Cell) -> list[float]:
        records = [self.store.load(cell.run(seed, self.device)) for seed in self.table.seeds]
        return [record.figures[cell.figure] for record in records if record and not record.failure]

    def row(self, label: str) -> list[str]:
        cells = self.table.rows[label]
        texts = [self.cell(cell) for cell in cells.values()]
        if self.ratio:
            texts.append(self.quotient(cells[self.ratio[0]], cells[self.ratio[1]]))
        return texts + [column[label] for column in self.table.notes.values()]

    def cell(self, cell: Cell) -> str:
        values = self.values(cell)
        ours = self.marked(statistics.median(values), cell.style, len(values)) if values else "-"
        return beside(ours, cell.published, cell.style)

    def mean(self, column: str) -> str:
        cells = [row[column] for row in self.table.rows.values()]
        values, style = [self.values(cell) for cell in cells], cells[0].style
        ours = "-"
        if all(values):
            mean = statistics.mean(map(statistics.median, values))
            ours = self.marked(mean, style, min(map(len, values)))
        published = [cell.published for cell in cells if cell.published is not None]
        return beside(ours, statistics.mean(published) if published else None, style)

    def quotient(self, above: Cell, below: Cell) -> str:
        tops, bottoms = self.values(above), self.values(below)
        count = min(len(tops), len(bottoms))
        if count == 0:
            return "-"
        return self.marked(statistics.median(tops) / statistics.median(bottoms), ".2f", count)

    def marked(self, value: float, style: str, count: int) -> str:
        seeds = len(self.table.seeds)
        return f"{value:{style}}" + (f" [{count} of {seeds} seeds]" if count < seeds else "")
