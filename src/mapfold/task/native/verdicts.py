"""What `explain` says about a function: found by compiling it, without running it."""

from typing import Any, NamedTuple

from mapfold.compiler.kernels import Gap, compile_kernel
from mapfold.plan.stages import Step
from mapfold.runtime.kernels import state
from mapfold.runtime.shapes import Shape
from mapfold.task.native.choosing import LOOP, SOURCE_KINDS, Shapes, kernel_for, obstacle
from mapfold.task.sinks import Sink
from mapfold.task.sources import Source

# With nothing better to go on, these still show what fails whatever the types.
_LIKELY = Shapes((("str",),), (("int",), ("str",)))


class Verdict(NamedTuple):
    """`emits` is None where the types of its pairs will be known only when it runs."""

    tier: str
    gaps: list[Gap]
    emits: Shapes | None = None


def verdict(step: Step, source: type[Source], shapes: Shapes | None, sink: Sink) -> Verdict:
    kernel = kernel_for(step, source, shapes or _LIKELY, sink)
    gap = obstacle(kernel)
    if shapes is None and (gap is None or not kernel.gaps):
        return Verdict("native if the input turns out to be plain data", kernel.gaps)
    if gap is not None:
        return Verdict(f"CPython, because native code cannot handle {gap}", [])
    assert shapes is not None
    marks = compile_kernel(
        LOOP, step.function, SOURCE_KINDS[source], *shapes, "types", state.EVERY_VALUE
    ).reached
    described = [mark for mark in marks if isinstance(mark, tuple)]
    return Verdict("native", kernel.gaps, Shapes(_shape(described, ("key",)), _shape(described, ("value",))))


def _shape(marks: list[Any], path: tuple[Any, ...]) -> Shape:
    """See `runtime.kernels.describing`."""
    variants = (
        (name, *(_shape(marks, (*path, (name, parts, index))) for index in range(parts)))
        for where, name, parts in marks
        if where == path
    )
    return tuple(sorted(variants))
