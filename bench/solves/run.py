"""One training, and what makes two of them the same."""

import functools
import hashlib
import json
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from solves.checks import Check

Overrides = Mapping[str, Any]  # by dotted key; text is passed on as it is, and all else as TOML

SAVED_STATUSES = (0, 3)  # of `jetpinn solve`; 3 says that the tolerance was missed


def toml_value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}={toml_value(part)}" for key, part in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(toml_value, value)) + "]"
    return json.dumps(value)


def set_flags(overrides: Overrides) -> list[str]:
    flags = []
    for path, value in overrides.items():
        flags += ["--set", f"{path}={value if isinstance(value, str) else toml_value(value)}"]
    return flags


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


@dataclass(frozen=True)
class Run:
    file: Path
    overrides: Overrides
    seed: int
    device: str
    checks: tuple[Check, ...] = ()
    threads: int = 1
    alone: bool = False  # its time counts, so nothing runs beside it

    def fingerprint(self) -> str:
        """Of the problem as parsed, so that a comment causes no rerun, and of its CSV files."""
        settings = [tomllib.loads(self.file.read_text(encoding="utf-8-sig")), dict(self.overrides)]
        text = json.dumps(settings, ensure_ascii=False)
        named = [self.file.parent / name for name in re.findall(r"""[^"']+\.csv""", text)]
        files = [digest(file.read_bytes()) for file in named if file.is_file()]
        identity = [text, files, self.seed, self.device, self.checks, self.threads, self.alone]
        return f"{self.file.stem}-{self.seed}-{digest(repr(identity).encode())}"

    @functools.cached_property
    def key(self) -> str:
        """The fingerprint when the command started."""
        return self.fingerprint()

    @property
    def flags(self) -> list[str]:
        machine = ["--device", self.device, "--threads", str(self.threads)]
        return ["--seed", str(self.seed), *machine, *set_flags(self.overrides)]

    def __str__(self) -> str:
        return " ".join([self.file.name, *self.flags])
