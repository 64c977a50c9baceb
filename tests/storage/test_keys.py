import datetime as dt
import enum
import math
from collections import namedtuple
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mapfold.errors import BadKeyError
from mapfold.storage.keys import encode_key

numbers = st.one_of(
    st.booleans(),
    st.integers(),
    st.integers(-(2**80), 2**80),
    st.floats(allow_nan=False),
    st.fractions(),
    st.integers(-9, 9).map(lambda n: Fraction(1, 3) + Fraction(n, 10**30)),
    st.integers(-9, 9).map(lambda n: Fraction(n * 10**400 + 1, 7)),
    st.integers(-9, 9).map(lambda n: Fraction(n, 10**400)),
)
texts = st.text("\0\1a\xff\ud800\uffff\U0001f600", max_size=3)
zones = st.integers(-2, 2).map(lambda hours: dt.timezone(dt.timedelta(hours=hours)))
FAMILIES = {
    "numbers": numbers,
    "decimals": st.decimals(allow_nan=False) | st.integers(),
    "text": texts,
    "bytes": st.binary(max_size=3),
    "tuples": st.tuples(texts, numbers) | st.tuples(texts) | st.tuples(texts, numbers, st.tuples(texts)),
    "dates": st.dates(),
    "naive": st.datetimes(),
    "aware": st.datetimes(timezones=zones),
    "times": st.times(timezones=zones),
    "durations": st.timedeltas(),
}


@pytest.mark.parametrize("family", FAMILIES)
@given(data=st.data())
@pytest.mark.thorough
def test_bytes_compare_as_keys_do(family, data):
    keys = data.draw(st.lists(FAMILIES[family], min_size=2, max_size=6))
    for a in keys:
        for b in keys:
            assert (encode_key(a) < encode_key(b), encode_key(a) == encode_key(b)) == (a < b, a == b)


class Colour(enum.Enum):
    RED = "r"
    BLUE = "b"


class Word(enum.StrEnum):
    A = "a"


class Level(enum.IntEnum):
    ONE = 1


@dataclass(frozen=True)
class Place:
    name: str
    note: list = field(compare=False, default_factory=list)


@pytest.mark.parametrize(
    "spellings",
    [
        [1, 1.0, True, Decimal("1.00"), Fraction(1), Level.ONE, 1 + 0j],
        [0, -0.0, Decimal("-0")],
        [Decimal("0.1"), Fraction(1, 10)],
        ["a", Word.A],
        [("a", 1), (Word.A, 1.0), namedtuple("Pair", "x y")("a", True)],
        [frozenset([1, 9, "a"]), frozenset(["a", 9.0, 1])],
        [Place("x"), Place("x", [1])],
        [dt.datetime(2020, 1, 1, 1, tzinfo=dt.UTC), dt.datetime.fromisoformat("2020-01-01T03:00+02:00")],
    ],
)
def test_equal_keys_have_one_encoding(spellings):
    assert len(set(map(encode_key, spellings))) == 1


def test_the_documented_order():
    keys = [
        *("", "z", None, -math.inf, Decimal("0.1"), 0.1, math.inf, 1j, b"", dt.date.max, dt.datetime.max),
        *(dt.datetime(1, 1, 2, tzinfo=dt.UTC), dt.time(), dt.time(tzinfo=dt.UTC), dt.timedelta()),
        *(Colour.RED, Colour.BLUE, (), ("a",), (None,), frozenset([2]), frozenset([1, 2]), Place("a")),
    ]
    encoded = list(map(encode_key, keys))
    assert encoded == sorted(set(encoded))


class Folded(str):
    __hash__ = str.__hash__

    def __eq__(self, other):
        return self.lower() == other.lower()


@dataclass(frozen=True)
class Loose:
    name: str

    def __eq__(self, other):
        return True


@pytest.mark.parametrize(
    "key",
    [math.nan, (1, math.nan), Decimal("NaN"), Decimal("1e999999999"), [1], object(), Folded(), Loose("")],
)
def test_refused(key):
    with pytest.raises(BadKeyError, match="cannot be a key"):
        encode_key(key)
