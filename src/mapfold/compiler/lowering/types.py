"""Static types, and values as LLVM sees them: a type and a flat tuple of operands, its *leaves*."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from types import BuiltinMethodType, MethodType
from typing import Any, NamedTuple

from mapfold.compiler.origins import is_named_tuple


class Dead(Exception):
    """The current path ends here. A block that is left without an exit bails out."""


class Unsupported(Dead):
    """Ends the path at something that does not compile. The message is for `explain`."""


class Type:
    """Types of one `kind` merge into one type; those of different kinds form a union."""

    __slots__ = ()
    leaves: tuple[str, ...]
    kind: Hashable


class Scalar(Type):
    __slots__ = ("cls", "kind", "leaves")

    def __init__(self, cls: type, *leaves: str) -> None:
        self.cls, self.leaves, self.kind = cls, leaves, self


class RawAddress:
    """The class of addresses."""


BOOL = Scalar(bool, "i1")
INT = Scalar(int, "i64")
FLOAT = Scalar(float, "double")
TEXT = Scalar(str, "ptr", "i64", "i1")
ADDRESS = Scalar(RawAddress, "ptr")
SCALARS: dict[type, Scalar] = {bool: BOOL, int: INT, float: FLOAT, str: TEXT}
TAG = "i32"


@dataclass(frozen=True)
class Raised:
    """An exception, of which compiled code keeps only the class."""

    cls: type


_COMPARED_BY_VALUE = (bool, int, str, bytes, range, BuiltinMethodType, MethodType, Raised)


class Const(Type):
    """A value that is known while compiling, and so takes no room."""

    __slots__ = ("identity", "kind", "value")
    leaves = ()

    def __init__(self, value: Any) -> None:
        cls = type(value)
        self.value = value
        self.identity = (
            cls,
            value if cls in _COMPARED_BY_VALUE else repr(value) if cls is float else id(value),
        )
        self.kind = SCALARS.get(cls, self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Const) and self.identity == other.identity

    def __hash__(self) -> int:
        return hash(self.identity)


class Record(Type):
    """Immutable fields in registers: a tuple, a frozen dataclass of the runtime, a closure, a method."""

    __slots__ = ("_hash", "cls", "fields", "kind", "leaves")

    def __init__(self, cls: Any, fields: tuple[Type, ...]) -> None:
        self.cls, self.fields = cls, fields
        self.leaves = tuple(leaf for part in fields for leaf in part.leaves)
        # Methods stay apart, or each function of a union would be called on each receiver.
        self.kind = (cls, fields[0].kind if cls is MethodType else len(fields))
        self._hash = hash((cls, fields))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and self.cls == other.cls and self.fields == other.fields

    def __hash__(self) -> int:
        return self._hash


class Site(Type):
    """Arena objects from one place of creation. Sites whose objects meet share a layout from then on."""

    __slots__ = ("age", "cls", "fields", "is_captured", "kind", "merged_into")
    leaves = ("ptr",)

    def __init__(self, cls: type, age: int) -> None:
        self.cls, self.kind, self.age = cls, cls, age
        self.fields: dict[str, Type] = {}
        self.is_captured = False
        self.merged_into: Site | None = None

    @property
    def root(self) -> Site:
        return self if self.merged_into is None else self.merged_into.root


class Generator(Type):
    """Generators from one place of creation. They share stack slots, so only the newest can run.

    The leaf is a serial number that says whether this is the newest.
    """

    __slots__ = ("callee", "kind", "owner", "path")
    leaves = ("i64",)

    def __init__(self, path: int, callee: Any, owner: Hashable) -> None:
        self.path, self.callee, self.owner, self.kind = path, callee, owner, self


class Union(Type):
    """A tag, then the leaves of every variant. Tags number kinds, so they are the same in every union."""

    __slots__ = ("kind", "leaves", "variants")

    def __init__(self, variants: tuple[Type, ...]) -> None:
        self.variants, self.kind = variants, None
        self.leaves = (TAG, *(leaf for variant in variants for leaf in variant.leaves))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Union) and self.variants == other.variants

    def __hash__(self) -> int:
        return hash(self.variants)


class Narrowing(NamedTuple):
    """What a bool says about a union: the kinds that it rules out when true, and when false."""

    subject: Value
    not_if_true: frozenset[Hashable]
    not_if_false: frozenset[Hashable]


@dataclass(eq=False, slots=True)
class Value:
    type: Type
    leaves: tuple[str, ...] = ()
    narrowing: Narrowing | None = field(default=None)


class Unbound:
    """The content of a variable, cell or attribute that has none."""


def is_tuple_class(cls: object) -> bool:
    return cls is tuple or (isinstance(cls, type) and is_named_tuple(cls))


def is_tuple(of: Type) -> bool:
    return isinstance(of, Record) and is_tuple_class(of.cls)


def constant(value: Any) -> Value:
    if is_tuple_class(type(value)):
        return record(type(value), [constant(item) for item in value])
    if type(value) is slice:
        return record(slice, [constant(value.start), constant(value.stop), constant(value.step)])
    return Value(Const(value))


NONE = constant(None)
UNBOUND = constant(Unbound)


def is_known(of: Type) -> bool:
    if isinstance(of, Record):
        return (is_tuple_class(of.cls) or of.cls is slice) and all(map(is_known, of.fields))
    return isinstance(of, Const)


def known(of: Type) -> Any:
    """The value of a type that `is_known`."""
    if isinstance(of, Const):
        return of.value
    if not is_known(of):
        raise Unsupported("a value that must be constant here")
    assert isinstance(of, Record)
    items = [known(part) for part in of.fields]
    return slice(*items) if of.cls is slice else tuple.__new__(of.cls, items)


def record(cls: Any, items: Sequence[Value]) -> Value:
    leaves = tuple(leaf for item in items for leaf in item.leaves)
    return Value(Record(cls, tuple(item.type for item in items)), leaves)


def _split(types: Iterable[Type], leaves: tuple[str, ...]) -> list[Value]:
    values, start = [], 0
    for part in types:
        values.append(Value(part, leaves[start : start + len(part.leaves)]))
        start += len(part.leaves)
    return values


def fields_of(value: Value) -> list[Value]:
    assert isinstance(value.type, Record)
    return _split(value.type.fields, value.leaves)


def variants_of(value: Value) -> list[Value]:
    """The value as each type that it may have."""
    return _split(value.type.variants, value.leaves[1:]) if isinstance(value.type, Union) else [value]


def variant_types(of: Type) -> tuple[Type, ...]:
    return of.variants if isinstance(of, Union) else (of,)


def without(value: Value, kinds: frozenset[Hashable]) -> Value:
    """A union, given that it is of none of these kinds."""
    left = [variant for variant in variants_of(value) if variant.type.kind not in kinds]
    if not left:
        raise Dead
    if len(left) == 1:
        return left[0]
    leaves = (value.leaves[0], *(leaf for variant in left for leaf in variant.leaves))
    return Value(Union(tuple(variant.type for variant in left)), leaves)


def parts_of(of: Type) -> tuple[Type, ...]:
    """The types held inside this one, in registers."""
    return of.fields if isinstance(of, Record) else of.variants if isinstance(of, Union) else ()


def contains(of: Type, classes: type | tuple[type, ...]) -> bool:
    return isinstance(of, classes) or any(contains(part, classes) for part in parts_of(of))


def generalised(of: Type) -> Type:
    """The type with its constant numbers and strings made ordinary."""
    if isinstance(of, Const):
        return of.kind if isinstance(of.kind, Scalar) else of
    if isinstance(of, Union):
        return Union(tuple(map(generalised, of.variants)))
    if isinstance(of, Record) and is_tuple_class(of.cls):
        return Record(of.cls, tuple(map(generalised, of.fields)))
    return of
