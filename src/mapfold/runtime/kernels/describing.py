"""A sink that only tells the compiler what types reach it, so that `explain` can follow them to a reducer.

Each mark is a path and a variant's name and number of parts. A step of a path is those two and an index.
An object has the empty name.
"""

from typing import Any

from mapfold.runtime.containers.sets import in_any_order
from mapfold.runtime.intrinsics import is_fixed_tuple, mark_reached
from mapfold.runtime.markers import by_case, folded
from mapfold.runtime.shapes import COLLECTIONS, SCALARS

_DEEPEST = 4


@folded
def _name(cls: type) -> str:
    return (SCALARS | COLLECTIONS | {dict: "dict", tuple: "sequence"}).get(cls, "")


@by_case
def describe(path: tuple[Any, ...], value: Any) -> None:
    name = _name(type(value))
    if len(path) > _DEEPEST:
        return
    if not name:
        mark_reached((path, "", 0))
    elif is_fixed_tuple(value):
        mark_reached((path, "tuple", len(value)))
        _describe_fields(path, value, 0)
    elif name == "dict":
        mark_reached((path, name, 2))
        for key, item in value.items():
            describe((*path, (name, 2, 0)), key)
            describe((*path, (name, 2, 1)), item)
    elif isinstance(value, (list, tuple, set, frozenset)):
        mark_reached((path, name, 1))
        for item in in_any_order(value):
            describe((*path, (name, 1, 0)), item)
    else:
        mark_reached((path, name, 0))


def _describe_fields(path: tuple[Any, ...], fields: tuple[Any, ...], index: int) -> None:
    if index < len(fields):
        describe((*path, ("tuple", len(fields), index)), fields[index])
        _describe_fields(path, fields, index + 1)
