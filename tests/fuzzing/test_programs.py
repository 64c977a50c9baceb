"""Random programs give CPython's values, types and exceptions. `long_run.py` tries many more."""

from statistics import mean

import pytest
from fuzzing.programs import programs, rows
from fuzzing.trials import native_share
from hypothesis import Phase, given, settings


@pytest.mark.thorough
def test_random_programs_agree_with_cpython_and_mostly_run_natively():
    shares = []

    @settings(max_examples=5, phases=[Phase.generate])
    @given(programs, rows)
    def trial(source, arguments):
        shares.append(native_share(source, arguments))

    trial()
    assert mean(shares) > 0.5
