"""Room for deep recursion, which is Morel's only loop.

Since 3.11 a call from Python to Python uses no C stack, and generated code and the library make no other
kind to a Morel function. So a higher limit is all that it takes.
"""

import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

# Enough for a million levels that each go through the library. Reaching it takes about a gigabyte.
MOST_CALLS = 4_100_000

_lock = threading.Lock()
# A deep stack is many live objects, which frequent collections would go through again and again.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_former_limits: list[tuple[int, tuple[int, int, int]]] = []


@contextmanager
def deep_recursion() -> Iterator[None]:
    """The limit is the whole process's, so the last thread to leave restores it."""
    with _lock:
        _former_limits.append((sys.getrecursionlimit(), gc.get_threshold()))
        sys.setrecursionlimit(MOST_CALLS)
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        with _lock:
            calls, thresholds = _former_limits.pop()
            sys.setrecursionlimit(calls)
            gc.set_threshold(*thresholds)


class DeepInWorkers:
    """Raises the limit in a process that unpickles it."""

    def __reduce__(self) -> tuple[Any, ...]:
        return sys.setrecursionlimit, (MOST_CALLS,)
