"""Records that native code gives up on, and that CPython finishes."""

import enum
import sys
import traceback
from fractions import Fraction

import pytest
from native_tier.harness import on_both_tiers, run, stumble, unpack
from plain import collect, echo, reference, total

import mapfold
from mapfold import increment, map_reduce
from mapfold.api.configuration import override
from mapfold.errors import BadKeyError, BadPairError
from mapfold.storage.keys import encode_key

LINES = ["!", "a b", "a ! b", "", "a a-key-too-long-to-queue !", "é ! !", "b", "! a"] * 5
BAILING = sum("!" in line for line in LINES)


def stumbling(key, line):
    for word in line.split():
        increment("before")
        yield word[0] if word == "!" else word, line
        increment("between", len(word))
        stumble(word == "!")
        increment(word)


def stumbling_group(key, lines):
    for line in lines:
        increment("lines")
        yield key, line + "."
        stumble(line == "a ! b")


@pytest.fixture
def sources(tmp_path):
    (tmp_path / "in").write_bytes("\r\n".join(LINES).encode())
    return {"lines": tmp_path / "in", "memory": LINES, "job": map_reduce(echo)(LINES)}


@pytest.mark.parametrize("source", ["lines", "memory", "job"])
@pytest.mark.parametrize(("reducer", "to"), [(collect, "records"), (None, "records"), (None, "text")])
@pytest.mark.thorough
def test_a_mapper_bails_out(sources, source, reducer, to):
    ran = on_both_tiers(map_reduce(stumbling, reducer)(sources[source]), to)
    assert ran.interpreted == {"mapper": BAILING} and ran.native["mapper"] >= len(LINES) - BAILING
    if to == "records":
        assert ran.output == reference(stumbling, reducer, enumerate(LINES))


@pytest.mark.parametrize("to", ["records", "text"])
def test_a_reducer_bails_out(to):
    ran = on_both_tiers(map_reduce(stumbling, stumbling_group)(LINES), to)
    assert (ran.native["reducer"], ran.interpreted["reducer"]) == (2, 3)


def test_a_combiner_bails_out():
    result = map_reduce(stumbling, collect, combiner=stumbling_group)(LINES)
    on_both_tiers(result)
    interpreted = set()

    def watch(frame, event, _):
        if frame.f_code is stumbling_group.__code__:
            interpreted.add(frame.f_locals["key"])

    sys.setprofile(watch)
    try:
        run(result)
    finally:
        sys.setprofile(None)
    assert interpreted == {"a", "!", "b"}


def test_workers_bail_out(sources, on_workers, tmp_path):
    result = map_reduce(stumbling, stumbling_group)(sources["lines"])
    with mapfold.settings(native=True):
        report = result.save(tmp_path / "out")
    plain = run(result, "text", native=False)
    assert b"".join(part.read_bytes() for part in sorted(tmp_path.glob("out/part-*"))) == plain.output
    assert (report.counters, report.records - report.native_records) == (plain.counters, BAILING)


def test_user_code_cannot_catch_a_bail_out():
    def mapper(_, number):
        try:
            yield "tried", number
            yield "got", 10 // (stumble(number) - 2)
        except:  # noqa: E722
            yield "caught", number
        finally:
            increment("finally")

    ran = on_both_tiers(map_reduce(mapper)([0, 1, 0, 2]))
    assert [pair for pair in ran.output if pair[0] == "caught"] == [("caught", 2)]
    assert ran.native == {"mapper": 2}


def test_a_counter_passes_64_bits():
    ran = on_both_tiers(map_reduce(lambda _, amount: increment("n", amount))([2**62] * 9), workers=1)
    assert ran.counters == {"n": 9 * 2**62} and ran.native


def keyed(_, record):
    key, value, is_hard = record
    yield key, value + stumble(is_hard)


@pytest.mark.parametrize("hard", range(4))
@pytest.mark.thorough
def test_the_first_spelling_wins_whichever_tier_saw_it(hard):
    spellings = [1.0, True, 1, (0, -0.0), (False, 0), -0.0, 0, (0.0, False)]
    for turn in range(3):
        keys = spellings[turn:] + spellings[:turn]
        records = [(key, index, int(index % 4 == hard)) for index, key in enumerate(keys * 2)]
        for reducer in (collect, total):
            ran = on_both_tiers(map_reduce(keyed, reducer)(records))
            assert repr(ran.output) == repr(reference(keyed, reducer, enumerate(records), encode_key))
            assert ran.native == {"mapper": 12, "reducer": 3}


class Letter(enum.StrEnum):
    A = "a"
    B = "b"


