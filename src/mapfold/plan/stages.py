"""Cutting a plan into stages. A stage applies one user function, in tasks that are independent."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from mapfold.plan.inputs import Input
from mapfold.plan.nodes import Logic, Map, Node, PerTask, Reduce


class Step(NamedTuple):
    """A user's function, and what it is for."""

    role: Literal["mapper", "combiner", "reducer"]
    function: Logic

    @property
    def has_state(self) -> bool:
        return isinstance(self.function, PerTask)

    def __str__(self) -> str:
        if isinstance(self.function, PerTask):
            return f"{self.role} {self.function.name}"
        return f"{self.role} {getattr(self.function, '__name__', type(self.function).__name__)}"


class Shuffle(NamedTuple):
    """A stage's pairs are to be grouped by key, for `reducer`."""

    reducer: Logic
    combiner: Step | None


class Stage(NamedTuple):
    """A reducer's stage has one input, which is a stage with a shuffle."""

    inputs: tuple["Input | Stage", ...]
    step: Step
    shuffle: Shuffle | None = None

    @property
    def steps(self) -> list[Step]:
        """All the user code that this stage's tasks run."""
        return [self.step, self.shuffle.combiner] if self.shuffle and self.shuffle.combiner else [self.step]

    def in_order(self) -> Iterator["Stage"]:
        """This stage, after those that it needs."""
        for earlier in self.inputs:
            if isinstance(earlier, Stage):
                yield from earlier.in_order()
        yield self


def final_stage(node: Node) -> Stage:
    """The stage that gives `node`'s pairs."""
    if isinstance(node, Reduce):
        combiner = None if node.combiner is None else Step("combiner", node.combiner)
        mapping = final_stage(node.parent)._replace(shuffle=Shuffle(node.reducer, combiner))
        return Stage((mapping,), Step("reducer", node.reducer))
    if isinstance(node, Map):
        inputs = (parent if isinstance(parent, Input) else final_stage(parent) for parent in node.parents)
        return Stage(tuple(inputs), Step("mapper", node.mapper))
    return Stage((node,), Step("mapper", identity))


def identity(key: object, value: object) -> Iterator[tuple[object, object]]:
    yield key, value
