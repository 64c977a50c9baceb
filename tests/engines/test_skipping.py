import gzip
import json
import os
import threading

import pytest
from plain import collect, saved_text, total

import mapfold
from mapfold.api.configuration import override
from mapfold.errors import BadInputError, BadKeyError, BadPairError

BAD_LINES = [3, 140, 141, 299]


@pytest.fixture
def numbers(tmp_path):
    lines = (f"x{number}" if number in BAD_LINES else str(number) for number in range(1, 301))
    (tmp_path / "in").write_bytes("\r\n".join(lines).encode())
    return tmp_path / "in"


def parse(_, line):
    mapfold.increment("lines")
    if line.startswith("x"):
        mapfold.increment("doomed")
    yield "sum", int(line)


def test_each_is_reported_and_leaves_no_trace(numbers, tmp_path, on_any_tier):
    with mapfold.settings(skip_bad_records=4):
        job = mapfold.map_reduce(parse, total)(numbers)
    report = job.save(tmp_path / "out")
    assert saved_text(tmp_path / "out") == f"sum\t{sum(range(301)) - sum(BAD_LINES)}\n"
    assert [(each.file, each.line) for each in report.skipped] == [(str(numbers), n) for n in BAD_LINES]
    assert str(report.skipped[0]) == (
        f"{numbers}, line 3: 'x3': ValueError: invalid literal for int() with base 10: 'x3'"
    )
    assert report.counters == {"lines": 296} and report.stages[0].skipped == 4
    assert job._options().native is not True or report.native_records == 296


@pytest.mark.parametrize("allowed", [1, 2, 3])
def test_the_first_too_many_fails_the_job(numbers, tmp_path, on_any_tier, allowed):
    with mapfold.settings(skip_bad_records=allowed), pytest.raises(ValueError, match="invalid") as caught:
        mapfold.map_reduce(parse, total)(numbers).save(tmp_path / "out")
    assert f"line {BAD_LINES[allowed]}:" in str(caught.value.__notes__) and os.listdir(tmp_path) == ["in"]


def test_pairs_before_the_exception_are_dropped(on_any_tier, caplog):
    def mapper(_, line):
        held = []
        for word in line.split():
            held.append(int(word))
            yield "k", held

    with mapfold.settings(skip_bad_records=1):
        result = dict(mapfold.map_reduce(mapper, collect)(["1 2", "3 x", "4"]))
    assert result == {"k": [[1], [1, 2], [4]]}
    assert "skipped record 2: '3 x': ValueError" in caplog.text


def test_lines_of_an_archive_read_twice(numbers, tmp_path, scratch):
    (tmp_path / "in.gz").write_bytes(gzip.compress(numbers.read_bytes()))
    with mapfold.settings(skip_bad_records=8), override(patience=60):
        report = mapfold.read_text(tmp_path / "in.gz", tmp_path / "in.gz").map(int).save(tmp_path / "out")
    assert [each.line for each in report.skipped] == BAD_LINES * 2


@pytest.mark.thorough
def test_on_either_kind_of_worker(numbers, tmp_path, on_workers):
    with mapfold.settings(skip_bad_records=9):
        report = mapfold.read_text(numbers).map(lambda line: int(line)).save(tmp_path / "out")
    assert [each.line for each in report.skipped] == BAD_LINES and report.native_records == 296


