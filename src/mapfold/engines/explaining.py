"""Describing how a plan would run, without reading its input."""

from collections.abc import Iterator

from mapfold.engines.decisions import early_combining, reason_to_stay
from mapfold.engines.options import Options
from mapfold.plan.stages import Stage, Step
from mapfold.runtime.summaries import COUNT, MAX, MIN, SUM

_SUMMARY_NAMES = {COUNT: "count", SUM: "sum", MIN: "min", MAX: "max"}


def explain(final: Stage, options: Options) -> str:
    stages = list(final.in_order())
    numbers = {id(stage): number for number, stage in enumerate(stages, 1)}
    lines = []
    for stage in stages:
        inputs = (
            f"stage {numbers[id(each)]}" if isinstance(each, Stage) else each.description
            for each in stage.inputs
        )
        lines += [f"stage {numbers[id(stage)]}: {stage.step}", f"  reads: {', '.join(inputs)}"]
        lines += (f"  {line}" for line in _details(stage, options))
    return "\n".join(lines)


def _details(stage: Stage, options: Options) -> Iterator[str]:
    if reason := reason_to_stay(stage):
        yield f"runs: as one task, in order, in the calling process, because {reason}"
        yield "tier: CPython"
    else:
        count = options.worker_count
        yield f"runs: on {count} worker{'s' * (count > 1)}, or in the calling process while the job is small"
        yield f"tier: {_tier(stage, stage.step, options)}"
    if stage.shuffle is None:
        return
    if combiner := stage.shuffle.combiner:
        tier = "CPython" if reason else _tier(stage, combiner, options)
        yield f"shuffle: through the {combiner}; tier: {tier}"
    elif not reason and (observed := early_combining(stage)) is not None:
        seen = " and ".join(name for bit, name in _SUMMARY_NAMES.items() if observed & bit)
        uses = f"only their {seen}" if seen else "none of them"
        yield f"shuffle: combined early if all values are ints, because the reducer uses {uses}"
    else:
        yield "shuffle: every value, in input order"


def _tier(stage: Stage, step: Step, options: Options) -> str:
    """The tier that runs one of a stage's functions on workers, with the reason if it is not native."""
    return "CPython, because native=False" if options.native is False else "CPython"
