"""With almost no memory, every wide operation spills, on both tiers, and gives plain Python's answer."""

import os
import pickle
import random
from collections import Counter
from decimal import Decimal
from functools import reduce

import pytest
from builder.test_joins import nested_loops
from native_tier.harness import run, stumble, unpack

import mapfold
from mapfold import from_records
from mapfold.api.configuration import override
from mapfold.engines import budget
from mapfold.storage import merging, values
from mapfold.storage.allowance import allowance, granted
from mapfold.storage.records import RecordFile
from mapfold.storage.runs import RunFile, RunSlice, cut_keys, slice_run
from mapfold.storage.spilling_list import SpillingList
from mapfold.task.native import merge

TINY = 500_000

rng = random.Random(5)
WORDS = [f"{rng.randrange(10**6):x}" * rng.choice([1, 5]) for _ in range(12_000)]
PAIRS = [(word[:3], f"{number} {word}") for number, word in enumerate(WORDS)]

on_each_tier = pytest.mark.parametrize("native", [False, True])


def squeezed(dataset, native, **options):
    """The elements. Something must have spilled, and the tier that was asked for must have done it all."""
    ran = run(dataset, memory=TINY, native=native, **options)
    assert sum(result.spilled_bytes for _, results in ran.rounds for result in results) > 0
    assert not (ran.interpreted if native else ran.native)
    return ran.output if dataset._plan.keyed else [value for _, value in ran.output]


def grouped(pairs):
    groups = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return sorted(groups.items())


def test_taking_from_a_generator_draws_few_large_records_at_once():
    drawn = []

    def pages():
        for number in range(1000):
            drawn.append(number)
            yield {"number": number, "text": "x" * 100_000}

    with mapfold.settings(memory=TINY, native=False):
        assert from_records(pages()).map(lambda page: page["number"]).filter(lambda n: n == 70).take(1) == [
            70
        ]
    assert len(drawn) < 75


def listed(key, values):
    yield key, list(values)


@pytest.fixture
def widths(monkeypatch):
    """How many runs each merge read at once."""
    seen = []
    rounds, batches = merging._rounds, merge.Merge._batches
    monkeypatch.setattr(
        merging, "_rounds", lambda slices, *rest: seen.append(len(slices)) or rounds(slices, *rest)
    )
    monkeypatch.setattr(
        merge.Merge, "_batches", lambda self, *rest: seen.append(len(self._slices)) or batches(self, *rest)
    )
    return seen


@on_each_tier
def test_distinct_keys(native):
    assert squeezed(from_records(WORDS).count_by_value(), native) == sorted(Counter(WORDS).items())


@on_each_tier
def test_one_key_with_many_values(native):
    numbers = [rng.random() for _ in range(40_000)]
    folded = from_records(numbers).map(lambda number: ("all", number)).reduce_by_key(lambda a, b: a / 2 + b)
    assert squeezed(folded, native) == [("all", reduce(lambda a, b: a / 2 + b, numbers))]


@on_each_tier
def test_a_sort_of_more_runs_than_can_be_merged_at_once(native, widths):
    lines = [f"{value} {'.' * 300}" for _, value in PAIRS] * 3
    ordered = from_records(lines).sort_by(lambda line: line[1:3])
    assert squeezed(ordered, native) == sorted(lines, key=lambda line: line[1:3])
    assert max(widths) == 8 and len(widths) > 8


@on_each_tier
@pytest.mark.parametrize("how", ["inner", pytest.param("full", marks=pytest.mark.thorough)])
@pytest.mark.parametrize("order", ["input", pytest.param("key", marks=pytest.mark.thorough)])
def test_a_join_skewed_on_both_sides(native, how, order):
    left = [("ours", "x" * 40)] * 3000 + [("theirs", "a"), ("theirs", "b"), ("alone", "c")]
    right = [("theirs", f"{n:40}") for n in range(3000)] + [("ours", "d"), ("ours", "e"), ("lonely", "f")]
    by_key = dict(grouped(right))
    expected = [
        (key, (own, other)) for key, own in left for other in by_key.get(key, [None] * (how == "full"))
    ]
    expected += [("lonely", (None, "f"))] * (how == "full")
    expected = sorted(expected, key=lambda row: row[0]) if order == "key" else expected
    assert squeezed(from_records(left).join(from_records(right), how, order=order), native) == expected


