"""Running a plan's stages, one after another.

A small stage starts in the calling process. When the job's patience runs out, the task stops between
two records and workers take the rest, so no record is seen twice.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import pairwise
from time import monotonic
from typing import Any, NamedTuple

from mapfold.engines.budget import Budget
from mapfold.engines.decisions import early_combining, opens_debugger, reason_to_stay
from mapfold.engines.inputs import joined, open_input
from mapfold.engines.local import CannotShip, LocalEngine
from mapfold.engines.options import Options
from mapfold.engines.storing import Storing
from mapfold.plan.inputs import Input
from mapfold.plan.nodes import Node, Stored
from mapfold.plan.stages import Stage, final_stage
from mapfold.storage.keys import note_class
from mapfold.storage.runs import Run, partition_bounds
from mapfold.storage.scratch import scratch_folder, unique_path
from mapfold.task.crew import Crew
from mapfold.task.running import Result, SharedStateChanged, Task, compiled, run_task
from mapfold.task.shuffle import NotCombinable
from mapfold.task.sinks import RecordSink, RunSink, Sink
from mapfold.task.sources import KeyRange, PageSource, Source

# Spare tasks even out the workers' loads, where they add little to a shuffle: when a small input has proved
# slow, and when CPython reduces key ranges. Other tasks are large, and are evened out by their `Crew`.
_SMALL_TASKS_PER_WORKER = 4
# Records are slow if the calling process got through fewer than this before its patience ran out.
_FEW_RECORDS = 10_000


class Report(NamedTuple):
    """What a job did. `records` and `native_records` count the inputs of every mapper in it."""

    records: int
    native_records: int
    spilled_bytes: int
    retries: int
    skipped: list[Any]
    counters: dict[str, int]


class Driver:
    def __init__(self, options: Options, scratch: str, engine: LocalEngine) -> None:
        self.scratch = scratch
        self.options = options
        self.budget = Budget(options.memory, options.worker_count)
        self._engine = engine
        self._patience = options.patience
        self._records = self._native_records = self._spilled_bytes = 0
        self._counters: dict[str, int] = {}

    def run(self, plan: Node, sink: Sink) -> list[Any]:
        """Send a plan's pairs to the sink. Gives the output of its last tasks, in order."""
        return self.run_stage(final_stage(Storing(self).resolved(plan)), sink)

    def store(self, plan: Node) -> Stored:
        """The plan's pairs, in files that last at least as long as this driver."""
        storing = Storing(self)
        return storing.keep(storing.resolved(plan))

    def run_stage(self, stage: Stage, sink: Sink) -> list[Any]:
        """Run a stage and those that it needs. Gives the output of its tasks, in order."""
        sources = self.sources_of(stage)
        with self._engine.progress.stage(str(stage.step), sources):
            return self._accept(stage, self._run_tasks(stage, sources, sink))

    def run_until(
        self, stage: Stage, source: Source, sink: Sink, enough: int, patience: float
    ) -> tuple[list[Any], Source | None, float]:
        """Run a task in this process until it has `enough` pairs, or has spent any patience that it had.

        Gives its output, the rest of the source, and the seconds that it took.
        """
        started = monotonic()
        has_deadline = patience > 0 and stage.is_divisible and not opens_debugger(stage)
        result = run_task(
            self._task(stage, source, sink), started + patience if has_deadline else None, enough
        )
        return self._accept(stage, [result]), result.progress.rest, monotonic() - started

    def try_on_workers(self, stage: Stage, sources: list[Source], sink: Sink) -> list[Any] | None:
        """The output for these sources, or None if anything failed, in which case nothing has counted."""
        with suppress(Exception), self._engine.progress.stage(str(stage.step), sources):
            return self._accept(stage, self._run_on_workers(stage, sources, sink, is_slow=False))
        return None

    def stop_workers(self) -> None:
        self._engine.close()

    def report(self) -> Report:
        counters = dict(sorted(self._counters.items()))
        return Report(self._records, self._native_records, self._spilled_bytes, 0, [], counters)

    def sources_of(self, stage: Stage) -> list[Source]:
        """Open the stage's inputs, which runs the stages that it needs."""
        sources: list[Source] = []
        runs: list[Run] = []
        for origin in stage.inputs:
            if isinstance(origin, Stored):
                sources.append(PageSource.of(origin.pages, 0 if origin.numbered else None))
            elif not isinstance(origin, Stage):
                assert isinstance(origin, Input)
                sources += open_input(origin, self.scratch, self.options.worker_count, stage.step.function)
            elif shuffle := origin.shuffle:
                sink = RunSink(self.scratch, shuffle.combiner, leading_keys=shuffle.leading_keys)
                runs += self.run_stage(origin, sink)
            else:
                sources.append(PageSource.of(self.run_stage(origin, RecordSink(self.scratch))))
        if runs:
            bounds = partition_bounds(runs) if stage.is_partitioned else [None]
            sources += (KeyRange(runs, low or b"", high) for low, high in pairwise([None, *bounds]))
        return [source for source in joined(sources) if source.size]

    def _run_tasks(self, stage: Stage, sources: list[Source], sink: Sink) -> list[Result]:
        results: list[Result] = []
        if sum(source.size for source in sources) > self.options.small_size or self.options.native is True:
            self._patience = 0
        elif opens_debugger(stage) or (self.options.worker_count == 1 and self._patience > 0):
            return self._run_here(stage, sources, sink)
        while sources and self._patience > 0:
            started = monotonic()
            deadline = started + self._patience if stage.is_divisible else None
            result = run_task(self._task(stage, sources.pop(0), sink), deadline)
            self._patience -= monotonic() - started
            results.append(result)
            if result.progress.rest is not None and result.progress.rest.size:
                sources.insert(0, result.progress.rest)
        return results + self._share(stage, sources, sink, results)

    def _share(self, stage: Stage, sources: list[Source], sink: Sink, done: list[Result]) -> list[Result]:
        """Run the rest of a stage on workers, if its functions allow."""
        if not sources or reason_to_stay(stage):
            return self._run_here(stage, sources, sink)
        is_slow = 0 < sum(result.progress.records for result in done) < _FEW_RECORDS
        run = partial(self._run_on_workers, stage, sources, is_slow=is_slow)
        try:
            if isinstance(sink, RunSink) and all(result.only_ints for result in done):
                with suppress(NotCombinable):
                    results = run(sink._replace(observed=early_combining(stage)))
                    if all(each.only_ints for each in results) or not any(
                        each.has_combined for each in results
                    ):
                        return results
            return run(sink)
        except (SharedStateChanged, CannotShip):
            pass
        return self._run_here(stage, sources, sink)

    def _run_on_workers(self, stage: Stage, sources: list[Source], sink: Sink, is_slow: bool) -> list[Result]:
        native = self.options.native is not False
        # Sources of one kind share their code, which forked workers then inherit.
        models = {source.kind: source for source in sources}
        tasks = {
            kind: compiled(self._task(stage, source, sink)._replace(native=native))
            for kind, source in models.items()
        }
        if not stage.is_divisible:
            return self._engine.run([tasks[source.kind]._replace(source=source) for source in sources])
        is_interpreted = not stage.step.has_state and all(task.shapes is None for task in tasks.values())
        parts = self._divide(sources, small=is_slow or (is_interpreted and stage.step.role == "reducer"))
        return self._run_crew([tasks[part.kind]._replace(source=part) for part in parts])

    def _run_crew(self, tasks: list[Task]) -> list[Result]:
        """Run tasks on workers, and then whatever they hand back. The results are in input order."""
        workers = self.options.worker_count
        crew = Crew(unique_path(self.scratch, "crew"), max(0, len(tasks) - workers))
        results = self._engine.run([task._replace(crew=crew) for task in tasks])
        ordered = []
        for task, result in zip(tasks, results, strict=True):
            ordered.append(result)
            if (rest := result.progress.rest) is not None:
                ordered += self._run_crew([task._replace(source=part) for part in rest.divide(workers)])
        return ordered

    def _divide(self, sources: list[Source], small: bool) -> list[Source]:
        sizes = [source.size for source in sources]
        total, workers = sum(sizes), self.options.worker_count
        waves = -(-total // (workers * self.options.split_size))
        tasks = workers * max(waves, _SMALL_TASKS_PER_WORKER if small else 1)
        return [
            part
            for source, size in zip(sources, sizes, strict=True)
            for part in source.divide(-(-tasks * size // total))
        ]

    def _accept(self, stage: Stage, results: list[Result]) -> list[Any]:
        """Let these results count. Gives their output."""
        key_classes: dict[str, type] = {}
        for result in results:
            self._count(stage, result)
            for name, kind in result.key_classes:
                note_class(key_classes, name, kind)
        return [item for result in results for item in result.output]

    def _count(self, stage: Stage, result: Result) -> None:
        if stage.step.role == "mapper":
            self._records += result.progress.records
            self._native_records += result.progress.native_records
        self._spilled_bytes += result.spilled_bytes
        for name, amount in result.counters.items():
            self._counters[name] = self._counters.get(name, 0) + amount

    def _run_here(self, stage: Stage, sources: list[Source], sink: Sink) -> list[Result]:
        return [run_task(self._task(stage, source, sink)) for source in sources]

    def _task(self, stage: Stage, source: Source, sink: Sink) -> Task:
        return Task(source, stage.step, sink, memory=self.budget.share, scratch=self.scratch)


@contextmanager
def driving(options: Options) -> Iterator[Driver]:
    """A driver for one job. Leaving stops its workers and removes its scratch files."""
    with scratch_folder(options.scratch) as scratch:
        engine = LocalEngine(options, scratch)
        try:
            yield Driver(options, scratch, engine)
        finally:
            engine.close()
