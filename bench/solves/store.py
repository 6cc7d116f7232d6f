"""Finished runs, one JSON file each."""

import json
import os
import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from solves.run import Run


@dataclass(frozen=True)
class Record:
    run: str
    figures: dict[str, float] = field(default_factory=dict)  # errors, checks, seconds and counts
    summary: dict[str, Any] = field(default_factory=dict)
    log: list[str] = field(default_factory=list)
    failure: str | None = None


def write_json(path: Path, content: Any) -> None:
    """Leaves the whole file or none, whenever the command is stopped."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent, suffix=".tmp", delete=False) as file:
        json.dump(content, file, indent=2)
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)


def kept(file: Path, compute: Callable[..., Any], *arguments: Any) -> Any:
    """A result that outlasts a stopped command."""
    if not file.exists():
        write_json(file, compute(*arguments))
    return json.loads(file.read_bytes())


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, run: Run) -> Path:
        return self.folder / f"{run.key}.json"

    def load(self, run: Run) -> Record | None:
        path = self.path(run)
        return Record(**json.loads(path.read_bytes())) if path.exists() else None

    def succeeded(self, run: Run) -> bool:
        record = self.load(run)
        return record is not None and record.failure is None

    def save(self, run: Run, record: Record) -> None:
        write_json(self.path(run), asdict(record))

    def forget(self, run: Run) -> None:
        self.path(run).unlink(missing_ok=True)
