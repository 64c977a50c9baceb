"""How far this thread's task has read, for whoever shows progress. Readers report once a block."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[int], None]

_listener: ContextVar[Listener | None] = ContextVar("mapfold.meter", default=None)


def advance(amount: int) -> None:
    """Say that `amount` more of a source is done, in the unit of its `size`."""
    if (listener := _listener.get()) is not None:
        listener(amount)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
