"""A task's kernel: read each record from CURSOR to END, call the user's function, and emit its pairs."""

from collections.abc import Callable, Iterator
from typing import Any

from mapfold.runtime.decoding import Reader, reader_of, stored_text
from mapfold.runtime.intrinsics import (
    VECTOR,
    Address,
    bail,
    call_back,
    kernel_state,
    load_address,
    load_i64,
    load_u16,
    low_bits,
    make_text,
    mark_reached,
    match_byte,
    match_range,
    release_all,
    select,
    store_address,
    store_i64,
    trailing_zeros,
    unlikely,
)
from mapfold.runtime.kernels import entries, state
from mapfold.runtime.kernels.sinks import add_one, emit
from mapfold.runtime.markers import by_case, folded, unchecked
from mapfold.runtime.protocols import exactly
from mapfold.runtime.shapes import Shape
from mapfold.runtime.text.unicode import is_valid_utf8

Function = Callable[[Any, Any], Any]

_TEXT = (("str",),)
_LINE_FEED, _RETURN = b"\n\r"
_RETURN_AND_LINE_FEED = _RETURN | _LINE_FEED << 8
_LARGE_ENTRY = 1 << 18


def run(function: Function, source: str, keys: Shape, values: Shape, sink: str, observed: int) -> None:
    task = kernel_state()
    at, end = load_address(task + state.CURSOR), load_address(task + state.END)
    while at < end:
        store_i64(task + state.PAIRS, 0)
        store_i64(task + state.INCREMENTS, 0)
        if source == "lines":
            key = reader_of(_TEXT)(load_address(task + state.FILE_NAME))[0]
            value, at = _line(at, end)
        elif source == "groups":
            key, value, at = _group(at, keys, values)
        else:
            key, at = (None, at) if source == "values" else reader_of(keys)(at)
            value, at = reader_of(values)(at)
        pairs = function(key, value)
        if pairs is not None:
            for pair in pairs:
                key, value = _as_pair(pair)
                emit(sink, observed, key, value)
                mark_reached(state.EMITS)
                add_one(task + state.PAIRS)
        mark_reached(state.FINISHES)
        store_address(task + state.CURSOR, at)
        add_one(task + state.RECORDS)
        release_all()


@by_case
def _as_pair(item: Any) -> tuple[Any, ...]:
    if not isinstance(item, (tuple, list)):
        bail()
    return exactly(item, 2)


@unchecked
def _line(start: Address, end: Address) -> tuple[Any, Address]:
    """The line at `start`, and where the next begins."""
    at, wide = start, 0
    while True:
        length = trailing_zeros(match_byte(at, _LINE_FEED) | match_byte(at, _RETURN) | ~low_bits(end - at))
        wide |= match_range(at, 0x80, 0xFF) & low_bits(length)
        if length < VECTOR:
            break
        at += VECTOR
    stop = at + length
    if wide and not is_valid_utf8(start, stop - start):
        bail()
    ending = select(load_u16(stop) == _RETURN_AND_LINE_FEED, 2, 1)
    return make_text(start, stop - start, wide == 0), stop + ending


@unchecked
def _group(group: Address, keys: Shape, values: Shape) -> tuple[Any, Any, Address]:
    end = group + 8 * (1 + load_i64(group))
    first = load_address(group + 8)
    spelling, spelling_size = entries.spelling_of(first)
    if spelling_size:
        key = reader_of(_spelled(keys))(spelling)[0]
    elif not _has_text(keys):
        bail()
    else:
        key = stored_text(*entries.key_of(first))
    return key, _values(group + 8, end, reader_of(values)), end


@folded
def _spelled(keys: Shape) -> Shape:
    return tuple(variant for variant in keys if variant not in _TEXT)


@folded
def _has_text(keys: Shape) -> bool:
    return _TEXT[0] in keys


@unchecked
def _values(place: Address, end: Address, read_value: Reader) -> Iterator[Any]:
    at, left, is_repeated = place, 0, False
    while True:
        if unlikely(left == 0):
            if place == end:
                return
            at, size = entries.values_of(load_address(place))
            left = entries.count_of(load_address(place))
            is_repeated = left < 0
            left = select(is_repeated, -left, left)
            place += 8
            if size > _LARGE_ENTRY:
                call_back(load_address(kernel_state() + state.RELEASE), size)
        value, following = read_value(at)
        at = select(is_repeated, at, following)
        left -= 1
        yield value
