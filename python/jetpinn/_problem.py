"""Hands a problem to the library's builder: a file, TOML text or a dict, with tables in memory."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from . import _core
from ._core import InputError
from ._numbers import as_doubles, is_number
from ._tables import is_array, library_columns, named_columns

StrPath = str | os.PathLike[str]
ProblemSource = StrPath | Mapping[str, Any]
Overrides = Mapping[str, Any] | Sequence[str]
Precision = Literal["f32", "f64"]
Key = tuple[str, ...]
Tables = dict[str, list[_core.Column]]  # by the name that stands for each in the problem


def check(
    problem: ProblemSource,
    *,
    seed: int | None = None,
    precision: Precision | None = None,
    max_seconds: float | None = None,
    overrides: Overrides | None = None,
    files: Mapping[str, Any] | None = None,
) -> str:
    """The problem as understood, without training. The arguments are those of `solve`."""
    run = {"seed": seed, "precision": precision, "max_seconds": max_seconds}
    return build(problem, overrides, files, run).describe()


def build(
    problem: ProblemSource,
    overrides: Overrides | None,
    files: Mapping[str, Any] | None,
    run: Mapping[str, object],
) -> _core.Problem:
    if isinstance(problem, Mapping):
        builder = _core.ProblemBuilder()
    elif isinstance(problem, str) and "\n" in problem:
        builder = _core.ProblemBuilder.from_text(problem)
    elif isinstance(problem, str | os.PathLike):
        builder = _core.ProblemBuilder.from_file(problem)
    else:
        raise TypeError(f"a problem is a path, TOML text or a dict, not {type(problem).__name__}")
    tables: Tables = {}
    if isinstance(problem, Mapping):
        _set_all(builder, problem, tables)
    if isinstance(overrides, Mapping):
        _set_all(builder, overrides, tables)
    else:
        for assignment in [overrides] if isinstance(overrides, str) else overrides or []:
            builder.assign(assignment)
            _forget(_key_of(assignment.partition("=")[0].strip()), tables)
    _set_all(builder, {f"run.{k}": value for k, value in run.items() if value is not None}, tables)
    for name, table in (files or {}).items():
        tables[os.fspath(name)] = library_columns(table, name)
    for name, columns in tables.items():
        builder.provide(name, columns)
    return builder.build()


def _set_all(builder: _core.ProblemBuilder, settings: Mapping[str, Any], tables: Tables) -> None:
    for name, value in settings.items():
        key = _key_of(str(name))
        _forget(key, tables)
        builder.set(str(name), _plain(value, key, tables))


def _key_of(name: str) -> Key:
    return tuple(name.split("."))


def _table_name(key: Key) -> str:
    """The same for every spelling of a place: one data entry is also the first of a list."""
    place = key[:-1] if key[0] in ("data", "reference") and key[-1] == "file" else key
    return "data.0" if place == ("data",) else ".".join(place)


def _forget(key: Key, tables: Tables) -> None:
    """Drops the tables below a key that is replaced, since the library refuses unused ones."""
    prefix = "data" if key == ("data",) else _table_name(key)
    for name in [name for name in tables if f"{name}.".startswith(f"{prefix}.")]:
        del tables[name]


def _plain(value: Any, key: Key, tables: Tables) -> Any:
    """The value in built-in types. Its tables go to `tables`, and their names stay behind."""
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    match key:
        case ("tables", _) | ("reference", "file") | ("data", "file") | ("data", _, "file"):
            return _provide(value, key, tables)
        case ("region",) | ("shapes", _) if _is_table(value) or is_array(value):
            return _polygon(value, key, tables)
        case ("data",) | ("reference",) if _is_table(value):
            return _entry(value, key, tables)
        case ("data", index) if index.isdigit() and _is_table(value):
            return _entry(value, key, tables)
    if isinstance(value, Mapping):
        return {str(name): _plain(item, (*key, str(name)), tables) for name, item in value.items()}
    if is_array(value):
        return [_plain(item, (*key, str(k)), tables) for k, item in enumerate(value)]
    return _scalar(value, key)


def _scalar(value: object, key: Key) -> bool | int | float | str:
    if isinstance(value, np.ndarray):
        value = value[()]
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if not is_number(value):
        raise InputError(
            f"{'.'.join(key)} is {value!r:.80}, but must be a number, text, a list or a dict"
        )
    if isinstance(value, int | np.integer):
        return int(value) if abs(int(value)) < 2**63 else str(value)  # text is an expression
    return float(value)


def _is_table(value: object) -> bool:
    """A dict may also be the keys of an entry, which names its `file` or holds no array."""
    if isinstance(value, Mapping):
        return "file" not in value and any(is_array(item) for item in value.values())
    return isinstance(value, np.ndarray) or named_columns(value) is not None


def _provide(table: object, key: Key, tables: Tables) -> str:
    name = _table_name(key)
    tables[name] = library_columns(table, name)
    return name


def _entry(table: object, key: Key, tables: Tables) -> dict[str, str]:
    """A table alone is short for {"file": table}."""
    for name, item in table.items() if isinstance(table, Mapping) else ():
        # A setting such as `weight` must not pass for a column, and then be ignored.
        if not is_array(item):
            raise InputError(
                f"{'.'.join(key)}: '{name}' is not an array. To give settings or constant columns, "
                "put the columns under 'file', as in {'file': {'x': xs, 't': 0, 'u': us}, "
                "'weight': 10}"
            )
    return {"file": _provide(table, key, tables)}


def _polygon(vertices: object, key: Key, tables: Tables) -> str:
    if named_columns(vertices) is not None:
        return f"polygon('{_provide(vertices, key, tables)}')"
    label = ".".join(key)
    array = as_doubles(vertices, label)
    if array.ndim != 2 or array.shape[1] != 2:
        raise InputError(f"{label}: a polygon's vertices have the shape (n, 2), not {array.shape}")
    if not np.isfinite(array).all():
        raise InputError(f"{label}: a vertex of the polygon is missing or infinite")
    return f"polygon({', '.join(map(repr, array.ravel().tolist()))})"
