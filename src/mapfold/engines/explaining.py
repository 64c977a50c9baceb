"""Describing how a plan would run, without reading its input."""

from collections.abc import Iterator

from mapfold.engines.decisions import early_combining, reason_to_stay
from mapfold.engines.options import Options
from mapfold.plan.inputs import Records, Text
from mapfold.plan.nodes import PerTask
from mapfold.plan.stages import Shuffle, Stage, Step
from mapfold.runtime.summaries import COUNT, MAX, MIN, SUM
from mapfold.task.native.choosing import Shapes, sampled_shapes
from mapfold.task.native.verdicts import Verdict, verdict
from mapfold.task.sinks import RunSink, Sink, TextSink
from mapfold.task.sources import KeyRange, MemorySource, PageSource, Source, TextSource

_SUMMARY_NAMES = {COUNT: "count", SUM: "sum", MIN: "min", MAX: "max"}


def explain(final: Stage, options: Options) -> str:
    stages = list(final.in_order())
    numbers = {id(stage): number for number, stage in enumerate(stages, 1)}
    emitted: dict[int, Shapes | None] = {}
    lines = []
    for stage in stages:
        inputs = (
            f"stage {numbers[id(each)]}" if isinstance(each, Stage) else each.description
            for each in stage.inputs
        )
        lines += [f"stage {numbers[id(stage)]}: {stage.step}", f"  reads: {', '.join(inputs)}"]
        lines += (f"  {line}" for line in _details(stage, options, emitted))
    return "\n".join(lines)


def _details(stage: Stage, options: Options, emitted: dict[int, Shapes | None]) -> Iterator[str]:
    """Also enters in `emitted` the types of the stage's pairs."""
    reason = reason_to_stay(stage)
    observed = None if reason else early_combining(stage)

    def judge(step: Step, source: type[Source], shapes: Shapes | None, sink: Sink) -> Verdict:
        if reason or options.native is False:
            return Verdict("CPython" if reason else "CPython, because native=False", [])
        if isinstance(step.function, PerTask):
            return Verdict("chosen in each task, once its state is made", [])
        return verdict(step, source, shapes, sink)

    if reason:
        yield f"runs: as one task, in order, in the calling process, because {reason}"
    else:
        count = options.worker_count
        yield f"runs: on {count} worker{'s' * (count > 1)}, or in the calling process while the job is small"
    sink = RunSink("", observed=observed) if stage.shuffle else TextSink("")
    found = judge(stage.step, *_input_of(stage, emitted), sink)
    yield from _tier_lines("tier", found)
    if stage.shuffle:
        yield f"shuffle: {_shuffle(stage.shuffle, observed, found.emits)}"
        if stage.shuffle.combiner:
            found = judge(stage.shuffle.combiner, KeyRange, found.emits, RunSink(""))
            yield from _tier_lines("combiner's tier", found)
    emitted[id(stage)] = found.emits


def _input_of(stage: Stage, emitted: dict[int, Shapes | None]) -> tuple[type[Source], Shapes | None]:
    origin = stage.inputs[0]
    if isinstance(origin, Stage):
        return KeyRange if origin.shuffle else PageSource, emitted[id(origin)]
    if isinstance(origin, Text):
        return TextSource, Shapes()
    if not isinstance(origin, Records):
        return PageSource, None
    is_at_hand = isinstance(origin.records, list | tuple | range) and len(origin.records) > 0
    return MemorySource, sampled_shapes(MemorySource(origin.records)) if is_at_hand else None  # type: ignore[arg-type]


def _tier_lines(label: str, found: Verdict) -> Iterator[str]:
    yield f"{label}: {found.tier}"
    yield from (f"  CPython takes any record that reaches {gap}" for gap in found.gaps)


def _shuffle(shuffle: Shuffle, observed: int | None, pairs: Shapes | None) -> str:
    if shuffle.combiner:
        return f"through the {shuffle.combiner}"
    if observed is None or (pairs is not None and ("int",) not in pairs.values):
        return "every value, in input order"
    seen = " and ".join(name for bit, name in _SUMMARY_NAMES.items() if observed & bit)
    uses = f"only their {seen}" if seen else "none of them"
    return f"combined early if all values are ints, because the reducer uses {uses}"
