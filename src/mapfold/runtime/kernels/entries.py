"""The parts of a run's entry. See `runtime.layout`."""

from mapfold.runtime.intrinsics import Address, load_i64, load_u32, store_i64, store_u32
from mapfold.runtime.layout import ENTRY_HEADER_SIZE
from mapfold.runtime.markers import unchecked


def key_of(entry: Address) -> tuple[Address, int]:
    return entry + ENTRY_HEADER_SIZE, load_u32(entry)


def spelling_of(entry: Address) -> tuple[Address, int]:
    return entry + ENTRY_HEADER_SIZE + load_u32(entry), load_u32(entry + 4)


def values_of(entry: Address) -> tuple[Address, int]:
    return entry + ENTRY_HEADER_SIZE + load_u32(entry) + load_u32(entry + 4), load_u32(entry + 8)


def count_of(entry: Address) -> int:
    return load_i64(entry + 12)


def end_of(entry: Address) -> Address:
    values, size = values_of(entry)
    return values + size


@unchecked
def write_entry_header(
    entry: Address, key_size: int, spelling_size: int, values_size: int, count: int
) -> None:
    store_i64(entry, key_size | spelling_size << 32)
    store_u32(entry + 8, values_size)
    store_i64(entry + 12, count)
