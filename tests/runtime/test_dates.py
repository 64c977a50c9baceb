import operator
import time
from dataclasses import astuple
from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mapfold.runtime.dates import constructors
from mapfold.runtime.dates.durations import Duration, as_duration, new_duration
from mapfold.runtime.dates.moments import Date, DateTime, as_model
from mapfold.runtime.intrinsics import Bailout

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)

zones = st.sampled_from([None, None, UTC, timezone(timedelta(minutes=-210)), timezone(timedelta(hours=9))])
datetimes = st.datetimes(datetime(1100, 1, 1), datetime(9900, 1, 1), timezones=zones).map(
    lambda when: when.replace(fold=0)
)
moments = datetimes | datetimes.map(datetime.date)
durations = st.timedeltas(timedelta(days=-30_000), timedelta(days=30_000))
amounts = st.integers(-999, 999) | st.floats(-999, 999) | st.sampled_from([0.5, 1.5, -0.5, -2.5])

FORMATS = [
    "[%d/%b/%Y:%H:%M:%S",
    "%d/%b/%Y:%H:%M:%S %z",
    "%Y-%m-%dT%H:%M:%S.%f%z",
    "%A, %B %d %Y %I:%M %p",
    "%a %m/%d/%y 100%%",
    "%Y%m%d%H",
]
ORDERINGS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]


def real(value):
    if isinstance(value, DateTime):
        zone = None if value.offset is None else timezone(timedelta(microseconds=value.offset))
        return datetime(*value.fields(), zone)
    if isinstance(value, Date):
        return date(*value.fields()[:3])
    return timedelta(microseconds=value.total) if isinstance(value, Duration) else value


def outcome(function, *arguments):
    try:
        return repr(real(function(*arguments)))
    except ValueError:
        return "invalid"


def check_or_bail(replacement, original, *arguments):
    try:
        assert outcome(replacement, *arguments) == outcome(original, *arguments), arguments
    except Bailout:
        pass


def damaged(text, rng):
    at = rng.randrange(len(text))
    return text[:at] + rng.choice(["", *"01369 :-+.Zt٣\t"]) + text[at + rng.choice([0, 1, 1, 99]) :]


@quick
@given(datetimes, st.sampled_from(FORMATS), st.randoms(use_true_random=True))
def test_strptime(when, format, rng):
    text = when.replace(tzinfo=when.tzinfo or UTC).strftime(format)
    assert outcome(constructors.strptime, text, format) == outcome(datetime.strptime, text, format)
    for _ in range(10):
        check_or_bail(constructors.strptime, datetime.strptime, damaged(text, rng), format)


@pytest.mark.parametrize(
    "text", ["", "-", "2024-13-01", "2023-02-29", "2024-1-2", "2024-01-02x", "0000-01-01"]
)
def test_strptime_judges_odd_text_natively(text):
    assert outcome(constructors.strptime, text, "%Y-%m-%d") == outcome(datetime.strptime, text, "%Y-%m-%d")


@quick
@given(moments, st.randoms(use_true_random=True))
def test_iso_text(when, rng):
    parse = constructors.date_fromisoformat if type(when) is date else constructors.datetime_fromisoformat
    assert (as_model(when).isoformat(), str(as_model(when))) == (when.isoformat(), str(when))
    assert outcome(parse, str(when)) == repr(when)
    for _ in range(10):
        check_or_bail(parse, type(when).fromisoformat, damaged(when.isoformat(), rng))


@quick
@given(moments)
def test_formats_and_calendars(when):
    model = as_model(when)
    for spec in [*FORMATS, "", "%j %w %u %U %W %G-%V %F %T %D %R"]:
        assert format(model, spec) == format(when, spec)
    for method in ("toordinal", "weekday", "isoweekday", "isocalendar"):
        assert getattr(model, method)() == getattr(when, method)()
    assert astuple(model.timetuple()) == when.timetuple()
    assert outcome(lambda: model.replace(day=30)) == outcome(lambda: when.replace(day=30))


@quick
@given(moments, moments, durations)
def test_arithmetic_with_models_and_constants(first, second, span):
    model = as_model(first)
    for operand in (span, as_duration(span)):
        assert (real(model + operand), real(operand + model), real(model - operand)) == (
            first + span,
            first + span,
            first - span,
        )
    for operand in (second, as_model(second)):
        for function in [*ORDERINGS, operator.sub]:
            try:
                expected = function(first, second)
            except TypeError:
                with pytest.raises(Bailout):
                    function(model, operand)
            else:
                assert real(function(model, operand)) == expected


@quick
@given(durations, durations.filter(bool), st.integers(1, 9))
def test_durations(first, second, number):
    model = as_duration(first)
    for function in [
        *ORDERINGS,
        operator.add,
        operator.sub,
        operator.floordiv,
        operator.mod,
        operator.truediv,
    ]:
        assert real(function(model, second)) == function(first, second)
    for function in (operator.mul, operator.floordiv, operator.truediv):
        assert real(function(model, number)) == function(first, number)
    for read in (
        str,
        abs,
        operator.attrgetter("days", "seconds", "microseconds"),
        lambda span: span.total_seconds(),
    ):
        assert real(read(model)) == read(first)


@quick
@given(st.lists(amounts, max_size=7))
def test_timedelta_rounds_as_cpython_does(arguments):
    assert real(new_duration(*arguments)) == timedelta(*arguments)


@quick
@given(st.integers(0, 1 << 33) | st.floats(0, 1 << 33), zones.filter(bool))
def test_timestamps(seconds, zone):
    found, expected = constructors.fromtimestamp(seconds, zone), datetime.fromtimestamp(seconds, zone)
    assert repr(real(found)) == repr(expected)
    assert found.timestamp() == expected.timestamp()
    assert real(constructors.utcfromtimestamp(seconds)) == expected.astimezone(UTC).replace(tzinfo=None)
    assert found.astimezone(UTC).hash_value() == found.hash_value()


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="needs a POSIX time zone")
def test_local_time_follows_the_zone():
    clocks_go_back = 1_730_613_600
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
            time.tzset()
            for seconds in (0, 1_720_000_000.25, clocks_go_back - 1, clocks_go_back + 90_000):
                assert outcome(constructors.fromtimestamp, seconds) == repr(datetime.fromtimestamp(seconds))
                assert real(constructors.date_fromtimestamp(seconds)) == date.fromtimestamp(seconds)
            summer = datetime(2024, 7, 1, 1, 2, 3, 456789)
            assert as_model(summer).timestamp() == summer.timestamp()
            for start in (datetime(2024, 3, 9), datetime(2024, 11, 2)):
                for when in (start + timedelta(minutes=30 * step) for step in range(150)):
                    check_or_bail(lambda when: as_model(when).timestamp(), datetime.timestamp, when)
            with pytest.raises(Bailout):
                constructors.fromtimestamp(clocks_go_back)
    finally:
        time.tzset()