@pytest.mark.thorough
@pytest.mark.parametrize("order", ["input", "key"])
@pytest.mark.parametrize("flipped", [False, True])
def test_a_group_that_allocates_more_than_the_arena_stays_native(order, flipped):
    many, few = from_records([("k", n) for n in range(30_000)]), from_records([("k", 1000)] * 2)
    joined = few.join(many, order=order) if flipped else many.join(few, order=order)
    lengths = joined.map(lambda row: len(f"{row[1][0] + row[1][1]:200}"))
    assert squeezed(lengths, native=True, broadcast_size=0) == [200] * 60_000


@pytest.mark.parametrize(
    "how", ["inner", *(pytest.param(how, marks=pytest.mark.thorough) for how in ("left", "right"))]
)
def test_a_filter_keeps_rows_that_cannot_match_from_the_shuffle(how):
    many, few = [(n, n) for n in range(2000)], [(float(n), -n) for n in range(0, 4000, 40)]
    left, right = (few, many) if how == "left" else (many, few)
    ran = run(from_records(left).join(from_records(right), how), broadcast_size=0)
    assert repr(ran.output) == repr(nested_loops(left, right, how)) and not ran.interpreted
    (groups,) = (results for task, results in ran.rounds if str(task.step) == "reducer join")
    assert sum(result.progress.records for result in groups) < 300


@pytest.mark.thorough
def test_a_filter_reaches_every_worker(on_workers):
    many, few = [(f"key {n}", n) for n in range(900)], [(f"key {n}", Decimal(n)) for n in range(0, 900, 7)]
    with override(broadcast_size=0, native=True):
        assert list(from_records(many).join(from_records(few))) == nested_loops(many, few, "inner")


@pytest.mark.thorough
@on_each_tier
def test_the_other_wide_operations(native):
    pairs, words = from_records(PAIRS), from_records(WORDS)
    assert squeezed(words.distinct(), native) == sorted(set(WORDS))
    assert squeezed(pairs.group_by_key(), native) == grouped(PAIRS)
    assert squeezed(words.sort_by(len, reverse=True), native) == sorted(WORDS, key=len, reverse=True)
    assert squeezed(pairs.cogroup(pairs), False) == [(key, (each, each)) for key, each in grouped(PAIRS)]
    in_order = mapfold.map_reduce(unpack, listed, sort_values=True)(PAIRS)
    assert squeezed(in_order, native) == [(key, sorted(each)) for key, each in grouped(PAIRS)]
    with override(memory=TINY, native=native):
        assert words.top(3) == sorted(WORDS)[:-4:-1]


@on_each_tier
def test_an_explicit_combiner(native):
    def greatest(key, values):
        yield key, max(values)

    job = mapfold.map_reduce(unpack, greatest, combiner=greatest)
    assert squeezed(job(PAIRS), native) == [(key, max(each)) for key, each in grouped(PAIRS)]


@pytest.mark.thorough
@on_each_tier
def test_pickled_and_large_values_on_workers(on_workers, tmp_path, monkeypatch, native):
    monkeypatch.setattr(budget, "_LEAST_PER_WORKER", 1)
    pairs = [(n % 7, Decimal(n) if n % 3 else "x" * rng.choice([9, 9, 20_000, 300_000])) for n in range(300)]
    job = mapfold.map_reduce(unpack, listed)
    with override(memory=TINY, native=native):
        assert list(job(pairs)) == grouped(pairs)
        assert job(pairs).save(tmp_path / "out").spilled_bytes > 1_000_000


def test_a_large_group_is_replayed_from_its_runs():
    def reducer(key, values):
        yield key, stumble(sum(map(len, values)))

    pairs = [(n % 2, "v" * (n % 90)) for n in range(20_000)]
    ran = run(mapfold.map_reduce(unpack, reducer)(pairs), memory=TINY)
    assert ran.output == [(key, sum(map(len, each))) for key, each in grouped(pairs)]
    assert ran.native["mapper"] == len(pairs) and ran.interpreted["reducer"] == 2


