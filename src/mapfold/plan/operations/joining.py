"""Joins. Their order is that of two nested loops, left outside, whichever strategy the sizes call for.

    the right is small   every task holds it by key, and the left streams past: no shuffle
    the left is small    likewise, and one shuffle then puts the matches in the left's order
    neither              one shuffle brings equal keys together, and another restores the left's order

Before those, a side with far fewer rows than the other may rule out keys that it lacks, through a filter.
A join in key order is the first of those two shuffles alone.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from mapfold.plan.chains import Link, chain, link, row_logic
from mapfold.plan.composing import as_pairs, then
from mapfold.plan.nodes import Barrier, Node, Reduce, Store, Stored
from mapfold.plan.operations.broadcasting import matching
from mapfold.plan.operations.holding import each_of_group, prefix_of
from mapfold.plan.operations.ordering import rank
from mapfold.runtime.holding import one_at_a_time
from mapfold.runtime.lookups import may_hold

HOWS = ("inner", "left", "right", "full")
ORDERS = ("input", "key")

# A side is filtered by the keys of the other if it has this many times as many rows.
_WORTH_FILTERING = 2


class Transient(Stored):
    """Stored pairs that one stage alone will read, after which their files can go."""


class _Side(NamedTuple):
    given: Node
    stored: Stored

    def for_shuffle(self, numbered: bool) -> Stored:
        """Others may read what came to the join already stored."""
        kind = Stored if self.stored is self.given else Transient
        return kind(self.stored.pages, keyed=True, numbered=numbered)


class _Join(NamedTuple):
    """Whether each side's rows are kept when they have no match."""

    keeps_left: bool
    keeps_right: bool

    def resolve(self, store: Store, left: Node, right: Node) -> Node:
        stored_right = store.keep(right)
        if store.can_broadcast(stored_right) and not self.keeps_right:
            return _broadcasting_right(store, left, stored_right, self)
        stored_left = store.keep(left)
        if store.can_broadcast(stored_left) and not self.keeps_right:
            return _broadcasting_left(store, stored_left, stored_right, self)
        return _shuffling(store, _Side(left, stored_left), _Side(right, stored_right), self)


def joined(left: Node, right: Node, how: str, order: str) -> Node:
    left, right = as_pairs(left, "join"), as_pairs(right, "join")
    join = _Join(how in ("left", "full"), how in ("right", "full"))
    if order == "key":
        from copy import deepcopy

        pairing = _pairing("right, left", join.keeps_right, join.keeps_left)
        # As with the other strategies, no two rows share anything that a later function could change.
        copying = link("value = {0}(None if left is None else left[0]), right", deepcopy)
        return Reduce((_held(right), _streamed(left)), chain(pairing, copying))
    if how == "right":
        return then(joined(right, left, "left", order), link("value = value[1], value[0]"), keyed=True)
    strategy = "shuffled" if how == "full" else "broadcast if a side proves small and else shuffled"
    return Barrier((left, right), join.resolve, f"the {how} join, {strategy}", keyed=True)


def _held(side: Node) -> Node:
    # Tuples of two lengths keep the sides' types apart in compiled code.
    return then(side, link("value = (value,)"), keyed=True)


def _streamed(side: Node) -> Node:
    return then(side, link("value = value, None"), keyed=True)


@row_logic
def _paired(key: Any, tagged: Iterator[Any], keeps_held: bool, keeps_streamed: bool) -> Iterator[Any]:
    """Held values come first, each alone in a tuple. A row has a fresh copy of one, and a longer tuple."""
    held, is_matched = prefix_of(tagged), False
    for item in one_at_a_time(tagged):
        if len(item) == 1:
            held.append(item)
            continue
        is_matched = True
        for match in one_at_a_time(held):
            yield key, match[0], item
        if keeps_streamed and not len(held):
            yield key, None, item
    if keeps_held and not is_matched:
        for match in one_at_a_time(held):
            yield key, match[0], None


