"""Turns what users hold into the arrays, whole numbers and choices that the binding takes."""

import decimal
import enum
import numbers
import operator
from typing import Any, SupportsFloat, TypeGuard, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._core import InputError

Doubles = NDArray[np.float64]
Choice = TypeVar("Choice", bound=enum.Enum)

_REMEDIES = {
    "M": "dates; subtract a start and divide by a unit, such as numpy.timedelta64(1, 's')",
    "m": "durations; divide them by a unit, such as numpy.timedelta64(1, 's')",
    "c": "complex numbers; take the real and imaginary parts",
}


def as_doubles(values: Any, label: str) -> Doubles:
    """Missing and masked entries become NaN. An array of doubles is not copied."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"{label} is not a regular array: {error}") from None
    if array.ndim > 1 and _has_masked_rows(values, array.ndim):
        return np.stack([as_doubles(row, label) for row in values])
    kind = array.dtype.kind
    if kind in _REMEDIES:
        raise InputError(f"{label} holds {_REMEDIES[kind]}")
    if kind in "US" and isinstance(values, list | tuple):
        array = np.asarray(values, dtype=object)  # one word has made text of all the numbers
    if isinstance(values, np.ma.MaskedArray):
        array = np.where(values.mask, np.nan if kind in "fiub" else np.array(None), array)
    if array.dtype.kind not in "fiub":
        cells = (_as_double(cell, label, row) for row, cell in enumerate(array.flat, start=1))
        return np.fromiter(cells, np.float64, array.size).reshape(array.shape)
    # The library counts strides in doubles, which a field of a packed record does not allow.
    is_packed = not array.flags.aligned or any(stride % 8 for stride in array.strides)
    return array.astype(np.float64, copy=is_packed)


def _has_masked_rows(values: object, dimensions: int) -> bool:
    """NumPy drops the masks of arrays in a list, and their fill values would pass for numbers."""
    return isinstance(values, list | tuple) and any(
        isinstance(row, np.ma.MaskedArray)
        or (dimensions > 2 and _has_masked_rows(row, dimensions - 1))
        for row in values
    )


def is_number(value: object) -> TypeGuard[SupportsFloat]:
    is_duration = isinstance(value, np.timedelta64)  # which counts itself an integer
    return isinstance(value, numbers.Real | decimal.Decimal | np.bool_) and not is_duration


def _as_double(cell: object, label: str, row: int) -> float:
    if is_number(cell):
        return float(cell)
    if cell is None or type(cell).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return np.nan
    shown = f"the text {str(cell)!r}" if isinstance(cell, str) else repr(cell)
    raise InputError(f"{label} holds {shown:.80} in row {row}, which is not a number")


def as_whole(value: Any, label: str, bits: int = 31) -> int:
    """The library checks the range that it allows; this checks that the number can get there."""
    try:
        whole = operator.index(value)
    except TypeError:
        raise InputError(f"{label} must be a whole number, not {value!r}") from None
    if not 0 <= whole < 2**bits:
        raise InputError(f"{label} cannot be {whole}")
    return whole


def as_choice(name: str, choices: type[Choice], label: str) -> Choice:
    if name not in choices.__members__:
        raise InputError(f"{label} must be one of {', '.join(choices.__members__)}, not {name!r}")
    return choices[name]
