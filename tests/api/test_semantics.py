import enum
import math
import os
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest
from plain import collect, echo, total, words

import mapfold
from mapfold.api.configuration import override
from mapfold.errors import BadKeyError, BadPairError, UsageError

group = mapfold.map_reduce(lambda _, pair: [pair], collect)


def test_pairs_are_copied_as_they_are_yielded(on_any_tier):
    def mapper(_, count):
        seen = [[]]
        for number in range(count):
            seen[0].append(number)
            yield "k", seen

    assert list(mapfold.map_reduce(mapper)([2])) == [("k", [[0]]), ("k", [[0, 1]])]
    assert dict(mapfold.map_reduce(mapper, collect)([2])) == {"k": [[[0]], [[0, 1]]]}


def test_a_key_is_spelled_as_first_seen(on_any_tier):
    assert repr(list(group([(1.0, "a"), (True, "b"), (1, "c")]))) == "[(1.0, ['a', 'b', 'c'])]"


class Impostor:
    def __eq__(self, other):
        return other == 1

    def __hash__(self):
        return 1


@pytest.mark.parametrize("keys", [[math.nan], [[1]], [1, Impostor()], [(("a", 1),), (("a", Impostor()),)]])
@pytest.mark.thorough
def test_illegal_keys(on_any_tier, keys):
    with pytest.raises(BadKeyError):
        list(group([(key, 0) for key in keys]))


@pytest.mark.parametrize("result", [("US", "CA"), "ab", 0, [(1, 2, 3)], [{1, 2}], {"ab": 1}])
@pytest.mark.thorough
def test_non_pairs(on_any_tier, result):
    with pytest.raises(BadPairError, match="the mapper returned"):
        list(mapfold.map_reduce(lambda key, value: result)([1]))


def test_a_value_that_does_not_pickle(on_any_tier):
    with pytest.raises(BadPairError, match="cannot be pickled"):
        list(mapfold.map_reduce(lambda key, value: [(1, threading.Lock())], collect)([1]))


def test_a_failure_names_its_line_and_keeps_its_traceback(tmp_path, on_any_tier):
    def mapper(path, line):
        yield 1 // int(line), 1

    (tmp_path / "numbers").write_text("1\n" * 70 + "0\n")
    with pytest.raises(ZeroDivisionError) as caught:
        mapfold.map_reduce(mapper, total)(tmp_path / "numbers").save(tmp_path / "out")
    shown = "".join(traceback.format_exception(caught.value))
    assert "yield 1 // int(line), 1" in shown and "numbers, line 71: '0'" in shown
    assert os.listdir(tmp_path) == ["numbers"]


def test_a_reducers_failure_names_its_key(on_any_tier):
    with pytest.raises(TypeError) as caught:
        list(mapfold.map_reduce(lambda _, word: [(word, word)], total)(["oops"]))
    assert caught.value.__notes__ == ["in the reducer, on the key 'oops'"]


@pytest.mark.thorough
def test_a_large_group_streams_in_order(on_any_tier):
    def in_order(key, values):
        yield key, all(value == index for index, value in enumerate(values))

    assert dict(mapfold.map_reduce(echo, in_order)(range(200_000))) == {None: True}


@pytest.mark.thorough
def test_the_combiner_sees_each_value_once(tmp_path, on_any_tier):
    def combiner(word, counts):
        counts = list(counts)
        mapfold.increment("combined", len(counts))
        yield word, sum(counts)

    counts = mapfold.map_reduce(words, total, combiner=combiner)(["a b a"] * 10)
    assert dict(counts) == {"a": 20, "b": 10}
    assert counts.save(tmp_path / "out").counters == {"combined": 30}


def test_counters_count_once_when_combining_is_abandoned(tmp_path, on_any_tier):
    def mapper(_, value):
        mapfold.increment("seen")
        yield "k", value

    report = mapfold.map_reduce(mapper, total)([1] * 99 + [0.5]).save(tmp_path / "out")
    assert (report.records, report.counters) == (100, {"seen": 100})


def test_a_function_that_writes_captured_state_runs_here(on_workers, capsys):
    seen = []

    def mapper(_, value):
        seen.append(value)
        yield len(seen), value

    result = mapfold.map_reduce(mapper)(range(50))
    assert list(result) == list(enumerate(range(50), 1))
    assert seen == list(range(50))
    result.explain()
    assert "as one task, in order, in the calling process, because the mapper" in capsys.readouterr().out


def test_explain(capsys):
    with mapfold.settings(workers=3, native=False):
        mapfold.map_reduce(words, total)("unread.txt").explain()
    assert capsys.readouterr().out.splitlines() == [
        "stage 1: mapper words",
        "  reads: unread.txt",
        "  runs: on 3 workers, or in the calling process while the job is small",
        "  tier: CPython, because native=False",
        "  shuffle: combined early if all values are ints, because the reducer uses only their sum",
        "stage 2: reducer total",
        "  reads: stage 1",
        "  runs: on 3 workers, or in the calling process while the job is small",
        "  tier: CPython, because native=False",
    ]


def test_settings_when_run_override_those_when_made():
    with mapfold.settings(workers=3):
        result = group([])
    assert "3 workers" in result.explain()
    with mapfold.settings(workers=5):
        assert "5 workers" in result.explain()


@pytest.mark.parametrize("setting", [{"workers": 0}, {"workers": "2"}, {"native": "yes"}])
def test_bad_settings(setting):
    with pytest.raises(UsageError):
        mapfold.settings(**setting)


def test_jobs_in_threads_keep_their_own_counters(tmp_path):
    job = mapfold.map_reduce(lambda _, name: mapfold.increment(name))

    def count(name):
        with override(patience=60):
            return job([name] * 5000).save(tmp_path / name).counters

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(count, ["one", "two"])) == [{"one": 5000}, {"two": 5000}]


def test_keys_of_two_classes_with_one_name_are_not_merged():
    first, second = (enum.Enum("Side", "LEFT") for _ in range(2))
    with pytest.raises(BadKeyError, match="same name"):
        list(group([(first.LEFT, 1), (second.LEFT, 2)]))
