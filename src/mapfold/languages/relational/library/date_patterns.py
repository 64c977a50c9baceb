"""Java's patterns for dates and times, such as `yyyy-MM-dd HH:mm:ss`, in American English.

A moment is nanoseconds since 1970 on the local clock, and an offset is seconds east of UTC.
"""

import re
from functools import lru_cache

from mapfold.errors import UsageError
from mapfold.languages.relational.library.dates import (
    NANOS_PER_DAY,
    NANOS_PER_SECOND,
    civil,
    days_from_civil,
    days_in_month,
    iso_week,
    weekday,
    year,
)
from mapfold.plan.chains import row_logic

# A letter with how often it is repeated, or literal text with 0.
Fields = tuple[tuple[str, int], ...]

_MONTHS = tuple(
    "January February March April May June July August September October November December".split()
)
_DAYS = tuple("Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split())
_PIECE = re.compile(r"([A-Za-z])\1*|'((?:[^']|'')*)'|[^A-Za-z']+|'")
_PARSED = "yudDHkKhmsSMLEaZXxz"
_PRINTED = _PARSED + "YwWQqGeF"
# Joda-Time's letters that differ, as letters of this module. Those in lower case count weeks as ISO does.
_JODA = {"Y": "y", "x": "i", "w": "j", "e": "b"}


@lru_cache(maxsize=256)
def fields_of(pattern: str, for_parsing: bool = False, is_joda: bool = False) -> Fields:
    """
    >>> fields_of("yy 'at' H")
    (('y', 2), (' ', 0), ('at', 0), (' ', 0), ('H', 1))
    """
    fields = []
    for piece in _PIECE.finditer(pattern):
        letter, count = piece[1], len(piece[0])
        if piece[0] == "'":
            raise UsageError(f"the date pattern {pattern!r} has a quote that is never closed")
        if letter is None:
            fields.append((piece[0] if piece[2] is None else piece[2].replace("''", "'") or "'", 0))
            continue
        known = _PARSED if for_parsing else _PRINTED + "ijb" * (is_joda and letter in _JODA)
        if is_joda:
            letter, count = ("x", 3) if piece[0] == "ZZ" else (_JODA.get(letter, letter), count)
        if letter not in known:
            raise UsageError(f"{piece[0]} in the date pattern {pattern!r} is not supported")
        fields.append((letter, count))
    return tuple(fields)


@row_logic
def _offset_text(offset: int, separator: str, has_minutes: bool) -> str:
    hours, minutes = divmod(abs(offset) // 60, 60)
    text = f"{'-' if offset < 0 else '+'}{hours:02}"
    return f"{text}{separator}{minutes:02}" if has_minutes or minutes else text


@row_logic
def _calendar_number(letter: str, days: int) -> int:
    whole_year, month, day = civil(days)
    saturday = days + 6 - (weekday(days) + 1) % 7  # American weeks end then, and the first holds January 1
    if letter in "yu":
        return whole_year
    if letter in "ML":
        return month
    if letter == "d":
        return day
    if letter == "D":
        return days - days_from_civil(whole_year, 1, 1) + 1
    if letter in "Qq":
        return (month + 2) // 3
    if letter in "Yi":
        return year(saturday if letter == "Y" else days - weekday(days) + 3)
    if letter in "wW":
        return (
            saturday - (days_from_civil(year(saturday), 1, 1) if letter == "w" else days - day + 1)
        ) // 7 + 1
    if letter in "eb":
        return weekday(days) + 1 if letter == "b" else 7 - (saturday - days)
    return iso_week(days) if letter == "j" else (day - 1) % 7 + 1


@row_logic
def _clock_number(letter: str, seconds: int) -> int:
    if letter in "ms":
        return seconds % 60 if letter == "s" else seconds // 60 % 60
    hour = seconds // 3600 % (24 if letter in "Hk" else 12)
    return hour if letter in "HK" else hour or (24 if letter == "k" else 12)


@row_logic
def _field_text(letter: str, count: int, moment: int, offset: int, zone: str) -> str:
    days, nanos = divmod(moment, NANOS_PER_DAY)
    if letter in "HkKhms":
        return str(_clock_number(letter, nanos // NANOS_PER_SECOND)).zfill(count)
    if letter == "S":
        return f"{nanos % NANOS_PER_SECOND:09}"[:count]
    if letter == "E" or (letter in "ML" and count > 2):
        name = _DAYS[weekday(days)] if letter == "E" else _MONTHS[civil(days)[1] - 1]
        return name if count > 3 else name[:3]
    if letter == "a":
        return "AM" if 2 * nanos < NANOS_PER_DAY else "PM"
    if letter in "zG":
        return zone if letter == "z" else "AD"
    if letter == "X" and offset == 0:
        return "Z"
    if letter in "ZXx":
        return _offset_text(offset, ":" if letter != "Z" and count > 2 else "", letter == "Z" or count > 1)
    number = _calendar_number(letter, days)
    if letter in "Qq" and count > 2:
        return f"Q{number}"
    return str(number % 100 if letter in "yuYi" and count == 2 else number).zfill(count)


@row_logic
def formatted(moment: int, fields: Fields, offset: int, zone: str) -> str:
    """
    >>> formatted(0, fields_of("EEE d MMM yyyy, hh:mm a Z"), 3600, "CET")
    'Thu 1 Jan 1970, 12:00 AM +0100'
    """
    return "".join(
        [_field_text(each, count, moment, offset, zone) if count else each for each, count in fields]
    )


@row_logic
def _digits(text: str, at: int, least: int, most: int) -> tuple[int, int]:
    """The number and where it ends. As for the other readers here, the end is -1 if there is none."""
    end = at
    while end - at < most and end < len(text) and "0" <= text[end] <= "9":
        end += 1
    return (int(text[at:end]), end) if end - at >= least else (0, -1)


@row_logic
def _named(text: str, at: int, names: tuple[str, ...], is_short: bool) -> tuple[int, int]:
    for number, name in enumerate(names):
        wanted = name[:3] if is_short else name
        if text[at : at + len(wanted)].lower() == wanted.lower():
            return number + 1, at + len(wanted)
    return 0, -1


@row_logic
def _offset(text: str, at: int) -> tuple[int, int]:
    start = at + (3 if text[at : at + 3] in ("UTC", "GMT") else 1 if text[at : at + 1] == "Z" else 0)
    if text[start : start + 1] not in ("+", "-"):
        return 0, start if start > at else -1
    hours, end = _digits(text, start + 1, 2, 2)
    if end < 0:
        return 0, -1
    minutes, later = _digits(text, end + (text[end : end + 1] == ":"), 2, 2)
    seconds = 3600 * hours + 60 * minutes
    return -seconds if text[start] == "-" else seconds, max(end, later)


@row_logic
def _read(text: str, at: int, letter: str, count: int, is_lenient: bool) -> tuple[int, int]:
    if count == 0:
        return 0, at + len(letter) if text[at : at + len(letter)].lower() == letter.lower() else -1
    if letter in "ZXxz":
        return _offset(text, at)
    if letter == "a":
        return _named(text, at, ("AM", "PM"), False)
    if letter == "E":
        return _named(text, at, _DAYS, count < 4)
    if letter in "ML" and count > 2:
        return _named(text, at, _MONTHS, count < 4)
    widest = (2 if count == 2 else 4) if letter in "yu" else 3 if letter == "D" else 1 if letter == "S" else 2
    number, end = _digits(text, at, 1 if is_lenient else count, max(count, widest))
    if letter == "S" and end > 0:
        return int(text[at:end].ljust(9, "0")), end
    if letter in "yu" and count == 2:
        return number + (1900 if is_lenient and number >= 70 else 2000), end
    return number, end


@row_logic
def parsed(text: str, fields: Fields, is_lenient: bool) -> tuple[int, int | None] | None:
    """The moment and any offset that the whole text spells, or None.

    As in Joda-Time, a lenient parse takes numbers of any width, and missing fields from 1970-01-01. As in
    java.time, any other needs a whole date, and takes February 30 for that month's last day.

    >>> parsed("2 jan 1970 +01:00", fields_of("d MMM yyyy XXX"), False)
    (86400000000000, 3600)
    """
    whole_year = month = day = day_of_year = -1
    at = hour = minute = second = nanos = half = 0
    offset, has_half_days = None, False
    for letter, count in fields:
        number, at = _read(text, at, letter, count, is_lenient)
        if at < 0:
            return None
        if count == 0:
            continue
        if letter in "yu":
            whole_year = number
        elif letter in "ML":
            month = number
        elif letter == "d":
            day = number
        elif letter == "D":
            day_of_year, month, day = number, 1, 1
        elif letter in "HkKh":
            has_half_days = letter in "Kh"
            if number > (12 if has_half_days else 24 if letter == "k" else 23):
                return None
            hour = number % (12 if has_half_days else 24)
        elif letter == "m":
            minute = number
        elif letter == "s":
            second = number
        elif letter == "S":
            nanos = number
        elif letter == "a":
            half = number - 1
        elif letter != "E":
            offset = number
    if is_lenient:
        whole_year, month, day = 1970 if whole_year < 0 else whole_year, abs(month), abs(day)
    if at < len(text) or whole_year < 0 or not (1 <= month <= 12 and 1 <= day <= 31):
        return None
    last = days_in_month(whole_year, month)
    days = days_from_civil(whole_year, month, min(day, last)) + max(day_of_year - 1, 0)
    if (
        minute > 59
        or second > 59
        or (is_lenient and day > last)
        or day_of_year == 0
        or year(days) != whole_year
    ):
        return None
    seconds = 3600 * (hour + 12 * half * has_half_days) + 60 * minute + second
    return days * NANOS_PER_DAY + seconds * NANOS_PER_SECOND + nanos, offset
