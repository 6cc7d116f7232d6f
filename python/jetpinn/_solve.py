"""Runs the solver, and holds on to its solution whatever exception ends the call."""

import atexit
import sys
import tempfile
import threading
import warnings
from collections.abc import Callable, Mapping
from typing import Any, Literal, Protocol

import numpy as np

from . import _core
from ._core import InputError, RunError
from ._numbers import as_choice, as_whole
from ._problem import Overrides, Precision, ProblemSource, StrPath, build
from ._progress import Display, Progress, choose_display
from ._solution import Solution, load


class ConvergenceWarning(UserWarning):
    """A run fell short of its tolerance or of its steps, so its solution may be wrong."""


class Communicator(Protocol):
    """Such as mpi4py's MPI.COMM_WORLD."""

    def py2f(self) -> int: ...


class _Latest(threading.local):
    run: _core.Run | None = None
    unsaved_after: BaseException | None = None  # what ended the run, if no folder has its result


_latest = _Latest()


def solve(
    problem: ProblemSource,
    *,
    seed: int | None = None,
    precision: Precision | None = None,
    max_seconds: float | None = None,
    overrides: Overrides | None = None,
    files: Mapping[str, Any] | None = None,
    device: Literal["auto", "cpu", "cuda"] = "auto",
    threads: int = 0,
    output: StrPath | None = None,
    overwrite: bool = False,
    resume: bool = False,
    start_from: Solution | StrPath | None = None,
    progress: Callable[[Progress], bool | np.bool_ | None] | None = None,
    quiet: bool = False,
    comm: Communicator | None = None,
) -> Solution:
    """Trains on a problem: the path of a file, TOML text, or a dict with the file's keys.

    A run that falls short gives its solution with a ConvergenceWarning. After Ctrl-C or any other
    exception, `last_solution` gives the result so far.

    Args:
        seed, precision, max_seconds: Replace the problem's keys in [run].
        overrides: Replace any keys, as in {"network.width": 50} or ["network.width=50"].
        files: Tables that stand for the files that the problem names, as in {"data.csv": frame}.
        device: "auto" takes a GPU if there is one and the work repays its start.
        threads: On the CPU; 0 takes every core.
        output: A folder that gets checkpoints, and in the end the result.
        overwrite: Allows an `output` that holds an earlier result.
        resume: Goes on from the checkpoint in `output`.
        start_from: A solution, or its folder, whose weights training starts from.
        progress: Called often, on this thread. Returning False ends the run.
        quiet: Shows neither progress nor notes. Warnings remain.
        comm: An mpi4py communicator, whose ranks all make this call and share the run. Each gets
            the solution; rank 0 alone reports progress and writes to `output`.
    """
    if comm is not None and not hasattr(comm, "py2f"):
        raise TypeError("comm is an mpi4py communicator, such as MPI.COMM_WORLD")
    ranks = _core.Ranks() if comm is None else _core.Ranks.of_communicator(comm.py2f())

    def prepare() -> _core.Run:
        start = None
        if ranks.is_first:
            _check_arguments(output, overwrite, resume, progress)
            start = _model_of(start_from)
        run_keys = {"seed": seed, "precision": precision, "max_seconds": max_seconds}
        return _core.Run(
            build(problem, overrides, files, run_keys),
            device=as_choice(device, _core.Device, "device"),
            threads=as_whole(threads, "threads"),
            output=output,
            overwrite=bool(overwrite),
            resume=bool(resume),
            start_from=start,
            ranks=ranks,
        )

    run = ranks.together(prepare)
    _latest.run, _latest.unsaved_after = run, None
    try:
        solution = _execute(run, progress, Display() if quiet else choose_display())
        _announce_shortfall(solution)
    except BaseException as error:
        if run.solution is not None:
            saved = f", which is saved in {output}" if run.is_saved else ""
            error.add_note(f"jetpinn.last_solution() gives the result so far{saved}.")
            _latest.unsaved_after = None if run.is_saved else error
        raise
    return solution


def last_solution() -> Solution | None:
    """The result of this thread's latest run, even if an exception such as Ctrl-C ended it."""
    model = _latest.run.solution if _latest.run else None
    return None if model is None else Solution(model)


def _check_arguments(
    output: StrPath | None, overwrite: bool, resume: bool, progress: object
) -> None:
    if output is None and (resume or overwrite):
        raise InputError("resume and overwrite need the folder, as in output='result'")
    if resume and overwrite:
        raise InputError("resume goes on from an earlier run and overwrite discards it; choose one")
    if progress is not None and not callable(progress):
        raise TypeError(
            "progress is a function that takes a Progress; quiet=True hides the display"
        )


def _model_of(source: Solution | StrPath | None) -> _core.Solution | None:
    if source is None:
        return None
    return (source if isinstance(source, Solution) else load(source))._model


def _execute(
    run: _core.Run, progress: Callable[[Progress], object] | None, display: Display
) -> Solution:
    def on_progress(step: int, seconds: float, optimizer: str, loss: float) -> bool:
        state = Progress(step, seconds, optimizer, loss)
        display.show(state)
        answer = progress(state) if progress else None
        return not isinstance(answer, bool | np.bool_) or bool(answer)

    try:
        return Solution(run.execute(on_progress, display.log, every_report=progress is not None))
    finally:
        display.close()


def _announce_shortfall(solution: Solution) -> None:
    verdict = solution._verdict
    assert verdict is not None
    if verdict["ending"] == "non_finite":
        raise RunError(verdict["explanation"])
    if not verdict["is_done"]:
        warnings.warn(
            f"the run did not converge ({verdict['ending']} after {verdict['steps']} steps and "
            f"{verdict['seconds']:.3f} s): {verdict['explanation']}",
            ConvergenceWarning,
            stacklevel=3,
        )


@atexit.register
def _rescue() -> None:
    """Saves the result of a script that dies of an exception from `solve`."""
    error, solution = _latest.unsaved_after, last_solution()
    is_interactive = hasattr(sys, "ps1")
    if error and solution and not is_interactive and getattr(sys, "last_value", None) is error:
        folder = tempfile.mkdtemp(prefix="jetpinn-")
        solution.save(folder)
        print(f"jetpinn: the result so far is saved in {folder}", file=sys.stderr)
