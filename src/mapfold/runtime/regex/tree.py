"""A pattern as a small tree with its flags resolved, and what can come first in each part of it."""

import importlib
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

from mapfold.runtime.regex.charsets import ANY, END, NEWLINE, Chars, matched_by, word_characters

_parser = importlib.import_module("re._parser")


class Unsupported(Exception):
    """The pattern is left to `re`."""


@dataclass(frozen=True)
class Character:
    chars: Chars


@dataclass(frozen=True)
class Anchor:
    kind: str  # start, line_start, end, last_line_end, line_end, boundary or inside
    word: Chars = 0


@dataclass(frozen=True)
class Reference:
    group: int


@dataclass(frozen=True)
class Group:
    number: int
    body: "Nodes"


@dataclass(frozen=True)
class Branch:
    choices: tuple["Nodes", ...]


@dataclass(frozen=True)
class Repeat:
    body: "Nodes"
    low: int
    high: int | None
    is_lazy: bool


@dataclass(frozen=True)
class Atomic:
    body: "Nodes"


@dataclass(frozen=True)
class Look:
    body: "Nodes"
    back: int  # characters to step back first
    is_negated: bool


Node = Character | Anchor | Reference | Group | Branch | Repeat | Atomic | Look
Nodes = tuple[Node, ...]


def parse(pattern: re.Pattern[str]) -> Nodes:
    if not isinstance(pattern.pattern, str):
        raise Unsupported("a regex over bytes")
    nodes = _convert_all(_parser.parse(pattern.pattern, pattern.flags), pattern.flags)
    _check_references(nodes, set())
    return nodes


def _convert_all(items: Any, flags: int) -> Nodes:
    return tuple(node for operator, argument in items for node in _convert(operator, argument, flags))


def _convert(operator: Any, argument: Any, flags: int) -> Nodes:
    match operator.name:
        case "LITERAL" | "NOT_LITERAL" | "ANY" | "IN":
            return (Character(matched_by(operator, argument, flags)),)
        case "FAILURE":
            return (Character(0),)
        case "AT":
            return (_anchor(argument.name, flags),)
        case "BRANCH":
            return (Branch(tuple(_convert_all(choice, flags) for choice in argument[1])),)
        case "SUBPATTERN":
            number, added, removed, items = argument
            if added & (re.ASCII | re.UNICODE):
                raise Unsupported("a regex that switches between ASCII and Unicode")
            body = _convert_all(items, (flags | added) & ~removed)
            return body if number is None else (Group(number, body),)
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            low, high, items = argument
            high = None if high == _parser.MAXREPEAT else high
            repeat = Repeat(_convert_all(items, flags), low, high, operator.name == "MIN_REPEAT")
            return (_possessive(repeat) if operator.name == "POSSESSIVE_REPEAT" else repeat,)
        case "ATOMIC_GROUP":
            return (Atomic(_convert_all(argument, flags)),)
        case "ASSERT" | "ASSERT_NOT":
            direction, items = argument
            back = items.getwidth()[0] if direction < 0 else 0
            look = Look(_convert_all(items, flags), back, operator.name == "ASSERT_NOT")
            if look.is_negated and groups_in(look.body):
                raise Unsupported("a regex with a group in a negative lookaround")
            return (look,)
        case "GROUPREF" if not flags & re.IGNORECASE:
            return (Reference(argument),)
    raise Unsupported("a regex with a conditional group, or a backreference that ignores case")


def _anchor(name: str, flags: int) -> Anchor:
    if name in ("AT_BOUNDARY", "AT_NON_BOUNDARY"):
        return Anchor("boundary" if name == "AT_BOUNDARY" else "inside", word_characters(flags))
    kinds = {
        "AT_BEGINNING": "line_start" if flags & re.MULTILINE else "start",
        "AT_BEGINNING_STRING": "start",
        "AT_END": "line_end" if flags & re.MULTILINE else "last_line_end",
        "AT_END_STRING": "end",
    }
    return Anchor(kinds[name])


