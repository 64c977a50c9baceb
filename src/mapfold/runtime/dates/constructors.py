"""The ways to make a `date`, a `time` or a `datetime`."""

from datetime import date, datetime, time
from typing import Any

from mapfold.runtime.dates.clock import Time, as_time
from mapfold.runtime.dates.durations import SECOND, new_duration, offset_of
from mapfold.runtime.dates.local_time import offset_at_timestamp
from mapfold.runtime.dates.moments import (
    EPOCH,
    Date,
    DateTime,
    as_model,
    c_int,
    checked_date,
    checked_datetime,
    date_from_ordinal,
    datetime_at,
)
from mapfold.runtime.dates.parsing import parse_format
from mapfold.runtime.dates.reading import parse_iso
from mapfold.runtime.intrinsics import (
    bail,
    is_constant,
    text_address,
    text_size,
)
from mapfold.runtime.markers import replaces
from mapfold.runtime.text.views import require_text


@replaces(date)
def new_date(year: int, month: int, day: int) -> Date:
    return checked_date(year, month, day)


@replaces(datetime)
def new_datetime(
    year: int,
    month: int,
    day: int,
    hour: int = 0,
    minute: int = 0,
    second: int = 0,
    microsecond: int = 0,
    tzinfo: Any = None,
) -> DateTime:
    return checked_datetime((year, month, day, hour, minute, second, microsecond), offset_of(tzinfo))


@replaces(time)
def new_time(hour: int = 0, minute: int = 0, second: int = 0, microsecond: int = 0) -> Time:
    return checked_datetime((1, 1, 1, hour, minute, second, microsecond), None).time()


@replaces(datetime.combine)
def combine(date: Any, time: Any) -> DateTime:
    day, clock = as_model(date), as_time(time)
    return DateTime(
        day.year, day.month, day.day, clock.hour, clock.minute, clock.second, clock.microsecond, None
    )


@replaces(date.fromordinal)
def date_fromordinal(ordinal: int, /) -> Date:
    return date_from_ordinal(c_int(ordinal))


@replaces(datetime.strptime)
def strptime(text: str, format: str, /) -> DateTime:
    fields, is_aware, offset = parse_format(text, format)
    if is_constant(format) and "%z" not in format:
        return checked_datetime(fields, None)  # a simpler type
    return checked_datetime(fields, offset if is_aware else None)


@replaces(datetime.fromisoformat)
def datetime_fromisoformat(text: str, /) -> DateTime:
    require_text(text)
    fields, is_aware, offset = parse_iso(text_address(text), text_size(text))
    return checked_datetime(fields, offset if is_aware else None)


@replaces(date.fromisoformat)
def date_fromisoformat(text: str, /) -> Date:
    require_text(text)
    if text_size(text) > 10:
        raise ValueError
    fields = parse_iso(text_address(text), text_size(text))[0]
    return checked_date(fields[0], fields[1], fields[2])


@replaces(datetime.utcfromtimestamp)
def utcfromtimestamp(timestamp: float, /) -> DateTime:
    return datetime_at(_instant(timestamp), None)


@replaces(datetime.fromtimestamp)
def fromtimestamp(timestamp: float, tz: Any = None) -> DateTime:
    offset = offset_of(tz)
    if offset is None:
        instant = _instant(timestamp)
        return datetime_at(instant + offset_at_timestamp((instant - EPOCH) // SECOND) * SECOND, None)
    return datetime_at(_instant(timestamp) + offset, offset)


@replaces(date.fromtimestamp)
def date_fromtimestamp(timestamp: float, /) -> Date:
    if not isinstance(timestamp, (int, float)):
        bail()
    return fromtimestamp(timestamp // 1).date()


def _instant(timestamp: float) -> int:
    seconds = new_duration(0, timestamp).total
    if not 0 <= seconds < 1 << 57:
        bail()  # some platforms refuse times before 1970, and the year 9999 is near the limit
    return EPOCH + seconds
