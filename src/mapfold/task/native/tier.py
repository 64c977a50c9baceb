"""Runs a task's kernel over its source, and replays each record on which it bails out."""

from contextlib import closing
from itertools import islice
from time import perf_counter
from typing import NamedTuple

from mapfold.compiler.execution import Execution, Fields
from mapfold.compiler.kernels import Kernel
from mapfold.plan.stages import Step
from mapfold.runtime.counters import Tally
from mapfold.runtime.kernels import state
from mapfold.task.calling import replay
from mapfold.task.native.choosing import Shapes, kernel_for, obstacle, sampled_shapes
from mapfold.task.native.feeds import Single, merge_kernel, stretches
from mapfold.task.native.outlets import counter_table, outlet_for
from mapfold.task.native.tables import table_kernel
from mapfold.task.sinks import RunSink, Sink, Writer
from mapfold.task.sources import Batch, KeyRange, Source, TextSource

# What a replay costs beyond the function itself, and the least that CPython spends on any record.
_SECONDS_PER_BAIL_OUT = 10e-6
_LEAST_SECONDS_PER_RECORD = 0.3e-6
# Time that bail-outs may waste before the task moves to CPython: a few percent of what it would take there.
_PATIENCE = 0.005
_PATIENCE_PER_BYTE = 0.5e-9

_MOST_RECOMPILES = 4
_EXAMINED_VALUES = 100_000


class Outcome(NamedTuple):
    """`rest` is left for CPython."""

    records: int
    native_records: int
    rest: Source | None


def prepare(step: Step, source: Source, sink: Sink) -> Shapes | None:
    """Compile ahead, once for all of a stage's tasks. None if its function is better left to CPython."""
    shapes = sampled_shapes(source)
    if obstacle(kernel_for(step, type(source), shapes, sink)):
        return None
    if isinstance(source, KeyRange):
        merge_kernel()
    if isinstance(sink, RunSink):
        table_kernel()
    return shapes


class NativePass:
    def __init__(self, step: Step, source: Source, shapes: Shapes, sink: Sink, tally: Tally) -> None:
        self._step, self._source, self._shapes, self._sink, self._tally = step, source, shapes, sink, tally
        self._fields = Fields(state.SIZE)
        self._recompiles = self._bail_outs = 0
        self._replay_seconds = 0.0
        self._patience = _PATIENCE + _PATIENCE_PER_BYTE * source.size

    def run(self, writer: Writer) -> Outcome:
        self._kernel = kernel_for(self._step, type(self._source), self._shapes, self._sink)
        if obstacle(self._kernel) or not (execution := Execution(self._kernel)).is_ready:
            return Outcome(0, 0, self._source)
        self._execution = execution
        block = state.COUNTERS - state.SINK
        summarises = state.SUMMARISES in self._kernel.reached or state.EMITS not in self._kernel.reached
        self._outlet = outlet_for(Fields(block, self._fields, state.SINK), writer, summarises)
        counts = state.COUNTS in self._kernel.reached
        self._counters = (
            counter_table(Fields(block, self._fields, state.COUNTERS), self._tally) if counts else None
        )
        rest = self._run_stretches()
        self._outlet.close()
        if self._counters:
            self._counters.drain()
        native = self._fields[state.RECORDS]
        return Outcome(native + self._bail_outs, native, rest)

    def _run_stretches(self) -> Source | None:
        fields = self._fields
        with closing(stretches(self._source, fields)) as feed:  # type: ignore[type-var]
            for stretch in feed:
                fields[state.CURSOR], fields[state.END] = stretch.start, stretch.end
                before = fields[state.RECORDS] + self._bail_outs
                while not self._execution.run(fields.address):
                    self._outlet.callback.check()
                    if self._counters:
                        self._counters.callback.check()
                    place = (fields[state.CURSOR], fields[state.RECORDS] + self._bail_outs - before)
                    if self._should_examine() and self._recompile_for(stretch.single(*place)):
                        continue
                    single = stretch.single(*place)
                    key = self._replay(single.batch)
                    if self._is_losing():
                        return single.resume(1, key)
                    fields[state.CURSOR] = single.following
        return None

    def _replay(self, batch: Batch) -> object:
        started = perf_counter()
        skipped = (self._fields[state.PAIRS], self._fields[state.INCREMENTS])
        key = replay(self._step, batch, self._outlet.write, self._tally, *skipped)
        self._bail_outs += 1
        self._replay_seconds += perf_counter() - started
        return key

    def _is_losing(self) -> bool:
        per_record = max(
            self._replay_seconds / self._bail_outs - _SECONDS_PER_BAIL_OUT / 2, _LEAST_SECONDS_PER_RECORD
        )
        saved = self._fields[state.RECORDS] * per_record
        return self._bail_outs * _SECONDS_PER_BAIL_OUT - saved > self._patience

    def _should_examine(self) -> bool:
        """Whether to look for a type that the sample missed: at the first bail-outs, then ever more rarely."""
        if isinstance(self._source, TextSource) or self._recompiles == _MOST_RECOMPILES:
            return False
        is_due = self._bail_outs < 8 or self._bail_outs.bit_count() == 1
        return is_due and not (self._fields[state.PAIRS] or self._fields[state.INCREMENTS])

    def _recompile_for(self, single: Single) -> bool:
        records = iter(single.batch.records)
        key, value = next(records)
        values = list(islice(value, _EXAMINED_VALUES)) if isinstance(self._source, KeyRange) else [value]
        shapes = self._shapes.covering([key] if self._shapes.keys or key is not None else [], values)
        if shapes == self._shapes:
            return False
        self._recompiles += 1
        kernel = kernel_for(self._step, type(self._source), shapes, self._sink)
        if (
            obstacle(kernel)
            or not _same_needs(kernel, self._kernel)
            or not (execution := Execution(kernel)).is_ready
        ):
            return False
        self._shapes, self._execution = shapes, execution
        return True


def _same_needs(first: Kernel, second: Kernel) -> bool:
    return all(
        (mark in first.reached) == (mark in second.reached) for mark in (state.SUMMARISES, state.COUNTS)
    )
