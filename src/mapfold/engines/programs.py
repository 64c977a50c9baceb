"""The tasks of a stage whose function is an outside program."""

from itertools import pairwise
from logging import getLogger
from typing import TYPE_CHECKING

from mapfold.plan.programs import Arrangement, Assignment, Program, Splits
from mapfold.plan.stages import Stage
from mapfold.task.programs.running import prepare
from mapfold.task.running import Task
from mapfold.task.sinks import Sink
from mapfold.task.sources import KeyRange, MemorySource, Source, TableSource, TextSource

if TYPE_CHECKING:
    from mapfold.engines.driver import Driver

# Starting another process is not worth it for less input.
_LEAST_SHARE = 256 << 10


def program_tasks(driver: "Driver", stage: Stage, sink: Sink) -> list[Task]:
    program = stage.step.function
    assert isinstance(program, Program)
    if driver.options.skip_bad_records and program.command and stage.step.role == "mapper":
        getLogger("mapfold").warning("bad records cannot be skipped for the program %s", program.name)
    sources = _sources(driver, stage, program)
    for model in {source.kind: source for source in sources}.values():
        prepare(program, model, sink)
    tasks = []
    for number, source in enumerate(sources):
        split = source.splits[0] if isinstance(source, TextSource) and len(source.splits) == 1 else None
        assigned = program._replace(assignment=Assignment(stage.step.role, number, split, driver.scratch))
        step = stage.step._replace(function=assigned)
        tasks.append(Task(source, step, sink))
    return tasks


def _sources(driver: "Driver", stage: Stage, program: Program) -> list[Source]:
    if isinstance(origin := stage.inputs[0], Splits):
        return [TextSource([split]) for split in origin.splits]
    sources = driver.sources_of(stage)
    if program.arrangement.partitions and stage.step.role == "reducer":
        whole = next((source for source in sources if isinstance(source, KeyRange)), KeyRange([]))
        return _partitions(whole, program.arrangement)
    if program.tasks == "each":
        return [single for source in sources for single in _singly(source)]
    total, workers = sum(source.size for source in sources), driver.options.worker_count
    waves = -(-total // (workers * driver.options.split_size))
    tasks = program.tasks or max(1, min(workers * waves, total // _LEAST_SHARE))
    return [part for source in sources for part in source.divide(-(-tasks * source.size // total))]


def _partitions(whole: KeyRange, arrangement: Arrangement) -> list[Source]:
    starts = [number.to_bytes(arrangement.prefix_size) for number in range(arrangement.partitions or 1)]
    return [whole._replace(low=low or b"", high=high) for low, high in pairwise([*starts, None])]


def _singly(source: Source) -> list[Source]:
    if isinstance(source, MemorySource):
        return [MemorySource([record], source.first + at) for at, record in enumerate(source.records)]
    if isinstance(source, TableSource):
        return [source._replace(slices=[part]) for part in source.slices]
    if isinstance(source, TextSource):
        return [source._replace(splits=[split]) for split in source.splits]
    return [source]