def test_the_allowance_is_for_the_whole_job(scratch):
    inverses = mapfold.map_reduce(lambda _, n: [(n, 1 // n)], total)([0, 1, 2])
    job = mapfold.map_reduce(lambda n, inverse: [(n, 1 // inverse)])(inverses)
    with mapfold.settings(skip_bad_records=2):
        assert list(job) == [(1, 1)]
    with mapfold.settings(skip_bad_records=1), pytest.raises(ZeroDivisionError):
        list(job)


def test_what_is_not_one_records_fault_still_fails(scratch):
    with mapfold.settings(skip_bad_records=9):
        with pytest.raises(ZeroDivisionError):
            mapfold.from_records([1, 0]).reduce(lambda a, b: a / b)
        with pytest.raises(ZeroDivisionError):
            list(mapfold.map_reduce(lambda _, n: [(n, n)], total, combiner=inverses)([0, 1]))
        with pytest.raises(BadKeyError):
            list(mapfold.map_reduce(lambda _, n: [([n], n)], total)([0, 1]))
        with pytest.raises(BadPairError, match="cannot be pickled"):
            list(mapfold.from_records([1]).map(lambda _: threading.Lock()))


def inverses(key, values):
    for value in values:
        mapfold.increment("values")
        yield key, 60 // value


def test_a_key_on_which_the_reducer_raises(tmp_path, on_any_tier):
    job = mapfold.map_reduce(lambda _, n: [(f"k{n % 3}", n)], inverses)([3, 1, 0, 2, 6, 4])
    with mapfold.settings(skip_bad_records=1):
        report = job.save(tmp_path / "out")
    assert saved_text(tmp_path / "out") == "k1\t60\nk1\t15\nk2\t30\n"
    assert [(each.file, each.where) for each in report.skipped] == [(None, "the key 'k0'")]
    assert report.counters == {"values": 3} and report.stages[1].skipped == 1
    assert report.stages[1].native_records == (2 if job._options().native is True else 0)


def test_a_skipped_key_makes_room_for_the_next_one_taken(anywhere):
    quotients = mapfold.from_records([("a", 1), ("a", 0), ("b", 2), ("c", 3)]).reduce_by_key(
        lambda a, b: a / b
    )
    with mapfold.settings(skip_bad_records=1):
        assert quotients.take(2) == [("b", 2), ("c", 3)]


def test_after_a_sort_only_the_element_is_lost(scratch):
    numbers = mapfold.from_records(["22", "x", "1", "3"]).sort_by(len).map(int)
    with mapfold.settings(skip_bad_records=1):
        assert list(numbers) == [1, 3, 22] and numbers.take(2) == [1, 3] and numbers.top(1) == [22]


@pytest.mark.parametrize("broadcast_size", [0, 1 << 20])
def test_after_a_join_only_the_row_is_lost(scratch, broadcast_size):
    rows = mapfold.from_records([("k", 6)]).join(mapfold.from_records([("k", 2), ("k", 0), ("k", 3)]))
    with mapfold.settings(skip_bad_records=1, native=False), override(broadcast_size=broadcast_size):
        assert list(rows.map_values(lambda both: both[0] // both[1])) == [("k", 3), ("k", 2)]


@pytest.mark.thorough
def test_a_record_that_yields_and_then_raises_leaves_the_rest_native(tmp_path, scratch):
    def mapper(_, line):
        for word in line.split():
            mapfold.increment("words")
            yield "sum", int(word)

    (tmp_path / "in").write_text("1 2\n3 x\n" * 3 + "4 5\n" * 100)
    with mapfold.settings(skip_bad_records=3, native=True, workers=1):
        report = mapfold.map_reduce(mapper, total)(tmp_path / "in").save(tmp_path / "out")
    assert saved_text(tmp_path / "out") == "sum\t909\n" and report.counters == {"words": 206}
    assert report.native_records == 103 and [each.line for each in report.skipped] == [2, 4, 6]


def test_one_records_pairs_spill_while_they_are_held(tmp_path, scratch):
    many = mapfold.from_records([30_000]).flat_map(lambda count: map(str, range(count)))
    with mapfold.settings(skip_bad_records=1, memory="500KB", native=False):
        report = many.save(tmp_path / "out")
    assert saved_text(tmp_path / "out").split() == list(map(str, range(30_000))) and report.spilled_bytes


@pytest.fixture
def events(tmp_path):
    lines = ('{"n": ' if number in BAD_LINES else json.dumps({"n": number}) for number in range(1, 301))
    (tmp_path / "in.jsonl").write_text("\n".join(lines) + "\n\n")
    return mapfold.read_jsonl(tmp_path / "in.jsonl")


def test_json_that_does_not_parse(events, tmp_path, on_any_tier):
    numbers = events.map(lambda event: event["n"])
    with mapfold.settings(skip_bad_records=4):
        report = numbers.save(tmp_path / "out")
    assert saved_text(tmp_path / "out").split() == [str(n) for n in range(1, 301) if n not in BAD_LINES]
    assert [each.line for each in report.skipped] == BAD_LINES and report.records == 300
    assert report.skipped[0].error.startswith("BadInputError: not one whole JSON value")
    assert report.native_records == (296 if numbers._options().native is True else 0)
    with mapfold.settings(skip_bad_records=2), pytest.raises(BadInputError, match="line 141: not one"):
        list(numbers)


def test_json_that_does_not_parse_is_kept_from_a_partition(events, scratch):
    with mapfold.settings(skip_bad_records=4):
        assert len(list(events.map_partitions(list))) == 296


def test_input_that_does_not_parse_fails_only_in_its_turn(events, scratch):
    assert events.take(2) == [{"n": 1}, {"n": 2}]
    with pytest.raises(KeyError):
        list(events.map(lambda event: event["m"]))


def test_csv_rows_that_do_not_parse(tmp_path, on_any_tier):
    (tmp_path / "in.csv").write_text('name,n\na,1\nb\n"c\nd",x\ne,2,3\n"f"g,4\n\n"h\ni",5\n')
    rows = mapfold.read_csv(tmp_path / "in.csv", types={"n": int}).map(lambda row: row["n"])
    with mapfold.settings(skip_bad_records=4):
        report = rows.save(tmp_path / "out")
    assert saved_text(tmp_path / "out") == "1\n5\n" and [each.line for each in report.skipped] == [3, 4, 6, 7]


def test_an_unclosed_quote_does_not_take_the_rows_after_it_away(tmp_path, anywhere):
    (tmp_path / "in.csv").write_text('name,n\na,1\n"b,2\nc,3\nd,4\n')
    with mapfold.settings(skip_bad_records=9), pytest.raises(BadInputError, match="line 3: a quote opens"):
        list(mapfold.read_csv(tmp_path / "in.csv"))
