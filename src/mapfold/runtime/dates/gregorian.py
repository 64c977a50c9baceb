"""The proleptic Gregorian calendar. Counting years from March puts the leap day last."""

from mapfold.runtime.markers import outlined, unchecked

LAST_ORDINAL = 3652059
EPOCH_ORDINAL = 719163


@unchecked
def is_valid_date(year: int, month: int, day: int) -> bool:
    if not (1 <= year <= 9999 and 1 <= month <= 12 and day >= 1):
        return False
    if month == 2:
        return day <= 28 or (day == 29 and year % 4 == 0 and (year % 100 != 0 or year % 400 == 0))
    return day <= 30 + (month + (month >> 3) & 1)


@outlined
@unchecked
def to_ordinal(year: int, month: int, day: int) -> int:
    if month <= 2:
        year, month = year - 1, month + 12
    return 365 * year + year // 4 - year // 100 + year // 400 + (153 * month - 457) // 5 + day - 306


@outlined
@unchecked
def from_ordinal(ordinal: int) -> tuple[int, int, int]:
    quarters = 4 * (ordinal + 305) + 3  # quarter days since March of the year 0
    century, quarters = quarters // 146097, quarters % 146097 | 3
    year, day = 100 * century + quarters // 1461, quarters % 1461 // 4
    month = (5 * day + 461) // 153
    day -= (153 * month - 457) // 5 - 1
    return (year + 1, month - 12, day) if month > 12 else (year, month, day)


@unchecked
def weekday(year: int, month: int, day: int) -> int:
    return (to_ordinal(year, month, day) + 6) % 7


@unchecked
def day_of_year(year: int, month: int, day: int) -> int:
    return to_ordinal(year, month, day) - to_ordinal(year, 1, 0)


@outlined
@unchecked
def iso_calendar(year: int, month: int, day: int) -> tuple[int, int, int]:
    """A week belongs to the year of its Thursday."""
    days_after_monday = weekday(year, month, day)
    thursday = to_ordinal(year, month, day) - days_after_monday + 3
    iso_year = from_ordinal(thursday)[0]
    return iso_year, (thursday - to_ordinal(iso_year, 1, 1)) // 7 + 1, days_after_monday + 1
