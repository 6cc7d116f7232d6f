"""Known values that judge a result where a reference solution cannot."""

import csv
import math
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

WORST = "worst relative error"  # the figure that sums up a run's checks


@dataclass(frozen=True)
class Result:
    summary: Mapping[str, Any]
    evaluate: Callable[[str, str], Awaitable[str]]  # a quantity and CSV of points -> CSV


@dataclass(frozen=True)
class Coefficient:
    name: str
    truth: float
    unknown: str
    logarithmic: bool = False  # the unknown is the coefficient's logarithm

    async def measure(self, result: Result) -> float:
        value = float(result.summary["unknowns"][self.unknown])
        return math.exp(value) if self.logarithmic else value


@dataclass(frozen=True)
class Extremum:
    """Of a quantity along a straight line."""

    name: str
    truth: float
    kind: Literal["least", "greatest"]
    quantity: str
    line: Mapping[str, tuple[float, float]]  # each axis's first and last coordinate

    async def measure(self, result: Result) -> float:
        points = [
            ",".join(str(first + (last - first) * k / 1000) for first, last in self.line.values())
            for k in range(1001)
        ]
        table = await result.evaluate(self.quantity, "\n".join([",".join(self.line), *points]))
        values = [float(row[self.quantity]) for row in csv.DictReader(table.splitlines())]
        if not all(map(math.isfinite, values)):
            raise ValueError(f"{self.quantity} is not finite on its line")
        return min(values) if self.kind == "least" else max(values)


Check = Coefficient | Extremum


async def measure_checks(checks: Sequence[Check], result: Result) -> dict[str, float]:
    found = {check.name: await check.measure(result) for check in checks}
    errors = [abs(found[check.name] / check.truth - 1) for check in checks]
    return {**found, WORST: max(errors)} if checks else {}
