"""`List`, `Bag` and `Relational`."""

from collections.abc import Iterable
from typing import Any

from mapfold.languages.morel.library.catalog import Inline, Members, Special
from mapfold.languages.morel.library.values import (
    EQUAL,
    NONE,
    Cons,
    Function,
    Items,
    Option,
    Remote,
    Suffix,
    compare,
    distinct,
    fail,
    first,
    frozen,
    head,
    listed,
    real_key,
    single,
    size,
    suffix,
    tail,
    wrap,
)
from mapfold.languages.morel.types import ARROW, REAL, WORD, Type, arguments_of, has_reals, resolved


def _reverse_onto(items: Iterable[Any], rest: Items) -> Items:
    for item in items:
        rest = Cons(item, rest)
    return rest


def _append(front: Items, back: Items) -> Items:
    """Its cost follows the length of `front` alone."""
    items = listed(front)
    if isinstance(back, list) and len(back) <= 32 * len(items):
        return items + back
    return _reverse_onto(reversed(items), back)


def _drop(items: Items, count: int) -> Items:
    while isinstance(items, Cons) and count > 0:
        items, count = items.tail, count - 1
    if count == 0:
        return items
    whole, start = (items.items, items.start) if isinstance(items, Suffix) else (listed(items), 0)
    return suffix(whole, start + count) if 0 < count <= len(whole) - start else fail("Subscript")


def nth(items: Items, position: int) -> Any:
    if isinstance(items, list):
        return items[position] if 0 <= position < len(items) else fail("Subscript")
    rest = _drop(items, position)
    return head(rest) if rest else fail("Subscript")


def _take(items: Items, count: int) -> list[Any]:
    taken = first(items, count)
    return taken if len(taken) == count else fail("Subscript")


def _only(items: Items) -> Any:
    some = first(items, 2)
    return some[0] if len(some) == 1 else fail("Size" if some else "Empty")


def each(function: Function, items: Iterable[Any]) -> tuple[()]:
    for item in items:
        function(item)
    return ()


def folded(function: Function, result: Any, items: Iterable[Any]) -> Any:
    for item in items:
        result = function((item, result))
    return result


def found(test: Function, items: Iterable[Any]) -> Option:
    for item in items:
        if test(item):
            return 1, item
    return NONE


def holds_for_all(test: Function, items: Iterable[Any]) -> bool:
    for item in items:
        if not test(item):
            return False
    return True


def _partition(test: Function, items: Items) -> tuple[list[Any], list[Any]]:
    passed: list[Any] = []
    failed: list[Any] = []
    for item in items:
        (passed if test(item) else failed).append(item)
    return passed, failed


def collated(order: Function, left: Any, right: Any) -> Any:
    left, right = list(left), list(right)
    for pair in zip(left, right, strict=False):
        if (result := order(pair)) != EQUAL:
            return result
    return compare(len(left), len(right))


def combined(keyword: str, is_distinct: bool, own: Items, others: Items) -> list[Any]:
    """A set step. Each item of another collection matches the earliest equal one that is still unmatched."""
    kept = distinct(own) if is_distinct else list(own)
    for other in others:
        if keyword == "union":
            kept = distinct([*kept, *other]) if is_distinct else [*kept, *other]
            continue
        counts: dict[Any, int] = {}
        for item in other:
            key = frozen(item)
            counts[key] = counts.get(key, 0) + 1
        candidates, kept = kept, []
        for item in candidates:
            key = frozen(item)
            counts[key] = counts.get(key, 0) - 1
            if (counts[key] >= 0) == (keyword == "intersect"):
                kept.append(item)
    return kept


def _combining(keyword: str) -> tuple[str, Any]:
    def combine(lists: Items) -> list[Any]:
        return combined(keyword, False, head(lists), tail(lists)) if lists else fail("Empty")

    return "'a list list -> 'a list", combine


def _iterate(start: Items, step: Function) -> list[Any]:
    """Until a step gives nothing that has not been seen."""
    everything = newest = list(start)
    seen = {frozen(item) for item in everything}
    while newest := [item for item in distinct(step((everything, newest))) if frozen(item) not in seen]:
        seen.update([frozen(item) for item in newest])
        everything = everything + newest
    return everything


def _sum_of_reals(items: Items) -> float:
    total = 0.0
    for item in items:
        total = single(total + item)
    return total


def _summing(of: Type, _: object) -> Function:
    element = resolved(arguments_of(of, ARROW)[1])
    if element == REAL:
        return _sum_of_reals
    if element == WORD:
        return lambda items: sum(items) % (1 << 64)
    return lambda items: wrap(sum(items))