def _pairing(names: str, keeps_held: bool, keeps_streamed: bool) -> Link:
    code = f"for key, {names} in {{0}}(key, value, {keeps_held}, {keeps_streamed}):"
    return link(code, _paired, label="join", may_drop=True)


def _with_positions(numbered: Stored, first: int = 0) -> Node:
    """Each value becomes its position, its key as it spells it, and itself. A string has one spelling."""
    change = "key, value = value[0], (key + {0}, None if type(value[0]) is str else value[0], value[1])"
    return then(numbered, link(change, first), keyed=True)


@row_logic
def _spelled(key: Any, spelling: Any) -> Any:
    if spelling is None and isinstance(key, str):
        return key if type(key) is str else str.__str__(key)  # an equal key of a subclass came first
    return spelling


@row_logic
def _placed(key: Any, left: Any, right: Any) -> tuple[str, Any]:
    return rank(left[0]), (_spelled(key, left[1]), left[2], right)


@row_logic
def _placed_in_full(key: Any, left: Any, right: Any) -> tuple[str, Any]:
    if left is None:
        return rank(right[0]), (_spelled(key, right[1]), None, right[2])
    return _placed(key, left, None if right is None else right[2])


def _likely_to_match(store: Store, rows: Node, count: int, other: Stored) -> Node:
    keys = store.key_filter(other) if count >= _WORTH_FILTERING * other.count else None
    if keys is None:
        return rows
    test = "if {0}({1}, {2}.address, key):"
    return then(
        rows, link(test, may_hold, keys, keys.place, label="filter by key", may_drop=True), keyed=True
    )


def _shuffling(store: Store, left: _Side, right: _Side, join: _Join) -> Node:
    lefts = _with_positions(left.for_shuffle(numbered=True))
    if not join.keeps_left:
        lefts = _likely_to_match(store, lefts, left.stored.count, right.stored)
    if join.keeps_right:
        rights = _with_positions(right.for_shuffle(numbered=True), left.stored.count)
    else:
        rights = _likely_to_match(store, right.for_shuffle(numbered=False), right.stored.count, left.stored)
    if right.stored.size <= left.stored.size:
        sides, pairing = (_held(rights), lefts), _pairing("right, left", join.keeps_right, join.keeps_left)
        right_value = "right"
    else:
        sides, pairing = (_held(lefts), _streamed(rights)), _pairing("left, right", *join)
        right_value = "None if right is None else right[0]"
    placing = link(
        f"key, value = {{0}}(key, left, {right_value})", _placed_in_full if join.keeps_right else _placed
    )
    return _in_order_of_place(Reduce(sides, chain(pairing, placing)))


def _in_order_of_place(placed: Node) -> Node:
    rows = each_of_group("key, left, right", "order of the join")
    return Reduce((placed,), chain(rows, link("value = left, right")))


def _broadcasting_right(store: Store, left: Node, right: Stored, join: _Join) -> Node:
    return then(left, *matching(store, right, join.keeps_left), link("value = own, match"), keyed=True)


@row_logic
def _matches_or_spare(rows: Iterable[Any]) -> Iterator[Any]:
    is_matched = False
    for row in one_at_a_time(rows):
        if len(row) == 3:
            is_matched = True
            yield row
        elif not is_matched:
            yield row[0]


def _broadcasting_left(store: Store, left: Stored, right: Stored, join: _Join) -> Node:
    lookup = matching(store, store.keep(_with_positions(left.with_numbers())), keeps_unmatched=False)
    matches = then(right, *lookup, link("key, value = {0}(key, match, own)", _placed), keyed=True)
    if not join.keeps_left:
        return _in_order_of_place(matches)
    # After a left row's matches comes the row that stands in if there are none.
    sparing = link("key, value = {0}(key, value, None)\nvalue = (value,)", _placed)
    spares = then(_with_positions(left.with_numbers()), sparing, keyed=True)
    rows = link("for key, left, right in {0}(value):", _matches_or_spare, label="order of the join")
    return Reduce((matches, spares), chain(rows, link("value = left, right")))
