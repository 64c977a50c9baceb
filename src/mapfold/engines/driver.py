"""Running a plan's stages, one after another.

A small stage starts in the calling process. When the job's patience runs out, the task stops between
two records and workers take the rest, so no record is seen twice.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from time import monotonic
from typing import Any, NamedTuple

from mapfold.engines.decisions import early_combining, opens_debugger, reason_to_stay
from mapfold.engines.inputs import joined, open_input
from mapfold.engines.local import CannotShip, LocalEngine
from mapfold.engines.options import Options
from mapfold.plan.stages import Stage
from mapfold.storage.keys import note_class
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
        self._options = options
        self._engine = engine
        self._patience = options.patience
        self._records = self._native_records = self._spilled_bytes = 0
        self._counters: dict[str, int] = {}

    def run(self, stage: Stage, sink: Sink) -> list[Any]:
        """Run a stage and those that it needs. Gives the output of its tasks, in order."""
        sources = self._sources(stage)
        with self._engine.progress.stage(str(stage.step), sources):
            results = self._run_tasks(stage, sources, sink)
        key_classes: dict[str, type] = {}
        for result in results:
            self._count(stage, result)
            for name, kind in result.key_classes:
                note_class(key_classes, name, kind)
        return [item for result in results for item in result.output]

    def stop_workers(self) -> None:
        self._engine.close()

    def report(self) -> Report:
        counters = dict(sorted(self._counters.items()))
        return Report(self._records, self._native_records, self._spilled_bytes, 0, [], counters)

    def _sources(self, stage: Stage) -> list[Source]:
        sources: list[Source] = []
        for origin in stage.inputs:
            if not isinstance(origin, Stage):
                sources += open_input(origin, self.scratch)
            elif origin.shuffle:
                sources.append(KeyRange(self.run(origin, RunSink(self.scratch, origin.shuffle.combiner))))
            else:
                sources.append(PageSource.of(self.run(origin, RecordSink(self.scratch))))
        return [source for source in joined(sources) if source.size]

    def _run_tasks(self, stage: Stage, sources: list[Source], sink: Sink) -> list[Result]:
        results: list[Result] = []
        if sum(source.size for source in sources) > self._options.small_size or self._options.native is True:
            self._patience = 0
        elif opens_debugger(stage) or (self._options.worker_count == 1 and self._patience > 0):
            return _run_here(stage, sources, sink)
        while sources and self._patience > 0:
            started = monotonic()
            result = run_task(Task(sources.pop(0), stage.step, sink), started + self._patience)
            self._patience -= monotonic() - started
            results.append(result)
            if result.progress.rest is not None and result.progress.rest.size:
                sources.insert(0, result.progress.rest)
        return results + self._share(stage, sources, sink, results)

    def _share(self, stage: Stage, sources: list[Source], sink: Sink, done: list[Result]) -> list[Result]:
        """Run the rest of a stage on workers, if its functions allow."""
        if not sources or reason_to_stay(stage):
            return _run_here(stage, sources, sink)
        native = self._options.native is not False
        is_slow = 0 < sum(result.progress.records for result in done) < _FEW_RECORDS

        def run(sink: Sink) -> list[Result]:
            # Sources of one kind share their code, which forked workers then inherit.
            kinds = {type(source): compiled(Task(source, stage.step, sink, native)) for source in sources}
            reduces_in_cpython = (
                KeyRange in kinds and kinds[KeyRange].shapes is None and not stage.step.has_state
            )
            parts = self._divide(sources, small=is_slow or reduces_in_cpython)
            return self._run_crew([kinds[type(part)]._replace(source=part) for part in parts])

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
        return _run_here(stage, sources, sink)

    def _run_crew(self, tasks: list[Task]) -> list[Result]:
        """Run tasks on workers, and then whatever they hand back. The results are in input order."""
        workers = self._options.worker_count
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
        total, workers = sum(sizes), self._options.worker_count
        waves = -(-total // (workers * self._options.split_size))
        tasks = workers * max(waves, _SMALL_TASKS_PER_WORKER if small else 1)
        return [
            part
            for source, size in zip(sources, sizes, strict=True)
            for part in source.divide(-(-tasks * size // total))
        ]

    def _count(self, stage: Stage, result: Result) -> None:
        if stage.step.role == "mapper":
            self._records += result.progress.records
            self._native_records += result.progress.native_records
        if stage.shuffle:
            self._spilled_bytes += sum(run.end - run.start for run in result.output[:-1])
        for name, amount in result.counters.items():
            self._counters[name] = self._counters.get(name, 0) + amount


def _run_here(stage: Stage, sources: list[Source], sink: Sink) -> list[Result]:
    # Never speculative: what a function does to this process's state cannot be taken back.
    return [run_task(Task(source, stage.step, sink)) for source in sources]


@contextmanager
def driving(options: Options) -> Iterator[Driver]:
    """A driver for one job. Leaving stops its workers and removes its scratch files."""
    with scratch_folder(options.scratch) as scratch:
        engine = LocalEngine(options, scratch)
        try:
            yield Driver(options, scratch, engine)
        finally:
            engine.close()
