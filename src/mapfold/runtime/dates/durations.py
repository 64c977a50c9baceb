"""`timedelta`, and the fixed offsets of `timezone`."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, timedelta, timezone
from typing import Any

from mapfold.runtime.dates.support import Ordered, serve_constants
from mapfold.runtime.intrinsics import bail, is_constant, truncate
from mapfold.runtime.markers import by_case, folded, models, replaces

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR


@models(timedelta)
@dataclass(frozen=True, eq=False)
class Duration(Ordered):
    total: int  # microseconds; 64 bits of them are well within the range of timedelta

    @property
    def days(self) -> int:
        return self.total // DAY

    @property
    def seconds(self) -> int:
        return self.total % DAY // SECOND

    @property
    def microseconds(self) -> int:
        return self.total % SECOND

    def total_seconds(self) -> float:
        return self.total / SECOND

    def hash_value(self) -> int:
        return self.total

    def compare(self, other: Any, decide: Callable[[int, int], bool]) -> Any:
        return decide(self.total, total_of(other)) if is_duration(other) else NotImplemented

    def __bool__(self) -> bool:
        return self.total != 0

    def __neg__(self) -> "Duration":
        return Duration(-self.total)

    def __abs__(self) -> "Duration":
        return Duration(-self.total if self.total < 0 else self.total)

    def __add__(self, other: Any) -> Any:
        return Duration(self.total + total_of(other)) if is_duration(other) else NotImplemented

    def __radd__(self, other: Any) -> Any:
        return self.__add__(other)

    def __sub__(self, other: Any) -> Any:
        return Duration(self.total - total_of(other)) if is_duration(other) else NotImplemented

    def __rsub__(self, other: Any) -> Any:
        return Duration(total_of(other) - self.total) if is_duration(other) else NotImplemented

    def __mul__(self, other: Any) -> Any:
        if not isinstance(other, int):
            bail("a timedelta times anything but an int")
        return Duration(self.total * other)

    def __rmul__(self, other: Any) -> Any:
        return self.__mul__(other)

    def __floordiv__(self, other: Any) -> Any:
        if isinstance(other, int):
            return Duration(self.total // other)
        return self.total // total_of(other) if is_duration(other) else NotImplemented

    def __mod__(self, other: Any) -> Any:
        return Duration(self.total % total_of(other)) if is_duration(other) else NotImplemented

    def __truediv__(self, other: Any) -> Any:
        if is_duration(other):
            return self.total / total_of(other)
        if not isinstance(other, int) or other <= 0:
            bail()
        quotient = self.total // other
        return Duration(quotient + (2 * (self.total % other) + (quotient & 1) > other))  # ties go to even

    def __str__(self) -> str:
        days, seconds = self.days, self.seconds
        text = f"{seconds // 3600}:{seconds // 60 % 60:02d}:{seconds % 60:02d}"
        if days:
            text = f"{days} day, {text}" if days == 1 or days == -1 else f"{days} days, {text}"
        return f"{text}.{self.microseconds:06d}" if self.microseconds else text

    def __format__(self, spec: str, /) -> str:
        if spec != "":
            bail()
        return self.__str__()


def is_duration(value: object) -> bool:
    return isinstance(value, Duration) or type(value) is timedelta


def total_of(value: Any) -> int:
    return value.total if isinstance(value, Duration) else _constant_total(value)


@folded
def _constant_total(value: timedelta) -> int:
    return value // timedelta.resolution


def as_duration(value: timedelta) -> Duration:
    return Duration(total_of(value))


serve_constants(timedelta, Duration, as_duration)


@replaces(timedelta)
def new_duration(
    days: float = 0,
    seconds: float = 0,
    microseconds: float = 0,
    milliseconds: float = 0,
    minutes: float = 0,
    hours: float = 0,
    weeks: float = 0,
) -> Duration:
    total, fraction = _add_amount(0, 0.0, microseconds, 1)
    total, fraction = _add_amount(total, fraction, milliseconds, 1000)
    total, fraction = _add_amount(total, fraction, seconds, SECOND)
    total, fraction = _add_amount(total, fraction, minutes, MINUTE)
    total, fraction = _add_amount(total, fraction, hours, HOUR)
    total, fraction = _add_amount(total, fraction, days, DAY)
    total, fraction = _add_amount(total, fraction, weeks, 7 * DAY)
    if fraction == 0.0:
        return Duration(total)
    whole = truncate(fraction)
    rest = fraction - whole
    total += whole
    if rest == 0.5 or rest == -0.5:  # ties go to even
        return Duration(total + (total & 1) * truncate(2.0 * rest))
    return Duration(total + (rest > 0.5) - (rest < -0.5))


@by_case
def _add_amount(total: int, fraction: float, amount: float, unit: int) -> tuple[int, float]:
    """Add up whole microseconds and fractions of one apart, in the order that CPython rounds in."""
    if isinstance(amount, int):
        return total + amount * unit, fraction
    if not isinstance(amount, float):
        bail()
    whole = truncate(amount)
    scaled = (amount - whole) * unit
    return total + whole * unit + truncate(scaled), fraction + (scaled - truncate(scaled))


@models(timezone)
@dataclass(frozen=True, eq=False)
class Zone:
    offset: int  # whole minutes east of UTC, in microseconds; never zero, which is the constant `UTC`

    def __eq__(self, other: object) -> bool:
        bail("comparing time zones")


def zone_of(offset: int) -> Any:
    return Zone(offset) if offset else UTC


@replaces(timezone)
def new_zone(offset: Any) -> Any:
    if not is_duration(offset) or not -DAY < total_of(offset) < DAY or total_of(offset) % MINUTE:
        bail()
    return zone_of(total_of(offset))


@by_case
def offset_of(zone: Any) -> int | None:
    if zone is None:
        return None
    if isinstance(zone, Zone):
        return zone.offset
    if not is_constant(zone):
        bail()
    return _constant_offset(zone)


@folded
def _constant_offset(zone: Any) -> int:
    if type(zone) is not timezone or len(zone.__getinitargs__()) > 1:  # type: ignore[attr-defined]
        raise ValueError("a time zone that is not a plain offset")
    offset = _constant_total(zone.utcoffset(None))
    if offset % MINUTE:
        raise ValueError("a time zone whose offset has seconds")
    return offset
