"""A kernel that calls a function once, for trying the compiler on it. Its state is two addresses."""

from collections.abc import Callable
from typing import Any

from mapfold.runtime.decoding import reader_of
from mapfold.runtime.encoding import size_bound, write_value
from mapfold.runtime.intrinsics import VECTOR, allocate, kernel_state, load_address, store_address
from mapfold.runtime.kernels import state
from mapfold.runtime.shapes import Shape


def call_once(function: Callable[..., Any], arguments: Shape) -> None:
    """Reads a tuple of arguments from the first address, then stores where the result starts and ends."""
    task = kernel_state()
    result = function(*reader_of(arguments)(load_address(task + state.CURSOR))[0])
    start = allocate(size_bound(result) + VECTOR)
    store_address(task + state.CURSOR, start)
    store_address(task + state.END, write_value(start, result))
