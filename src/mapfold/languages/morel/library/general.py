"""Operators, booleans, functions, options and `either`."""

import re
from typing import Any

from mapfold.languages.morel.library.catalog import Inline, Members, Numeric, comparisons
from mapfold.languages.morel.library.scanning import Parsed, conversions
from mapfold.languages.morel.library.values import EXCEPTIONS, NONE, Function, Items, Option, fail


def exception_name(exception: tuple[Any, ...]) -> str:
    return str(list(EXCEPTIONS)[exception[0]])


def exception_message(exception: tuple[Any, ...]) -> str:
    name = exception_name(exception)
    return f"{name}: {exception[1]}" if len(exception) > 1 else EXCEPTIONS[name] or name


def _parse_bool(text: str) -> Parsed:
    found = re.match(r"[ \t-\r]*(true|false)", text)
    return None if found is None else (found[1] == "true", found.end())


def _repeat(count: int) -> Function:
    if count < 0:
        fail("Domain")

    def repeated(function: Function, value: Any) -> Any:
        for _ in range(count):
            value = function(value)
        return value

    return lambda function, _=False: lambda value, _=False: repeated(function, value)


def _mapped(function: Function, option: Option) -> Option:
    return (1, function(option[1])) if option[0] else NONE


def _bound(function: Function, option: Option) -> Any:
    return function(option[1]) if option[0] else NONE


def _sides(items: Items) -> tuple[list[Any], list[Any]]:
    return [item[1] for item in items if not item[0]], [item[1] for item in items if item[0]]


_ANY_NUMBER, _WHOLE = Numeric(("Int", "Real", "Word")), Numeric(("Int", "Word"))
_COMPOSE = ("('b -> 'c) * ('a -> 'b) -> 'a -> 'c", lambda outer, inner, value: outer(inner(value)))
_LOGIC = {
    "andalso": ("bool * bool -> bool", Inline("{0} & {1}")),
    "orelse": ("bool * bool -> bool", Inline("{0} | {1}")),
    "implies": ("bool * bool -> bool", Inline("{0} <= {1}")),
}
_EITHER = "('a, 'b) either"

STRUCTURES: dict[str, Members] = {
    "op": {
        **{name: ("'a * 'a -> 'a", _ANY_NUMBER) for name in "+-*"},
        **{name: ("'a * 'a -> 'a", _WHOLE) for name in ("div", "mod")},
        "~": ("'a -> 'a", _ANY_NUMBER),
        "abs": ("'a -> 'a", Numeric(("Int", "Real"))),
        **comparisons("'a", "< <= > >= = <>"),
        **_LOGIC,
        "::": ("'a * 'a list -> 'a list", Inline("Cons({0}, {1})")),
        "elem": ("'a * 'a collection -> bool", Inline("{0} in {1}")),
        "notelem": ("'a * 'a collection -> bool", Inline("{0} not in {1}")),
        "raise": ("exn -> 'a", Inline("throw({0})")),
    },
    "General": {
        "before": ("'a * unit -> 'a", lambda value, _: value),
        "exnMessage": ("exn -> string", exception_message),
        "exnName": ("exn -> string", exception_name),
        "ignore": ("'a -> unit", lambda _: ()),
        "o": _COMPOSE,
    },
    "Bool": {
        **comparisons("bool", "< > = <>"),
        **conversions("bool", _parse_bool),
        **_LOGIC,
        "not": ("bool -> bool", Inline("not {0}")),
        "toString": ("bool -> string", lambda truth: "true" if truth else "false"),
    },
    "Fn": {
        "apply": ("('a -> 'b) * 'a -> 'b", lambda function, value: function(value)),
        "const": ("'a -> 'b -> 'a", lambda value, _: value),
        "curry": ("('a * 'b -> 'c) -> 'a -> 'b -> 'c", lambda function, a, b: function((a, b))),
        "equal": ("'a -> 'a -> bool", Inline("{0} == {1}")),
        "flip": ("('a * 'b -> 'c) -> 'b * 'a -> 'c", lambda function, b, a: function((a, b))),
        "id": ("'a -> 'a", Inline("{0}")),
        "notEqual": ("'a -> 'a -> bool", Inline("{0} != {1}")),
        "o": _COMPOSE,
        "repeat": ("int -> ('a -> 'a) -> 'a -> 'a", _repeat),
        "uncurry": ("('a -> 'b -> 'c) -> 'a * 'b -> 'c", lambda function, a, b: function(a)(b)),
    },
    "Option": {
        "app": ("('a -> unit) -> 'a option -> unit", lambda f, option: f(option[1]) if option[0] else ()),
        "compose": ("('a -> 'b) * ('c -> 'a option) -> 'c -> 'b option", lambda f, g, x: _mapped(f, g(x))),
        "composePartial": (
            "('a -> 'b option) * ('c -> 'a option) -> 'c -> 'b option",
            lambda f, g, x: _bound(f, g(x)),
        ),
        "filter": ("('a -> bool) -> 'a -> 'a option", lambda test, x: (1, x) if test(x) else NONE),
        "getOpt": ("'a option * 'a -> 'a", lambda option, default: option[1] if option[0] else default),
        "isSome": ("'a option -> bool", Inline("{0}[0] == 1")),
        "join": ("'a option option -> 'a option", lambda option: option[1] if option[0] else NONE),
        "map": ("('a -> 'b) -> 'a option -> 'b option", _mapped),
        "mapPartial": ("('a -> 'b option) -> 'a option -> 'b option", _bound),
        "valOf": ("'a option -> 'a", lambda option: option[1] if option[0] else fail("Option")),
    },
    "Either": {
        "app": (
            f"('a -> unit) * ('b -> unit) -> {_EITHER} -> unit",
            lambda f, g, e: (g if e[0] else f)(e[1]),
        ),
        "appLeft": (f"('a -> unit) -> {_EITHER} -> unit", lambda f, e: () if e[0] else f(e[1])),
        "appRight": (f"('b -> unit) -> {_EITHER} -> unit", lambda f, e: f(e[1]) if e[0] else ()),
        "asLeft": (f"{_EITHER} -> 'a option", lambda e: NONE if e[0] else (1, e[1])),
        "asRight": (f"{_EITHER} -> 'b option", lambda e: e if e[0] else NONE),
        "fold": (
            f"('a * 'c -> 'c) * ('b * 'c -> 'c) -> 'c -> {_EITHER} -> 'c",
            lambda f, g, start, e: (g if e[0] else f)((e[1], start)),
        ),
        "isLeft": (f"{_EITHER} -> bool", Inline("{0}[0] == 0")),
        "isRight": (f"{_EITHER} -> bool", Inline("{0}[0] == 1")),
        "map": (
            f"('a -> 'c) * ('b -> 'd) -> {_EITHER} -> ('c, 'd) either",
            lambda f, g, e: (e[0], (g if e[0] else f)(e[1])),
        ),
        "mapLeft": (f"('a -> 'c) -> {_EITHER} -> ('c, 'b) either", lambda f, e: e if e[0] else (0, f(e[1]))),
        "mapRight": (f"('b -> 'c) -> {_EITHER} -> ('a, 'c) either", lambda f, e: (1, f(e[1])) if e[0] else e),
        "partition": (f"{_EITHER} list -> 'a list * 'b list", _sides),
        "proj": ("('a, 'a) either -> 'a", Inline("{0}[1]")),
    },
}
