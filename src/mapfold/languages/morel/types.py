"""Types, and what is done to them without regard to any program: unifying, generalising, instantiating."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

# The level of a variable that each use replaces with a fresh one.
GENERIC = 1 << 30


class Variable:
    """`level` counts the `let`s around the outermost place that knows the variable."""

    __slots__ = ("level", "link")

    def __init__(self, level: int = GENERIC) -> None:
        self.level = level
        self.link: Type | None = None


class Family:
    """A type constructor. Two of the same name are different types. A datatype's has `constructors`."""

    def __init__(self, name: str, arity: int = 0) -> None:
        self.name = name
        self.parameters = tuple(Variable() for _ in range(arity))
        self.constructors: list[Constructor] = []
        self.is_recursive = False

    def __call__(self, *arguments: Type) -> Applied:
        return Applied(self, arguments)

    def add(self, name: str, payload: Type | None = None) -> Constructor:
        self.constructors.append(Constructor(name, len(self.constructors), self, payload))
        return self.constructors[-1]


class Constructor(NamedTuple):
    name: str
    tag: int
    family: Family
    payload: Type | None  # in terms of the family's parameters

    @property
    def type(self) -> Type:
        result = self.family(*self.family.parameters)
        return result if self.payload is None else ARROW(self.payload, result)

    def payload_in(self, of: Applied) -> Type | None:
        arguments = dict(zip(self.family.parameters, of.arguments, strict=True))
        return None if self.payload is None else substituted(self.payload, arguments)


class Applied(NamedTuple):
    family: Family
    arguments: tuple[Type, ...]


class Record(NamedTuple):
    """Tuples and `unit` too. The fields are in label order, as they are in a value."""

    fields: dict[str, Type]

    @property
    def is_tuple(self) -> bool:
        return len(self.fields) != 1 and all(label == str(at) for at, label in enumerate(self.fields, 1))


class Alias(NamedTuple):
    """The same as `body`, but for how it prints."""

    name: str
    arguments: tuple[Type, ...]
    body: Type


Type = Variable | Applied | Record | Alias

ARROW = Family("->", 2)
# Its arguments are the elements' type and the ordering: `LIST`, `BAG`, or a variable for either.
COLLECTION = Family("collection", 2)
LIST, BAG = Family("list")(), Family("bag")()
INT, REAL, WORD, STRING, CHAR, BOOL = (Family(name)() for name in "int real word string char bool".split())
UNIT = Record({})


def label_order(label: str) -> tuple[int, str]:
    return (len(label), label) if label.isdigit() else (GENERIC, label)


def record_of(fields: Mapping[str, Type]) -> Record:
    return Record({label: fields[label] for label in sorted(fields, key=label_order)})


def tuple_of(*items: Type) -> Record:
    return Record({str(position): item for position, item in enumerate(items, 1)})


def followed(of: Type) -> Type:
    while isinstance(of, Variable) and of.link is not None:
        of = of.link
    return of


def resolved(of: Type) -> Variable | Applied | Record:
    of = followed(of)
    return resolved(of.body) if isinstance(of, Alias) else of


def arguments_of(of: Type, family: Family) -> tuple[Type, ...]:
    """Nothing, if the type is of another family."""
    of = resolved(of)
    return of.arguments if isinstance(of, Applied) and of.family is family else ()


def fields_of(of: Type) -> dict[str, Type]:
    of = resolved(of)
    return of.fields if isinstance(of, Record) else {}


def parts_of(of: Type) -> Iterable[Type]:
    of = resolved(of)
    return () if isinstance(of, Variable) else of.fields.values() if isinstance(of, Record) else of.arguments


def has_reals(of: Type) -> bool:
    """It does not look into the constructors of a recursive datatype."""
    of, parts = resolved(of), list(parts_of(of))
    if isinstance(of, Applied) and not of.family.is_recursive:
        parts += [each.payload for each in of.family.constructors if each.payload is not None]
    return of == REAL or any(map(has_reals, parts))


def variables_in(*types: Type) -> Iterator[Variable]:
    waiting = list(reversed(types))
    while waiting:
        of = resolved(waiting.pop())
        if isinstance(of, Variable):
            yield of
        else:
            waiting += reversed(list(parts_of(of)))


def substituted(of: Type, replacements: dict[Variable, Type], level: int | None = None) -> Type:
    """With a `level`, generic variables that have no replacement get a fresh one."""
    of = followed(of)
    if isinstance(of, Variable):
        if level is not None and of.level == GENERIC and of not in replacements:
            replacements[of] = Variable(level)
        return replacements.get(of, of)
    if isinstance(of, Record):
        return Record({label: substituted(part, replacements, level) for label, part in of.fields.items()})
    arguments = tuple([substituted(part, replacements, level) for part in of.arguments])
    if isinstance(of, Alias):
        return Alias(of.name, arguments, substituted(of.body, replacements, level))
    return Applied(of.family, arguments) if arguments else of


def generalise(types: Sequence[Type], level: int) -> None:
    for variable in variables_in(*types):
        if variable.level > level:
            variable.level = GENERIC


def lower(types: Sequence[Type], level: int) -> None:
    """Keep these types' variables from being generalised above that level."""
    for variable in variables_in(*types):
        variable.level = min(variable.level, level)


class Conflict(Exception):
    """Its arguments are the two types that differ."""


def unify(first: Type, second: Type, trail: list[tuple[Variable, int]] | None = None) -> None:
    """A `trail` gets each variable that changes, with its former level."""
    left, right = resolved(first), resolved(second)
    if left is right:
        return
    if isinstance(left, Variable):
        inside = list(variables_in(right))
        if left in inside:
            raise Conflict(left, right)
        if trail is not None:
            trail += [(variable, variable.level) for variable in (left, *inside)]
        for variable in inside:
            variable.level = min(variable.level, left.level)
        left.link = followed(second)
    elif isinstance(right, Variable):
        unify(right, first, trail)
    elif isinstance(left, Record) and isinstance(right, Record) and left.fields.keys() == right.fields.keys():
        for label, part in left.fields.items():
            unify(part, right.fields[label], trail)
    elif isinstance(left, Applied) and isinstance(right, Applied) and left.family is right.family:
        try:
            for ours, theirs in zip(left.arguments, right.arguments, strict=True):
                unify(ours, theirs, trail)
        except Conflict as conflict:
            if conflict.args[0] is LIST or conflict.args[0] is BAG:
                raise Conflict(left, right) from None
            raise
    else:
        raise Conflict(left, right)


def could_unify(first: Type, second: Type) -> bool:
    trail: list[tuple[Variable, int]] = []
    try:
        unify(first, second, trail)
    except Conflict:
        return False
    finally:
        for variable, level in reversed(trail):
            variable.link, variable.level = None, level
    return True
