"""What a table is made of."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from paths import EXAMPLES
from solves.checks import Check
from solves.run import Overrides, Run


@dataclass(frozen=True)
class Cell:
    """One figure: the median over the seeds of something that a run measures."""

    problem: str  # a file in examples, without its suffix
    overrides: Overrides
    figure: str = "u"  # a quantity's error, a check's name, "seconds" or "parameters"
    published: float | None = None
    style: str = ".2e"
    checks: tuple[Check, ...] = ()

    def run(self, seed: int, device: str) -> Run:
        file = EXAMPLES / f"{self.problem}.toml"
        return Run(file, self.overrides, seed, device, self.checks, alone=self.figure == "seconds")


@dataclass(frozen=True)
class Table:
    caption: str
    rows: Mapping[str, Mapping[str, Cell]]  # by row, then by column
    ratio: tuple[str, str] | None = None  # a further column: one column over another
    notes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by column, then by row
    mean: bool = False  # a further row: the mean of each column
    seeds: tuple[int, ...] = (0, 1, 2)

    @property
    def columns(self) -> list[str]:
        return list(next(iter(self.rows.values())))

    def runs(self, device: str) -> list[Run]:
        cells = [cell for row in self.rows.values() for cell in row.values()]
        return [cell.run(seed, device) for seed in self.seeds for cell in cells]

    def only(self, words: Collection[str]) -> "Table | None":
        """The rows and columns that the words name; all of either, where they name none."""
        rows, columns = named(self.rows, words), named(self.columns, words)
        if not rows and not columns:
            return None
        kept = {
            row: {column: self.rows[row][column] for column in columns or self.columns}
            for row in rows or self.rows
        }
        return replace(self, rows=kept, mean=self.mean and not rows)


def named(labels: Iterable[str], words: Collection[str]) -> list[str]:
    """The labels that have one of the words, in any letter case."""
    wanted = {word.lower() for word in words}
    return [label for label in labels if wanted & set(re.split("[ ,]+", label.lower()))]
