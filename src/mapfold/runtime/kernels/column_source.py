"""Reading rows from Arrow's columns.

The source is a range of addresses that stand for row numbers and are never read. At its end lies the
count of rows, whether all their text is ASCII, and then these three addresses for each column.
"""

from typing import Any

from mapfold.runtime import rows
from mapfold.runtime.intrinsics import (
    Address,
    allocate,
    constant_address,
    load_address,
    load_i64,
    load_u8,
    null_address,
    store_address,
    store_i64,
)
from mapfold.runtime.markers import unchecked
from mapfold.runtime.rows import SLOT_SIZE

_ROW_COUNT, _IS_ASCII, _COLUMNS = 0, 8, 16
# A bit a row, or null if none is None; a word a row, which for text is an offset; and the text.
_PRESENT, _WORDS, _TEXT, _COLUMN_SIZE = 0, 8, 16, 24


@unchecked
def read_columns(at: Address, end: Address, names: tuple[str, ...], codes: str) -> tuple[Any, Address]:
    header = rows.header_of(names, codes)
    slots = allocate(SLOT_SIZE * rows.width_of(header))
    row, position = load_i64(end + _ROW_COUNT) - (end - at), 0
    while position < rows.width_of(header):
        column, slot = end + (_COLUMNS + _COLUMN_SIZE * position), slots + SLOT_SIZE * position
        word, size = load_address(column + _WORDS) + 8 * row, 0
        if load_u8(constant_address(rows.codes_of(header)) + position) == rows.OPTIONAL_TEXT:
            store_address(slot, load_address(column + _TEXT) + load_i64(word))
            size = load_i64(word + 8) - load_i64(word)
        else:
            store_i64(slot, load_i64(word))
        present = load_address(column + _PRESENT)
        if present != null_address() and not load_u8(present + (row >> 3)) >> (row & 7) & 1:
            size = -1
        store_i64(slot + 8, size)
        position += 1
    return rows.row_of(header, slots, load_i64(end + _IS_ASCII) != 0), at + 1
