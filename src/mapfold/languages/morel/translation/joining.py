"""A scan of another collection as a join, when equalities tie it to the rows so far."""

from collections.abc import Sequence
from typing import NamedTuple

from mapfold.languages.morel import core
from mapfold.languages.morel.core import Binding, Row
from mapfold.languages.morel.translation.emitter import tupled
from mapfold.languages.morel.translation.members import operand_type
from mapfold.languages.morel.translation.pipelines import Pipeline
from mapfold.languages.morel.translation.stages import Stage
from mapfold.languages.morel.types import Type
from mapfold.plan.chains import link
from mapfold.plan.composing import then
from mapfold.plan.nodes import Node
from mapfold.plan.operations.joining import joined


class Equality(NamedTuple):
    left: core.Expression
    right: core.Expression
    type: Type


def equalities(
    conditions: Sequence[core.Expression], ours: set[Binding], theirs: set[Binding]
) -> list[Equality]:
    """One that another condition might guard from raising is left out, unless it cannot raise."""
    found: list[Equality] = []
    for position, condition in enumerate(conditions):
        operator, _ = core.spine(condition)
        name, sides = core.builtin_call(condition)
        if name != "op.=" or len(sides) != 2 or not isinstance(operator, core.Member):
            continue
        is_safe = all(isinstance(node, core.Use | core.Field | core.Tuple) for node in core.walk(sides))
        if not (is_safe or position == len(found)):
            continue
        for left, right in (sides, sides[::-1]):
            on_left, on_right = set(core.free(left)), set(core.free(right))
            if on_left & ours and on_right & theirs and not on_left & theirs and not on_right & ours:
                found.append(Equality(left, right, operand_type(operator)))
    return found


def add_join(
    pipeline: Pipeline, other: Pipeline, step: core.Step, keys: list[Equality], is_ordered: bool
) -> None:
    """In an outer join, the keys must be the whole condition."""
    scan, before, own = step.operation, pipeline.row, other.row
    assert isinstance(scan, core.Scan)

    def side(rows: Pipeline, is_left: bool) -> Node:
        def closing(stage: Stage) -> tuple[str, str]:
            codes = [stage.key(key.left if is_left else key.right, key.type) for key in keys]
            return codes[0] if len(codes) == 1 else tupled(codes or ["0"]), rows.packed(stage)

        return rows.pairs("join keys", closing)

    # Over lists, a right join's unmatched rows come last, as the engine's full join has them.
    how = "full" if scan.side == "right" and is_ordered else scan.side or "inner"
    node = joined(side(pipeline, True), side(other, False), how, "input")
    if how != (scan.side or "inner"):
        node = then(node, link("if value[1] is not None:", may_drop=True), keyed=True)
    optional = dict(scan.optional)

    def unpack(stage: Stage, row: Row, code: str) -> None:
        whole = stage.held(code)
        for position, binding in enumerate(row.ordered):
            part = whole if row.is_atom else f"{whole}[{position}]"
            stage.bind(
                optional.get(binding, binding),
                f"NONE if {whole} is None else (1, {part})" if binding in optional else part,
            )

    def opening(stage: Stage) -> None:
        unpack(stage, before, "value[0]")
        unpack(stage, own, "value[1]")

    pipeline.restart(node, step.row, opening)
    if scan.condition is not None and not scan.side:
        pipeline.add(step._replace(operation=core.Where(scan.condition)))
