"""Finished runs, one small JSON file each."""

import json
import os
import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path

from reproduction.runs import Run


@dataclass(frozen=True)
class Record:
    run: str
    figures: dict[str, float] = field(default_factory=dict)  # errors, seconds and steps
    weights: dict[str, float] = field(default_factory=dict)  # at the end of training
    failure: str | None = None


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
        with tempfile.NamedTemporaryFile("w", dir=self.folder, suffix=".tmp", delete=False) as file:
            json.dump(asdict(record), file, indent=2)
            file.flush()
            os.fsync(file.fileno())
        Path(file.name).replace(self.path(run))
