"""Everyday objects cross the shuffle between any two tiers, as themselves."""

from collections import Counter, OrderedDict, defaultdict, namedtuple
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from plain import reference

import mapfold
from mapfold.storage.values import dump_items, load_items, store

Visit = namedtuple("Visit", "page seconds")


@dataclass(frozen=True, slots=True)
class Price:
    cents: int


class Tally:
    def __init__(self, name):
        self.name = name
        self.marks = [1]

    def __repr__(self):
        return f"Tally({vars(self)})"


def objects(_, n):
    day = date(2024, 1, 1) + timedelta(days=n % 3)
    noon = datetime(2024, 1, 1 + n % 2, 12, tzinfo=timezone(timedelta(hours=n % 2)))
    yield day, (Visit("a", n), Price(n), Tally("t"), Counter("aab"), noon)
    yield Visit(day, 0), (Visit("b", n), Price(-n), Tally("u"), Counter(), noon.replace(tzinfo=None))


def by_time(_, n):
    yield timedelta(seconds=n % 2 - 1), n
    yield datetime(2024, 1, 1, n % 2), n
    yield datetime(2024, 1, 1, n % 2, tzinfo=timezone(timedelta(hours=n % 2))), n


def gather(key, values):
    yield key, list(values)


@pytest.mark.parametrize("mapper", [objects, by_time])
@pytest.mark.thorough
def test_both_tiers_agree_on_objects(mapper, on_workers, tmp_path):
    job = mapfold.map_reduce(mapper, gather)
    with mapfold.settings(native=False):
        expected = list(job(range(12)))
    with mapfold.settings(native=True):
        assert repr(list(job(range(12)))) == repr(expected)
        assert job(range(12)).save(tmp_path / "out").native_records == 12
    order = [key for key, _ in expected].index
    assert repr(expected) == repr(reference(mapper, gather, [(None, n) for n in range(12)], order))


@pytest.mark.thorough
def test_objects_as_records(on_workers, tmp_path):
    job = mapfold.map_reduce(lambda _, visit: [(visit.page, visit.seconds)])
    visits = [Visit("a", 1), Visit("b", 2.5)]
    with mapfold.settings(native=True):
        assert list(job(visits)) == visits
        assert job(visits).save(tmp_path / "out").native_records == 2


def test_a_list_in_two_places_stays_one_list(on_workers, tmp_path):
    def mapper(_, n):
        shared = [n]
        yield "k", (shared, shared if n else [n])

    def reducer(key, values):
        for first, second in values:
            first.append("seen")
            yield key, second

    job = mapfold.map_reduce(mapper, reducer)
    with mapfold.settings(native=True):
        assert list(job([0, 1])) == [("k", [0]), ("k", [1, "seen"])]
        assert job([0, 1]).save(tmp_path / "out").native_records == 1


def with_extra_attribute():
    tally = Tally("t")
    tally.extra = 1
    return tally


@pytest.mark.parametrize(
    ("value", "is_pickled"),
    [
        ({Visit("a", 1): [Price(2), {date.min}]}, False),
        (OrderedDict(a=timedelta(-1, 2, 3)), False),
        (defaultdict(list, a=[datetime.max.replace(tzinfo=UTC)]), False),
        (defaultdict(Counter), True),
        (datetime(2024, 1, 1, fold=1), True),
        (datetime(2024, 1, 1, tzinfo=timezone(timedelta(hours=1), "CET")), True),
        (with_extra_attribute(), True),
        ((..., "datetime:date", (2024, 1, 1)), True),
    ],
)
def test_what_plain_data_cannot_hold_is_pickled(value, is_pickled):
    stored = store(value)
    assert (type(stored) is bytes) == is_pickled
    assert repr(load_items(dump_items([stored]), 1)) == repr([value])
