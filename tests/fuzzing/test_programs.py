"""Random programs give CPython's values, types and exceptions.

For a long, freshly seeded run, set `MAPFOLD_FUZZ_SECONDS`:

    MAPFOLD_FUZZ_SECONDS=1800 pytest tests/fuzzing/test_programs.py

It goes on past a difference, a crash or a hang, and leaves each such program in the folder that it names.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import mean

import pytest
from fuzzing.programs import programs, rows
from fuzzing.trials import native_share
from hypothesis import Phase, given, settings

SECONDS = float(os.environ.get("MAPFOLD_FUZZ_SECONDS", 0))


def test_random_programs_agree_with_cpython_and_mostly_run_natively():
    shares = []

    @settings(max_examples=5, phases=[Phase.generate])
    @given(programs, rows)
    def trial(source, arguments):
        shares.append(native_share(source, arguments))

    trial()
    assert mean(shares) > 0.5


@pytest.mark.skipif(not SECONDS, reason="MAPFOLD_FUZZ_SECONDS is not set")
def test_a_long_run_finds_nothing(tmp_path):
    deadline = time.monotonic() + SECONDS
    shares = []
    while (left := deadline - time.monotonic()) > 0:
        command = [sys.executable, "-m", "fuzzing.trials", tmp_path, str(left)]
        done = subprocess.run(command, cwd=Path(__file__).parents[1], stdout=subprocess.PIPE)
        shares += map(float, done.stdout.split())
    assert not os.listdir(tmp_path), f"see the programs in {tmp_path}"
    assert mean(shares) > 0.5
