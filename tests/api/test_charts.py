from decimal import Decimal

import pytest
from plain import ROOT, python

from mapfold import MapfoldError
from mapfold.api.charts import print_top


@pytest.fixture
def chart(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def chart(pairs, count=10):
        print_top(pairs, count)
        return capsys.readouterr().out.splitlines()

    return chart


def test_the_largest_come_first_and_ties_keep_their_order(chart):
    assert chart([("b", 1000), ("low", 1), ("a", 1000), ("語", 4000)], 3) == [
        "語  4,000  " + "█" * 19,
        "b   1,000  ████▊",
        "a   1,000  ████▊",
    ]


def test_keys_cannot_steer_the_terminal_or_overflow_it(chart):
    lines = chart([("\x1b[2J[red]", 2), ("x" * 99, 1), (("a", 1), 0)])
    assert [line[:15].rstrip() for line in lines] == ["\\x1b[2J[red]", "x" * 14 + "…", '["a", 1]']
    assert max(map(len, lines)) == 30


def test_any_real_numbers(chart):
    lines = chart([("a", Decimal("2.5")), ("b", 0.001234), ("c", -5), ("d", float("inf"))])
    assert [line.split()[:2] for line in lines] == [["d", "inf"], ["a", "2.5"], ["b", "0.00123"], ["c", "-5"]]
    assert chart([]) == [] and chart([("zero", 0)]) == ["zero  0"]


@pytest.mark.parametrize(("value", "count"), [("7", 1), (float("nan"), 1), ([1], 1), (1, 0)])
def test_refusals(value, count):
    with pytest.raises(MapfoldError, match="--top"):
        print_top([("key", value)], count)


def test_from_the_command_line_in_ascii():
    command = ["-m", "mapfold", "run", ROOT / "examples" / "word_count.py", "--top", 2]
    done = python(*command, stdin="é b é c".encode(), COLUMNS="21", PYTHONIOENCODING="ascii")
    assert done.stdout.decode().splitlines() == ["\\xe9  2  " + "#" * 12, "b     1  " + "#" * 6]
