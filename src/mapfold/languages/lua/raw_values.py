"""Lua's values as they travel between Lua states: plain data, in which no string has been decoded.

A string is `bytes`, a map a dict, a list a list, and Aerospike's bytes a tuple of one `bytes`.
"""

from collections.abc import Iterable, Mapping
from itertools import repeat
from typing import Any

from mapfold.storage.keys import encode_key

Raw = Any

SCALARS = frozenset({bytes, int, float, bool, type(None)})
# Lua's strings are any bytes, and this keeps those that are not UTF-8.
_CODEC = ("utf-8", "surrogateescape")


def is_flat(values: Iterable[Raw]) -> bool:
    return SCALARS.issuperset(map(type, values))


def raw_of(value: Any) -> Raw:
    """For whatever a bin can hold.

    >>> raw_of({"a": ("b", b"c", 1)})
    {b'a': [b'b', (b'c',), 1]}
    """
    if isinstance(value, str):
        return value.encode(*_CODEC)
    if isinstance(value, bytes | bytearray):
        return (bytes(value),)
    if type(value) in SCALARS:
        return value
    if isinstance(value, Mapping):
        return {raw_of(key): raw_of(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(raw_of, value))
    return int(value) if isinstance(value, int) else float(value)


def python_of(value: Raw) -> Any:
    """Maps come in key order, since Lua's own changes from run to run."""
    if type(value) is bytes:
        return value.decode(*_CODEC)
    if type(value) is list:
        return list(map(python_of, value))
    if type(value) is dict:
        if {bytes}.issuperset(map(type, value)):
            keys = sorted(value)
        else:
            keys = sorted(value, key=lambda key: encode_key(python_of(key)))
        return dict(zip(_all_of(keys), _all_of(list(map(value.__getitem__, keys))), strict=True))
    return value[0] if type(value) is tuple else value


def _all_of(values: list[Raw]) -> Iterable[Any]:
    kinds = set(map(type, values))
    if kinds == {bytes}:
        return map(bytes.decode, values, *map(repeat, _CODEC))
    return values if kinds <= {int, float} else map(python_of, values)
