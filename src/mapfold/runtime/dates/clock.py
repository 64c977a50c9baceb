"""The model of `datetime.time`, without a zone."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import time
from typing import Any

from mapfold.runtime.dates.durations import SECOND
from mapfold.runtime.dates.printing import format_fields
from mapfold.runtime.dates.support import Ordered, serve_constants
from mapfold.runtime.intrinsics import bail
from mapfold.runtime.markers import models, unchecked


@models(time)
@dataclass(frozen=True, eq=False)
class Time(Ordered):
    hour: int
    minute: int
    second: int
    microsecond: int

    def strftime(self, format: str) -> str:
        return format_fields(
            (1900, 1, 1, self.hour, self.minute, self.second, self.microsecond), None, format
        )

    def isoformat(self) -> str:
        return self.strftime("%T.%f") if self.microsecond else self.strftime("%T")

    def __str__(self) -> str:
        return self.isoformat()

    def __format__(self, format: str, /) -> str:
        return self.isoformat() if format == "" else self.strftime(format)

    @unchecked
    def hash_value(self) -> int:
        return ((self.hour * 60 + self.minute) * 60 + self.second) * SECOND + self.microsecond

    def compare(self, other: Any, decide: Callable[[int, int], bool]) -> Any:
        if not isinstance(other, (Time, time)):
            return NotImplemented
        return decide(self.hash_value(), as_time(other).hash_value())


def as_time(value: Any) -> Time:
    if isinstance(value, Time):
        return value
    if type(value) is not time or value.tzinfo is not None or value.fold:
        bail("a time with a zone")
    return Time(value.hour, value.minute, value.second, value.microsecond)


serve_constants(time, Time, as_time)
