"""`range`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from mapfold.runtime.containers.comparing import occurs
from mapfold.runtime.containers.indexes import as_int, count_steps, position_of, slice_bounds
from mapfold.runtime.intrinsics import bail
from mapfold.runtime.markers import models, replaces
from mapfold.runtime.protocols import opposite

_LONGEST = 1 << 28  # the runtime's loops over a range do not look out for Ctrl-C


@models(range)
@dataclass(frozen=True, eq=False)
class Range:
    start: int
    stop: int
    step: int

    def __iter__(self) -> Iterator[int]:
        if len(self) > _LONGEST:
            bail()
        value = self.start
        while value < self.stop if self.step > 0 else value > self.stop:
            yield value
            value += self.step

    def __reversed__(self) -> Iterator[int]:
        last = self.start + (len(self) - 1) * self.step
        return iter(Range(last, self.start - self.step, -self.step))

    def __len__(self) -> int:
        return count_steps(self.start, self.stop, self.step)

    def __bool__(self) -> bool:
        return len(self) != 0

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            return self.start + position_of(index, len(self)) * self.step
        start, stop, step = slice_bounds(index, len(self))
        return Range(self.start + start * self.step, self.start + stop * self.step, step * self.step)

    def __contains__(self, value: Any) -> bool:
        if not isinstance(value, int):
            return occurs(value, self)
        inside = self.start <= value < self.stop if self.step > 0 else self.stop < value <= self.start
        return inside and (value - self.start) % self.step == 0

    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, (range, Range)):
            return NotImplemented
        length = len(self)
        return (
            length == len(other)
            and (not length or self.start == other.start)
            and (length < 2 or self.step == other.step)
        )

    def __ne__(self, other: Any) -> Any:
        return opposite(self.__eq__(other))


@replaces(range)
def range_of(*bounds: Any) -> Range:
    if len(bounds) == 1:
        return Range(0, as_int(bounds[0]), 1)
    if len(bounds) == 2:
        return Range(as_int(bounds[0]), as_int(bounds[1]), 1)
    if len(bounds) != 3:
        bail()
    step = as_int(bounds[2])
    if step == 0:
        raise ValueError
    return Range(as_int(bounds[0]), as_int(bounds[1]), step)
