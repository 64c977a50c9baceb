"""Collections that stand for a plan."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from mapfold.api.configuration import settings
from mapfold.api.dataset import Dataset
from mapfold.languages.morel.library.values import Items, Remote, suffix
from mapfold.plan.nodes import Node, Reduce
from mapfold.plan.operations.caching import cached

# The process that is running a job, in that process and in those forked from it.
_driver: ContextVar[int | None] = ContextVar("mapfold.morel.driver", default=None)


@contextmanager
def running_job() -> Iterator[None]:
    is_worker = _driver.get() not in (None, os.getpid())
    token = _driver.set(_driver.get() or os.getpid())
    try:
        with settings(workers=1 if is_worker else None):
            yield
    finally:
        _driver.reset(token)


def _shuffles(node: Node) -> bool:
    return isinstance(node, Reduce) or any(map(_shuffles, getattr(node, "parents", ())))


class Distributed(Remote):
    """Nothing is read until items are wanted. If they take a shuffle, they are then kept on disk."""

    __slots__ = ("_held", "_is_costly", "is_ordered", "node")

    def __init__(self, node: Node, is_ordered: bool = False) -> None:
        self.node, self.is_ordered = node, is_ordered
        self._is_costly = _shuffles(node)
        self._held: list[Any] | None = None

    def _dataset(self) -> Dataset[Any]:
        if self._is_costly:
            self.node, self._is_costly = cached(self.node), False
        return Dataset(self.node)

    def is_lazy(self) -> bool:
        return _driver.get() is None

    def as_list(self) -> "Distributed":
        return Distributed(self.node, is_ordered=True)

    def held(self) -> list[Any]:
        """All the items, kept in memory from now on."""
        if self._held is None:
            self._held = list(self._stream())
        return self._held

    def _stream(self) -> Iterator[Any]:
        # The whole job runs for the first item.
        items = iter(self._dataset())
        with running_job():
            start = next(items, None)
        if start is not None:
            yield start
            yield from items

    def __iter__(self) -> Iterator[Any]:
        return self._stream() if self._held is None and self.is_lazy() else iter(self.held())

    def first(self, count: int) -> list[Any]:
        if self._held is not None or not self.is_lazy() or count <= 0:
            return self.held()[:count] if count > 0 else []
        with running_job():
            return self._dataset().take(count)

    def size(self) -> int:
        if self._held is not None or not self.is_lazy():
            return len(self.held())
        with running_job():
            return self._dataset().count()

    def __bool__(self) -> bool:
        return bool(self.first(1))

    @property
    def head(self) -> Any:
        return self.first(1)[0]

    @property
    def tail(self) -> Items:
        return suffix(self.held(), 1)

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self.held(),)