def _extreme(pick: Function) -> Special:
    def make(of: Type, _: object) -> Function:
        if has_reals(of):
            key = real_key if resolved(arguments_of(of, ARROW)[1]) == REAL else frozen
            return lambda items: pick(items, key=key) if items else fail("Empty")
        return lambda items: pick(items) if items else fail("Empty")

    return Special(make)


def common(kind: str) -> Members:
    """What lists, bags and vectors all have."""
    of = f"'a {kind}"
    return {
        "all": (f"('a -> bool) -> {of} -> bool", holds_for_all),
        "app": (f"('a -> unit) -> {of} -> unit", each),
        "concat": (f"{of} list -> {of}", lambda parts: [item for part in parts for item in part]),
        "exists": (f"('a -> bool) -> {of} -> bool", lambda test, items: found(test, items)[0] == 1),
        "find": (f"('a -> bool) -> {of} -> 'a option", found),
        "length": (f"{of} -> int", size),
        "map": (f"('a -> 'b) -> {of} -> 'b {kind}", lambda f, items: [f(item) for item in items]),
        "tabulate": (
            f"int * (int -> 'a) -> {of}",
            lambda count, f: [f(index) for index in range(count)] if count >= 0 else fail("Size"),
        ),
    }


def ordered(kind: str) -> Members:
    """What lists and vectors both have."""
    of, fold = f"'a {kind}", f"('a * 'b -> 'b) -> 'b -> 'a {kind} -> 'b"
    return {
        "collate": (f"('a * 'a -> order) -> {of} * {of} -> order", collated),
        "foldl": (fold, folded),
        "foldr": (fold, lambda f, start, items: folded(f, start, reversed(listed(items)))),
        "mapi": (f"(int * 'a -> 'b) -> {of} -> 'b {kind}", lambda f, items: [f(p) for p in enumerate(items)]),
    }


def _collection(kind: str) -> Members:
    of = f"'a {kind}"
    return {
        **common(kind),
        "@": (f"{of} * {of} -> {of}", _append),
        "drop": (f"{of} * int -> {of}", _drop),
        "filter": (f"('a -> bool) -> {of} -> {of}", lambda test, items: [x for x in items if test(x)]),
        "getItem": (f"{of} -> ('a * {of}) option", lambda xs: (1, (head(xs), tail(xs))) if xs else NONE),
        "hd": (f"{of} -> 'a", lambda items: head(items) if items else fail("Empty")),
        "mapPartial": (
            f"('a -> 'b option) -> {of} -> 'b {kind}",
            lambda f, items: [option[1] for option in [f(item) for item in items] if option[0]],
        ),
        "nil": (of, []),
        "nth": (f"{of} * int -> 'a", nth),
        "null": (f"{of} -> bool", Inline("not {0}")),
        "only": (f"{of} -> 'a", _only),
        "partition": (f"('a -> bool) -> {of} -> {of} * {of}", _partition),
        "take": (f"{of} * int -> {of}", _take),
        "tl": (f"{of} -> {of}", lambda items: tail(items) if items else fail("Empty")),
    }


_ANY = "'a collection"

STRUCTURES: dict[str, Members] = {
    "List": {
        **_collection("list"),
        **ordered("list"),
        "except": _combining("except"),
        "intersect": _combining("intersect"),
        "last": ("'a list -> 'a", lambda items: listed(items)[-1] if items else fail("Empty")),
        "rev": ("'a list -> 'a list", lambda items: listed(items)[::-1]),
        "revAppend": ("'a list * 'a list -> 'a list", _reverse_onto),
    },
    "Bag": {
        **_collection("bag"),
        "fold": ("('a * 'b -> 'b) -> 'b -> 'a bag -> 'b", folded),
        "fromList": ("'a list -> 'a bag", Inline("{0}")),
        "toList": (
            "'a bag -> 'a list",
            lambda items: items.as_list() if isinstance(items, Remote) else items,
        ),
    },
    "Relational": {
        "compare": ("'a * 'a -> order", compare),
        "count": (f"{_ANY} -> int", size),
        "empty": (f"{_ANY} -> bool", Inline("not {0}")),
        "iterate": (f"{_ANY} -> ({_ANY} * {_ANY} -> {_ANY}) -> {_ANY}", _iterate),
        "max": (f"{_ANY} -> 'a", _extreme(max)),
        "min": (f"{_ANY} -> 'a", _extreme(min)),
        "nonEmpty": (f"{_ANY} -> bool", Inline("bool({0})")),
        "only": (f"{_ANY} -> 'a", _only),
        "sum": (f"{_ANY} -> 'a", Special(_summing)),
    },
}
