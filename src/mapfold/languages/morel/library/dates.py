"""`Time`, in nanoseconds, and `Date`: a time and its zone's offset in seconds."""

import math
import re
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Any

from mapfold.errors import UsageError
from mapfold.languages.morel.library.catalog import Inline, Members, Special, comparisons
from mapfold.languages.morel.library.scanning import Parsed, conversions
from mapfold.languages.morel.library.values import NONE, Function, Option, compare, fail, single, wrap

Date = tuple[int, int]
Settings = dict[str, Any]

_SECOND = 10**9
_UNITS = {"Seconds": _SECOND, "Milliseconds": 10**6, "Microseconds": 1000, "Nanoseconds": 1}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
_MONTHS = "January February March April May June July August September October November December".split()
_COMPOSITES = {"c": "%a %b %d %H:%M:%S %Y", "x": "%m/%d/%y", "X": "%H:%M:%S"}


def _time_text(places: int, nanoseconds: int) -> str:
    if places < 0:
        fail("Size")
    whole, fraction = divmod((2 * abs(nanoseconds) * 10**places + _SECOND) // (2 * _SECOND), 10**places)
    return "~" * (nanoseconds < 0) + str(whole) + (f".{fraction:0{places}}" if places else "")


def _in_range(nanoseconds: int) -> int:
    return nanoseconds if -(1 << 63) <= nanoseconds < 1 << 63 else fail("Time")


def _parse_time(text: str) -> Parsed:
    found = re.match(r"[ \t-\r]*([~+-]?)(?=\.?[0-9])0*([0-9]*)(?:\.([0-9]+))?", text)
    if found is None:
        return None
    size = int(found[2][:30] + (found[3] or "")[:9].ljust(9, "0"))
    return _in_range(size if found[1] in ("", "+") else -size), found.end()


def _unit_conversions(name: str, unit: int) -> Members:
    return {
        f"from{name}": ("int -> time", lambda count: count * unit),
        f"to{name}": ("time -> int", lambda t: wrap(t // unit if t >= 0 else -(-t // unit))),
    }


def _moment(date: Date) -> datetime:
    return (_EPOCH + timedelta(microseconds=date[0] // 1000)).astimezone(timezone(timedelta(seconds=date[1])))


def _date_of(moment: datetime) -> Date:
    offset = moment.utcoffset() or timedelta()
    return (moment - _EPOCH) // timedelta(microseconds=1) * 1000, offset // timedelta(seconds=1)


def date_text(date: Date) -> str:
    """As the prompt shows it.

    >>> date_text((0, 0)), date_text((1500 * 10**6, 3600))
    ('1970-01-01T00:00Z', '1970-01-01T01:00:01.500+01:00')
    """
    moment, fraction = _moment(date), date[0] % _SECOND
    whole = moment.isoformat(timespec="seconds")
    clock = whole[: 19 if moment.second or fraction else 16]
    decimals = re.sub(r"(000)+$", "", f".{fraction:09}") if fraction else ""
    return clock + decimals + (whole[19:] if date[1] else "Z")


def _formatted(template: str, date: Date) -> str:
    moment = _moment(date)
    day, month = _DAYS[moment.weekday()], _MONTHS[moment.month - 1]
    # Names are English in any locale.
    fixed = {"a": day[:3], "A": day, "b": month[:3], "B": month, "p": "AM" if moment.hour < 12 else "PM"}
    fixed |= {"e": f"{moment.day:2}", "Y": f"{moment.year:04}", "Z": date_text(date)[-6 if date[1] else -1 :]}

    def field(found: re.Match[str]) -> str:
        code = found[1]
        if code in _COMPOSITES:
            return _formatted(_COMPOSITES[code], date)
        return fixed.get(code) or (moment.strftime(found[0]) if code in "dHIjmMSUwWy" else code)

    return re.sub("%(.)", field, template)


def _made(zone: tzinfo | None, *fields: int) -> Date:
    try:
        moment = datetime(*fields, tzinfo=zone)  # type: ignore[misc, arg-type]
        return _date_of(moment if zone else moment.astimezone())
    except (ValueError, OverflowError):
        fail("Date")


def _parse_date(text: str) -> Parsed:
    days, months = ("|".join(name[:3] for name in names) for names in (_DAYS, _MONTHS))
    clock = "([01][0-9]|2[0-3]):([0-5][0-9]):([0-5][0-9])"
    found = re.match(rf"[ \t-\r]*(?:{days}) ({months}) ([ 0-3]?[0-9]) {clock} ([0-9]{{4}})", text)
    if found is None:
        return None
    day, hour, minute, second, year = map(int, found.groups()[1:])
    try:
        moment = datetime(year, months.index(found[1]) // 4 + 1, day, hour, minute, second, tzinfo=UTC)
    except ValueError:
        return None
    return _date_of(moment), found.end()


def _zone(settings: Settings) -> tzinfo | None:
    """None for the system's."""
    name = settings["timeZone"]
    if name in (None, "UTC"):
        return name and UTC
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise UsageError(f"the property timeZone names no known zone: {name!r}") from None


def _now(settings: Settings) -> int:
    if settings["now"] is None:
        return time.time_ns()
    try:
        moment = datetime.fromisoformat(settings["now"])
    except ValueError:
        raise UsageError(f"the property now is not an ISO 8601 time: {settings['now']!r}") from None
    return _date_of(moment if moment.tzinfo else moment.replace(tzinfo=UTC))[0]


def _local(settings: Settings, nanoseconds: int) -> Date:
    return nanoseconds, _date_of(_moment((nanoseconds, 0)).astimezone(_zone(settings)))[1]


def _constructing(settings: Settings) -> Function:
    def date(
        day: int, hour: int, minute: int, month: tuple[int], offset: Option, second: int, year: int
    ) -> Date:
        if offset[0] and abs(offset[1]) >= 86400 * _SECOND:
            fail("Date")
        zone = timezone(timedelta(seconds=offset[1] // _SECOND)) if offset[0] else _zone(settings)
        return _made(zone, year, month[0] + 1, day, hour, minute, second)

    return date


def _with_settings(make: Callable[[Settings], Function]) -> Special:
    return Special(lambda _, session: make(session.settings))


def _field(name: str) -> tuple[str, Any]:
    return "date -> int", lambda date: getattr(_moment(date), name)


STRUCTURES: dict[str, Members] = {
    "Time": {
        **comparisons("time"),
        **conversions("time", _parse_time),
        **{
            key: member
            for name, unit in _UNITS.items()
            for key, member in _unit_conversions(name, unit).items()
        },
        "+": ("time * time -> time", lambda a, b: _in_range(a + b)),
        "-": ("time * time -> time", lambda a, b: _in_range(a - b)),
        "compare": ("time * time -> order", compare),
        "fmt": ("int -> time -> string", _time_text),
        "fromReal": (
            "real -> time",
            lambda x: _in_range(round(x * _SECOND)) if math.isfinite(x) else fail("Time"),
        ),
        "now": ("unit -> time", _with_settings(lambda settings: lambda _: _now(settings))),
        "toReal": ("time -> real", lambda t: single(t / _SECOND)),
        "toString": ("time -> string", lambda t: _time_text(3, t)),
        "zeroTime": ("time", 0),
    },
    "Date": {
        **conversions("date", _parse_date),
        **{name: _field(name) for name in ("day", "hour", "minute", "second", "year")},
        "compare": ("date * date -> order", lambda a, b: compare(a[0], b[0])),
        "date": (
            "{day:int, hour:int, minute:int, month:month, offset:time option, second:int, year:int} -> date",
            _with_settings(_constructing),
        ),
        "fmt": ("string -> date -> string", _formatted),
        "fromTimeLocal": ("time -> date", _with_settings(lambda settings: lambda t: _local(settings, t))),
        "fromTimeUniv": ("time -> date", Inline("({0}, 0)")),
        "isDst": ("date -> bool option", lambda _: NONE),
        "localOffset": ("unit -> time", _with_settings(lambda s: lambda _: _local(s, _now(s))[1] * _SECOND)),
        "month": ("date -> month", lambda date: (_moment(date).month - 1,)),
        "toString": ("date -> string", lambda date: _formatted("%c", date)),
        "toTime": ("date -> time", Inline("{0}[0]")),
        "weekDay": ("date -> weekday", lambda date: (_moment(date).weekday(),)),
        "yearDay": ("date -> int", lambda date: _moment(date).timetuple().tm_yday - 1),
    },
}
