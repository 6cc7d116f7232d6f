"""Where the benchmarks find their files."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BINARIES = ROOT / "build" / "bin"
EXAMPLES = ROOT / "examples"
SHARED = ROOT.parent / "shared"


def published_grid(name: str, ours: Path) -> Path:
    """Raissi's solutions are not ours to ship; they are used if they lie beside the repository."""
    theirs = SHARED / "reference" / name
    return theirs if theirs.exists() else ours


BURGERS_GRID = published_grid("burgers.csv", EXAMPLES / "burgers_exact.csv")
ALLEN_CAHN_GRID = published_grid("allen_cahn.csv", EXAMPLES / "data" / "allen_cahn.csv")
KDV_GRID = published_grid("kdv.csv", EXAMPLES / "data" / "kdv.csv")
