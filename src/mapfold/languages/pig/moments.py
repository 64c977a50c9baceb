"""A datetime is one int: its milliseconds since 1970, and below them its zone's offset in minutes.

So datetimes sort by instant. A *zone* is a fixed offset in minutes, a name such as "Europe/Oslo", or ""
for the machine's. *Local* milliseconds are those that a clock in the zone shows.
"""

import re
import time
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from mapfold.errors import BadInputError, UsageError
from mapfold.languages.relational.library import dates
from mapfold.plan.chains import row_logic

Zone = int | str

MINUTE, HOUR, DAY = 60_000, 3_600_000, 86_400_000
_OFFSETS = 4096
_EPOCH = datetime(1970, 1, 1)
_OFFSET = r"([-+])([0-9]{2})(?::?([0-9]{2}))?"
_ISO = re.compile(
    r"([0-9]{4})(?:-([0-9]{1,2})(?:-([0-9]{1,2}))?)?"
    rf"(?:[T ](?:([0-9]{{1,2}})(?::([0-9]{{1,2}})(?::([0-9]{{1,2}})(?:[.,]([0-9]+))?)?)?)?(Z|{_OFFSET})?)?"
)
_PERIOD = re.compile(
    r"P(?:(-?\d+)Y)?(?:(-?\d+)M)?(?:(-?\d+)W)?(?:(-?\d+)D)?(?:T(?:(-?\d+)H)?(?:(-?\d+)M)?(?:(-?[\d.]+)S)?)?"
)


@dataclass
class Zones:
    """What SET pig.datetime.default.tz has `chosen`, and the names that ToDate has been given so far.
    None among those stands for one that is not a constant."""

    chosen: Zone | None = None
    named: set[str | None] = field(default_factory=set)


# The session's, while it plans a statement.
zones: ContextVar[Zones] = ContextVar("zones")


def default_zone() -> Zone:
    if (zone := zones.get(Zones()).chosen) is not None:
        return zone
    return 0 if time.tzname == ("UTC", "UTC") else ""


def zone_named(name: str) -> Zone:
    if offset := re.fullmatch(_OFFSET, name):
        return int(f"{offset[1]}1") * (60 * int(offset[2]) + int(offset[3] or 0))
    if name in ("UTC", "GMT", "Z"):
        return 0
    try:
        _rules(name or "?")
    except (KeyError, ValueError, OSError):
        raise UsageError(f"unknown time zone: {name!r}") from None
    return name


def _rules(name: str) -> tzinfo | None:
    from zoneinfo import ZoneInfo

    return ZoneInfo(name) if name else None


def _offset_in(name: str, millis: int, is_local: bool) -> int:
    clock, rules = _EPOCH + timedelta(milliseconds=millis), _rules(name)
    aware = clock.replace(tzinfo=rules if is_local else UTC).astimezone(rules)
    return (aware.utcoffset() or timedelta()) // timedelta(minutes=1)


@row_logic
def in_zone(millis: int, zone: Zone) -> int:
    offset = zone if isinstance(zone, int) else _offset_in(zone, millis, False)
    return millis * _OFFSETS + offset + _OFFSETS // 2


@row_logic
def from_local(local: int, zone: Zone) -> int:
    offset = zone if isinstance(zone, int) else _offset_in(zone, local, True)
    return in_zone(local - offset * MINUTE, offset)


@row_logic
def millis_of(moment: int) -> int:
    return moment // _OFFSETS


@row_logic
def offset_of(moment: int) -> int:
    return moment % _OFFSETS - _OFFSETS // 2


@row_logic
def local_of(moment: int) -> int:
    return millis_of(moment) + offset_of(moment) * MINUTE


@row_logic
def iso_text(moment: int) -> str:
    """
    >>> iso_text(parse_iso("2024-02-29 10:30:00.5-03:30", 0)), iso_text(parse_iso("2024", 0))
    ('2024-02-29T10:30:00.500-03:30', '2024-01-01T00:00:00.000Z')
    """
    days, millis = divmod(local_of(moment), DAY)
    offset = offset_of(moment)
    zone = f"{'+' if offset > 0 else '-'}{abs(offset) // 60:02}:{abs(offset) % 60:02}" if offset else "Z"
    clock = f"{millis // HOUR:02}:{millis // MINUTE % 60:02}:{millis // 1000 % 60:02}.{millis % 1000:03}"
    return f"{dates.date_text(days)}T{clock}{zone}"


@row_logic
def parse_iso(text: str, zone: Zone) -> int | None:
    parts = _ISO.fullmatch(text)
    if parts is None:
        return None
    year, month, day = int(parts[1]), int(parts[2] or "1"), int(parts[3] or "1")
    hour, minute, second = int(parts[4] or "0"), int(parts[5] or "0"), int(parts[6] or "0")
    if not (1 <= month <= 12 and 1 <= day <= dates.days_in_month(year, month)):
        return None
    if hour > 23 or minute > 59 or second > 59:
        return None
    local = dates.days_from_civil(year, month, day) * DAY + hour * HOUR + minute * MINUTE + second * 1000
    local += int((parts[7] or "")[:3].ljust(3, "0"))
    if parts[8] is None:
        return from_local(local, zone)
    offset = 60 * int(parts[10] or "0") + int(parts[11] or "0")
    return from_local(local, -offset if parts[9] == "-" else offset)


@row_logic
def parse_period(text: str) -> tuple[int, int, int, int]:
    """The years, months, days and milliseconds of an ISO 8601 period.

    >>> parse_period("P1Y2W3DT4M")
    (1, 0, 17, 240000)
    """
    parts = _PERIOD.fullmatch(text.upper())
    if parts is None:
        raise BadInputError(f"not an ISO 8601 duration, such as P1DT12H: {text!r}")
    millis = (
        int(parts[5] or "0") * HOUR + int(parts[6] or "0") * MINUTE + round(float(parts[7] or "0") * 1000)
    )
    return int(parts[1] or "0"), int(parts[2] or "0"), 7 * int(parts[3] or "0") + int(parts[4] or "0"), millis


@row_logic
def later_by_months(local: int, months: int) -> int:
    return dates.add_months(local // DAY, months) * DAY + local % DAY


@row_logic
def moved(moment: int, period: tuple[int, int, int, int], sign: int, zone: Zone) -> int:
    """A datetime that has the default zone's offset is taken to be in that zone, with its summer time."""
    years, months, days, millis = period
    local = later_by_months(later_by_months(local_of(moment), sign * 12 * years), sign * months)
    if isinstance(zone, int) or in_zone(millis_of(moment), zone) != moment:
        return from_local(local + sign * (days * DAY + millis), offset_of(moment))
    start = from_local(local + sign * days * DAY, zone) if years or months or days else moment
    return in_zone(millis_of(start) + sign * millis, zone)


def moved_among(moment: int, period: tuple[int, int, int, int], sign: int, known: tuple[Zone, ...]) -> int:
    """As `moved`, where the datetime may be in any of the zones that has its offset."""
    fitting = [zone for zone in known if in_zone(millis_of(moment), zone) == moment]
    result, *others = {moved(moment, period, sign, zone) for zone in fitting or [0]}
    if others:
        names = " or ".join(str(zone or "the default zone") for zone in fitting)
        raise BadInputError(
            f"{iso_text(moment)} could be in {names}, and the duration crosses a change of clocks: "
            "SET pig.datetime.default.tz, and use one zone"
        )
    return result


def as_datetime(moment: int) -> datetime:
    zone = timezone(timedelta(minutes=offset_of(moment)))
    return (_EPOCH + timedelta(milliseconds=local_of(moment))).replace(tzinfo=zone)
