"""Tries random programs against CPython. As a script, it is one process of `long_run.py`."""

import faulthandler
import os
import sys
import time
import traceback
import warnings
from pathlib import Path

from fuzzing.grammar import PRELUDE
from fuzzing.programs import EXAMPLES, programs, rows
from hypothesis import HealthCheck, Phase, given, settings
from native import Compiled

_LONGEST_TRIAL = 120


def load(source):
    namespace = {"__name__": "random_program"}
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        exec(PRELUDE + source, namespace)
    return namespace["program"]


def native_share(source, arguments):
    """Asserts that the program agrees with CPython, and gives the share of calls that ran natively."""
    compiled = Compiled.over(load(source), EXAMPLES)
    return sum(compiled.agrees(*row) for row in arguments) / len(arguments)


def explore(folder, seconds):
    """A program is in the folder while it is tried, so one that crashes or hangs stays there too."""
    deadline = time.monotonic() + seconds

    @settings(database=None, deadline=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(programs, rows)
    def trial(source, arguments):
        if time.monotonic() > deadline:
            return
        find = folder / f"{time.time_ns()}-{os.getpid()}.py"
        find.write_text(f"{source}\n# Python {sys.version.split()[0]}\nROWS = {arguments!a}\n", "utf-8")
        with find.open("a", encoding="utf-8") as report:
            faulthandler.enable(report)
            faulthandler.dump_traceback_later(_LONGEST_TRIAL, exit=True, file=report)
            try:
                print(f"{native_share(source, arguments):.2f}", flush=True)
            except Exception:
                traceback.print_exc(limit=-6, file=report)
            else:
                find.unlink()
            faulthandler.cancel_dump_traceback_later()

    while time.monotonic() < deadline:
        trial()


if __name__ == "__main__":
    explore(Path(sys.argv[1]), float(sys.argv[2]))
