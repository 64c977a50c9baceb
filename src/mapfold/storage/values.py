"""Values as `marshal` items, written and read in bulk.

A *stored* value is what `store` gives: a private copy of plain data, or the `bytes` of a pickle.
"""

import marshal
from collections.abc import Sequence
from typing import Any

from mapfold.errors import BadPairError, brief
from mapfold.runtime.layout import MARSHAL_VERSION

# Immutable, and stored as they are. `bytes` is missing because a bytes item means a pickle.
ATOMS = frozenset({str, int, float, bool, type(None)})

_LIST_HEADER_SIZE = 5
_MAX_PLAIN_DEPTH = 32


def store(value: Any) -> Any:
    """Capture `value` as it is now, in a form that `dump_items` writes faithfully."""
    kind = type(value)
    if kind in ATOMS:
        return value
    if kind is tuple:
        for item in value:
            if type(item) not in ATOMS:
                break
        else:
            return value
    elif kind is list and ATOMS.issuperset(map(type, value)):
        return value.copy()
    if kind is not bytes and _is_plain(value, set(), _MAX_PLAIN_DEPTH):
        return marshal.loads(marshal.dumps(value, MARSHAL_VERSION))
    from mapfold.storage import pickling

    try:
        return pickling.dumps(value)
    except Exception as error:
        raise BadPairError(f"{brief(value)} cannot be pickled, so it cannot be in a pair: {error}") from None


def _is_plain(value: Any, seen: set[int], depth: int) -> bool:
    # Types must be exact, since marshal writes any buffer as bytes. It also forgets that two parts are one.
    kind = type(value)
    if kind is list or kind is dict or kind is set:
        if id(value) in seen:
            return False
        seen.add(id(value))
    elif kind is not tuple and kind is not frozenset:
        return kind is bytes
    if depth == 0:
        return False
    for item in (*value, *value.values()) if kind is dict else value:
        if type(item) not in ATOMS and not _is_plain(item, seen, depth - 1):
            return False
    return True


def dump_items(stored: list[Any]) -> bytes:
    """The items of these stored values, end to end."""
    return marshal.dumps(stored, MARSHAL_VERSION)[_LIST_HEADER_SIZE:]


def load_items(data: bytes, count: int, pickled: bool = True) -> list[Any]:
    """The values of `count` items. `pickled=False` promises that none is a pickle.

    >>> load_items(dump_items([store(1), store(b"two"), store([3])]), 3)
    [1, b'two', [3]]
    """
    values: list[Any] = marshal.loads(b"[" + count.to_bytes(4, "little") + data)
    if pickled and has_pickles(values):
        from mapfold.storage.pickling import loads

        return [loads(value) if type(value) is bytes else value for value in values]
    return values


def has_pickles(stored: Sequence[object]) -> bool:
    return bytes in map(type, stored)
