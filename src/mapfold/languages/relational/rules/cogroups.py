"""A cogroup is an aggregate that collects, over the union of its inputs."""

from mapfold.languages.relational.datatypes import INT
from mapfold.languages.relational.expressions import (
    Aggregation,
    Case,
    Column,
    Compare,
    Expression,
    Field,
    IsNull,
    Literal,
    Or,
)
from mapfold.languages.relational.relations import Aggregate, Cogroup, Relation, Union, project
from mapfold.languages.relational.trees import bottom_up, narrowed


def cogroups_as_aggregates(relation: Relation) -> Relation:
    return bottom_up(relation, lambda each: _aggregate(each) if isinstance(each, Cogroup) else each)


def _aggregate(cogroup: Cogroup) -> Relation:
    if len(cogroup.inputs) == 1:
        (only,) = cogroup.inputs
        bag = (only.bag, Aggregation("collect", (only.item,), only.bag.type))
        return Aggregate(only.input, ((cogroup.key, only.key),), (bag,))
    key, side = Column("key", cogroup.key.type), Column("side", INT)
    items = [Column("item", each.item.type) for each in cogroup.inputs]
    inputs, bags = [], []
    for number, each in enumerate(cogroup.inputs):
        own = (each.item if item is items[number] else Literal(None, item.type) for item in items)
        inputs.append(project(each.input, (("", value) for value in (each.key, Literal(number, INT), *own))))
        is_own = Compare("=", side, Literal(number, INT))
        bags.append((each.bag, Aggregation("collect", (items[number],), each.bag.type, where=is_own)))
    parts: list[Expression] = [key]
    if key.type.kind == "struct":
        parts += (Field(key, index, part) for index, part in enumerate(key.type.parts))
    apart = Case(((Or(tuple(map(IsNull, parts))), side),), Literal(-1, INT), INT)
    keys = ((cogroup.key, key), (Column("apart", INT), apart))
    return narrowed(Aggregate(Union((key, side, *items), tuple(inputs)), keys, tuple(bags)), cogroup.columns)