def test_a_string_and_its_subclass_keep_the_first_spelling():
    pairs = [("a", 1), (Letter.A, 2), (Letter.B, 3), ("b", 4)]
    ran = on_both_tiers(map_reduce(unpack, collect)(pairs), workers=1)
    assert repr(ran.output) == repr([("a", [1, 2]), (Letter.B, [3, 4])]) and ran.native["mapper"] == 2


def test_pickled_values_amid_plain_ones():
    pairs = [(key, number) for number in range(50) for key in "abc"]
    pairs[40], pairs[100] = ("b", Fraction(1, 3)), ("b", b"bytes")
    ran = on_both_tiers(map_reduce(unpack, collect)(pairs))
    assert ran.interpreted == {"mapper": 2, "reducer": 1}
    assert on_both_tiers(map_reduce(echo)(map_reduce(unpack)(pairs))).output == pairs


def test_a_replay_that_changes_a_later_record():
    def mapper(_, row):
        stumble(row[0])
        row.append(0)
        yield row[0], 1

    row = [1]
    assert run(map_reduce(mapper)([row, row, row, [0], [0]]), workers=1).output == [(1, 1)] * 3 + [(0, 1)] * 2


@pytest.mark.parametrize("source", ["memory", "job", "groups"])
def test_a_type_that_the_sample_missed_is_compiled_too(source):
    pairs = [(number, number) for number in range(3000)]
    for index in (1001, 1003, 2003):
        pairs[index] = (index, "text")
    jobs = {
        "memory": map_reduce(unpack)(pairs),
        "job": map_reduce(echo)(map_reduce(unpack)(pairs)),
        "groups": map_reduce(unpack, collect)(pairs),
    }
    assert not on_both_tiers(jobs[source], workers=1).interpreted


def halves_of_text(_, value):
    if isinstance(value, str):
        increment("texts")
        yield "k", len(value) / 2


def sizes(_, value):
    yield "k", len(value) if isinstance(value, str) else 0.5


@pytest.mark.parametrize("mapper", [halves_of_text, sizes])
def test_a_missed_type_changes_what_the_mapper_emits(mapper):
    records = [None] * 3000
    records[1001] = records[1003] = "abc"
    assert on_both_tiers(map_reduce(mapper, total)(records), workers=1).native["mapper"] >= 2998


@pytest.mark.parametrize("source", ["lines", "memory", "job", "groups"])
@pytest.mark.thorough
def test_a_task_that_mostly_bails_out_moves_to_cpython(tmp_path, source):
    # Had it stayed, the easy records at the end would have run natively.
    lines = ["a", *(f"a ! {number:05}" for number in range(5000)), *["z"] * 10]
    (tmp_path / "in").write_text("\n".join(lines))
    if source == "groups":
        pairs = [(index, "a ! b" if "!" in line else line) for index, line in enumerate(lines)]
        ran = on_both_tiers(map_reduce(unpack, stumbling_group)(pairs), workers=1)
        assert ran.native["reducer"] == 1
    else:
        inputs = {"lines": tmp_path / "in", "memory": lines, "job": map_reduce(echo)(lines)}
        ran = on_both_tiers(map_reduce(stumbling, collect)(inputs[source]), workers=1)
        assert ran.interpreted["mapper"] == len(lines) - 1


def dividing(_, line):
    yield line, 1
    yield line, 1 // int(line)


@pytest.mark.thorough
def test_a_failure_is_the_users_own(tmp_path, on_workers):
    (tmp_path / "in").write_text("1\n" * 200_000 + "0\n1\n")
    with override(native=True), pytest.raises(ZeroDivisionError) as caught:
        map_reduce(dividing, total)(tmp_path / "in").save(tmp_path / "out")
    frame = traceback.extract_tb(caught.value.__traceback__)[-1]
    assert (frame.filename, frame.line) == (__file__, "yield line, 1 // int(line)")
    assert caught.value.__notes__ == [f"in the mapper, on {tmp_path / 'in'}, line 200001: '0'"]
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


@pytest.mark.parametrize(
    ("bad", "error"),
    [
        ((float("nan"), 1), BadKeyError),
        ((1.5, 1, 1), BadPairError),
        ("ab", BadPairError),
        (([1], 1), BadKeyError),
    ],
)
def test_bad_pairs_get_cpythons_message(bad, error):
    result = map_reduce(unpack, collect)([(1.5, 1)] * 5 + [bad])
    messages = []
    for native in (False, True):
        with pytest.raises(error) as caught:
            run(result, native=native)
        messages.append(traceback.format_exception_only(caught.value))
    assert messages[0] == messages[1]


def depth(number):
    return 0 if number == 0 else 1 + depth(number - 1)


def test_unbounded_recursion_raises():
    job = map_reduce(lambda _, number: [(number, depth(number))])
    assert on_both_tiers(job([3, 500])).native
    for number in (-1, 50_000):
        with pytest.raises(RecursionError):
            run(job([3, number]))
