import enum
import os
import pickle
import time
from collections import Counter, namedtuple
from dataclasses import make_dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain import collect, words

import mapfold
from mapfold.api.configuration import override
from mapfold.errors import BadKeyError, BadPairError
from mapfold.plan.stages import Step
from mapfold.runtime.counters import Tally
from mapfold.runtime.summaries import COUNT, MAX, MIN, SUM
from mapfold.storage.keys import encode_key
from mapfold.storage.merging import merge_groups
from mapfold.task import shuffle
from mapfold.task.calling import replay
from mapfold.task.running import Task, run_task
from mapfold.task.sinks import RunSink
from mapfold.task.sources import KeyRange, MemorySource, memory_batch


def groups(result):
    return {key: list(values) for key, values in merge_groups(KeyRange(result.output).slices())}


def keyed(_, value):
    yield "k", value


def test_a_task_pickles_and_can_run_twice(tmp_path):
    task = Task(MemorySource(["a b", "a"]), Step("mapper", words), RunSink(str(tmp_path)))
    first, second = run_task(task), run_task(pickle.loads(pickle.dumps(task)))
    assert first.output[0].path != second.output[0].path
    assert groups(first) == groups(second) == {"a": [1, 1], "b": [1]}


def test_a_full_table_drains_to_runs_in_one_file(tmp_path, monkeypatch):
    monkeypatch.setattr(shuffle, "TABLE_LIMIT", 100_000)
    result = run_task(Task(MemorySource(range(100_000)), Step("mapper", keyed), RunSink(str(tmp_path))))
    assert len(result.output) > 1 and result.output[0].entries > 1
    assert len({run.path for run in result.output}) == 1
    assert groups(result) == {"k": list(range(100_000))}


@pytest.mark.parametrize("observed", range(16))
def test_early_combining_keeps_what_is_observed(tmp_path, monkeypatch, observed):
    monkeypatch.setattr(shuffle, "TABLE_LIMIT", 40_000)
    values = range(-1000, 29_000, 3)
    result = run_task(
        Task(MemorySource(values), Step("mapper", keyed), RunSink(str(tmp_path), None, observed))
    )
    assert KeyRange(result.output).size < 500
    for bit, measure in {COUNT: len, SUM: sum, MIN: min, MAX: max}.items():
        assert not observed & bit or measure(groups(result)["k"]) == measure(values)


@pytest.mark.parametrize("value", [1.0, True, "1"])
def test_early_combining_takes_only_ints(tmp_path, value):
    with pytest.raises(shuffle.NotCombinable):
        run_task(Task(MemorySource([1, value]), Step("mapper", keyed), RunSink(str(tmp_path), None, SUM)))


def as_given(_, pair):
    yield pair


def shuffled(folder, pairs, observed=None):
    return run_task(Task(MemorySource(pairs), Step("mapper", as_given), RunSink(str(folder), None, observed)))


@pytest.mark.parametrize(("observed", "measure"), [(SUM, sum), (COUNT, len)])
def test_totals_drain_when_there_are_many_keys(tmp_path, monkeypatch, observed, measure):
    monkeypatch.setattr(shuffle, "TABLE_LIMIT", 20_000)
    pairs = [(key, 2**70) for number in range(900) for key in (str(number % 300), (number % 7, "x"))]
    result = shuffled(tmp_path, pairs, observed)
    assert len(result.output) > 1 and result.has_combined
    assert {key: measure(values) for key, values in groups(result).items()} == {
        key: measure([2**70] * count) for key, count in Counter(key for key, _ in pairs).items()
    }


def test_a_task_whose_first_value_is_not_an_int_keeps_every_value(tmp_path):
    result = shuffled(tmp_path, [["k", 0.5], ("k", 1), ("k", 2)], SUM)
    assert (groups(result), result.only_ints, result.has_combined) == ({"k": [0.5, 1, 2]}, False, False)