def test_a_job_that_fits_spills_nothing(anywhere, tmp_path):
    assert from_records(WORDS).distinct().save(tmp_path / "out").spilled_bytes == 0


def test_the_calling_process_spills_too(scratch, tmp_path):
    with override(memory=TINY, patience=60):
        assert from_records(iter(WORDS)).distinct().save(tmp_path / "out").spilled_bytes > 0


def test_a_spilling_list(tmp_path):
    items = [[n, Decimal(n)] if n % 500 == 0 else [n, "text"] for n in range(9000)]
    with granted(TINY, str(tmp_path)):
        held = SpillingList(items)
        assert allowance().spilled_bytes == next(tmp_path.iterdir()).stat().st_size > 100_000
    next(iter(held)).clear()
    assert len(held) == len(items) and list(held) == pickle.loads(pickle.dumps(held)) == items
    del held
    assert not os.listdir(tmp_path)


def test_a_large_entry_streams_whatever_the_sizes_of_its_values(tmp_path):
    items = [*range(50_000), "x" * 400_000, *({n, -n, str(n)} for n in range(5000)), b"pickled", "y" * 70_000]
    data = values.dump_items(list(map(values.store, items)))
    (tmp_path / "items").write_bytes(data)
    batches = list(values.stream_items(str(tmp_path / "items"), 0, len(data), len(items), pickled=True))
    assert [item for batch in batches for item in batch] == items
    assert max(map(len, batches)) < 15_000


def test_a_page_is_bounded_by_its_bytes(tmp_path):
    file = RecordFile(str(tmp_path / "records"))
    file.write((n, "x" * 100_000) for n in range(20))
    assert max(page.pairs for page in file.finish()) == 2


def test_a_run_is_described_in_a_few_bytes_however_long_its_keys(tmp_path):
    keys = [b"%04d" % n + bytes(5000) for n in range(400)]
    file = RunFile(str(tmp_path / "runs"))
    file.add_entries([(key, b"", b"N", 1) for key in keys], pickled=False)
    (whole,) = file.finish()
    assert len(pickle.dumps(whole)) < 300 + len(whole.path)
    (cut,) = cut_keys([whole], b"", None, 2)
    assert 0.4 < slice_run(whole, b"", cut).end / whole.end < 0.6
    size = whole.end // len(keys)
    assert slice_run(whole, keys[7], keys[9] + b"\0") == RunSlice(whole, 7 * size, 10 * size)


def shifting_pairs(seed):
    """Stretches that each want a table of other proportions."""
    rng = random.Random(seed)
    keys = [
        str,
        lambda n: f"{n:30}",
        lambda n: (n, "t"),
        lambda n: n % 3,
        lambda n: "the same long key, again",
    ]
    for _ in range(8):
        key, size = rng.choice(keys), rng.choice([0, 0, 40, 3000, 300_000])
        for _ in range(min(9000, 2_000_000 // (size + 1))):
            yield key(rng.randrange(10**5)), size + (rng.random() < 0.002)


@pytest.mark.thorough
@pytest.mark.parametrize(("seed", "memory"), [(0, TINY), (1, 2 * TINY), (2, 6 * TINY), (3, 16 * TINY)])
def test_a_table_follows_data_that_changes(seed, memory):
    def padded(_, pair):
        key, size = pair  # an odd size is left to CPython
        yield key, "v" * stumble(size) if size % 2 else "v" * size

    def mean(key, values):
        sizes = list(values)
        yield key, sum(sizes) / len(sizes)

    pairs = list(shifting_pairs(seed))
    expected = {}
    for key, size in pairs:
        expected.setdefault(key, []).append("v" * size)
    ran = run(mapfold.map_reduce(padded, listed)(pairs), memory=memory)
    assert dict(ran.output) == expected and len(ran.output) == len(expected) and ran.native["mapper"]
    summed = run(mapfold.map_reduce(unpack, mean)(pairs), memory=memory)
    assert dict(summed.output) == {key: sum(map(len, each)) / len(each) for key, each in expected.items()}
    assert all(len(result.output) < 400 for each in (ran, summed) for result in each.rounds[0][1])
