"""Passing over a group of any size in an arena of a fixed one. See `runtime.holding`."""

from collections.abc import Iterable, Iterator
from typing import Any

from mapfold.runtime import holding
from mapfold.runtime.intrinsics import allocate, release_to, restarted
from mapfold.runtime.markers import models, replaces, unchecked


@replaces(holding.new_list)
def new_list(make: Any) -> Any:
    return []


@models(list)
class Prefix:
    """The values are still in their runs, so it only counts them."""

    def __init__(self, values: Iterator[Any]) -> None:
        self.values = values
        self.count = 0

    @unchecked
    def append(self, value: Any) -> None:
        self.count += 1

    def __len__(self) -> int:
        return self.count

    @unchecked
    def __iter__(self) -> Iterator[Any]:
        left = self.count
        if left:
            for value in restarted(self.values):
                yield value
                left -= 1
                if left == 0:
                    return


@replaces(holding.new_prefix)
def new_prefix(make: Any, values: Iterator[Any]) -> Any:
    return Prefix(values)


@replaces(holding.one_at_a_time)
def one_at_a_time(values: Iterable[Any]) -> Iterator[Any]:
    iterator = iter(values)
    top = allocate(0)
    for value in iterator:
        yield value
        release_to(top)
