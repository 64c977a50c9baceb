"""A stage whose function is still being written, and the rows that are in hand at its last line."""

from collections.abc import Collection, Iterable, Sequence
from typing import Protocol

from mapfold.languages.relational.expressions import Column, Expression
from mapfold.languages.relational.lowering.code import Code, packed
from mapfold.languages.relational.lowering.evaluation import Row, Subqueries
from mapfold.languages.relational.lowering.shapes import shape_of_row
from mapfold.languages.relational.relations import Relation
from mapfold.plan.nodes import Logic, Map, Node, Reduce, Store
from mapfold.runtime.shapes import Shape

Needed = Collection[Column]


class Flow:
    """The function's parameters are `key` and `value`. It maps the `parents`' pairs, or else `reduces` them.

    `label` names it in progress and `explain`. It `gives_rows_per_key` if every key gives at least one.
    """

    def __init__(
        self, subqueries: Subqueries, parents: Sequence[Node], label: str, reduces: bool = False
    ) -> None:
        self.code = Code("key", "value")
        self.row = Row(self.code, subqueries)
        self.combiner: Logic | None = None
        self.gives_rows_per_key = False
        self.key_shape: Shape = ()
        self.value_shape: Shape = ()
        self._parents, self._labels, self._reduces = tuple(parents), [label], reduces

    def note(self, label: str, may_drop: bool) -> None:
        self._labels += [label] * (label != self._labels[-1])
        self.gives_rows_per_key &= not may_drop

    def bind(self, columns: Sequence[Column], value: str) -> "Flow":
        """Take these columns from a packed row."""
        self.row = self.row.binding(columns, self.code.unpacked(value, len(columns)))
        return self

    def read_rows(self, columns: Sequence[Column], value: str = "value") -> "Flow":
        """As `bind`, where the stage's own values are such rows."""
        self.value_shape = shape_of_row(columns)
        return self.bind(columns, value)

    def packed(self, values: Iterable[Expression]) -> str:
        return packed(self.row.values(values))

    def emit(self, key: str, value: str, keyed: bool = True) -> Map | Reduce:
        """Finish the function."""
        self.code.write(f"yield {key}, {value}")
        function = self.code.function(", ".join(self._labels), self.key_shape, self.value_shape)
        if self._reduces:
            return Reduce(self._parents, function, self.combiner, keyed)
        return Map(self._parents, function, keyed)

    def close(self, values: Iterable[Expression]) -> Map | Reduce:
        return self.emit("None", self.packed(values), keyed=False)


class Lowering(Protocol):
    """What the lowering of one operator may ask for."""

    @property
    def store(self) -> Store: ...

    def flow(self, relation: Relation, needed: Needed) -> Flow:
        """Only the `needed` columns can be read from it."""

    def shared(self, relation: Relation, needed: Needed) -> Relation:
        """These columns of the relation, computed once however often it is read."""

    def stage(self, parents: Sequence[Node], label: str, reduces: bool = False) -> Flow: ...

    def reading(self, node: Node, columns: Sequence[Column]) -> Flow:
        """For a node whose values are these columns, packed."""


def among(columns: Iterable[Column], needed: Needed) -> list[Column]:
    return [column for column in columns if column in needed]
