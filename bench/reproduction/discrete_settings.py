"""How the runs of discrete_tables.py are trained. All that can be tuned is here."""

from typing import Any

from solves.run import Overrides

# Every column gets the same optimisers, in fp64.
ADAM: dict[str, Any] = {"optimizer": "adam", "steps": 1000, "learning_rate": 1e-3}
SCHEDULED_ADAM = {**ADAM, "learning_rate": 1e-2, "decay": {"rate": 0.1, "every": 500}}
LBFGS_HISTORY = 200

# By the number of stages: the recurrent networks' readout, and the steps of L-BFGS.
STAGES = {
    2: ("shared", 5000),  # these stage equations are never solved, and more steps drift further
    4: ("shared", 20000),
    8: ("shared", 20000),
    16: ("per_stage", 8000),
    32: ("per_stage", 10000),
    64: ("per_stage", 10000),
    100: ("per_stage", 10000),
}

RNN_SIZE: Overrides = {"network.depth": 2, "network.width": 32}
# From 1.5 to 3 times the parameters of the antisymmetric RNN with a shared readout.
MLP: Overrides = {"network": {"kind": "mlp", "depth": 4, "width": 32}}
MLP_LBFGS_STEPS = 30000  # more than any RNN's, since they cost far less

# For the rows of the table "steps". Where these are empty, the default strategy trains.
DISCRETE_BURGERS: Overrides = {
    "network": {"depth": 4, "width": 10, "readout": "shared"},
    "sampling": {},
    "data.0.weight": 1,
    "train": [{"optimizer": "lm", "steps": 70}],
}
RNN_UNDER_LM: Overrides = {
    "time.stages": 8,
    "network.width": 20,
    "network.readout": "shared",
    "sampling.interior": 200,
    "data.0.weight": 1,
    "train": [{"optimizer": "lm", "steps": 300}],
}
ALLEN_CAHN_WINDOWS: Overrides = {
    "network": {"width": 12, "depth": 5},
    "train": [{"optimizer": "lm", "steps": 60}],
}
BURGERS_IDENTIFICATION: Overrides = {}
KDV_IDENTIFICATION: Overrides = {}
