"""A Bloom filter of keys. Each sets four bits of one word, so a test misses the cache at most once.

block   the mask of the words' offsets (8 bytes) | the words
"""

from typing import Any

from mapfold.runtime import lookups
from mapfold.runtime.intrinsics import (
    Address,
    kernel_state,
    load_address,
    load_i64,
    shift_left,
    shift_right,
    store_address,
    store_i64,
)
from mapfold.runtime.kernels import entries, state
from mapfold.runtime.kernels.indexing import as_address
from mapfold.runtime.kernels.keys import encoded
from mapfold.runtime.kernels.table import hash_of
from mapfold.runtime.layout import ENTRY_HEADER_SIZE
from mapfold.runtime.markers import replaces, unchecked


def add_keys(_: None) -> None:
    """Add those of the whole entries from SOURCE on to the filter at TABLE. SOURCE is left past them."""
    request = kernel_state()
    entry, end = load_address(request + state.SOURCE), load_address(request + state.SOURCE_END)
    while entry + ENTRY_HEADER_SIZE <= end and entries.end_of(entry) <= end:
        word, bits = _place(load_address(request + state.TABLE), *entries.key_of(entry))
        store_i64(word, load_i64(word) | bits)
        entry = entries.end_of(entry)
    store_address(request + state.SOURCE, entry)


@replaces(lookups.may_hold)
def may_hold(owner: Any, address: int, key: Any) -> bool:
    word, bits = _place(as_address(address), *encoded(key))
    return load_i64(word) & bits == bits


@unchecked
def _place(block: Address, key: Address, size: int) -> tuple[Address, int]:
    digest = hash_of(key, size)
    bits = _bit(digest, 40) | _bit(digest, 46) | _bit(digest, 52) | _bit(digest, 58)
    return block + state.FILTER_HEADER + (digest & load_i64(block)), bits


def _bit(digest: int, shift: int) -> int:
    return shift_left(1, shift_right(digest, shift) & 63)
