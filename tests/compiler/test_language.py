"""Each feature of the language runs natively, and gives CPython's answer."""

import calendar
import functools
import json
import logging
import os.path
from collections import namedtuple
from dataclasses import dataclass, field
from datetime import date
from itertools import chain
from urllib.parse import parse_qs, unquote, urlparse

from native import BAILED, Compiled, check

Point = namedtuple("Point", "x y", defaults=[7])
LOG = logging.getLogger("tests.language")


@dataclass(order=True, frozen=True)
class Version:
    major: int
    label: str


@dataclass
class Basket:
    items: list = field(default_factory=list)


class Shape:
    SIDES = 0

    def __init__(self, size):
        self.size = size

    @property
    def perimeter(self):
        return self.SIDES * self.size

    def describe(self):
        return f"size {self.size}"

    @classmethod
    def unit(cls):
        return cls(1)


class Square(Shape):
    SIDES = 4

    def __init__(self, size):
        super().__init__(size)
        self.area = size * size

    def describe(self):
        return "square of " + super().describe()

    def __add__(self, other):
        return Square(self.size + other.size) if isinstance(other, Square) else NotImplemented


class Refused(Exception):
    pass


def test_classes():
    def use(n):
        basket = Basket()
        basket.items.append(n)
        square = Square(n) + Square.unit()
        versions = sorted({Version(n, "b"), Version(1, "z"), Version(n, "a"), Version(1, "z")})
        moved = Point(n)._replace(y=2)
        return square.perimeter, square.describe(), basket.items, [v.label for v in versions], moved._asdict()

    check(use, 3)


def test_starred_calls():
    def options(first, *rest, sep="-", **more):
        return sep.join((first, *rest)), more

    def use(text, rows):
        parts = text.split("-")
        names, numbers = zip(*rows)  # noqa: B905
        return (
            options("a", "b", sep="+", extra=1),
            date(*map(int, parts)).toordinal(),
            tuple(Point(**{"y": 1, "x": 2})),
            (list(names), max(*numbers), list(chain(*rows))),
        )

    check(use, "2024-02-29", [("a", 1), ("b", 5)])


def test_a_spread_of_the_wrong_length_is_left_to_cpython():
    compiled = Compiled(lambda numbers: Point(*numbers).y, [1])
    assert [compiled(numbers) for numbers in ([1], [1, 2], [], [1, 2, 3])] == [7, 2, BAILED, BAILED]


def test_exceptions_cross_helpers_and_generators():
    def numbers(words):
        for word in words:
            try:
                yield int(word)
            except ValueError as error:
                raise Refused from error

    def use(text):
        seen, steps = [], []
        try:
            seen.extend(numbers(text.split()))
        except Refused:
            steps.append("refused")
        else:
            steps.append("all")
        finally:
            steps.append("done")
        return seen, steps

    compiled = check(use, "1 2 x 3")
    assert compiled.agrees("4 5")


def test_recursion_and_closures():
    @functools.lru_cache
    def fibonacci(n):
        return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

    def use(n):
        total = 0

        def add(amount=1):
            nonlocal total
            total += amount

        for step in range(n):
            add(step)
        return total, functools.partial(divmod, 100)(n)

    check(use, 12)
    # Without its cache this would take for ever.
    assert Compiled(fibonacci, 1)(80) is BAILED


def test_a_variable_that_changes_type():
    def use(words):
        best = None
        for word in words:
            value = int(word) if word.isdigit() else word
            if best is None or isinstance(value, int):
                best = value
        return best

    compiled = check(use, ["a", "2", "b"])
    assert compiled.agrees(["a"])
    assert compiled.agrees([])


def test_a_logger_compiles_while_it_is_quiet():
    def use(n):
        LOG.debug("got %d", n)
        return calendar.month_abbr[n]

    check(use, 2)
    LOG.setLevel(logging.DEBUG)
    try:
        assert Compiled(use, 2)(2) is BAILED
    finally:
        LOG.setLevel(logging.NOTSET)


def test_paths_and_queries():
    compiled = check(
        lambda url: (os.path.splitext(url), unquote(url), parse_qs(url[5:])), "/a.b?q=caf%C3%A9+x&n=1"
    )
    assert compiled.agrees("/a.b?q=%zz%4")
    assert compiled("%ff") is BAILED


def test_urlparse():
    check(lambda url: tuple(urlparse(url)), "https://example.org:80/a?c=d#e")


def test_text_that_grows_in_a_loop_stays_native_and_earlier_versions_stay_whole():
    def use(count):
        text, kept = "", []
        for number in range(count):
            text += f"{number},"
            if number % 97 == 0 and number < 2000:
                kept.append(text)
                kept.append(text + "é")
        return text, kept

    check(use, 50_000)


def test_format_takes_keywords():
    check(lambda n: "{0} {mean:.2f} {name[0]:>{width}}".format(n, mean=n / 3, name="ab", width=n), 4)
    assert Compiled(lambda n: "{absent}".format(n=n), 1)(1) is BAILED  # noqa: F522, F524


def test_parsed_json_in_two_places_is_left_to_cpython():
    def pick(text, first, second):
        record = json.loads(text)
        return record[first], record[second] if second else record

    document = '{"a": [1], "b": {"c": []}}'
    compiled = check(pick, document, "b", "a")
    assert compiled.agrees(document, "a", "b")
    assert compiled(document, "a", "a") is BAILED
    assert compiled(document, "b", "") is BAILED
