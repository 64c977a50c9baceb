"""Reads CPython's bytecode into a graph. Nothing outside this package knows one version from another."""

import sys
from functools import lru_cache
from types import CodeType

from mapfold.compiler.bytecode.listing import Listing
from mapfold.compiler.bytecode.opcodes import Translator
from mapfold.compiler.bytecode.tidy import tidy
from mapfold.compiler.graph import Graph, UnreadableBytecode

_KNOWN_VERSIONS = {(3, minor) for minor in range(11, 16)}
_GENERATOR = 0x20
_ASYNCHRONOUS = 0x80 | 0x100 | 0x200


def read_graph(code: CodeType) -> Graph:
    """The graph of a function's code. Raises `UnreadableBytecode` if it has none."""
    return _read(code, id(code))  # Code objects from different files can be equal.


@lru_cache(maxsize=4096)
def _read(code: CodeType, _identity: int) -> Graph:
    if sys.implementation.name != "cpython" or sys.version_info[:2] not in _KNOWN_VERSIONS:
        raise UnreadableBytecode("this version of Python has unknown bytecode")
    if code.co_flags & _ASYNCHRONOUS:
        raise UnreadableBytecode(f"{code.co_name} is asynchronous")
    listing = Listing(code)
    merged: set[tuple[int, int]] = set()
    while True:
        known = len(merged)
        blocks = Translator(listing, merged).translate()
        if len(merged) == known:
            return Graph(code, tidy(blocks), bool(code.co_flags & _GENERATOR))
