import pickle

import pytest
from plain import words

import mapfold
from mapfold.plan.stages import Step
from mapfold.runtime.counters import Tally
from mapfold.runtime.summaries import COUNT, MAX, MIN, SUM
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
    monkeypatch.setattr(shuffle, "TABLE_LIMIT", 20_000)
    result = run_task(Task(MemorySource(range(100_000)), Step("mapper", keyed), RunSink(str(tmp_path))))
    assert len(result.output) > 1 and result.output[0].entries > 1
    assert len({run.path for run in result.output}) == 1
    assert groups(result) == {"k": list(range(100_000))}


@pytest.mark.parametrize("observed", range(16))
def test_early_combining_keeps_what_is_observed(tmp_path, monkeypatch, observed):
    monkeypatch.setattr(shuffle, "TABLE_LIMIT", 2000)
    values = range(-1000, 9000, 3)
    result = run_task(
        Task(MemorySource(values), Step("mapper", keyed), RunSink(str(tmp_path), None, observed))
    )
    assert KeyRange(result.output).size < 300
    for bit, measure in {COUNT: len, SUM: sum, MIN: min, MAX: max}.items():
        assert not observed & bit or measure(groups(result)["k"]) == measure(values)


@pytest.mark.parametrize("value", [1.0, True, "1"])
def test_early_combining_takes_only_ints(tmp_path, value):
    with pytest.raises(shuffle.NotCombinable):
        run_task(Task(MemorySource([1, value]), Step("mapper", keyed), RunSink(str(tmp_path), None, SUM)))


def test_a_replay_skips_what_has_counted():
    def mapper(_, line):
        for word in line.split():
            mapfold.increment(word)
            yield word, 1

    tally, pairs = Tally(), []
    with tally.active():
        replay(Step("mapper", mapper), memory_batch(["a b c"], 0), pairs.extend, tally, pairs=1, increments=2)
    assert (pairs, tally.counters) == ([("b", 1), ("c", 1)], {"c": 1})
