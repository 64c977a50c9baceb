"""Published figures for real files, and the same jobs on generated ones."""

import os
import random
import re
from collections import Counter

from plain import lines_of, reference, saved_text, shared_data, total

import mapfold
from mapfold.storage.formatting import format_field

LETTERS = re.compile("[A-Za-z]+")
REQUEST = re.compile(r'\S+ \S+ \S+ \[[^\]]+\] "[^"]*" (\d{3}) (\S+)')


def letters(path, line):
    for word in LETTERS.findall(line):
        yield word, 1


def letters_by_book(path, line):
    yield path, len(LETTERS.findall(line))


def statuses(path, line):
    status, size = REQUEST.match(line).groups()
    if size == "-":
        mapfold.increment("no size")
    yield int(status), 1


def natively(mapper, path, output):
    with mapfold.settings(native=True, workers=2):
        report = mapfold.map_reduce(mapper, total)(path).save(output)
    assert report.native_records == report.records > 0
    rows = (line.split("\t") for line in saved_text(output).splitlines())
    return Counter({key: int(count) for key, count in rows}), report


def test_the_books(tmp_path):
    counts, _ = natively(letters, shared_data("books"), tmp_path / "out")
    assert (counts.total(), len(counts)) == (623_948, 22_107)
    assert counts.most_common(3) == [("the", 29_748), ("and", 23_612), ("to", 16_079)]


def test_each_book(tmp_path):
    counts, _ = natively(letters_by_book, shared_data("books"), tmp_path / "out")
    assert list(counts.values()) == [24_130, 83_498, 78_329, 105_203, 120_780, 25_528, 108_992, 77_488]
    assert os.path.basename(min(counts)) == "pg-being_ernest.txt"


def test_the_access_log(tmp_path):
    counts, report = natively(statuses, shared_data("access.log"), tmp_path / "out")
    assert (counts["200"], counts["404"], report.records) == (9126, 213, 10_000)
    assert report.counters == {"no size": 669}


def test_generated_books(tmp_path):
    rng = random.Random(0)
    paths = [tmp_path / f"book {number}" for number in range(3)]
    for path in paths:
        path.write_bytes("".join(rng.choices("aeTn   ,'é—\n", k=100_000)).encode())
    for mapper in (letters, letters_by_book):
        counts, _ = natively(mapper, paths, tmp_path / mapper.__name__)
        expected = reference(mapper, total, lines_of(*paths))
        assert list(counts.items()) == [(format_field(key), count) for key, count in expected]


def test_a_generated_log(tmp_path):
    rng = random.Random(0)
    rows = [(rng.choice(["200", "200", "301", "404"]), rng.choice(["-", "0", "5120"])) for _ in range(9000)]
    lines = (
        f'host - - [1/May/2020:00:00:00 +0000] "GET /é HTTP/1.1" {status} {size}\n' for status, size in rows
    )
    (tmp_path / "log").write_bytes("".join(lines).encode())
    counts, report = natively(statuses, tmp_path / "log", tmp_path / "out")
    assert counts == Counter(status for status, _ in rows)
    assert report.counters == {"no size": sum(size == "-" for _, size in rows)}