@pytest.mark.parametrize("observed", [None, SUM])
def test_every_pair_is_checked(tmp_path, observed):
    Pair = namedtuple("Pair", "first second")
    with pytest.raises(BadPairError, match="yielded 'ab', which is not a pair") as caught:
        shuffled(tmp_path, [Pair("a", 1), "ab"], observed)
    record, code = caught.value.__notes__
    assert record == "in the mapper, on record 2: 'ab'"
    assert code.startswith(f"from as_given, at {__file__}, line ") and code.endswith(": yield pair")
    with pytest.raises(BadKeyError, match="memoryview"):
        shuffled(tmp_path, [(Pair(1, b"x"), 1), (Pair(1, memoryview(b"x")), 1)], observed)


def test_a_value_that_is_yielded_again_is_copied_again(tmp_path):
    def mapper(_, count):
        seen = []
        for number in range(count):
            seen.append(number)
            yield "k", seen
            yield "k", (seen,)
            yield "k", b"same"

    result = run_task(Task(MemorySource([2]), Step("mapper", mapper), RunSink(str(tmp_path))))
    assert groups(result) == {"k": [[0], ([0],), b"same", [0, 1], ([0, 1],), b"same"]}


def test_a_stop_iteration_does_not_end_the_input():
    with pytest.raises(RuntimeError):
        list(mapfold.map_reduce(lambda key, value: next(iter([])))([1, 2]))


class Name(str):
    pass


@settings(max_examples=30)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(
                ["", "b", Name("b"), Name("c"), "\ud800", "\uffff", "😀", 1, 1.0, (1, "a"), None]
            ),
            st.sampled_from([0, 1, 3000, 20_000]),
        ),
        max_size=60,
    )
)
def test_merging_keeps_order_across_runs_and_reads(tmp_path, sizes):
    pairs = [(key, (number, "x" * size)) for number, (key, size) in enumerate(sizes)]
    expected = {}
    for key, value in pairs:
        expected.setdefault(key, []).append(value)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shuffle, "TABLE_LIMIT", 60_000)
        patch.setattr(shuffle, "ENTRY_SIZE", 2000)
        result = shuffled(tmp_path, pairs)
    merged = groups(result)
    assert merged == expected
    assert [(type(key), key) for key in merged] == [
        (type(key), key) for key in sorted(expected, key=encode_key)
    ]
    assert [key for key, _ in merge_groups(KeyRange(result.output).slices())] == list(merged)


@pytest.mark.parametrize(
    "make_key", [lambda: enum.Enum("Side", "LEFT").LEFT, lambda: (make_dataclass("Unit", [], frozen=True)(),)]
)
def test_classes_with_one_name_are_refused_across_tasks(scratch, make_key):
    keys = [make_key(), make_key()]
    job = mapfold.map_reduce(lambda _, index: [(keys[index], index)], collect)
    with override(workers=2, patience=0, native=False):
        assert list(job([0, 0])) == [(keys[0], [0, 0])]
        assert list(job([1, 1])) == [(keys[1], [1, 1])]
        with pytest.raises(BadKeyError, match="same name"):
            list(job([0, 1]))


def test_a_task_that_falls_behind_shares_its_rest(scratch):
    def mapper(_, number):
        if number < 8000 and number % 500 == 0:
            time.sleep(0.1)
        yield "k", (number, os.getpid())

    with override(workers=2, patience=0, native=False):
        numbers, pids = zip(*dict(mapfold.map_reduce(mapper, collect)(range(16_000)))["k"], strict=True)
    assert numbers == tuple(range(16_000)) and len(set(pids[:8000])) > 1


def test_a_replay_skips_what_has_counted():
    def mapper(_, line):
        for word in line.split():
            mapfold.increment(word)
            yield word, 1

    tally, pairs = Tally(), []
    with tally.active():
        replay(Step("mapper", mapper), memory_batch(["a b c"], 0), pairs.extend, tally, pairs=1, increments=2)
    assert (pairs, tally.counters) == ([("b", 1), ("c", 1)], {"c": 1})
