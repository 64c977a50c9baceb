"""What a proof knows about a value."""

from enum import Enum, auto
from types import CodeType
from typing import Any, NamedTuple

Term = Any


class Unproven(Exception):
    """The reducer may see more of its values than a summary holds."""


class Plain(Enum):
    SAME = auto()  # anything that is the same in both runs
    SAME_INT = auto()  # that, and an exact int
    POSITION = auto()  # an int that depends only on how many values came before


SAME, SAME_INT, POSITION = Plain


class Known:
    """This very object."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Known) and other.value is self.value

    def __hash__(self) -> int:
        return id(self.value)


class Nested(NamedTuple):
    """A function that the reducer made. Its cells and defaults are the same in both runs."""

    code: CodeType
    home: Known  # a function with the same globals


class EmptyList(NamedTuple):
    """A new list, known only to the variables that hold this term."""

    made_as: str


class Stream(NamedTuple):
    """An iterator with one `element` for each value, or a spent one: it is never left half read."""

    element: Term


class Bag(NamedTuple):
    """A list or tuple of all that a stream gave."""

    element: Term
    is_sorted: bool = False


class Linear(NamedTuple):
    """`base + times * value + plus` in one round of a loop; `base` names a variable as the round began."""

    base: str | None
    times: int
    plus: int


ITEM = Linear(None, 1, 0)


class Digits(NamedTuple):
    """What `str` gives for a number, and `int` turns back."""

    number: Linear


class Items(NamedTuple):
    """A tuple, in one round of a loop."""

    items: tuple[Term, ...]


class Method(NamedTuple):
    owner: Term
    name: str


def is_same(term: Term) -> bool:
    return term is SAME or term is SAME_INT or isinstance(term, (Known, Nested, EmptyList))


def is_int(term: Term) -> bool:
    return term is SAME_INT or (isinstance(term, Known) and type(term.value) is int)


def is_one_of(term: Term, *objects: object) -> bool:
    return isinstance(term, Known) and any(term.value is each for each in objects)


def require(condition: object) -> None:
    if not condition:
        raise Unproven


def require_same(*terms: Term) -> None:
    require(all(map(is_same, terms)))
