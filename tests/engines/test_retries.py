import os
import random
import signal
import time

import pytest
from plain import collect, each_tier, python, reference, saved_text, total

import mapfold
from mapfold.api.configuration import override
from mapfold.engines.mentions import names_mentioned
from mapfold.errors import AttemptFailedError, WorkerDiedError


def is_first(marker):
    try:
        os.mkdir(marker)
    except FileExistsError:
        return False
    return True


@pytest.mark.parametrize("victim", ["mapper", "combiner", "reducer"])
@pytest.mark.thorough
def test_one_attempt_counts(tmp_path, on_workers, victim):
    def die_once(role):
        if role == victim and is_first(tmp_path / "died"):
            os.kill(os.getpid(), signal.SIGTERM)

    def mapper(_, number):
        drawn = int.from_bytes(os.urandom(4))
        mapfold.increment("drawn", drawn)
        yield "all", 1
        yield "drawn", drawn
        if number == 70:
            die_once("mapper")

    def combiner(key, values):
        yield key, sum(values)
        die_once("combiner")

    def reducer(key, values):
        mapfold.increment("keys")
        yield key, sum(values)
        die_once("reducer")

    with override(native=False):
        report = mapfold.map_reduce(mapper, reducer, combiner=combiner)(range(100)).save(tmp_path / "out")
    assert saved_text(tmp_path / "out") == f"all\t100\ndrawn\t{report.counters['drawn']}\n"
    assert (report.records, report.retries, report.counters["keys"]) == (100, 1, 2)
    assert [stage.retries for stage in report.stages] == [victim != "reducer", victim == "reducer"]


def test_a_death_among_compiled_records(tmp_path, scratch):
    marker = str(tmp_path / "died")

    def mapper(_, number):
        mapfold.increment("seen")
        yield number % 3, number
        if number == 7000 and is_first(marker):
            os._exit(1)

    with mapfold.settings(workers=2, native=True):
        report = mapfold.map_reduce(mapper, total)(range(10_000)).save(tmp_path / "out")
    assert saved_text(tmp_path / "out") == "".join(f"{n}\t{sum(range(n, 10_000, 3))}\n" for n in range(3))
    assert (report.retries, report.counters) == (1, {"seen": 10_000}) and report.native_records >= 9999


@pytest.mark.parametrize("attempts", [1, 3])
def test_a_fatal_record_is_tried_so_many_times(tmp_path, scratch, attempts):
    def mapper(_, number):
        if number == 11:
            with open(tmp_path / "tries", "a") as tries:
                tries.write(".")
            os._exit(3)

    with mapfold.settings(attempts=attempts, native=False), pytest.raises(WorkerDiedError) as caught:
        mapfold.map_reduce(mapper)(range(40)).save(tmp_path / "out")
    assert (
        "status 3" in str(caught.value) and f"attempt {attempts} of {attempts}" in caught.value.__notes__[0]
    )
    assert (tmp_path / "tries").read_text() == "." * attempts and os.listdir(tmp_path) == ["tries"]


def test_a_death_is_noticed_although_a_child_holds_the_pipe(tmp_path, scratch):
    def mapper(_, number):
        if is_first(tmp_path / "died"):
            if os.fork() == 0:
                while not (tmp_path / "over").exists():
                    time.sleep(0.05)
            os._exit(1)
        yield number, 0

    try:
        with override(native=False):
            assert list(mapfold.map_reduce(mapper)([5])) == [(5, 0)]
    finally:
        (tmp_path / "over").touch()


def test_a_task_may_ask_for_another_attempt(tmp_path, anywhere):
    def mapper(_, number):
        mapfold.increment("seen")
        yield number, 0
        if number == 2 and is_first(tmp_path / "failed"):
            raise AttemptFailedError("status 1")

    with override(native=False):
        report = mapfold.map_reduce(mapper)(range(4)).save(tmp_path / "out")
    assert saved_text(tmp_path / "out") == "0\t0\n1\t0\n2\t0\n3\t0\n"
    assert (report.retries, report.counters) == (1, {"seen": 4})


def test_a_death_while_taking_the_first_few(tmp_path, scratch):
    def fatal_once(number):
        if not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return number

    with mapfold.settings(native=False):
        assert mapfold.from_records(range(5)).map(fatal_once).take(2) == [0, 1]


def test_a_users_exception_is_not_retried(tmp_path, scratch):
    def mapper(_, number):
        assert is_first(tmp_path / "called")
        raise KeyError(number)

    with mapfold.settings(attempts=9, native=False), pytest.raises(KeyError):
        list(mapfold.map_reduce(mapper)([1]))


@each_tier
def test_the_first_bad_record_is_the_one_named(scratch, native):
    def mapper(_, text):
        if text == "slow":
            time.sleep(0.2)
        yield int(text), 1

    with override(workers=2, patience=0, native=native, grace=60), pytest.raises(ValueError) as caught:
        list(mapfold.map_reduce(mapper)(["1", "slow", "2", "quick"]))
    assert caught.value.__notes__ == ["in the mapper, on record 2: 'slow'"]


CRASHING_JOB = """
import os, random, time

def maybe_crash():
    chance = random.random()
    if chance < 0.33:
        os._exit(1)
    if chance < 0.66:
        time.sleep(random.random() / 100)

def mapper(path, line):
    maybe_crash()
    yield "name", path
    yield "size", len(line)

def reducer(key, values):
    maybe_crash()
    yield key, " ".join(sorted(map(str, values)))
"""


def test_a_small_job_whose_every_call_may_crash(tmp_path):
    (tmp_path / "job.py").write_text(CRASHING_JOB)
    names = [f"{number}.txt" for number in range(8)]
    for number, name in enumerate(names):
        (tmp_path / name).write_text("x" * (number + 1))
    done = python("-m", "mapfold", "run", "job.py", *names, "--attempts=40", "--native=false", cwd=tmp_path)
    assert done.stdout.decode() == f"name\t{' '.join(names)}\nsize\t1 2 3 4 5 6 7 8\n"


def test_random_deaths_keep_values_in_order(tmp_path, scratch):
    doomed = set(random.Random(5).sample(range(300), 6))

    def mapper(_, number):
        yield number % 4, number
        if number in doomed and is_first(tmp_path / str(number)):
            os._exit(1)

    with mapfold.settings(workers=3, attempts=7, native=False):
        result = list(mapfold.map_reduce(mapper, collect)(range(300)))
    assert result == reference(mapper, collect, [(None, number) for number in range(300)])


def test_an_exit_is_seen_through_helpers_aliases_and_methods():
    from os import _exit as leave

    class Dice:
        def roll(self):
            leave(1)

    dice = Dice()
    assert "_exit" in names_mentioned([lambda key, value: dice.roll()])
    assert "_exit" not in names_mentioned([lambda key, value: os.getpid(), collect, random.random])
