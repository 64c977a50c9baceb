import gzip
import os

import pytest
from plain import collect, saved_text, total

import mapfold
from mapfold.api.configuration import override
from mapfold.errors import BadKeyError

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


def test_a_reducer_and_a_bad_key_still_fail(scratch):
    with mapfold.settings(skip_bad_records=9):
        with pytest.raises(ZeroDivisionError):
            list(mapfold.map_reduce(lambda _, n: [(n, n)], lambda n, _: [(n, 1 / n)])([0, 1]))
        with pytest.raises(BadKeyError):
            list(mapfold.map_reduce(lambda _, n: [([n], n)], total)([0, 1]))
