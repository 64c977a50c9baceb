"""CPython's table for a set, whose slots give the order of iteration.

A layout follows CPython's probe sequence and growth rules, but knows members only by their hashes and their
positions in the native set. It is three words, then slots of two: a hash, and a position, `_EMPTY` or
`_DUMMY`. Functions that may grow a layout return its new address.
"""

from collections.abc import Iterator

from mapfold.runtime.intrinsics import (
    Address,
    allocate,
    fill_bytes,
    load_i64,
    null_address,
    shift_right,
    store_i64,
)
from mapfold.runtime.markers import outlined, unchecked

_MASK, _FILL, _USED, _SLOTS = 0, 8, 16, 24  # the fill counts dummies too
_SLOT_SIZE = 16
_EMPTY, _DUMMY = -1, -2
_LINEAR_PROBES = 9


@outlined
@unchecked
def empty(more_than: int = 0) -> Address:
    size = 8
    while size <= more_than:
        size *= 2
    layout = allocate(_SLOTS + _SLOT_SIZE * size)
    fill_bytes(layout + _SLOTS, 0xFF, _SLOT_SIZE * size)
    store_i64(layout + _MASK, size - 1)
    store_i64(layout + _FILL, 0)
    store_i64(layout + _USED, 0)
    return layout


@unchecked
def entries(layout: Address) -> Iterator[tuple[int, int]]:
    """Each member's hash and position, in the order of iteration."""
    slot = layout + _SLOTS
    last = slot + _SLOT_SIZE * load_i64(layout + _MASK)
    while slot <= last:
        if load_i64(slot + 8) >= 0:
            yield load_i64(slot), load_i64(slot + 8)
        slot += _SLOT_SIZE


@outlined
@unchecked
def added(layout: Address, hashed: int, position: int) -> Address:
    slot, dummy = _probe(layout, hashed, _EMPTY)
    if dummy != null_address():
        _count(layout, _FILL, -1)
        slot = dummy
    _occupy(layout, slot, hashed, position)
    is_full = 5 * load_i64(layout + _FILL) >= 3 * load_i64(layout + _MASK)
    return _roomy(layout) if is_full and dummy == null_address() else layout


@outlined
@unchecked
def remove(layout: Address, hashed: int, position: int) -> None:
    store_i64(_probe(layout, hashed, position)[0] + 8, _DUMMY)
    _count(layout, _USED, -1)


@outlined
@unchecked
def purged(layout: Address) -> Address:
    """The layout after many removals at once."""
    dummies = load_i64(layout + _FILL) - load_i64(layout + _USED)
    return _roomy(layout) if dummies > load_i64(layout + _MASK) // 4 else layout


@outlined
@unchecked
def reserved(layout: Address, incoming: int) -> Address:
    """The layout made ready for all the members of another set, or the keys of a dict."""
    if 5 * (load_i64(layout + _FILL) + incoming) < 3 * load_i64(layout + _MASK):
        return layout
    return _resized(layout, 2 * (load_i64(layout + _USED) + incoming))


def takes_slots_of(layout: Address, source: Address) -> bool:
    """Whether CPython would copy the source slot for slot, rather than insert its members."""
    return (
        load_i64(layout + _FILL) == 0
        and load_i64(layout + _MASK) == load_i64(source + _MASK)
        and load_i64(source + _FILL) == load_i64(source + _USED)
    )


@outlined
@unchecked
def renumbered(source: Address) -> Address:
    """A copy of a layout without dummies, for a set that stores the members in their order of iteration."""
    layout = empty(load_i64(source + _MASK))
    offset = _SLOTS
    while load_i64(layout + _USED) < load_i64(source + _USED):
        if load_i64(source + offset + 8) >= 0:
            _occupy(layout, layout + offset, load_i64(source + offset), load_i64(layout + _USED))
        offset += _SLOT_SIZE
    return layout


@unchecked
def _roomy(layout: Address) -> Address:
    used = load_i64(layout + _USED)
    return _resized(layout, used * (2 if used > 50_000 else 4))


@outlined
def _resized(old: Address, more_than: int) -> Address:
    layout = empty(more_than)
    for hashed, position in entries(old):
        _occupy(layout, _probe(layout, hashed, _EMPTY)[0], hashed, position)
    return layout


def _occupy(layout: Address, slot: Address, hashed: int, position: int) -> None:
    store_i64(slot, hashed)
    store_i64(slot + 8, position)
    _count(layout, _FILL, 1)
    _count(layout, _USED, 1)


@unchecked
def _count(layout: Address, word: int, change: int) -> None:
    store_i64(layout + word, load_i64(layout + word) + change)


@outlined
@unchecked
def _probe(layout: Address, hashed: int, wanted: int) -> tuple[Address, Address]:
    """The first slot that holds `wanted`, and the last dummy on the way there, or null."""
    mask, dummy = load_i64(layout + _MASK), null_address()
    start, perturbation = hashed & mask, hashed
    while True:
        slot = layout + (_SLOTS + _SLOT_SIZE * start)
        last = slot + _SLOT_SIZE * _LINEAR_PROBES if start + _LINEAR_PROBES <= mask else slot
        while slot <= last:
            if load_i64(slot + 8) == wanted:
                return slot, dummy
            if load_i64(slot + 8) == _DUMMY:
                dummy = slot
            slot += _SLOT_SIZE
        perturbation = shift_right(perturbation, 5)
        start = (5 * start + 1 + perturbation) & mask
