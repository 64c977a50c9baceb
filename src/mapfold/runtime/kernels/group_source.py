"""Reads a group as `kernels.merging` lists it: a count of spans, and each one's start and end."""

from collections.abc import Iterator
from typing import Any

from mapfold.runtime.decoding import Reader, reader_of, stored_text
from mapfold.runtime.intrinsics import (
    Address,
    bail,
    call_back,
    kernel_state,
    load_address,
    load_i64,
    select,
    unlikely,
)
from mapfold.runtime.kernels import entries, state
from mapfold.runtime.markers import folded, unchecked
from mapfold.runtime.shapes import Shape

_TEXT = ("str",)


@unchecked
def read_group(group: Address, keys: Shape, values: Shape) -> tuple[Any, Any, Address]:
    """The key, an iterator of its values, and where the next group begins."""
    end = group + 8 + state.SPAN * load_i64(group)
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
    return tuple(variant for variant in keys if variant != _TEXT)


@folded
def _has_text(keys: Shape) -> bool:
    return _TEXT in keys


@unchecked
def _values(first: Address, end: Address, read_value: Reader) -> Iterator[Any]:
    """It assigns none of its parameters, so it can be `restarted`."""
    span = first
    entry = at = counted = load_address(span)
    left, is_repeated, read = 0, False, 0
    while True:
        if unlikely(left == 0):
            if entry == load_address(span + 8):
                read += entry - counted
                span += state.SPAN
                if span == end:
                    return
                entry = counted = load_address(span)
            at, size = entries.values_of(entry)
            left = entries.count_of(entry)
            is_repeated = left < 0
            left = select(is_repeated, -left, left)
            entry = at + size
        if unlikely(at - counted + read > state.BATCH_BYTES):  # a large group's pages go as it is read
            call_back(load_address(kernel_state() + state.RELEASE), at - counted + read)
            counted, read = at, 0
        value, following = read_value(at)
        at = select(is_repeated, at, following)
        left -= 1
        yield value
