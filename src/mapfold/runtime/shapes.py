"""Shapes: the types of plain data, in a form that can be cached and compared.

A shape is a tuple of variants. A variant is a tuple of a name and the shapes of its parts:
`("int",)`, `("list", items)`, `("dict", keys, values)`, `("tuple", first, second, ...)`, or
`("sequence", items)` for a tuple of any length. For an object (see `runtime.objects`) the name is its class.
"""

from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import reduce
from itertools import chain
from typing import Any

Variant = tuple[Any, ...]
Shape = tuple[Variant, ...]

SCALARS = {type(None): "none", bool: "bool", int: "int", float: "float", str: "str"}
COLLECTIONS = {list: "list", set: "set", frozenset: "frozenset"}

LONGEST_FIXED_TUPLE = 16
_MOST_TUPLE_LENGTHS = 4
_DEEPEST = 6


class NotPlain(Exception):
    """A value has no shape. The argument names its type."""


def shape_of(values: Collection[Any], depth: int = 0) -> Shape:
    """The shape that covers all of `values`.

    >>> shape_of([1, None, [2.5]])
    (('int',), ('list', (('float',),)), ('none',))
    """
    classes = set(map(type, values))
    if classes and depth > _DEEPEST:
        raise NotPlain("deeply nested value")
    variants: list[Variant] = []
    for cls in classes:
        if cls in SCALARS:
            variants.append((SCALARS[cls],))
            continue
        alike: list[Any] = [value for value in values if type(value) is cls]
        if cls in COLLECTIONS:
            variants.append((COLLECTIONS[cls], _items_shape(alike, depth)))
        elif cls is dict:
            contents = [value.values() for value in alike]
            variants.append(("dict", _items_shape(alike, depth), _items_shape(contents, depth)))
        elif cls is tuple:
            variants += _tuple_variants(alike, depth)
        else:
            variants.append((cls, *_tuple_variants(_parts_of_each(alike), depth, any_length=True)[0][1:]))
    return _ordered(variants)


def _ordered(variants: Iterable[Variant]) -> Shape:
    return tuple(sorted(variants, key=lambda variant: (str(variant[0]), len(variant))))


def _parts_of_each(objects: list[Any]) -> list[tuple[Any, ...]]:
    from mapfold.runtime.intrinsics import Bailout
    from mapfold.runtime.objects import kind_of, parts_of

    with suppress(Bailout):
        if kind_of(type(objects[0]))[0]:
            return list(map(parts_of, objects))
    raise NotPlain(type(objects[0]).__name__)


def _items_shape(containers: list[Any], depth: int) -> Shape:
    return shape_of(list(chain.from_iterable(containers)), depth + 1)


def _tuple_variants(tuples: list[tuple[Any, ...]], depth: int, any_length: bool = False) -> list[Variant]:
    lengths = set(map(len, tuples))
    if not any_length and (len(lengths) > _MOST_TUPLE_LENGTHS or max(lengths) > LONGEST_FIXED_TUPLE):
        return [("sequence", _items_shape(tuples, depth))]
    by_length = ([row for row in tuples if len(row) == length] for length in lengths)
    return [
        ("tuple", *(shape_of(column, depth + 1) for column in zip(*rows, strict=True))) for rows in by_length
    ]


def plain_shape(values: Iterable[Any]) -> Shape:
    """The shape that covers those of `values` that have one."""
    values = list(values)
    try:
        return shape_of(values)
    except NotPlain:
        half = len(values) // 2
        return widened(plain_shape(values[:half]), plain_shape(values[half:])) if half else ()


def widened(first: Shape, second: Shape) -> Shape:
    """The shape that covers both."""
    variants: dict[tuple[str, int], Variant] = {}
    for name, *parts in (*first, *second):
        _, *earlier = variants.get((name, len(parts)), (name, *parts))
        variants[name, len(parts)] = (name, *map(widened, earlier, parts))
    tuples = [variant for (name, _), variant in variants.items() if name in ("tuple", "sequence")]
    if len(tuples) > _MOST_TUPLE_LENGTHS or (len(tuples) > 1 and ("sequence", 1) in variants):
        items = reduce(widened, (part for _, *parts in tuples for part in parts))
        return _ordered([*(set(variants.values()) - set(tuples)), ("sequence", items)])
    return _ordered(variants.values())


def with_sets_listed(datum: Any, shape: Shape) -> tuple[Any, Shape]:
    """A set, or a dict of sets, with lists in their place: marshal would lose the order of their members."""
    ((name, *parts),) = shape
    if name in ("set", "frozenset"):
        return list(datum), ((f"listed {name}", *parts),)
    if name == "dict" and [variant[0] for variant in parts[1]] in (["set"], ["frozenset"]):
        listed = {key: list(members) for key, members in datum.items()}
        return listed, (("dict", parts[0], with_sets_listed((), parts[1])[1]),)
    return datum, shape
