"""The wider standard library in native code, against CPython. Inputs bail out only where a test says so."""

import calendar
import copy
import csv
import dataclasses
import datetime
import functools
import hashlib
import heapq
import io
import itertools
import json
import operator
import random
import statistics
import time
import unicodedata
import zlib
from urllib.parse import urlparse

from native import Compiled


def check_all(function, rows):
    compiled = Compiled.over(function, rows)
    for row in rows:
        assert compiled.agrees(*row), (row, compiled.gaps)
    return compiled


def set_history(steps):
    members, orders = set(), []
    for operation, added, removed in steps:
        other = set(added)
        other.difference_update(removed)
        if operation == 0:
            members = members & other
        elif operation == 1:
            members = members - other
        elif operation == 2:
            members = other.copy()
        elif operation == 3:
            members.update(dict.fromkeys(added))
        else:
            members |= other
        orders.append(list(members))
    return orders


def test_set_algebra_keeps_cpythons_order():
    chance = random.Random(1)

    def numbers():
        return [
            chance.randrange(90) * chance.choice((1, 8)) for _ in range(chance.choice((0, 2, 4, 9, 30, 150)))
        ]

    steps = [[(chance.randrange(6), numbers(), numbers()) for _ in range(6)] for _ in range(150)]
    check_all(set_history, [(history,) for history in steps])


def spreads(numbers, centre):
    try:
        return statistics.pvariance(numbers), statistics.stdev(numbers), statistics.variance(numbers, centre)
    except statistics.StatisticsError:
        return None


def test_variances_are_rounded_once():
    chance = random.Random(2)
    kinds = [
        lambda: chance.randrange(5),
        lambda: chance.randrange(1 << 26),
        lambda: round(chance.uniform(0, 500), 2),
        lambda: 1e9 + chance.random(),
        lambda: chance.randrange(1 << 28) / 4,
        lambda: chance.choice((0, 0.1, -1e-9, 3e12, 7)),
    ]
    check_all(spreads, [([kind() for _ in range(size % 12)], 2) for kind in kinds for size in range(120)])


def comparisons(numbers, is_consistent, descending):
    asked = []

    def compare(left, right):
        asked.append((left, right))
        return left // 2 - right // 2 if is_consistent else (left * 7 + right) % 3 - 1

    return sorted(numbers, key=functools.cmp_to_key(compare), reverse=descending), asked


def test_a_users_comparison_is_called_as_cpython_calls_it():
    chance = random.Random(3)
    lists = [[chance.randrange(9) for _ in range(size)] for size in [*range(8)] * 20 + [63, 64, 65, 333, 700]]
    lists += [sorted(numbers[:200]) + numbers[200:] for numbers in lists[-2:]]
    rows = [(numbers, *flags) for numbers in lists for flags in itertools.product((False, True), repeat=2)]
    check_all(comparisons, rows)


def edited(document):
    record = json.loads(document)
    record["tags"].append(record["user"])
    record["user"]["seen"] = [1]
    return record["tags"][-1]["seen"][0], len(record["tags"])


def test_json_values_that_change_are_built():
    documents = ['{"tags": [[1], "é", 2.5], "user": {}}', '{"user": {"seen": []}, "tags": []}', "{}"]
    check_all(edited, [(document,) for document in documents])


def test_urls_split_as_in_cpython():
    chance = random.Random(4)
    pieces = ["HTTP", "a1+", ":", "://", "//", "/", "?", "#", "x.org", "=", "9", "@", "a b"]
    urls = ["".join(chance.choices(pieces, k=size % 8)) for size in range(800)]
    urls = [url for url in urls if url.count("#") < 2]
    compiled = check_all(lambda url: tuple(urlparse(url)), [(url,) for url in [*urls, "/é?é#é"]])
    assert not any(map(compiled.agrees, [" a", "a#b#\n", "//[", "//é", "/a;b"]))


def clocks(text):
    parsed = time.strptime(text, "%Y-%m-%d %H:%M:%S")
    seconds = calendar.timegm(parsed)
    clock = datetime.time(*parsed[3:6])
    moment = datetime.datetime.combine(datetime.date(*parsed[:3]), clock)
    return (
        (tuple(parsed), time.strftime("%a %j %T", time.gmtime(seconds + 0.5)), time.mktime(parsed)),
        (calendar.monthrange(parsed.tm_year, parsed[1])[1], str(moment.time()), clock < datetime.time(9, 30)),
    )


def test_time_and_calendar():
    texts = ["2024-02-29 23:59:01", "2100-2-1 9:29:59", "2023-02-29 00:00:00", "1999-12-31 09:30:00", "-"]
    assert not check_all(clocks, [(text,) for text in texts]).agrees("2016-12-31 23:59:60")


def encoded(text):
    data, decomposed = text.encode(), unicodedata.normalize("NFKD", text)
    return (
        (
            len(data),
            zlib.crc32(data),
            hashlib.md5(data).hexdigest(),
            text.encode("ascii", "replace").decode(),
        ),
        [(unicodedata.category(part), unicodedata.combining(part)) for part in decomposed],
    )


def test_bytes_and_character_data():
    texts = ["Ça coûte ½ … Ǆ й", *("x" * size for size in (0, 1, 55, 56, 64, 130))]
    compiled = check_all(encoded, [(text,) for text in texts])
    assert not compiled.agrees("\ud800")
    assert not compiled.agrees("a\u0301\u0323")


@dataclasses.dataclass(order=True)
class Sale:
    item: str
    amounts: list = dataclasses.field(compare=False)


def copies(item, amounts):
    sale = dataclasses.replace(Sale("", amounts), item=item)
    fields, twin = dataclasses.asdict(sale), copy.deepcopy(amounts)
    amounts.append(0)
    stream = io.StringIO()
    csv.writer(stream).writerow((operator.methodcaller("strip", "x")(item), None, 1.5))
    largest = heapq.nlargest(1, [sale, Sale(item, [9])])[0]
    return fields, twin, largest.amounts, stream.getvalue()


def test_copies_and_csv_text():
    check_all(copies, [("xa", [1, 2]), ('say "a,b"', [])])


def shared(left, right):
    first, second = itertools.tee(left)
    next(second, None)
    pairs = list(zip(*[iter(left)] * 2))  # noqa: B905
    return list(zip(first, second, strict=False)), list(heapq.merge(left, right)), pairs


def test_iterators_that_share_sources():
    check_all(shared, [([1, 3, 5, 2, 9], [1.0, 4.0]), ([], [2.0]), ([1], [])])


VOWELS, TOPICS = set("aeiou"), {"pets": frozenset({"cat", "dog", "eel"})}


def test_captured_sets_keep_their_order():
    def found(text):
        return [word for word in TOPICS["pets"] if word in text], list(set(text) & VOWELS)

    check_all(found, [("a dog, a cat and an eel",), ("",)])
