"""Three ranks run this together; `python -m mpi4py` ends them all if one fails."""

import tempfile
from pathlib import Path

import numpy as np
import pytest
from mpi4py import MPI

import jetpinn

PROBLEM = {
    "fields": "u",
    "equations": "u_t = -2*u",
    "conditions": {"on": "t = 0", "equations": "u = 1"},
    "domain": {"t": [0, 1]},
}
world = MPI.COMM_WORLD

with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch) / "out"
    solution = jetpinn.solve(PROBLEM, comm=world, output=folder, device="cpu", quiet=True)
    t = np.linspace(0, 1, 9)
    assert np.max(np.abs(solution.eval("u", t=t) - np.exp(-2 * t))) < 1e-6
    assert solution.summary["ranks"] == 3
    assert (folder / "model.safetensors").exists() == (world.rank == 0)

    with pytest.raises(jetpinn.InputError, match="already holds a result"):
        jetpinn.solve(PROBLEM, comm=world, output=folder, quiet=True)
    # What fails on one rank must be raised on all, or the others would wait for ever.
    with pytest.raises(jetpinn.InputError if world.rank == 1 else jetpinn.RunError, match="absent"):
        jetpinn.solve("absent.toml" if world.rank == 1 else PROBLEM, comm=world, quiet=True)
    with pytest.raises(ZeroDivisionError if world.rank == 0 else jetpinn.RunError, match="by zero"):
        jetpinn.solve(PROBLEM, comm=world, progress=lambda _: 1 / 0, quiet=True)
    assert jetpinn.solve(PROBLEM, comm=world, start_from=folder, quiet=True).converged

    with pytest.raises(TypeError, match="mpi4py"):
        jetpinn.solve(PROBLEM, comm=0)
