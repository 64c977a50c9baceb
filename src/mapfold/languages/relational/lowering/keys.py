"""Keys for the shuffle: ones that are equal where values are, and ones that sort as a query asks."""

from collections.abc import Sequence

from mapfold.languages.relational.datatypes import ANY, DataType
from mapfold.languages.relational.expressions import Expression, SortKey
from mapfold.languages.relational.library.keys import frozen, without_nan
from mapfold.languages.relational.lowering.code import packed
from mapfold.languages.relational.lowering.evaluation import Row
from mapfold.plan.operations.ordering import rank


def is_own_key(type: DataType) -> bool:
    """Whether the shuffle takes such values as they are."""
    if type.kind == "struct":
        return bool(type.parts) and all(map(is_own_key, type.parts))
    return not (type.is_nested or type.is_floating or type == ANY)


def equality_key(row: Row, values: Sequence[Expression]) -> str:
    """One value is its own key, and so is short text, which the shuffle is fastest with."""
    parts = []
    for each in values:
        value = row.value(each)
        if not is_own_key(each.type):
            value = row.code.call(without_nan if each.type.is_floating else frozen, value)
        parts.append(value)
    return row.code.named(parts[0] if len(parts) == 1 else packed(parts) if parts else '""')


def ordering_key(row: Row, keys: Sequence[SortKey]) -> str:
    parts = []
    for key in keys:
        value, type = row.code.named(row.value(key.value)), key.value.type
        place, sign = "1", "-" * key.descending
        if type.is_floating:
            place = f"(1 if {value} == {value} else {0 if key.descending else 2})"
            ordered = f"({sign}{value} if {value} == {value} else 0.0)"
        elif type.is_nested or type == ANY:
            ordered = row.code.call(rank, row.code.call(frozen, value), str(key.descending))
        elif type.is_text:
            ordered = row.code.call(rank, value, "True") if key.descending else value
        else:
            ordered = sign + value
        parts.append(row.code.named(f"{-1 if key.nulls_first else 3} if {value} is None else {place}"))
        parts.append(row.code.named(f"None if {value} is None else {ordered}"))
    return row.code.named(packed(parts))
