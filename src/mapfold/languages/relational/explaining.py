"""A relation as it will run, an operator a line, with its inputs indented below it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from mapfold.errors import brief
from mapfold.languages.relational import expressions as e
from mapfold.languages.relational import relations as r
from mapfold.languages.relational.lowering.planner import Planner, deep_planning
from mapfold.languages.relational.trees import columns_in, expressions_in, own_expressions, parts_of


@deep_planning()
def described(relation: r.Relation) -> str:
    planner = Planner(relation, None, {})
    return "\n".join(_lines(planner, planner.prepared(relation), set(relation.columns), ""))


def _lines(planner: Planner, relation: r.Relation, needed: set[e.Column], indent: str) -> Iterator[str]:
    """What nothing `needed` depends on is left out, as it is never computed."""
    if isinstance(relation, r.Project):
        relation = replace(relation, outputs=tuple(each for each in relation.outputs if each[0] in needed))
    elif isinstance(relation, r.Aggregate):
        relation = replace(
            relation, aggregates=tuple(each for each in relation.aggregates if each[0] in needed)
        )
    if title := _title(relation, needed):
        yield indent + title
        indent += "  "
    inputs = list(parts_of(relation, r.Relation))
    wanted = needed | set(columns_in(own_expressions(relation)))
    if isinstance(relation, r.Shared):
        inputs = [planner.content_of(relation.relation)]
        wanted = set(inputs[0].columns)
    elif isinstance(relation, r.Union):
        wanted = {
            own
            for each in inputs
            for own, field in zip(each.columns, relation.fields, strict=True)
            if field in needed
        }
    for each in inputs:
        yield from _lines(planner, each, wanted, indent)
    for scalar in expressions_in(own_expressions(relation)):
        if isinstance(scalar, e.Scalar):
            yield f"{indent}subquery"
            yield from _lines(
                planner, planner.prepared(scalar.relation), set(scalar.relation.columns), indent + "  "
            )


def _title(relation: r.Relation, needed: set[e.Column]) -> str:
    match relation:
        case r.TextScan(fields, paths) | r.ParquetScan(fields, paths):
            return f"scan {', '.join(paths)}: {_listed(each for each in fields if each in needed)}"
        case r.Values(_, rows):
            return f"values: {len(rows)} row{'s' * (len(rows) != 1)}"
        case r.Filter(_, condition):
            return f"filter {_text(condition)}"
        case r.Project(_, outputs):
            computed = [each for each in outputs if not isinstance(each[1], e.Column)]
            return f"compute {_listed(computed)}" if computed else ""
        case r.Explode(_, items, item):
            return f"explode {_text((item, items))}"
        case r.Aggregate(_, keys, aggregates, sets):
            grouping = f" by {_listed(value for _, value in keys)}" * bool(
                keys
            ) + f" in {len(sets or ())} sets" * bool(sets)
            return f"aggregate{grouping}" + f": {_listed(each for _, each in aggregates)}" * bool(aggregates)
        case r.Join(kind, _, _, condition):
            return f"{kind} join on {_text(condition)}"
        case r.Window(_, partition, order, outputs):
            return f"window by ({_listed(partition)}) in order of ({_listed(order)}): {_listed(outputs)}"
        case r.Sort(_, keys):
            return f"sort by {_listed(keys)}"
        case r.Limit(_, count, offset):
            return f"limit {count}" + f" after {offset}" * bool(offset)
        case r.Pipe():
            return f"pipe through {relation.command}"
    return {r.Shared: "computed once", r.DatasetScan: "scan a Dataset"}.get(type(relation), "union")


def _listed(trees: Iterable[Any]) -> str:
    return ", ".join(map(_text, trees))


def _text(tree: Any) -> str:
    match tree:
        case (e.Column(name), value):
            return f"{name} = {_text(value)}" if name else _text(value)
        case e.Column(name):
            return name
        case e.Literal(value):
            return "NULL" if value is None else brief(value, 60)
        case e.Coalesce((only,)):
            return _text(only)
        case e.Compare(operator, left, right):
            return f"{_text(left)} {operator} {_text(right)}"
        case e.And(terms) | e.Or(terms):
            return "(" + f" {type(tree).__name__.lower()} ".join(map(_text, terms)) + ")"
        case e.Field(struct, index):
            return f"{_text(struct)}.{struct.type.names[index] or index}"
        case e.SortKey(value, descending):
            return _text(value) + " descending" * descending
        case e.Call(function, arguments):
            return f"{getattr(function, '__name__', 'function')}({_listed(arguments)})"
        case r.Windowed(e.Aggregation() as aggregation):
            return _text(aggregation)
        case e.Aggregation(function, arguments) | r.Windowed(function, arguments):
            name = function.finish.__name__ if isinstance(function, e.Aggregator) else str(function)
            where = getattr(tree, "where", None) or e.TRUE
            text = f"{name}({'distinct ' * getattr(tree, 'distinct', False)}{_listed(arguments)})"
            return text if where == e.TRUE else f"{text} where {_text(where)}"
    return f"{type(tree).__name__.lower()}({_listed(parts_of(tree, e.Expression))})"
