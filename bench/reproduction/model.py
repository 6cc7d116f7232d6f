"""What a table is made of."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

Overrides = Mapping[str, str | int | float | bool]


@dataclass(frozen=True)
class Cell:
    """One figure: the median over the seeds of something that a run measures."""

    problem: str  # a file in examples/published, without its suffix
    overrides: Overrides
    figure: str = "u"  # a quantity's error, one of cavity.py's figures, or "seconds"
    published: float | None = None
    style: str = ".2e"

    @property
    def is_timing(self) -> bool:
        return self.figure == "seconds"


@dataclass(frozen=True)
class Table:
    caption: str
    rows: Mapping[str, Mapping[str, Cell]]  # by row, then by column
    ratio: tuple[str, str] | None = None  # a further column: one column over another

    @property
    def columns(self) -> list[str]:
        return list(next(iter(self.rows.values())))

    def only(self, words: Collection[str]) -> "Table | None":
        """The rows and columns that the words name; all of either, where they name none."""
        rows, columns = named(self.rows, words), named(self.columns, words)
        if not rows and not columns:
            return None
        kept = {
            row: {column: self.rows[row][column] for column in columns or self.columns}
            for row in rows or self.rows
        }
        return replace(self, rows=kept)


def named(labels: Iterable[str], words: Collection[str]) -> list[str]:
    """The labels that have one of the words, in any letter case."""
    wanted = {word.lower() for word in words}
    return [label for label in labels if wanted & set(re.split("[ ,]+", label.lower()))]
