"""The kernel that every job shares for merging runs.

It lists groups at TARGET, each as a count and that many spans of entries, until about a batch is full. A
group has at most one span a run, however large it is. The cursors are in order of rank, and those whose
slices have ended are dropped after each batch.

They play a tournament, in which a node holds the loser of its match and that loser's *code*: where its key
first differs from the winner's, and the four bytes there. Every key on the last winner's path is coded
against that winner, so the smaller code is the smaller key, and only a tie looks at the keys.
"""

from mapfold.runtime.intrinsics import (
    Address,
    allocate,
    call_back,
    copy_bytes,
    kernel_state,
    load_address,
    load_i64,
    low_bits,
    prefetch,
    select,
    shift_left,
    shift_right,
    store_address,
    store_i64,
    swap_bytes,
    trailing_zeros,
    unlikely,
)
from mapfold.runtime.kernels import entries, state
from mapfold.runtime.kernels.state import BATCH_BYTES, CURSOR_SIZE, SPAN
from mapfold.runtime.markers import outlined, unchecked

_SLICE_END, _LEAF = 8, 16
_NODE = 16  # a code and a cursor
_READ_AHEAD = 256

_CHUNK_BITS = 35  # four bytes, and how many of them the key has
_SAME_KEY = -(1 << 63)
_ENDED = (1 << 63) - 1


def merge(_: None) -> None:
    request = kernel_state()
    start, end = load_address(request + state.SOURCE), load_address(request + state.SOURCE_END)
    if load_i64(request + state.OPERATION) == state.LIST_GROUPS:
        _list_groups(request, start, end)
    else:
        _copy_groups(request, start, end)


@unchecked
def _list_groups(request: Address, cursors: Address, end: Address) -> None:
    group = out = previous = load_address(request + state.TARGET)
    tree = _first_round(cursors, (end - cursors) // CURSOR_SIZE)
    code, cursor = load_i64(tree), load_address(tree + 8)
    passed = reported = 0
    while True:
        entry = load_address(cursor)
        following = entries.end_of(entry)
        if entry != previous:
            store_address(out + 8, entry)
            out += SPAN
        store_address(out, following)
        previous = following
        prefetch(following + _READ_AHEAD)
        passed += following - entry
        store_address(cursor, following)
        code = _code_after(entry, following) if following < load_address(cursor + _SLICE_END) else _ENDED
        code, cursor = _climb(tree, code, cursor)
        if code != _SAME_KEY:
            store_i64(group, (out - group) >> 4)
            group = out = previous = out + 8
            if code == _ENDED or passed >= BATCH_BYTES:
                break
        elif unlikely(passed - reported > 2 * BATCH_BYTES):
            call_back(load_address(request + state.PASSED), passed - reported)
            reported = passed
    store_address(request + state.SOURCE_END, _drop_ended(cursors, end))
    store_address(request + state.TARGET, out)


@outlined
@unchecked
def _copy_groups(request: Address, group: Address, end: Address) -> None:
    """Copy at most a batch of listed entries' bytes. What is left stays listed, from SOURCE on."""
    out, room = load_address(request + state.TARGET), BATCH_BYTES
    while group < end and room:
        span, following = group + 8, group + 8 + SPAN * load_i64(group)
        while span < following and room:
            start = load_address(span)
            size = load_address(span + 8) - start
            size = select(size < room, size, room)
            copy_bytes(out, start, size)
            store_address(span, start + size)
            out, room, span = out + size, room - size, span + SPAN
        group = select(room > 0, following, group)
    store_address(request + state.SOURCE, group)
    store_address(request + state.TARGET, out)


@outlined
@unchecked
def _first_round(cursors: Address, count: int) -> Address:
    """The tree, with the winner as node zero. The children of node n are 2n and 2n + 1."""
    tree, winners = allocate(_NODE * count), allocate(2 * _NODE * count)
    node = 2 * count - 1
    while node > 0:
        if node >= count:
            cursor = cursors + CURSOR_SIZE * (node - count)
            store_i64(cursor + _LEAF, node)
            key, size = entries.key_of(load_address(cursor))
            code = _code(key, size, 0)
        else:
            left = winners + 2 * _NODE * node
            copy_bytes(tree + _NODE * node, left + _NODE, _NODE)
            code, cursor = _play(tree + _NODE * node, load_i64(left), load_address(left + 8))
        store_i64(winners + _NODE * node, code)
        store_address(winners + _NODE * node + 8, cursor)
        node -= 1
    copy_bytes(tree, winners + _NODE, _NODE)
    return tree


@unchecked
def _climb(tree: Address, code: int, cursor: Address) -> tuple[int, Address]:
    node = load_i64(cursor + _LEAF) >> 1
    while node > 0:
        code, cursor = _play(tree + _NODE * node, code, cursor)
        node >>= 1
    return code, cursor


def _play(node: Address, code: int, cursor: Address) -> tuple[int, Address]:
    """Leave the loser at the node, and give the winner. Who wins is a guess, so it takes no branch."""
    held_code, held = load_i64(node), load_address(node + 8)
    loses, loser_code = held_code < code, select(held_code < code, code, held_code)
    if unlikely(held_code == code):
        if code == _SAME_KEY or code == _ENDED:
            loses = held < cursor
        else:
            loses, loser_code = _break_tie(code, cursor, held)
    store_i64(node, loser_code)
    store_address(node + 8, select(loses, cursor, held))
    return select(loses, held_code, code), select(loses, held, cursor)


@unchecked
def _break_tie(code: int, cursor: Address, other: Address) -> tuple[bool, int]:
    """Whether `cursor` loses, and the loser's code against the winner."""
    (key, size), (rival, rival_size) = (
        entries.key_of(load_address(cursor)),
        entries.key_of(load_address(other)),
    )
    shared = _shared_size(key, size, rival, rival_size, -4 * (code >> _CHUNK_BITS))
    own, others = _code(key, size, shared), _code(rival, rival_size, shared)
    loses = select(own == others, other < cursor, others < own)
    return loses, select(own == others, _SAME_KEY, select(loses, own, others))


def _code_after(entry: Address, following: Address) -> int:
    (earlier, earlier_size), (key, size) = entries.key_of(entry), entries.key_of(following)
    shared = _shared_size(earlier, earlier_size, key, size, 0)
    return select(shared == size, _SAME_KEY, _code(key, size, shared))


@unchecked
def _shared_size(left: Address, left_size: int, right: Address, right_size: int, offset: int) -> int:
    limit = select(left_size < right_size, left_size, right_size)
    while (differing := load_i64(left + offset) ^ load_i64(right + offset)) == 0 and offset + 8 < limit:
        offset += 8
    offset += trailing_zeros(differing) >> 3
    return select(offset < limit, offset, limit)


@unchecked
def _code(key: Address, size: int, shared: int) -> int:
    start = shared & ~3
    taken = select(size - start < 4, size - start, 4)
    chunk = shift_right(swap_bytes(load_i64(key + start) & low_bits(8 * taken)), 64 - _CHUNK_BITS)
    return (chunk | taken) - shift_left(start, _CHUNK_BITS - 2)


@outlined
def _drop_ended(cursor: Address, end: Address) -> Address:
    kept = cursor
    while cursor < end:
        if load_address(cursor) < load_address(cursor + _SLICE_END):
            store_address(kept, load_address(cursor))
            store_address(kept + _SLICE_END, load_address(cursor + _SLICE_END))
            kept += CURSOR_SIZE
        cursor += CURSOR_SIZE
    return kept
