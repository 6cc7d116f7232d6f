"""What phases.cpp does for C and C++, through the Python package. Usage: phases.py FOLDER"""

import os
import sys
import time

import numpy as np

import jetpinn


def main() -> None:
    os.chdir(sys.argv[1])
    start = 0.0

    def lap(phase: str) -> None:
        nonlocal start
        print(f"{phase}\t{time.process_time() - start}")
        start = time.process_time()

    lap("Start-up")
    x, t = np.random.default_rng(0).random((2, 1_000_000))
    start = time.process_time()
    jetpinn.check("rows.toml")
    lap("A million rows from CSV")
    jetpinn.check("rows.toml", files={"rows.csv": {"x": x, "t": t, "u": x}})
    lap("A million rows from memory")
    jetpinn.solve("p.toml", device="cpu", threads=1, quiet=True).save("out", overwrite=True)
    lap("Solve and save")
    solution = jetpinn.load("out")
    lap("Load")
    for k in range(1000):
        solution.eval("u", x=x[k], t=t[k])
    lap("1,000 single points")
    solution.eval("u", x=x, t=t)
    lap("A million points")


if __name__ == "__main__":
    main()
