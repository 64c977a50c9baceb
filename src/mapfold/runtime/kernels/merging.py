"""The kernel that every job shares for merging runs.

It lists groups at TARGET, each as a count and the addresses of that many entries, until about a batch is
full. The cursors form a binary heap, by key and then by rank, and one leaves it when its slice ends.
"""

from mapfold.runtime.intrinsics import (
    Address,
    allocate,
    compare_bytes,
    copy_bytes,
    kernel_state,
    load_address,
    load_i64,
    select,
    store_address,
    store_i64,
    unsigned_less,
)
from mapfold.runtime.kernels import entries, state
from mapfold.runtime.kernels.sorting import prefix_of
from mapfold.runtime.kernels.state import CURSOR_SIZE
from mapfold.runtime.markers import outlined, unchecked

_SLICE_END, _RANK, _PREFIX = 8, 16, 24


@unchecked
def merge(_: None) -> None:
    request = kernel_state()
    heap, heap_end = load_address(request + state.SOURCE), load_address(request + state.SOURCE_END)
    out = load_address(request + state.TARGET)
    held = allocate(CURSOR_SIZE)
    _heapify(heap, heap_end, held)
    passed = 0
    while heap < heap_end and passed < state.BATCH_BYTES:
        group, first, prefix = out, load_address(heap), load_i64(heap + _PREFIX)
        while True:
            entry = load_address(heap)
            out += 8
            store_address(out, entry)
            following = entries.end_of(entry)
            passed += following - entry
            if following < load_address(heap + _SLICE_END):
                _move_to(heap, following)
            else:
                heap_end -= CURSOR_SIZE
                copy_bytes(heap, heap_end, CURSOR_SIZE)
            _sift_down(heap, heap_end, heap, held)
            if heap == heap_end or load_i64(heap + _PREFIX) != prefix:
                break
            if _is_cut_short(prefix) and _compare_keys(first, load_address(heap)):
                break
        store_i64(group, (out - group) >> 3)
        out += 8
    store_address(request + state.SOURCE_END, heap_end)
    store_address(request + state.TARGET, out)


def _move_to(cursor: Address, entry: Address) -> None:
    store_address(cursor, entry)
    store_i64(cursor + _PREFIX, prefix_of(*entries.key_of(entry)))


def _is_cut_short(prefix: int) -> bool:
    return prefix & 0xFF == 8


@outlined
def _heapify(heap: Address, heap_end: Address, held: Address) -> None:
    cursor = heap_end
    while cursor > heap:
        cursor -= CURSOR_SIZE
        _move_to(cursor, load_address(cursor))
        _sift_down(heap, heap_end, cursor, held)


def _sift_down(heap: Address, heap_end: Address, cursor: Address, held: Address) -> None:
    while (child := cursor + (cursor - heap) + CURSOR_SIZE) < heap_end:
        if child + CURSOR_SIZE < heap_end:
            child = select(_precedes(child + CURSOR_SIZE, child), child + CURSOR_SIZE, child)
        if not _precedes(child, cursor):
            return
        copy_bytes(held, cursor, CURSOR_SIZE)
        copy_bytes(cursor, child, CURSOR_SIZE)
        copy_bytes(child, held, CURSOR_SIZE)
        cursor = child


def _precedes(left: Address, right: Address) -> bool:
    prefix, other = load_i64(left + _PREFIX), load_i64(right + _PREFIX)
    if prefix != other:
        return unsigned_less(prefix, other)
    order = _compare_keys(load_address(left), load_address(right)) if _is_cut_short(prefix) else 0
    return order < 0 if order else load_i64(left + _RANK) < load_i64(right + _RANK)


@outlined
@unchecked
def _compare_keys(left: Address, right: Address) -> int:
    (first, first_size), (second, second_size) = entries.key_of(left), entries.key_of(right)
    shared = select(first_size < second_size, first_size, second_size)
    return compare_bytes(first, second, shared) or first_size - second_size
