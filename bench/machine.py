"""What the timings were taken on."""

import os
import platform
import re
import subprocess
from pathlib import Path

CORES = len(os.sched_getaffinity(0))

# The peers allocate their large temporaries at every step. By default glibc hands those back to
# the kernel each time, and the page faults would be counted against them.
PEER_ENVIRONMENT = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**40), **os.environ}


def hardware(device: str) -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    processor = f"{CORES} cores of {model[1] if model else platform.machine()}"
    if device == "cpu":
        return processor
    query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    gpus = dict.fromkeys(subprocess.check_output(query, text=True).splitlines())
    return f"{' or '.join(gpus)}, with {processor}"
