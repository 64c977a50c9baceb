"""Tries freshly seeded random programs for a time: `python tests/fuzzing/long_run.py SECONDS`.

It goes on past a difference, a crash or a hang, and leaves each such program in the folder that it names.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean


def main(seconds):
    deadline = time.monotonic() + seconds
    folder = tempfile.mkdtemp(prefix="mapfold-finds-")
    shares = []
    while (left := deadline - time.monotonic()) > 0:
        command = [sys.executable, "-m", "fuzzing.trials", folder, str(left)]
        done = subprocess.run(command, cwd=Path(__file__).parents[1], stdout=subprocess.PIPE)
        shares += map(float, done.stdout.split())
        if done.returncode and not os.listdir(folder):
            sys.exit("the trials could not start")
    print(f"{len(shares)} programs agreed; {mean(shares or [0]):.0%} of their calls ran natively")
    if finds := os.listdir(folder):
        sys.exit(f"{len(finds)} did not: see {folder}")
    os.rmdir(folder)


if __name__ == "__main__":
    main(float(sys.argv[1]))
