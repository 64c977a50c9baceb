"""A query's rows as a plan that is still being built."""

from collections.abc import Callable, Mapping
from typing import Any

from mapfold.languages.morel import core
from mapfold.languages.morel.core import Row
from mapfold.languages.morel.translation.stages import Stage
from mapfold.plan.chains import chain, link
from mapfold.plan.composing import then
from mapfold.plan.nodes import Node, Reduce
from mapfold.plan.operations.sampling import numbered

# Emits what binds the row's variables, given `key` and `value`.
Opening = Callable[[Stage], object]
# Gives the code of a key and a value, given the row's variables.
Closing = Callable[[Stage], tuple[str, str]]

_LABELS = {core.Scan: "scan", core.Where: "where", core.Match: "yield"}


class Pipeline:
    """The pairs of `node`, read by `opening`, and then put through the `steps` that need no shuffle."""

    def __init__(self, session: Any, known: Mapping[core.Binding, Any], node: Node, row: Row) -> None:
        self.session, self.known = session, known
        self.restart(node, row)

    def restart(self, node: Node, row: Row, opening: Opening | None = None) -> None:
        """With no `opening`, the node's values are the rows."""
        self.node, self.row = node, row
        self.opening = opening or (lambda stage: stage.bind_row(row, "value"))
        self.steps: list[core.Step] = []
        self._is_plain = opening is None

    def add(self, step: core.Step) -> None:
        self.steps.append(step._replace(ordinal=None))
        self.row = step.row

    def stage(self) -> Stage:
        return Stage(self.session, self.known)

    def pairs(self, label: str, closing: Closing, keyed: bool = True) -> Node:
        stage = self.stage()

        def body() -> None:
            self.opening(stage)
            for step in self.steps:
                stage.stream(step)
            stage.emit("yield {}, {}".format(*closing(stage)))

        labels = [*[_LABELS[type(step.operation)] for step in self.steps], label]
        name = ", ".join(dict.fromkeys(filter(None, labels))) or "rows"
        rows = link(
            "for key, value in {0}(key, value):", stage.function("rows", body), label=name, may_drop=True
        )
        return then(self.node, rows, keyed=keyed)

    def packed(self, stage: Stage) -> str:
        return stage.packed(self.row.ordered, self.row.is_atom)

    def rows(self) -> Node:
        if self._is_plain and not self.steps:
            return self.node
        return self.pairs("", lambda stage: ("None", self.packed(stage)), keyed=False)

    def number(self, ordinal: core.Binding) -> None:
        """Binds each row's position."""
        row = self.row

        def opening(stage: Stage) -> None:
            stage.bind(ordinal, "key")
            stage.bind_row(row, "value[1]")

        self.restart(numbered(self.rows()), row, opening)

    def sort(self, key: Callable[[Stage], str], row: Row) -> None:
        """Stably, and keeping only that row's variables."""
        keyed = self.pairs("sort keys", lambda stage: (key(stage), stage.packed(row.ordered, row.is_atom)))
        self.restart(Reduce((keyed,), chain(link("for value in value:", label="order")), keyed=False), row)
