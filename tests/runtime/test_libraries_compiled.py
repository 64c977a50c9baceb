"""re, json, csv and datetime as users call them, in native code. No input here may bail out."""

import csv
import io
import json
import re
from datetime import UTC, date, datetime, timedelta

import pytest
from native import Compiled

REQUEST = re.compile(r'(\S+) \S+ \S+ \[([^\]]+)\] "(\w+) (\S+) [^"]*" (?P<status>\d{3}) (?P<size>\d+|-)')
START = datetime(2024, 1, 1, 12)
WEEK = timedelta(weeks=1)

LINES = [
    '::1 - é [01/Feb/2024:10:00:00 +0100] "GET /ü HTTP/1.1" 200 5 "-" "' + "ab " * 40 + '"',
    "::1 - -",
    "",
]
DOCUMENTS = [
    '{"user": {"name": "Zo\\u00eb", "age": 3}, "tags": ["a", "é"], "price": 1.5, "tags": ["b", "c"]}',
    '{"user":{"name":"' + "x" * 100 + '","age":-7},"tags":["z"],"price":null,"seen":[true,{}]}',
    '{"user": {}, "tags": []}',
    '{"user": {}, "unread": [1,]}',
    '{"user": "cut',
    "12",
]
ROWS = ["1,a,é,", '"a,b","say ""hi""",' + "x" * 70 + ",z\r\n", ""]
STAMPS = ["2024-02-29 23:59:01", "1999-1-2 3:04:05", "2023-02-29 00:00:00", "-"]
ISO_STAMPS = ["2024-02-29T23:59:01.5Z", "2024-12-30 01:00:00-03:30", "2024-13-01T00:00Z", ""]


def groups(line):
    found = REQUEST.match(line)
    return found and (found.groups(), found["status"], found.group(1, 3), found.span(2), found.groupdict())


def backtracking(line):
    found = re.search(r'(?i)"(.*?) (?:(/\w*)|x)+.* (\d+)(?!\d)', line)
    return found.groups() if found else None


def words(line):
    return re.findall(r"\w+", line), [found.start() for found in re.finditer(r"\d*", line)]


def edits(line):
    return (
        re.sub(r"(\d+)/", r"<\1>", line),
        re.sub("[a-z]", lambda found: found[0] * 2, line),
        re.split(r"\s+", line),
    )


def fields(line):
    record = json.loads(line)
    if not isinstance(record, dict):
        return None
    return (
        record["user"]["name"] + "!",
        record["user"]["age"] + 1,
        record.get("price") is None,
        len(record["tags"]),
    )


def members(line):
    record = json.loads(line)
    if isinstance(record, dict):
        record["size"] = len(line)
        del record["user"]
    return isinstance(record, dict) and ([key for key, value in record.items() if value], "price" in record)


def round_trip(line):
    return json.dumps([json.loads(line), {"line": line, 1: (2.5, None)}], ensure_ascii=False)


def csv_row(line):
    return next(csv.reader([line]))


def csv_records(line):
    return list(csv.DictReader(io.StringIO(line), fieldnames=("a", "b", "c", "d")))


def calendar_arithmetic(text):
    when = datetime.strptime(text, "%Y-%m-%d %H:%M:%S")
    later = when + WEEK - timedelta(hours=1.5)
    return (
        f"{later:%a %d %b %Y %H}",
        when < START,
        (START - when).days,
        when.isocalendar()[1],
        str(when.date()),
    )


def first_format_that_fits(text):
    for format in ["%d/%m/%y  %I%p", "%Y-%m-%dt%H:%M:%S.%f%z", "%Y-%m-%d %H:%M:%S"]:
        try:
            return str(datetime.strptime(text, format))
        except ValueError:
            continue


def zones(text):
    when = datetime.fromisoformat(text)
    return (
        when.isoformat(),
        when.timestamp(),
        when.astimezone(UTC).hour,
        when.date() == date(2024, 2, 29),
        datetime.fromtimestamp(when.year).minute,
    )


CASES = {
    groups: LINES,
    backtracking: LINES,
    words: LINES,
    edits: LINES,
    fields: DOCUMENTS,
    members: DOCUMENTS,
    round_trip: DOCUMENTS,
    csv_row: ROWS,
    csv_records: ROWS,
    calendar_arithmetic: STAMPS,
    first_format_that_fits: [*STAMPS, *ISO_STAMPS, "1/2/69 12AM"],
    zones: ISO_STAMPS,
}


@pytest.mark.parametrize("function", CASES, ids=lambda function: function.__name__)
@pytest.mark.thorough
def test_native_code_agrees_with_cpython(function):
    compiled = Compiled(function, "")
    for text in CASES[function]:
        assert compiled.agrees(text), (text, compiled.gaps)
