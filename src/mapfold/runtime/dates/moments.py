"""The models of `date` and `datetime`."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from time import struct_time
from typing import Any, NamedTuple

from mapfold.runtime.dates import gregorian
from mapfold.runtime.dates.clock import Time
from mapfold.runtime.dates.durations import (
    DAY,
    HOUR,
    MINUTE,
    SECOND,
    Duration,
    is_duration,
    offset_of,
    total_of,
    zone_of,
)
from mapfold.runtime.dates.local_time import offset_at_clock
from mapfold.runtime.dates.printing import format_fields, write_offset
from mapfold.runtime.dates.support import Fields, Ordered, serve_constants
from mapfold.runtime.intrinsics import allocate, bail, make_text
from mapfold.runtime.markers import by_case, folded, models, outlined, unchecked
from mapfold.runtime.text.views import require_int

EPOCH = gregorian.EPOCH_ORDINAL * DAY
UNKNOWN_DST = -1


class IsoCalendarDate(NamedTuple):
    year: int
    week: int
    weekday: int


@models(struct_time)
@dataclass(frozen=True, eq=False)
class TimeTuple:
    tm_year: int
    tm_mon: int
    tm_mday: int
    tm_hour: int
    tm_min: int
    tm_sec: int
    tm_wday: int
    tm_yday: int
    tm_isdst: int

    def parts(self) -> tuple[int, int, int, int, int, int, int, int, int]:
        clock = self.tm_hour, self.tm_min, self.tm_sec
        return self.tm_year, self.tm_mon, self.tm_mday, *clock, self.tm_wday, self.tm_yday, self.tm_isdst

    def __len__(self) -> int:
        return len(self.parts())

    def __getitem__(self, index: Any) -> Any:
        return self.parts()[index]

    def __iter__(self) -> Iterator[int]:
        return iter(self.parts())


@models(date)
@dataclass(frozen=True, eq=False)
class Date(Ordered):
    year: int
    month: int
    day: int

    def fields(self) -> Fields:
        return self.year, self.month, self.day, 0, 0, 0, 0

    def toordinal(self) -> int:
        return gregorian.to_ordinal(self.year, self.month, self.day)

    def weekday(self) -> int:
        return gregorian.weekday(self.year, self.month, self.day)

    def isoweekday(self) -> int:
        return self.weekday() + 1

    def isocalendar(self) -> IsoCalendarDate:
        return IsoCalendarDate(*gregorian.iso_calendar(self.year, self.month, self.day))

    def timetuple(self) -> "TimeTuple":
        year, month, day, hour, minute, second, _ = self.fields()
        day_of_year = gregorian.day_of_year(year, month, day)
        return TimeTuple(year, month, day, hour, minute, second, self.weekday(), day_of_year, UNKNOWN_DST)

    def replace(self, year: Any = ..., month: Any = ..., day: Any = ...) -> "Date":
        return checked_date(_given(year, self.year), _given(month, self.month), _given(day, self.day))

    def strftime(self, format: str) -> str:
        return format_fields(self.fields(), self.offset if isinstance(self, DateTime) else None, format)

    def isoformat(self) -> str:
        return self.strftime("%Y-%m-%d")

    def __str__(self) -> str:
        return self.isoformat()

    def __format__(self, format: str, /) -> str:
        return self.__str__() if format == "" else self.strftime(format)

    def __bool__(self) -> bool:
        return True

    @unchecked
    def hash_value(self) -> int:
        """Its order is the order of dates, too."""
        return self.year << 9 | self.month << 5 | self.day

    def compare(self, other: Any, decide: Callable[[int, int], bool]) -> Any:
        if not isinstance(other, (Date, date)):
            return NotImplemented
        other = as_model(other)
        if not self.is_kin(other):
            return _unlike(decide)
        return decide(self.hash_value(), other.hash_value())

    def is_kin(self, other: "Date") -> bool:
        return not isinstance(other, DateTime)

    def moved(self, total: int) -> "Date":
        return date_from_ordinal(self.toordinal() + total // DAY)

    def __add__(self, other: Any) -> Any:
        return self.moved(total_of(other)) if is_duration(other) else NotImplemented

    def __radd__(self, other: Any) -> Any:
        return self.__add__(other)

    def __sub__(self, other: Any) -> Any:
        if is_duration(other):  # a date drops the part of a day before the sign changes
            return self.moved(
                -total_of(other) if isinstance(self, DateTime) else total_of(other) // DAY * -DAY
            )
        if not isinstance(other, (Date, date)) or not self.is_kin(as_model(other)):
            bail()
        return Duration(self.instant() - as_model(other).instant())

    def __rsub__(self, other: Any) -> Any:
        return as_model(other).__sub__(self) if isinstance(other, date) else NotImplemented

    @unchecked
    def instant(self) -> int:
        """Microseconds since the start of the day with ordinal zero."""
        return self.toordinal() * DAY


@models(datetime)
@dataclass(frozen=True, eq=False)
class DateTime(Date):
    hour: int
    minute: int
    second: int
    microsecond: int
    offset: int | None  # from UTC, in microseconds

    @property
    def tzinfo(self) -> Any:
        offset = self.offset
        return None if offset is None else zone_of(offset)

    def fields(self) -> Fields:
        return self.year, self.month, self.day, self.hour, self.minute, self.second, self.microsecond

    @unchecked
    def on_the_clock(self) -> int:
        seconds = (self.hour * 60 + self.minute) * 60 + self.second
        return self.toordinal() * DAY + seconds * SECOND + self.microsecond

    @unchecked
    def instant(self) -> int:
        offset = self.offset
        return self.on_the_clock() - (0 if offset is None else offset)

    def hash_value(self) -> int:
        return self.instant()

    def is_kin(self, other: Date) -> bool:
        return isinstance(other, DateTime) and (self.offset is None) == (other.offset is None)

    def moved(self, total: int) -> "DateTime":
        return datetime_at(self.on_the_clock() + total, self.offset)

    def date(self) -> Date:
        return Date(self.year, self.month, self.day)

    def time(self) -> Time:
        return Time(self.hour, self.minute, self.second, self.microsecond)

    def utcoffset(self) -> Duration | None:
        offset = self.offset
        return None if offset is None else Duration(offset)

    def utctimetuple(self) -> TimeTuple:
        return TimeTuple(*datetime_at(self.instant(), None).timetuple().parts()[:8], 0)

    def timestamp(self) -> float:
        since_epoch = self.instant() - EPOCH
        if self.offset is not None:
            return since_epoch / SECOND
        seconds = since_epoch // SECOND
        return seconds - offset_at_clock(seconds) + self.microsecond / 1e6

    def astimezone(self, tz: Any = None) -> "DateTime":
        offset = offset_of(tz)
        if offset is None or self.offset is None:
            bail("local time")
        if self.year == 1 or self.year == 9999:
            bail()  # UTC, which CPython goes through, may be out of range
        return datetime_at(self.instant() + offset, offset)

    def replace(
        self,
        year: Any = ...,
        month: Any = ...,
        day: Any = ...,
        hour: Any = ...,
        minute: Any = ...,
        second: Any = ...,
        microsecond: Any = ...,
        tzinfo: Any = ...,
    ) -> "DateTime":
        fields = (
            _given(year, self.year),
            _given(month, self.month),
            _given(day, self.day),
            _given(hour, self.hour),
            _given(minute, self.minute),
            _given(second, self.second),
            _given(microsecond, self.microsecond),
        )
        return checked_datetime(fields, self.offset if tzinfo is ... else offset_of(tzinfo))

    def isoformat(self, sep: str = "T", timespec: str = "auto") -> str:
        if timespec != "auto":
            text = format_fields(self.fields(), None, _iso_format(sep, timespec))
        elif self.microsecond:
            text = format_fields(self.fields(), None, _iso_format(sep, "microseconds"))
        else:
            text = format_fields(self.fields(), None, _iso_format(sep, "seconds"))
        if timespec == "milliseconds":
            text = text[:-3]
        offset = self.offset
        return text if offset is None else text + _offset_text(offset)

    def __str__(self) -> str:
        return self.isoformat(" ")


@folded
def _iso_format(sep: str, timespec: str) -> str:
    if len(sep) != 1:
        raise TypeError("a separator that is not one character")
    clock = {
        "hours": "%H",
        "minutes": "%H:%M",
        "seconds": "%T",
        "milliseconds": "%T.%f",
        "microseconds": "%T.%f",
    }
    return "%F" + sep.replace("%", "%%") + clock[timespec]


@outlined
def _offset_text(offset: int) -> str:
    start = allocate(8)
    return make_text(start, write_offset(start, offset, True) - start, True)


def _unlike(decide: Callable[[int, int], bool]) -> bool:
    """Compare a date with a datetime, or a naive datetime with an aware one."""
    if decide is not operator.eq and decide is not operator.ne:
        bail()
    return decide is operator.ne


def _given(argument: Any, default: int) -> Any:
    return default if argument is ... else argument


@by_case
def c_int(value: Any) -> int:
    """An argument, unless CPython would fail to convert it, which is no ValueError."""
    number = require_int(value)
    if not -(1 << 31) <= number < 1 << 31:
        bail()
    return number


def checked_date(year: Any, month: Any, day: Any) -> Date:
    found = Date(c_int(year), c_int(month), c_int(day))
    if not gregorian.is_valid_date(found.year, found.month, found.day):
        raise ValueError
    return found


def checked_datetime(fields: tuple[Any, ...], offset: int | None) -> DateTime:
    hour, minute, second, microsecond = c_int(fields[3]), c_int(fields[4]), c_int(fields[5]), c_int(fields[6])
    day = checked_date(fields[0], fields[1], fields[2])
    if not (0 <= hour < 24 and 0 <= minute < 60 and 0 <= second < 60 and 0 <= microsecond < SECOND):
        raise ValueError
    return DateTime(day.year, day.month, day.day, hour, minute, second, microsecond, offset)


def date_from_ordinal(ordinal: int) -> Date:
    if not 1 <= ordinal <= gregorian.LAST_ORDINAL:
        bail()
    return Date(*gregorian.from_ordinal(ordinal))


@unchecked
def datetime_at(on_the_clock: int, offset: int | None) -> DateTime:
    day, time = date_from_ordinal(on_the_clock // DAY), on_the_clock % DAY
    hour, minute, second = time // HOUR, time % HOUR // MINUTE, time % MINUTE // SECOND
    return DateTime(day.year, day.month, day.day, hour, minute, second, time % SECOND, offset)


def as_model(value: Any) -> Date:
    if isinstance(value, Date):
        return value
    if type(value) is date:
        return Date(value.year, value.month, value.day)
    if type(value) is not datetime:
        bail("a subclass of date")
    offset = offset_of(value.tzinfo)
    return DateTime(
        value.year, value.month, value.day, value.hour, value.minute, value.second, value.microsecond, offset
    )


serve_constants(date, Date, as_model)
serve_constants(datetime, DateTime, as_model)
