"""What a job means, in plain Python, and helpers for tests that run jobs."""

import copy
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent

# Tests of whole jobs run once for each value of the `native` setting here.
TIERS = [False, True]
each_tier = pytest.mark.parametrize("native", TIERS)


def reference(mapper, reducer, records, order=None):
    pairs = [copy.deepcopy(tuple(pair)) for key, value in records for pair in mapper(key, value) or ()]
    if reducer is None:
        return pairs
    groups = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return [
        tuple(pair) for key in sorted(groups, key=order) for pair in reducer(key, iter(groups[key])) or ()
    ]


def lines_of(*paths):
    for path in paths:
        with open(path, encoding="utf-8-sig") as file:
            yield from ((str(path), line.removesuffix("\n")) for line in file)


def words(key, line):
    for word in line.split():
        yield word, 1


def total(key, values):
    yield key, sum(values)


def collect(key, values):
    yield key, list(values)


def echo(key, value):
    yield key, value


def saved_text(folder):
    return "".join(part.read_bytes().decode() for part in sorted(Path(folder).glob("part-*")))


def ran_on_its_tier(report, native):
    return report.native_records == (report.records if native else 0)


def shared_data(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"{path} is absent")
    return path


def python(*arguments, cwd=None, stdin=b"", **environment):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, input=stdin, env=os.environ | environment, capture_output=True, timeout=120
    )
