"""The logical plan. Every node stands for a sequence of (key, value) pairs.

A node that is not `keyed` stands, in a `Dataset`, for the values alone.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from mapfold.plan.inputs import Input

# Takes a key and a value, or a key and its values. Gives an iterable of pairs, or None.
UserFunction = Callable[[Any, Any], Any]


class Session(NamedTuple):
    """One task's pairs: `opening`, then what `function` gives for each record, then what `closing` gives."""

    opening: Iterable[Any] | None
    function: UserFunction
    closing: Callable[[], Iterable[Any] | None] | None = None


class PerTask(NamedTuple):
    """A mapper, combiner or reducer with state of its own, which `start` makes afresh in each task.

    `observed` is a function that sees as much of a key's values as any session's will. It is analysed
    for early combining, and never called. `name` is for `explain`.
    """

    start: Callable[[], Session]
    observed: UserFunction | None = None
    name: str = "with per-task state"


Logic = UserFunction | PerTask


class Map(NamedTuple):
    """What `mapper` gives for each pair of each parent, in order."""

    parents: tuple["Node", ...]
    mapper: Logic
    keyed: bool = True


class Reduce(NamedTuple):
    """What `reducer` gives for each group of the parent's pairs, in key order."""

    parent: Map
    reducer: Logic
    combiner: Logic | None = None
    keyed: bool = True


Node = Input | Map | Reduce
