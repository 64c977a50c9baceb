"""The functions of `time` and `calendar`."""

import calendar
import re
import time
from typing import Any

from mapfold.runtime.dates import gregorian
from mapfold.runtime.dates.constructors import strptime as parse_datetime
from mapfold.runtime.dates.constructors import utcfromtimestamp
from mapfold.runtime.dates.local_time import offset_at_clock
from mapfold.runtime.dates.moments import UNKNOWN_DST, TimeTuple, checked_date
from mapfold.runtime.dates.printing import format_fields
from mapfold.runtime.intrinsics import bail
from mapfold.runtime.markers import folded, replaces
from mapfold.runtime.text.views import require_text

_DAY = 24 * 60 * 60
_WEEKDAYS = tuple(map(getattr(calendar, "Day", int), range(7)))


@folded
def _without(directives: str, format: str) -> str:
    if refused := set(directives) & set(re.findall("%(.)", format)):
        raise ValueError(f"%{min(refused)} in a format for the time module")
    return format


@replaces(time.strptime)
def strptime(text: str, format: str, /) -> TimeTuple:
    require_text(text)
    try:
        # A weekday in the text would stand in the result, right or wrong.
        return parse_datetime(text, _without("aA", format)).timetuple()
    except ValueError:
        # Unlike a datetime, it takes a leap second, and February 29 without a year.
        if "60" in text or "61" in text or ("%Y" not in format and "%y" not in format):
            bail()
        raise


@replaces(time.strftime)
def strftime(format: str, moment: Any, /) -> str:
    if not isinstance(moment, TimeTuple):
        bail("time.strftime of a plain tuple")
    return format_fields((*moment.parts()[:6], 0), None, _without("fz", format))


@replaces(time.gmtime)
def gmtime(seconds: Any, /) -> TimeTuple:
    if not isinstance(seconds, (int, float)):
        bail("the current time")
    return utcfromtimestamp(seconds // 1).utctimetuple()


@replaces(time.mktime)
def mktime(moment: Any, /) -> float:
    if not isinstance(moment, TimeTuple) or moment.tm_isdst != UNKNOWN_DST:
        bail("time.mktime of other than a parsed time")
    seconds = timegm(moment)
    offset = offset_at_clock(seconds)
    if offset_at_clock(seconds + _DAY) != offset:
        bail()  # the clock may show this time twice
    return float(seconds - offset)


@replaces(calendar.timegm)
def timegm(tuple: Any) -> Any:
    year, month, day, hour, minute, second = tuple[:6]
    days = checked_date(year, month, 1).toordinal() - gregorian.EPOCH_ORDINAL + day - 1
    return ((days * 24 + hour) * 60 + minute) * 60 + second


@replaces(calendar.monthrange)
def monthrange(year: Any, month: Any) -> tuple[int, int]:
    if type(year) is not int or type(month) is not int or not gregorian.is_valid_date(year, month, 1):
        bail()
    days = 31
    while not gregorian.is_valid_date(year, month, days):
        days -= 1
    return _WEEKDAYS[gregorian.weekday(year, month, 1)], days
