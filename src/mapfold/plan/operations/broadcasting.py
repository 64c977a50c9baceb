"""Looking keys up in a side that every task holds: as a dict if it is tiny, and otherwise as an index."""

from collections.abc import Iterable, Iterator
from typing import Any

from mapfold.plan.chains import Link, link, row_logic
from mapfold.plan.nodes import Store, Stored
from mapfold.plan.operations.ordering import rank
from mapfold.runtime.lookups import look_up
from mapfold.storage.values import ATOMS


def matching(store: Store, side: Stored, keeps_unmatched: bool) -> Iterator[Link]:
    """Links that go on once for each `match` of the key, with the pair's value as `own`.

    As after a shuffle, no two rounds share anything that a later function could change.
    """
    captured: tuple[Any, ...]
    if (index := store.index(side)) is not None:
        found, captured = "{1}({2}, {3}.address, {4}, key)", (look_up, index, index.place, index.values)
        is_unique, is_shared = index.is_unique, False
    else:
        table: dict[Any, list[Any]] = {}
        for key, value in side.load():
            table.setdefault(_checked(key), []).append(value)
        found, captured = "{1}.get({2}(key), ())", (table, _checked)
        is_unique = len(table) == side.count
        is_shared = not all(_is_immutable(value) for values in table.values() for value in values)
    if keeps_unmatched:
        found = f"{{0}}({found})"
    # The loop carries the pair, since later links assign `key` and `value`.
    loop = f"for key, own, match in {{{len(captured) + 1}}}(key, value, {found}):"
    yield link(loop, _or_none, *captured, _beside, label="broadcast join", may_drop=True)
    for name, needs_copy in (("own", not is_unique), ("match", is_shared)):
        if needs_copy:
            from copy import deepcopy

            yield link(f"{name} = {{0}}({name})", deepcopy)


@row_logic
def _beside(key: Any, value: Any, matches: Iterable[Any]) -> Iterator[tuple[Any, Any, Any]]:
    for match in matches:
        yield key, value, match


@row_logic
def _checked(key: Any) -> Any:
    """Refuse the keys that a shuffle would."""
    if type(key) is not str and type(key) is not int:
        rank(key)
    return key


@row_logic
def _or_none(matches: Iterable[Any]) -> Iterator[Any]:
    is_empty = True
    for match in matches:
        is_empty = False
        yield match
    if is_empty:
        yield None


def _is_immutable(value: Any) -> bool:
    return type(value) in ATOMS or (type(value) is tuple and all(map(_is_immutable, value)))
