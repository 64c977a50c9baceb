"""Datetime functions. `moments` says how a datetime is held."""

import re
import time
from functools import partial

from mapfold.errors import BadInputError
from mapfold.languages.pig import moments
from mapfold.languages.pig.functions.signatures import Builder, Invocation, plain
from mapfold.languages.pig.moments import DAY, HOUR, MINUTE, Zone, local_of, millis_of, offset_of
from mapfold.languages.pig.schemas import ANYTHING, CHARARRAY, DATETIME, INT, LONG
from mapfold.languages.pig.terms import Term, applied, constant
from mapfold.languages.relational.library import date_patterns, dates
from mapfold.languages.relational.library.date_patterns import Fields
from mapfold.languages.relational.library.numbers import quotient
from mapfold.languages.scripts import unsupported
from mapfold.plan.chains import row_logic

_NANOS = 1_000_000
_UNITS = {"MilliSecond": 1, "Second": 1000, "Minute": MINUTE, "Hour": HOUR, "Day": DAY, "Week": 7 * DAY}


@row_logic
def _from_iso(text: str, zone: Zone) -> int:
    moment = moments.parse_iso(text, zone)
    if moment is None:
        raise BadInputError(f"ToDate cannot read {text!r} as an ISO 8601 date: give it a format")
    return moment


@row_logic
def _from_pattern(text: str, pattern: str, fields: Fields, zone: Zone) -> int:
    found = date_patterns.parsed(text, fields, True)
    if found is None:
        raise BadInputError(f"ToDate cannot read {text!r} as {pattern!r}")
    nanos, offset = found
    if offset is None:
        return moments.from_local(nanos // _NANOS, zone)
    return moments.in_zone(nanos // _NANOS - 1000 * offset, zone)


@row_logic
def _formatted(moment: int, fields: Fields) -> str:
    zone = moments.iso_text(moment)[-6:] if offset_of(moment) else "UTC"
    return date_patterns.formatted(local_of(moment) * _NANOS, fields, 60 * offset_of(moment), zone)


@row_logic
def _calendar_part(moment: int, part: str) -> int:
    days = local_of(moment) // DAY
    if part == "Week":
        return dates.iso_week(days)
    if part == "WeekYear":
        return dates.year(days - dates.weekday(days) + 3)
    year, month, day = dates.civil(days)
    return year if part == "Year" else month if part == "Month" else day


@row_logic
def _clock_part(moment: int, unit: int, count: int) -> int:
    return local_of(moment) // unit % count


@row_logic
def _unix_time(moment: int) -> int | None:
    return quotient(millis_of(moment), 1000)


@row_logic
def _units_between(end: int, start: int, unit: int) -> int | None:
    return quotient(millis_of(end) - millis_of(start), unit)


@row_logic
def _months_between(end: int, start: int, unit: int) -> int:
    """Whole months in the start's zone. The 31st is a month before the next month's last day."""
    first, last = local_of(start), millis_of(end) + offset_of(start) * MINUTE
    earlier, later = min(first, last), max(first, last)
    (year, month, _), (later_year, later_month, _) = dates.civil(earlier // DAY), dates.civil(later // DAY)
    months = 12 * (later_year - year) + later_month - month
    whole = (months - (moments.later_by_months(earlier, months) > later)) // unit
    return whole if first <= last else -whole


def _fields(pattern: Term, for_parsing: bool) -> Term:
    flags = constant(for_parsing, ANYTHING), constant(True, ANYTHING)
    return applied(date_patterns.fields_of, ANYTHING, pattern, *flags)


def _zone() -> Term:
    return constant(moments.default_zone(), ANYTHING)


def _to_date(call: Invocation) -> Term:
    source, *rest = call.fitted([CHARARRAY], [LONG], [CHARARRAY] * 2, [CHARARRAY] * 3)
    if not rest:
        return applied(moments.in_zone if source.type == LONG else _from_iso, DATETIME, source, _zone())
    if rest[1:]:
        name = getattr(rest[1].value, "value", None)
        if name is None or isinstance(moments.zone_named(name), str):
            moments.zones.get().named.add(name)
    zone = applied(moments.zone_named, ANYTHING, rest[1]) if rest[1:] else _zone()
    return applied(_from_pattern, DATETIME, source, rest[0], _fields(rest[0], True), zone)


def _to_string(call: Invocation) -> Term:
    moment, *pattern = call.fitted([DATETIME], [DATETIME, CHARARRAY])
    if pattern:
        letters = re.sub("'[^']*'", "", getattr(pattern[0].value, "value", None) or "")
        if re.search("z|ZZZ", letters) and (
            moments.zones.get().named or isinstance(moments.default_zone(), str)
        ):
            raise unsupported("writing the name of a time zone", "write its offset, with Z or ZZ")
        return applied(_formatted, CHARARRAY, moment, _fields(pattern[0], False))
    return applied(moments.iso_text, CHARARRAY, moment)


def _now(call: Invocation) -> Term:
    call.fitted([])
    return constant(moments.in_zone(time.time_ns() // _NANOS, moments.default_zone()), DATETIME)


def _moved(sign: int, call: Invocation) -> Term:
    moment, text = call.fitted([DATETIME, CHARARRAY])
    period = applied(moments.parse_period, ANYTHING, text)
    given, named = (moment, period, constant(sign, INT)), moments.zones.get().named
    if None in named:
        raise unsupported(f"{call.name} in a script that gives ToDate a zone that is not a constant")
    if not named:
        return applied(moments.moved, DATETIME, *given, _zone())
    known = constant((moments.default_zone(), *sorted(map(str, named))), ANYTHING)
    return applied(moments.moved_among, DATETIME, *given, known)


def _part(name: str, call: Invocation) -> Term:
    (moment,) = call.fitted([DATETIME])
    counts = {"MilliSecond": 1000, "Second": 60, "Minute": 60, "Hour": 24}
    if name in counts:
        return applied(_clock_part, INT, moment, constant(_UNITS[name], INT), constant(counts[name], INT))
    return applied(_calendar_part, INT, moment, constant(name))


def _between(name: str, call: Invocation) -> Term:
    unit = constant({**_UNITS, "Month": 1, "Year": 12}[name], LONG)
    return applied(
        _units_between if name in _UNITS else _months_between, LONG, *call.fitted([DATETIME] * 2), unit
    )


FUNCTIONS: dict[str, Builder] = {
    "ToDate": _to_date,
    "ToString": _to_string,
    "ToMilliSeconds": plain(millis_of, LONG, DATETIME),
    "ToUnixTime": plain(_unix_time, LONG, DATETIME),
    "CurrentTime": _now,
    "AddDuration": partial(_moved, 1),
    "SubtractDuration": partial(_moved, -1),
    **{f"Get{name}": partial(_part, name) for name in (*_UNITS, "Month", "Year", "WeekYear")},
    **{f"{name}sBetween": partial(_between, name) for name in (*_UNITS, "Month", "Year")},
}
