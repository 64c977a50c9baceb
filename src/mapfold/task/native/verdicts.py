"""What `explain` says about a function: found by compiling it, without running it."""

from typing import Any, NamedTuple

from mapfold.compiler.kernels import Gap, compile_kernel
from mapfold.plan.stages import Step
from mapfold.runtime.kernels import state
from mapfold.runtime.shapes import Shape
from mapfold.storage.formats.lines import Kind
from mapfold.task.native.choosing import LOOP, Shapes, kernel_for, obstacle
from mapfold.task.sinks import Sink

# With nothing better to go on, what fails for all of these will fail whatever the types.
_TEXT, _INT = (("str",),), (("int",),)
_GUESSES = [Shapes(_TEXT, values) for values in (_INT, _TEXT, (("tuple", _TEXT, _INT),))]


class Verdict(NamedTuple):
    """`emits` is None where the types of its pairs will be known only when it runs."""

    tier: str
    gaps: list[Gap]
    emits: Shapes | None = None


def verdict(step: Step, source: Kind, shapes: Shapes | None, sink: Sink) -> Verdict:
    kernels = [kernel_for(step, source, each, sink) for each in ([shapes] if shapes else _GUESSES)]
    gaps = [gap for gap in kernels[0].gaps if all(gap in kernel.gaps for kernel in kernels)]
    if all(map(obstacle, kernels)) and (gaps or shapes):
        return Verdict(
            f"CPython, because native code cannot handle {gaps[0] if gaps else obstacle(kernels[0])}", []
        )
    if shapes is None:
        return Verdict("native if the types of its input allow, which shows when it runs", gaps)
    marks = compile_kernel(LOOP, step.function, source, *shapes, "types", state.EVERY_VALUE, False).reached
    described = [mark for mark in marks if isinstance(mark, tuple)]
    if any(not name for _, name, _ in described):
        return Verdict("native", gaps)
    return Verdict("native", gaps, Shapes(_shape(described, ("key",)), _shape(described, ("value",))))


def _shape(marks: list[Any], path: tuple[Any, ...]) -> Shape:
    """See `runtime.kernels.describing`."""
    variants = (
        (name, *(_shape(marks, (*path, (name, parts, index))) for index in range(parts)))
        for where, name, parts in marks
        if where == path
    )
    return tuple(sorted(variants))
