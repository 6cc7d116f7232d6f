"""The tables in continuous time, as data."""

from known_values import CAVITY
from paths import BURGERS_GRID
from reproduction.model import Cell, Table
from solves.checks import WORST, Check
from solves.run import Overrides

# The rule that jetpinn uses when [weighting] names none. Runs without a rule of their own are
# stored as runs of this one, so nothing is run while the library disagrees.
DEFAULT_RULE = "preprint"

RULES: dict[str, Overrides] = {
    name: {
        "weighting.statistic": statistic,
        "weighting.weighted": weighted,
        "weighting.alpha": alpha,
        "weighting.every": 10,
    }
    for name, statistic, weighted, alpha in (
        ("talk", 0.05, False, 0.9),
        ("preprint", "mean", False, 0.9),
        ("code", "mean", True, 0.1),
    )
}

MLP: Overrides = {"network.kind": "mlp"}
FIXED: Overrides = {"weighting.method": "fixed"}
METHODS: dict[str, Overrides] = {"M1": {**MLP, **FIXED}, "M2": MLP, "M3": FIXED, "M4": {}}
METHOD_KEY = "M1 is plain, M2 annealed, M3 gated and M4 both."


def network(depth: int, width: int) -> Overrides:
    return {"network.depth": depth, "network.width": width}


BURGERS = Table(
    f"Relative L2 error against {BURGERS_GRID.name}. In brackets: Raissi et al., one run.",
    {
        "Burgers 8x20": {
            precision: Cell(
                "published/burgers",
                {"run.precision": precision, "reference.file": str(BURGERS_GRID)},
                published=published,
            )
            for precision, published in (("f32", 6.7e-4), ("f64", None))
        }
    },
)

PUBLISHED_HELMHOLTZ = {
    (3, 30): (2.44e-1, 3.98e-2, 5.31e-2, 2.56e-3),
    (3, 50): (1.06e-1, 1.58e-2, 2.46e-2, 1.81e-3),
    (3, 100): (9.07e-2, 2.39e-3, 1.17e-2, 1.28e-3),
    (5, 30): (2.47e-1, 8.91e-3, 4.12e-2, 1.96e-3),
    (5, 50): (1.40e-1, 8.08e-3, 1.97e-2, 1.86e-3),
    (5, 100): (1.15e-1, 3.25e-3, 1.08e-2, 1.22e-3),
    (7, 30): (3.10e-1, 7.86e-3, 3.17e-2, 1.98e-3),
    (7, 50): (1.98e-1, 3.66e-3, 2.37e-2, 1.54e-3),
    (7, 100): (8.14e-2, 2.57e-3, 9.36e-3, 1.40e-3),
}

HELMHOLTZ = Table(
    f"Relative L2 error. {METHOD_KEY} In brackets: Wang and Perdikaris's talk, means of 10 runs.",
    {
        f"{depth}x{width}": {
            method: Cell(
                "published/helmholtz", {**network(depth, width), **overrides}, published=published
            )
            for (method, overrides), published in zip(METHODS.items(), figures, strict=True)
        }
        for (depth, width), figures in PUBLISHED_HELMHOLTZ.items()
    },
    ratio=("M1", "M4"),
)


def plain_and_both(
    problem: str,
    figure: str,
    published: tuple[float | None, float | None] = (None, None),
    style: str = ".2e",
    overrides: Overrides | None = None,
    checks: tuple[Check, ...] = (),
) -> dict[str, Cell]:
    return {
        method: Cell(
            problem, {**METHODS[method], **(overrides or {})}, figure, theirs, style, checks
        )
        for method, theirs in zip(("M1", "M4"), published, strict=True)
    }


# The published learning rate leaves Klein-Gordon undertrained.
FASTER: Overrides = {"train.0.learning_rate": 1e-2, "train.0.decay.rate": 0.87}

PROBLEMS = Table(
    "Relative L2 error; for the cavity, its centreline extrema and their worst relative error. "
    "In brackets: the talk's plain and improved figures (for Poisson it improved by annealing "
    "alone), and Botella and Peyret's extrema.",
    {
        "Poisson": plain_and_both("published/poisson", "u", (0.10, 5e-3)),
        "Klein-Gordon": plain_and_both("published/klein_gordon", "u", (6.7e-2, 1e-3)),
        "Klein-Gordon, faster rate": plain_and_both(
            "published/klein_gordon", "u", overrides=FASTER
        ),
        "Cavity, worst error": plain_and_both("published/cavity", WORST, checks=CAVITY),
        "Restated cavity, worst error": plain_and_both(
            "published/cavity_restated", WORST, checks=CAVITY
        ),
        **{
            f"Restated cavity, {known.name}": plain_and_both(
                "published/cavity_restated", known.name, (known.truth,) * 2, ".5f", checks=CAVITY
            )
            for known in CAVITY
        },
    },
)


def under_each_rule(
    problem: str, overrides: Overrides, figure: str = "u", checks: tuple[Check, ...] = ()
) -> dict[str, Cell]:
    return {
        name: Cell(
            problem,
            overrides if name == DEFAULT_RULE else {**overrides, **rule},
            figure,
            checks=checks,
        )
        for name, rule in RULES.items()
    }


RULE_COMPARISON = Table(
    f"M4's error under each annealing rule, applied every 10 steps. The default is {DEFAULT_RULE}.",
    {
        "Poisson": under_each_rule("published/poisson", {}),
        "Helmholtz 3x50": under_each_rule("published/helmholtz", network(3, 50)),
        "Klein-Gordon, faster rate": under_each_rule("published/klein_gordon", FASTER),
        "Restated cavity, worst error": under_each_rule(
            "published/cavity_restated", {}, WORST, CAVITY
        ),
    },
)

TIMED_STEPS = 10000

OVERHEAD = Table(
    f"Seconds for {TIMED_STEPS} steps of Helmholtz 5x50 on one thread, one run at a time.",
    {
        kind: {
            method: Cell(
                "published/helmholtz",
                {"network.kind": kind, "weighting.method": method, "train.0.steps": TIMED_STEPS},
                "seconds",
                style=".2f",
            )
            for method in ("fixed", "annealing")
        }
        for kind in ("mlp", "gated")
    },
    ratio=("annealing", "fixed"),
)

TABLES = {
    "burgers": BURGERS,
    "helmholtz": HELMHOLTZ,
    "problems": PROBLEMS,
    "rules": RULE_COMPARISON,
    "overhead": OVERHEAD,
}
