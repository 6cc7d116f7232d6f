"""The tables of Runge-Kutta steps, time windows and identification."""

import csv
from collections.abc import Mapping

from known_values import BURGERS_COEFFICIENTS, KDV_COEFFICIENTS
from paths import ALLEN_CAHN_GRID, BURGERS_GRID, EXAMPLES, KDV_GRID
from reproduction import discrete_settings as settings
from reproduction.model import Cell, Table
from solves.checks import Coefficient
from solves.run import Overrides

ALLEN_CAHN_STEP = "published/allen_cahn_rnn"
SEEDS = (0,)

# The PIARNN paper's errors by number of stages: the RNN with a schedule, the RNN and the MLP.
PUBLISHED_ADAM = {
    2: (2.4e-1, 3.5e-1, 1.0),
    4: (2.5e-1, 6.6e-1, 7.3e-1),
    8: (2.5e-1, 2.5e-1, 1.3),
    16: (2.3e-1, 2.3e-1, 9.2e-1),
    32: (3.0e-1, 2.6e-1, 1.3),
    64: (1.3e-1, 2.6e-1, 2.8e-1),
    100: (9.3e-1, 2.9e-1, 1.2),
}
PUBLISHED_LBFGS = {
    2: (2.2e-1, 3.9e-1, 1.3),
    4: (6.0e-2, 1.0e-1, 1.6e-2),
    8: (8.2e-3, 1.9e-2, 5.7e-2),
    16: (2.2e-2, 1.4e-2, 5.6e-2),
    32: (1.1e-2, 6.0e-3, 2.3e-1),
    64: (1.6e-1, 6.4e-3, 5.2e-3),
    100: (4.2e-2, 4.7e-3, 6.99e-3),
}


def recurrent(kind: str, stages: int) -> Overrides:
    readout, _ = settings.STAGES[stages]
    return {"network.kind": kind, **settings.RNN_SIZE, "network.readout": readout}


def columns(stages: int, with_lbfgs: bool) -> dict[str, Overrides]:
    _, steps = settings.STAGES[stages]
    antisymmetric = recurrent("antisymmetric_rnn", stages)
    set_ups = {
        "antisymmetric, scheduled": (antisymmetric, settings.SCHEDULED_ADAM, steps),
        "antisymmetric, constant": (antisymmetric, settings.ADAM, steps),
        "MLP": (settings.MLP, settings.ADAM, settings.MLP_LBFGS_STEPS),
        "plain RNN": (recurrent("rnn", stages), settings.ADAM, steps),
    }
    overrides: dict[str, Overrides] = {}
    for name, (network, adam, count) in set_ups.items():
        lbfgs = {"optimizer": "lbfgs", "steps": count, "history": settings.LBFGS_HISTORY}
        train = [adam, lbfgs] if with_lbfgs else [adam]
        overrides[name] = {"time.stages": stages, **network, "train": train}
    return overrides


def label(stages: int) -> str:
    return f"q={stages}"


READOUTS = {"RNNs' readout": {label(q): readout for q, (readout, _) in settings.STAGES.items()}}


def exact_step_errors() -> dict[str, str]:
    lines = (EXAMPLES / "data" / "allen_cahn_step_errors.csv").read_text().splitlines()
    return {
        label(int(row["stages"])): f"{float(row['error']):.1e}" for row in csv.DictReader(lines)
    }


def piarnn(published: Mapping[int, tuple[float, ...]], with_lbfgs: bool) -> Table:
    rows = {
        label(stages): {
            name: Cell(ALLEN_CAHN_STEP, overrides, published=figure)
            for (name, overrides), figure in zip(
                columns(stages, with_lbfgs).items(), (*figures, None), strict=True
            )
        }
        for stages, figures in published.items()
    }
    notes = {"exact step": exact_step_errors(), **READOUTS}
    if with_lbfgs:
        notes["RNNs' L-BFGS steps"] = {label(q): str(n) for q, (_, n) in settings.STAGES.items()}
    caption = (
        f"Relative L2 error of the Allen-Cahn step after {settings.ADAM['steps']} steps of Adam"
        f"{' and then L-BFGS' if with_lbfgs else ''}. In brackets: the PIARNN paper, whose readout "
        "is shared. The exact step solves the stage equations to rounding."
    )
    return Table(caption, rows, notes=notes, mean=True, seeds=SEEDS)


PARAMETERS = Table(
    "The number of parameters of each network in the two tables.",
    {
        label(stages): {
            name: Cell(ALLEN_CAHN_STEP, overrides, "parameters", style=",")
            for name, overrides in columns(stages, with_lbfgs=False).items()
        }
        for stages in settings.STAGES
    },
    notes=READOUTS,
    seeds=SEEDS,
)


def error_and_size(problem: str, overrides: Overrides, published: float | None) -> dict[str, Cell]:
    return {
        "error": Cell(problem, overrides, published=published),
        "parameters": Cell(problem, overrides, "parameters", style=","),
    }


LM_LABEL = (
    f"Allen-Cahn step, q={settings.RNN_UNDER_LM['time.stages']}, antisymmetric RNN under LM, "
    f"{settings.RNN_UNDER_LM['network.readout']} readout"
)

STEPS = Table(
    f"Relative L2 error, for the windows over all of {ALLEN_CAHN_GRID.name}. In brackets: Raissi "
    "et al. for Burgers, and the PIARNN paper's best at any number of stages.",
    {
        "Burgers, q=500": error_and_size(
            "published/burgers_discrete",
            {
                "data.0.file": str(BURGERS_GRID),
                "reference.file": str(BURGERS_GRID),
                **settings.DISCRETE_BURGERS,
            },
            8.2e-4,
        ),
        "Allen-Cahn, four windows": error_and_size(
            "allen_cahn_windows",
            {"reference.file": str(ALLEN_CAHN_GRID), **settings.ALLEN_CAHN_WINDOWS},
            None,
        ),
        LM_LABEL: error_and_size(ALLEN_CAHN_STEP, settings.RNN_UNDER_LM, 4.7e-3),
    },
    seeds=SEEDS,
)


def identified(
    equation: str,
    overrides: Overrides,
    checks: tuple[Coefficient, ...],
    published: tuple[float, ...],
) -> dict[str, dict[str, Cell]]:
    problem = f"{equation.lower()}_identification"
    return {
        f"{equation}, {check.name}, truly {check.truth:.8g}": {
            "found": Cell(problem, overrides, check.name, theirs, ".8g", checks)
        }
        for check, theirs in zip(checks, published, strict=True)
    }


IDENTIFICATION = Table(
    "Coefficients from data without noise. In brackets: Raissi et al.",
    {
        **identified(
            "Burgers",
            {"data.0.file": str(BURGERS_GRID), **settings.BURGERS_IDENTIFICATION},
            BURGERS_COEFFICIENTS,
            (0.99915, 0.0031794),
        ),
        **identified(
            "KdV",
            {
                "data.0.file": str(KDV_GRID),
                "data.1.file": str(KDV_GRID),
                **settings.KDV_IDENTIFICATION,
            },
            KDV_COEFFICIENTS,
            (1.0, 0.0025002),
        ),
    },
    seeds=SEEDS,
)

TABLES = {
    "piarnn-adam": piarnn(PUBLISHED_ADAM, with_lbfgs=False),
    "piarnn-lbfgs": piarnn(PUBLISHED_LBFGS, with_lbfgs=True),
    "piarnn-parameters": PARAMETERS,
    "steps": STEPS,
    "identification": IDENTIFICATION,
}
