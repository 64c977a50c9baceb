"""`group` as a shuffle. Counts, sums and extremes stream, and other aggregates get a list."""

from collections.abc import Callable
from typing import Any, NamedTuple

from mapfold.languages.morel import core
from mapfold.languages.morel.core import Binding, Row
from mapfold.languages.morel.translation.emitter import tupled
from mapfold.languages.morel.translation.pipelines import Pipeline
from mapfold.languages.morel.translation.queries import is_own_key
from mapfold.languages.morel.translation.stages import Stage
from mapfold.languages.morel.types import INT, REAL, Type, resolved, tuple_of
from mapfold.plan.chains import chain, link
from mapfold.plan.inputs import Records
from mapfold.plan.nodes import Barrier, Node, Reduce, Store


class _Fold(NamedTuple):
    """Code for a running result {0} and the next argument {1}. One that `is_exact` can be split anywhere."""

    step: str
    is_exact: bool = True
    start: str = "{1}"
    end: str = "{0}"
    whole: str = ""  # the Python function that does it all, for ints


_SUM = _Fold("{0} += {1}", end="wrap({0})", whole="sum")
_SUM_OF_REALS = _Fold("{0} = single({0} + {1})", is_exact=False, start="0.0 + {1}")
_EXTREMES = {
    f"Relational.{name}": _Fold(f"{{0}} = {name}({{0}}, {{1}})", whole=name) for name in ("min", "max")
}
_EXTREMES_OF_REALS = {
    f"Relational.{name}": _Fold(f"{{0}} = {{1}} if real_key({{1}}) {beats} real_key({{0}}) else {{0}}")
    for name, beats in (("min", "<"), ("max", ">"))
}
_FIRST = _Fold("pass")
_COLLECT = _Fold("{0}.append({1})", is_exact=False, start="[{1}]")
_COUNTS = ("Relational.count", "List.length", "Bag.length")


class _Column(NamedTuple):
    """Something that each row sends to its group."""

    fold: _Fold
    argument: core.Expression
    type: Type
    finish: Callable[[Stage, str], object]


def _carried(binding: Binding, source: core.Expression) -> _Column:
    return _Column(_FIRST, source, binding.type, lambda stage, code: stage.bind(binding, code))


def _aggregated(aggregate: core.Aggregate) -> _Column:
    name, arguments = core.builtin_call(aggregate.function or core.UNIT)
    of, result = resolved(aggregate.type), _carried(aggregate.result, aggregate.argument)
    if name in _COUNTS:
        return result._replace(fold=_SUM, argument=core.Constant(1))
    if name == "Relational.sum" and of in (INT, REAL):
        return result._replace(fold=_SUM if of == INT else _SUM_OF_REALS)
    if name in _EXTREMES and not arguments and (of == REAL or is_own_key(of)):
        return result._replace(fold=(_EXTREMES_OF_REALS if of == REAL else _EXTREMES)[name])
    return _Column(_COLLECT, aggregate.argument, of, lambda stage, code: stage.aggregate(aggregate, code))


def add_group(
    pipeline: Pipeline, group: core.Group, row: Row, is_ordered: bool, if_empty: Callable[[], Any]
) -> None:
    """`if_empty` gives the rows for no input and no keys. A list's groups keep their first order."""
    keys = [binding for binding, _ in group.keys]
    columns = [_aggregated(aggregate) for aggregate in group.aggregates]
    columns += [_carried(key, core.Use(key)) for key in keys if not is_own_key(key.type)]
    position = Binding("position", INT) if is_ordered and keys else None
    if position:
        pipeline.number(position)
        columns.append(_carried(position, core.Use(position))._replace(fold=_EXTREMES["Relational.min"]))
    # One int for each row is what the engine combines as it reads.
    is_summary = len(columns) <= 1 and all(each.fold.whole and resolved(each.type) == INT for each in columns)

    def closing(stage: Stage) -> tuple[str, str]:
        for binding, expression in group.keys:
            stage.bind(binding, stage.value(expression))
        codes = [stage.key(core.Use(key), key.type) for key in keys]
        parts = [stage.stored(column.argument, column.type) for column in columns]
        return tupled(codes) if codes[1:] else (*codes, "''")[0], (*parts, "1")[0] if is_summary else tupled(
            parts
        )

    def opening(stage: Stage) -> None:
        for place, key in enumerate(keys):
            if is_own_key(key.type):
                stage.bind(key, f"key[{place}]" if keys[1:] else "key")
        # Keys come last among the columns, and an aggregate function may use them.
        for place, column in reversed(list(enumerate(columns))):
            column.finish(stage, column.fold.end.format("value" if is_summary else f"value[{place}]"))

    keyed = pipeline.pairs("group keys", closing)
    if is_summary:
        node = Reduce(
            (keyed,),
            chain(link(f"value = {columns[0].fold.whole if columns else 'sum'}(value)", label="group")),
        )
    else:
        fold = _folding(pipeline.stage(), [column.fold for column in columns])
        reducer = chain(link("for key, value in {0}(key, value):", fold, label="group"))
        node = Reduce((keyed,), reducer, fold if all(column.fold.is_exact for column in columns) else None)
    pipeline.restart(node, row, opening)
    if position:
        pipeline.sort(lambda stage: stage.name(position), row)
    if not keys:

        def resolve(store: Store, groups: Node) -> Node:
            stored = store.keep(groups)
            return stored if stored.count else Records(if_empty())

        pipeline.restart(
            Barrier((pipeline.rows(),), resolve, "the one group, which may be empty", False), row
        )


def _folding(stage: Stage, folds: list[_Fold]) -> Callable[[Any, Any], Any]:
    def body() -> None:
        results = [stage.fresh("result") for _ in folds]
        stage.emit("row = next(value)")
        for place, (fold, result) in enumerate(zip(folds, results, strict=True)):
            stage.emit(f"{result} = {fold.start.format(result, f'row[{place}]')}")
        with stage.block("for row in value:"):
            for place, (fold, result) in enumerate(zip(folds, results, strict=True)):
                stage.emit(fold.step.format(result, f"row[{place}]"))
        stage.emit(f"yield key, {tupled(results)}")

    return stage.function("fold", body)


def add_distinct(pipeline: Pipeline, is_ordered: bool) -> None:
    row = pipeline.row
    keys: list[tuple[Binding, core.Expression]] = [(each, core.Use(each)) for each in row.ordered]
    add_group(
        pipeline, core.Group(keys or [(Binding("key", tuple_of()), core.UNIT)], []), row, is_ordered, list
    )
