"""Reads marshalled values of an expected shape. A value of any other shape bails out."""

from collections.abc import Callable
from typing import Any

from mapfold.runtime import marshal_tags as tags
from mapfold.runtime.intrinsics import (
    VECTOR,
    Address,
    bail,
    class_reference,
    float_from_bits,
    load_address,
    load_i32,
    load_i64,
    load_u8,
    load_u16,
    low_bits,
    make_text,
    match_range,
    shift_left,
)
from mapfold.runtime.markers import folded, outlined, unchecked
from mapfold.runtime.objects import rebuilt
from mapfold.runtime.shapes import Shape, Variant

# Gives the value at an address, and the address after it.
Reader = Callable[[Address], tuple[Any, Address]]
Test = Callable[[Address], bool]

_LONGEST_INT = 5


@folded
def reader_of(shape: Shape) -> Reader:
    if not shape:
        return _read_nothing
    matches, read_first = _variant(shape[0])
    read_other = reader_of(shape[1:])

    def read(at: Address) -> tuple[Any, Address]:
        return read_first(at) if matches(at) else read_other(at)

    return read


def read_captured(table: Address, index: int, shape: Shape) -> Any:
    return reader_of(shape)(load_address(table + 8 * index))[0]


def stored_text(address: Address, size: int) -> str:
    """The test for ASCII compiles to nothing unless the answer is used."""
    return make_text(
        address, size, (size <= VECTOR) & (match_range(address, 0x80, 0xFF) & low_bits(size) == 0)
    )


def _variant(variant: Variant) -> tuple[Test, Reader]:
    name, *parts = variant
    readers = [reader_of(part) for part in parts]
    if name == "tuple":
        return _is_tuple_of(len(parts)), _tuple_reader(readers)
    if isinstance(name, type):
        return _is_instance_of(name), _object_reader(name, _tuple_reader(readers), _is_tuple_of(len(parts)))
    first, second, make = _KINDS[name]
    return _has_tag(first, second), make(*readers) if parts else make


def _has_tag(first: int, second: int) -> Test:
    return lambda at: load_u8(at) == first or load_u8(at) == second


def _is_tuple_of(length: int) -> Test:
    def matches(at: Address) -> bool:
        is_object = length == 3 and _is_object(at)
        return load_i64(at) & low_bits(8 * tags.HEADER) == tags.TUPLE | length << 8 and not is_object

    return matches


def _is_object(at: Address) -> bool:
    return load_i64(at) & low_bits(8 * tags.OBJECT_SIZE) == tags.OBJECT


def _is_instance_of(cls: type) -> Test:
    return lambda at: _is_object(at) and _read_text(at + tags.OBJECT_SIZE)[0] == class_reference(cls)


def _object_reader(cls: type, read_parts: Reader, are_parts: Test) -> Reader:
    def read(at: Address) -> tuple[Any, Address]:
        at = _read_text(at + tags.OBJECT_SIZE)[1]
        if not are_parts(at):
            bail()
        parts, at = read_parts(at)
        return rebuilt(cls, parts), at

    return read


def _read_nothing(at: Address) -> tuple[Any, Address]:
    bail()


def _read_none(at: Address) -> tuple[None, Address]:
    return None, at + 1


def _read_bool(at: Address) -> tuple[bool, Address]:
    return load_u8(at) == tags.TRUE, at + 1


def _read_int(at: Address) -> tuple[int, Address]:
    if load_u8(at) == tags.SMALL_INT:
        return load_i32(at + 1), at + tags.HEADER
    return _read_long(at)


@outlined
@unchecked
def _read_long(at: Address) -> tuple[int, Address]:
    signed_count = load_i32(at + 1)
    count = signed_count if signed_count > 0 else -signed_count
    digits = at + tags.HEADER
    if count > _LONGEST_INT or (count == _LONGEST_INT and load_u16(digits + 8) >= 8):
        bail()
    value = index = 0
    while index < count:
        value |= shift_left(load_u16(digits + 2 * index), tags.DIGIT_BITS * index)
        index += 1
    return value if signed_count > 0 else -value, digits + 2 * count


def _read_float(at: Address) -> tuple[float, Address]:
    return float_from_bits(load_i64(at + 1)), at + 9


def _read_text(at: Address) -> tuple[str, Address]:
    size = load_i32(at + 1)
    return stored_text(at + tags.HEADER, size), at + tags.HEADER + size


def _tuple_reader(readers: list[Reader]) -> Reader:
    if not readers:
        return lambda at: ((), at + tags.HEADER)
    read_most, read_last = _tuple_reader(readers[:-1]), readers[-1]

    def read(at: Address) -> tuple[Any, Address]:
        most, at = read_most(at)
        last, at = read_last(at)
        return (*most, last), at

    return read


def _list_reader(read_item: Reader) -> Reader:
    @unchecked
    def read(at: Address) -> tuple[Any, Address]:
        items = []
        left = load_i32(at + 1)
        at += tags.HEADER
        while left > 0:
            item, at = read_item(at)
            items.append(item)
            left -= 1
        return items, at

    return read


def _converted(make: Callable[..., Reader], convert: Callable[[Any], Any]) -> Callable[..., Reader]:
    def make_converted(*readers: Reader) -> Reader:
        read_plain = make(*readers)

        def read(at: Address) -> tuple[Any, Address]:
            plain, at = read_plain(at)
            return convert(plain), at

        return read

    return make_converted


def _unordered(cls: type) -> Callable[[Any], Any]:
    def convert(items: list[Any]) -> Any:
        members = cls(items)
        members.forget_order()  # marshal does not keep it
        return members

    return convert


def _listed(cls: type) -> Callable[[Any], Any]:
    def convert(items: list[Any]) -> Any:
        members = cls(items)
        members.keep_listed_order()
        return members

    return convert


def _dict_reader(read_key: Reader, read_value: Reader) -> Reader:
    def read(at: Address) -> tuple[Any, Address]:
        table = {}
        at += 1
        while load_u8(at) != tags.END:
            key, at = read_key(at)
            value, at = read_value(at)
            table[key] = value
        return table, at + 1

    return read


_KINDS: dict[str, tuple[int, int, Any]] = {
    "none": (tags.NONE, tags.NONE, _read_none),
    "bool": (tags.TRUE, tags.FALSE, _read_bool),
    "int": (tags.SMALL_INT, tags.LONG_INT, _read_int),
    "float": (tags.FLOAT, tags.FLOAT, _read_float),
    "str": (tags.TEXT, tags.TEXT, _read_text),
    "list": (tags.LIST, tags.LIST, _list_reader),
    "sequence": (tags.TUPLE, tags.TUPLE, _converted(_list_reader, tuple)),
    "set": (tags.SET, tags.SET, _converted(_list_reader, _unordered(set))),
    "frozenset": (tags.FROZENSET, tags.FROZENSET, _converted(_list_reader, _unordered(frozenset))),
    "listed set": (tags.LIST, tags.LIST, _converted(_list_reader, _listed(set))),
    "listed frozenset": (tags.LIST, tags.LIST, _converted(_list_reader, _listed(frozenset))),
    "dict": (tags.DICT, tags.DICT, _dict_reader),
}