def _possessive(repeat: Repeat) -> Atomic:
    if single_class(repeat.body) is not None:
        return Atomic((repeat,))
    if groups_in(repeat.body) or sys.version_info < (3, 11, 5):  # `re` does not undo failed rounds of these
        raise Unsupported("a regex with a possessive repeat of a group")
    return Atomic((replace(repeat, body=(Atomic(repeat.body),)),))


def _check_references(nodes: Nodes, closed: set[int]) -> None:
    """Allow references only to groups that have surely matched: `re` can see stale spans of the others."""
    for node in nodes:
        if isinstance(node, Reference) and node.group not in closed:
            raise Unsupported("a regex that refers to an optional group")
        for part in _parts(node):
            _check_references(part, set(closed))
        closed |= certain_groups((node,))


def outermost_groups(nodes: Nodes) -> Iterator[int]:
    """The groups that no other holds, in the order in which they close."""
    for node in nodes:
        if isinstance(node, Group):
            yield node.number
            continue
        inside = [number for part in _parts(node) for number in outermost_groups(part)]
        if isinstance(node, Repeat) and node.high != 1 and len(inside) > 1:
            raise Unsupported("the last group of a regex that repeats several")
        yield from inside


def _parts(node: Node) -> tuple[Nodes, ...]:
    if isinstance(node, Branch):
        return node.choices
    return (node.body,) if isinstance(node, Group | Repeat | Atomic | Look) else ()


def walk(nodes: Nodes) -> Iterator[Node]:
    for node in nodes:
        yield node
        for part in _parts(node):
            yield from walk(part)


def groups_in(nodes: Nodes) -> list[int]:
    return [node.number for node in walk(nodes) if isinstance(node, Group)]


def certain_groups(nodes: Nodes) -> set[int]:
    """The groups that take part in every match."""
    groups = {node.number for node in nodes if isinstance(node, Group)}
    for node in nodes:
        if isinstance(node, Group | Atomic | Look) or (isinstance(node, Repeat) and node.low):
            groups |= certain_groups(node.body)
    return groups


def single_class(nodes: Nodes) -> Chars | None:
    return nodes[0].chars if len(nodes) == 1 and isinstance(nodes[0], Character) else None


@dataclass(frozen=True)
class Outlook:
    """What the rest of a pattern needs at some point. It decides which choices can be final."""

    chars: Chars  # it fails unless one of these comes next
    is_certain: bool = False  # it cannot fail
    boundary_of: Chars = 0  # it begins with \b, for these word characters

    def __or__(self, other: "Outlook") -> "Outlook":
        return Outlook(self.chars | other.chars, self.is_certain or other.is_certain)


SUCCESS = Outlook(ANY | END, is_certain=True)
UNKNOWN = Outlook(ANY | END)


def outlook(nodes: Nodes, after: Outlook) -> Outlook:
    """The outlook before `nodes`, given the one after them."""
    for node in reversed(nodes):
        after = _outlook(node, after)
    return after


def _outlook(node: Node, after: Outlook) -> Outlook:
    match node:
        case Character(chars):
            return Outlook(chars)
        case Anchor("end"):
            return Outlook(after.chars & END)
        case Anchor("line_end" | "last_line_end"):
            return Outlook(after.chars & (END | NEWLINE))
        case Anchor("boundary", word):
            return Outlook(after.chars, boundary_of=word)
        case Group(_, body):
            return outlook(body, after)
        case Branch(choices):
            return reduce(Outlook.__or__, (outlook(choice, after) for choice in choices))
        case Repeat(body, low):
            entered = Outlook(outlook(body, after).chars)
            return entered if low else entered | after
        case Atomic(body):
            return Outlook(outlook(body, after).chars)
        case Look(body, 0, False):
            return Outlook(outlook(body, UNKNOWN).chars & after.chars)
        case Reference():
            return UNKNOWN
    return Outlook(after.chars)
