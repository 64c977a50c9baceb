"""`Vector` and `ListPair`."""

from collections.abc import Iterable
from typing import Any

from mapfold.languages.morel.library.catalog import Members
from mapfold.languages.morel.library.lists import common, each, found, holds_for_all, nth, ordered
from mapfold.languages.morel.library.values import Function, Items, fail, listed, size

Pairs = list[tuple[Any, Any]]


def _updated(vector: list[Any], position: int, item: Any) -> list[Any]:
    nth(vector, position)
    return [*vector[:position], item, *vector[position + 1 :]]


def _folded_pairs(function: Function, result: Any, pairs: Iterable[tuple[Any, Any]]) -> Any:
    for first, second in pairs:
        result = function((first, second, result))
    return result


def _zipped(left: Items, right: Items) -> Pairs:
    return list(zip(left, right, strict=False))


def _zipped_equal(left: Items, right: Items) -> Pairs:
    return _zipped(left, right) if size(left) == size(right) else fail("UnequalLengths")


_LISTS = "'a list * 'b list"
_PAIR_TEST = f"('a * 'b -> bool) -> {_LISTS} -> bool"
_INDEXED_FOLD = "(int * 'a * 'b -> 'b) -> 'b -> 'a vector -> 'b"


def _over_pairs(suffix: str, pairs: Function) -> Members:
    fold = f"('a * 'b * 'c -> 'c) -> 'c -> {_LISTS} -> 'c"
    members: Members = {
        "app": (f"('a * 'b -> unit) -> {_LISTS} -> unit", lambda f, a, b: each(f, pairs(a, b))),
        "foldl": (fold, lambda f, start, a, b: _folded_pairs(f, start, pairs(a, b))),
        "foldr": (fold, lambda f, start, a, b: _folded_pairs(f, start, reversed(pairs(a, b)))),
        "map": (f"('a * 'b -> 'c) -> {_LISTS} -> 'c list", lambda f, a, b: [f(pair) for pair in pairs(a, b)]),
        "zip": (f"{_LISTS} -> ('a * 'b) list", pairs),
    }
    return {name + suffix: member for name, member in members.items()}


STRUCTURES: dict[str, Members] = {
    "Vector": {
        **common("vector"),
        **ordered("vector"),
        "appi": ("(int * 'a -> unit) -> 'a vector -> unit", lambda f, items: each(f, enumerate(items))),
        "findi": (
            "(int * 'a -> bool) -> 'a vector -> (int * 'a) option",
            lambda test, items: found(test, enumerate(items)),
        ),
        "foldli": (_INDEXED_FOLD, lambda f, start, items: _folded_pairs(f, start, enumerate(items))),
        "foldri": (_INDEXED_FOLD, lambda f, start, xs: _folded_pairs(f, start, list(enumerate(xs))[::-1])),
        "fromList": ("'a list -> 'a vector", listed),
        "maxLen": ("int", (1 << 24) - 1),
        "sub": ("'a vector * int -> 'a", nth),
        "update": ("'a vector * int * 'a -> 'a vector", _updated),
    },
    "ListPair": {
        **_over_pairs("", _zipped),
        **_over_pairs("Eq", _zipped_equal),
        "all": (_PAIR_TEST, lambda test, a, b: holds_for_all(test, _zipped(a, b))),
        "allEq": (_PAIR_TEST, lambda test, a, b: size(a) == size(b) and holds_for_all(test, _zipped(a, b))),
        "exists": (_PAIR_TEST, lambda test, a, b: found(test, _zipped(a, b))[0] == 1),
        "unzip": (f"('a * 'b) list -> {_LISTS}", lambda ps: ([p[0] for p in ps], [p[1] for p in ps])),
    },
}
