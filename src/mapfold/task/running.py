"""A task, and how it runs."""

import os
from collections.abc import Iterable
from typing import Any, NamedTuple

from mapfold.plan.stages import Step
from mapfold.storage.runs import Run
from mapfold.task.calling import Calls
from mapfold.task.counters import Tally
from mapfold.task.shuffle import Grouper
from mapfold.task.sinks import RunSink, Sink, Writer
from mapfold.task.sources import KeyRange, Source


class Task(NamedTuple):
    """It pickles, and it can be run again alone. `native` says whether its functions may be compiled."""

    source: Source
    step: Step
    sink: Sink
    native: bool = False


class Progress(NamedTuple):
    """What a pass over a source did. `rest` is what it left, if a deadline stopped it."""

    records: int
    native_records: int = 0
    rest: Source | None = None


class Result(NamedTuple):
    """`output` is what the sink gives. `only_ints` is false once a shuffled value is anything else."""

    output: list[Any]
    progress: Progress
    counters: dict[str, int]
    only_ints: bool


class SharedStateChanged(Exception):
    """A worker's copy of a function's captured state changed, so the stage must run in the driver."""


def run_task(task: Task, deadline: float | None = None) -> Result:
    """Run a task in this process, stopping early once `time.monotonic` passes `deadline`."""
    tally = Tally()
    writer = task.sink.open()
    with tally.active():
        progress = _apply(task, writer, tally, deadline)
        output: list[Any] = writer.finish()
        if isinstance(task.sink, RunSink) and task.sink.combiner:
            output = _combine(output, task._replace(step=task.sink.combiner), tally)
    return Result(output, progress, tally.counters, isinstance(writer, Grouper) and writer.only_ints)


def run_in_worker(task: Task) -> Result:
    """Run a task on a copy of the driver's state, and check that nothing was written to the copy."""
    from mapfold.compiler.effects import state_digest

    combiner = task.sink.combiner if isinstance(task.sink, RunSink) else None
    functions = [step.function for step in (task.step, combiner) if step]
    before = list(map(state_digest, functions))
    result = run_task(task)
    if list(map(state_digest, functions)) != before:
        raise SharedStateChanged
    return result


def _apply(task: Task, writer: Writer, tally: Tally, deadline: float | None = None) -> Progress:
    """Pass the task's source through its function into `writer`. This is where a tier is chosen."""
    return interpret(task, writer, deadline)


def interpret(task: Task, writer: Writer, deadline: float | None = None) -> Progress:
    """The CPython tier."""
    records = 0
    for batch, resume in task.source.batches():
        calls = Calls(task.step, batch, deadline)
        calls.feed(writer.write)
        records += calls.started
        if calls.stopped_early:
            return Progress(records, rest=resume(calls.started, calls.record[0]))
    return Progress(records)


def _combine(runs: Iterable[Run], task: Task, tally: Tally) -> list[Any]:
    """Replace runs with what the combiner, which is `task`'s function, makes of each."""
    writer = task.sink.open()
    paths = set()
    for run in runs:
        _apply(task._replace(source=KeyRange([run])), writer, tally)
        paths.add(run.path)
    for path in paths:
        os.unlink(path)
    return writer.finish()
