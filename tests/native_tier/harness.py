"""Runs whole jobs with their tasks in this process, where a test can see which tier took each stage."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from mapfold.engines.driver import Driver
from mapfold.engines.local import LocalEngine
from mapfold.engines.options import Options
from mapfold.storage.scratch import scratch_folder
from mapfold.task.running import run_task
from mapfold.task.sinks import RecordSink, TextSink


class InProcessEngine(LocalEngine):
    def __init__(self):
        super().__init__(Options(shows_progress=False), "")
        self.rounds = []

    def run(self, tasks):
        self.rounds.append((tasks[0], results := []))
        results += map(run_task, tasks)
        return results


class Ran(NamedTuple):
    """`native` and `interpreted` count records by role. `rounds` has a task and the results of each try."""

    output: list | bytes
    counters: dict
    native: Counter
    interpreted: Counter
    rounds: list


def run(dataset, to="records", **options):
    engine = InProcessEngine()
    with scratch_folder(None) as scratch:
        driver = Driver(Options(**{"native": True, "workers": 2, "patience": 0} | options), scratch, engine)
        if to == "text":
            parts = driver.run(dataset._plan, TextSink(scratch))
            output = b"".join(Path(part).read_bytes() for part in parts)
        else:
            pages = driver.run(dataset._plan, RecordSink(scratch))
            output = [pair for page in pages for pair in page.load()]
    native, interpreted = Counter(), Counter()
    for task, results in engine.rounds:
        for result in results:
            native[task.step.role] += result.progress.native_records
            interpreted[task.step.role] += result.progress.records - result.progress.native_records
    return Ran(output, driver.report().counters, +native, +interpreted, engine.rounds)


def on_both_tiers(dataset, to="records", **options):
    """The native run, whose output, types and counters must be the CPython tier's."""
    ran, plain = run(dataset, to, **options), run(dataset, to, **options | {"native": False})
    # One by one, since a difference between two long lists takes minutes to show.
    for ours, theirs in zip(*(_items(each.output) for each in (ran, plain)), strict=True):
        assert repr(ours) == repr(theirs)
    assert ran.counters == plain.counters and not plain.native
    return ran


def _items(output):
    return output.split(b"\n") if isinstance(output, bytes) else output


def stumble(number=1):
    """Gives the number back, by a way on which native code bails out unless it is zero."""
    return number * 2**62 * 4 // 4 // 2**62


def unpack(_, pair):
    yield pair
