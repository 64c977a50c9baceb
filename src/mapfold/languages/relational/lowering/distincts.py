"""Let a shuffle find the distinct arguments of aggregates, so that no group has to hold them.

count(DISTINCT x), max(y) BY k   ->   count(x), max(m) BY k   over   max(y) AS m BY k, x
"""

from dataclasses import replace

from mapfold.languages.relational.expressions import Aggregation, Case, Coalesce, Column, Expression, Literal
from mapfold.languages.relational.relations import Aggregate, Project, Relation


def _is_exact(aggregation: Aggregation) -> bool:
    """Whether neither the order of the rows nor their grouping can show."""
    if aggregation.function == "sum" or (aggregation.function == "avg" and aggregation.distinct):
        return not aggregation.arguments[0].type.is_floating
    return aggregation.function in ("count", "min", "max")


def split_distincts(aggregate: Aggregate) -> Relation:
    aggregations = [each for _, each in aggregate.aggregates]
    chosen = {(each.arguments, each.where) for each in aggregations if each.distinct}
    if len(chosen) != 1 or aggregate.sets is not None or not all(map(_is_exact, aggregations)):
        return aggregate
    ((arguments, where),) = chosen
    values = tuple(Column("distinct", each.type) for each in arguments)
    if where is not None:
        arguments = tuple(Case(((where, each),), Literal(None, each.type), each.type) for each in arguments)
    inner, outer = [], []
    results: dict[Column, Expression] = {column: column for column in aggregate.columns}
    for column, each in aggregate.aggregates:
        if each.distinct:
            outer.append((column, Aggregation(each.function, values, each.type)))
            continue
        partial, total = Column(column.name, each.type), Column(column.name, each.type)
        inner.append((partial, each))
        is_count = each.function == "count"
        outer.append((total, Aggregation("sum" if is_count else each.function, (partial,), each.type)))
        results[column] = Coalesce((total, Literal(0, each.type)), each.type) if is_count else total
    first = Aggregate(aggregate.input, (*aggregate.keys, *zip(values, arguments, strict=True)), tuple(inner))
    second = replace(
        aggregate, input=first, keys=tuple((key, key) for key, _ in aggregate.keys), aggregates=tuple(outer)
    )
    return Project(second, tuple(results.items()))
