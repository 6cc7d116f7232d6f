"""What makes two runs the same, and the order in which to take them."""

import functools
import hashlib
import json
import tomllib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from reproduction.model import ROOT, Cell, Overrides, Table
from reproduction.tables import DEFAULT_RULE, RULES


@functools.cache
def problem_text(file: Path) -> str:
    return file.read_text(encoding="utf-8")


def set_flags(overrides: Overrides) -> list[str]:
    flags = []
    for path, value in overrides.items():
        flags += ["--set", f"{path}={value if isinstance(value, str) else json.dumps(value)}"]
    return flags


def apply(settings: dict[str, Any], overrides: Overrides) -> None:
    for path, value in overrides.items():
        *parents, key = path.split(".")
        node: Any = settings
        for part in parents:
            node = node[int(part)] if isinstance(node, list) else node.setdefault(part, {})
        node[key] = value


def effective_settings(file: Path, overrides: Overrides) -> dict[str, Any]:
    """The problem as jetpinn reads it, so that neither comments nor spelling cause a rerun."""
    settings = tomllib.loads(problem_text(file))
    apply(settings, overrides)
    if settings["weighting"]["method"] == "annealing":
        for path, value in RULES[DEFAULT_RULE].items():
            settings["weighting"].setdefault(path.removeprefix("weighting."), value)
    return settings


class Run:
    """One training, for one seed of a cell. Runs with the same key give the same result."""

    def __init__(self, cell: Cell, seed: int, device: str) -> None:
        self.file = ROOT / "examples" / "published" / f"{cell.problem}.toml"
        self.overrides = cell.overrides
        self.seed = seed
        self.device = device
        self.alone = cell.is_timing
        self.settings = effective_settings(self.file, cell.overrides)

    @property
    def key(self) -> str:
        axes = list(self.settings["domain"])  # the one table whose order matters
        identity = [self.settings, axes, self.seed, self.device, self.alone]
        digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()
        return f"{self.file.stem}-{self.seed}-{digest[:16]}"

    @property
    def flags(self) -> list[str]:
        return ["--seed", str(self.seed), "--device", self.device, *set_flags(self.overrides)]

    @property
    def cost(self) -> float:
        """Roughly proportional to the time."""
        network, sampling = self.settings["network"], self.settings["sampling"]
        layers = network["depth"] - (network["kind"] == "mlp")
        # Residuals inside carry derivatives, and a stream function's carry three times as many.
        columns = sampling["interior"] * (12 if "psi" in self.settings["fields"] else 4)
        columns += sampling.get("boundary", 0)
        steps = sum(stage["steps"] for stage in self.settings["train"])
        return float(steps * columns * layers * network["width"] ** 2)

    def __str__(self) -> str:
        return " ".join([self.file.name, *self.flags])


def runs_of(tables: Iterable[Table], seeds: Sequence[int], device: str) -> list[Run]:
    """Each run once, seed by seed, so that whole tables appear early.

    Within a seed the longest come first, which leaves few cores idle at the end. Timings stay in
    their table's order, so that the two sides of a comparison alternate.
    """
    cells = [cell for table in tables for row in table.rows.values() for cell in row.values()]
    runs: dict[str, Run] = {}
    for seed in seeds:
        of_seed = [Run(cell, seed, device) for cell in cells]
        for run in sorted(of_seed, key=lambda run: 0 if run.alone else -run.cost):
            runs.setdefault(run.key, run)
    return list(runs.values())
