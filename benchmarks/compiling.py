"""Compiling from an empty cache, beside another release in the same run.

    python -m benchmarks.compiling OTHER_CHECKOUT [--json]

Both run on this Python and its libraries. Start-up from a warm cache is `latency ready`.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.rows import row, show

JOBS = {
    "the first start": ["-c", "import skel_action_ros as s; s.Recognizer.load()"],
    "all kernels": ["-m", "skel_action_ros", "warm"],
}


def cpu_seconds():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def seconds(checkout, arguments):
    """On the clock, and of CPU in all processes."""
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache, "PYTHONPATH": str(checkout)}
        command, clock, cpu = [sys.executable, *arguments], time.monotonic(), cpu_seconds()
        subprocess.run(command, cwd=checkout, env=environment, check=True, capture_output=True)
        return time.monotonic() - clock, cpu_seconds() - cpu


def compared(other):
    for job, arguments in JOBS.items():
        ours, theirs = (seconds(c, arguments) for c in (Path(__file__).parents[1], other))
        yield row(f"compiling, {job}", ours[0], theirs[0], "s", "0.5")
        yield row(f"compiling, {job}, CPU", ours[1], theirs[1], "s")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("other", type=Path, help="a checkout of the release to compare with")
    parser.add_argument("--json", action="store_true", help="print one object a row")
    arguments = parser.parse_args()
    if not (arguments.other / "skel_action_ros" / "jit.py").is_file():
        parser.error(f"{arguments.other} is no checkout of skel_action_ros")
    show(compared(arguments.other.resolve()), arguments.json)


if __name__ == "__main__":
    main()
