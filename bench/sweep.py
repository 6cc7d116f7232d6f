"""The cost of each feature by phase, and of the same work through each interface.

Times are processor milliseconds on one thread. The runs take a few fixed steps, so a figure far
above the plain problem's shows where to profile. "Start" ends with the first Adam step. "End" holds
the verdict, the last checkpoint and any later windows. "Save" includes the report.

Python is timed if this interpreter can import jetpinn.
"""

import argparse
import importlib.util
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from features import inputs
from markdown_table import markdown_table
from paths import ROOT

Seconds = dict[str, float]


def output_of(command: list[str | Path], folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed: {done.stderr}")
    return done.stdout


def phases_of(command: list[str | Path], folder: Path) -> Seconds:
    lines = (line.split("\t") for line in output_of(command, folder).splitlines())
    return {phase: float(seconds) for phase, seconds in lines}


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def command_line(jetpinn: Path, folder: Path) -> Seconds:
    """Each figure includes the start-up."""
    solve = "solve p.toml -o out --overwrite --device=cpu --threads=1"
    commands = {
        "Start-up": "--version",
        "A million rows from CSV": "check rows.toml",
        "Solve and save": solve,
        "The same, with every checkpoint": f"{solve} --checkpoint-seconds=0",
        "Load": "eval out point.csv",
        "A million points, CSV to CSV": "eval out rows.csv",
    }
    seconds = {}
    for phase, words in commands.items():
        before = children_seconds()
        output_of([jetpinn, *words.split()], folder)
        seconds[phase] = children_seconds() - before
    return seconds


def interfaces(programs: Path, folder: Path) -> dict[str, Seconds]:
    inputs.write_problem(folder / "rows.toml", inputs.MILLION_ROWS)
    stages = "[{ steps = 10 }, { optimizer = 'lm', steps = 4 }]"
    inputs.write_problem(folder / "p.toml", {"train": stages})
    inputs.write_lines(folder / "point.csv", ["x,t", "0.5,0.5"])
    seconds = {
        name: phases_of([programs / "jetpinn_phases", name], folder) for name in ("C++", "C")
    }
    if importlib.util.find_spec("jetpinn"):
        script = ROOT / "bench/features/phases.py"
        # It starts here, since PYTHONPATH may be relative.
        seconds["Python"] = phases_of([sys.executable, script, folder], Path.cwd())
    return seconds | {"Command": command_line(programs / "jetpinn", folder)}


def feature(name: str, programs: Path, folder: Path) -> Seconds:
    inputs.write_problem(folder / "p.toml", inputs.FEATURES[name])
    seconds = phases_of([programs / "jetpinn_phases", "feature"], folder)
    del seconds["Start-up"]
    return seconds


def table(corner: str, rows: dict[str, Seconds]) -> str:
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    cells = [
        [name, *(f"{1000 * row[column]:.0f}" if column in row else "" for column in columns)]
        for name, row in rows.items()
    ]
    return markdown_table([corner, *columns], cells)


def transposed(rows: dict[str, Seconds]) -> dict[str, Seconds]:
    columns: dict[str, Seconds] = {}
    for name, row in rows.items():
        for column, seconds in row.items():
            columns.setdefault(column, {})[name] = seconds
    return columns


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("words", nargs="*", help="only the features whose names have one of these")
    arguments = parser.parse_args()
    programs = arguments.build.resolve() / "bin"
    names = [n for n in inputs.FEATURES if any(word in n for word in arguments.words or [""])]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        inputs.write_tables(folder)
        print(table("Feature", {name: feature(name, programs, folder) for name in names}))
        if not arguments.words:
            print("\n" + table("Work", transposed(interfaces(programs, folder))))


if __name__ == "__main__":
    main()
