"""The operators and methods of `str`, against CPython's."""

import ctypes
import itertools
import sys

import pytest
from hypothesis import strategies as st
from twins import BAILED, Table, check_compiled, check_interpreted, interpreted, outcome, text_of

from mapfold.runtime.intrinsics import allocate, release_all
from mapfold.runtime.text import case, stripping, unicode

# Long runs carry the other pieces across the edges of a vector.
RUNS = ("x" * 30, "x" * 61, "x" * 62, "x" * 63, "x" * 64, " " * 62, "я" * 31)
SPACES = (" ", " ", "\t", "\n", "\r", "\r\n", "\x1c", "\x1f", "\x85", "\xa0", "\u1680", "\u2028", "\u3000")
LETTERS = ("a", "b", "ab", "A", "é", "Я", "€", "😀", "\0", "«", "—", "あ")
TEXT = text_of(*RUNS, *SPACES, *LETTERS, ",", ",", ", ", "!") | text_of("a", "b", "ab", ",", " ", "x" * 30)
SHORT = text_of("a", "b", "é", ",", " ", "€", most=2)
SEPARATOR = SHORT.filter(bool)
CASED = text_of(*"aZ 1_'éÉßЯяǅıİσếẾ²٣½€😀\n", "x" * 63, most=5) | text_of(*"abAB1_ ", most=4)
INDEX = st.integers(-6, 6) | st.integers(-140, 140) | st.sampled_from([1 - 2**63, 2**63 - 1])
SMALL = st.integers(-2, 9)

TABLES = [
    Table(
        "split",
        [TEXT],
        [
            "a.split()",
            "[word for word in a.split()]",
            "a.split(',')",
            "a.split(', ')",
            "a.split(',', 1)",
            "a.rsplit()",
            "a.splitlines()",
            "a.splitlines(keepends=True)",
        ],
    ),
    Table(
        "split by",
        [TEXT, SEPARATOR, SMALL],
        ["a.split(b, c)", "a.rsplit(b, c)", "a.split(maxsplit=c)", "a.rsplit(None, c)"],
    ),
    Table("partition", [TEXT, SEPARATOR], ["a.partition(b)", "a.rpartition(b)", "a.partition(',')"]),
    Table(
        "strip",
        [TEXT | SHORT, SHORT],
        [
            "(a.strip(), a.lstrip(), a.rstrip())",
            "(a.strip(',!a'), a.lstrip('é,'), a.rstrip('€— '))",
            "(a.strip(b), a.lstrip(b), a.rstrip(b))",
            "(a.removeprefix(b), a.removesuffix(b))",
        ],
    ),
    Table(
        "compare",
        [text_of("a", "é", "\0", "abcdefgh", most=3)] * 2,
        ["(a == b, a != b, a < b, a <= b, a > b, a >= b)", "(a == 'a', a == 'abcdefgha', a == '')", "a + b"],
    ),
    Table(
        "index",
        [TEXT, INDEX, INDEX],
        [
            "a.__len__()",
            "a[b]",
            "(a[b:], a[:c], a[b:c])",
            "(a[::-1], a[b:c:2], a[b:c:-3])",
            "list(a.__iter__())",
        ],
    ),
    Table(
        "find",
        [TEXT, SHORT, INDEX, INDEX],
        [
            "(b in a, ',' in a)",
            "(a.find(b), a.rfind(b), a.count(b), a.find(','))",
            "(a.find(b, c), a.find(b, c, d), a.rfind(b, c, d), a.count(b, c, d))",
            "a.index(b)",
            "a.rindex(b, None, d)",
            "(a.startswith(b), a.endswith(b), a.startswith(b, c), a.endswith(b, c, d))",
            "(a.startswith(('ab', b)), a.endswith(('a', 'b', 'c', 'd', 'e', 'f', b)), a.endswith(()))",
        ],
    ),
    Table(
        "case",
        [CASED],
        ["a.lower()", "a.upper()", "a.casefold()", "(a.title(), a.capitalize(), a.swapcase())"],
    ),
    Table(
        "rare case",
        [text_of(*"aΑΣ ﬁΐᾳＡაⅠ\u0345", most=4)],
        ["a.lower()", "a.upper()", "a.title()"],
        common=[("Привет, Ёж! Crème brûlée",)],
    ),
    Table(
        "predicates",
        [CASED | text_of(*SPACES, *"01٣²", most=2)],
        [
            "(a.isalpha(), a.isalnum(), a.isdigit(), a.isdecimal(), a.isnumeric(), a.isspace())",
            "(a.islower(), a.isupper(), a.istitle(), a.isascii(), a.isprintable())",
            "a.isascii() and a.isidentifier()",
        ],
    ),
    Table(
        "pad",
        [text_of(*"+-1é", most=4), SMALL],
        ["(a.ljust(b), a.rjust(b, 'é'), a.center(b, '*'), a.zfill(b))", "(a * b, b * a)"],
    ),
    Table(
        "rewrite",
        [TEXT, SEPARATOR, SHORT, SMALL],
        [
            "(a.replace(b, c), a.replace(b, c, d))",
            "(c.join(a.split(b)), ' '.join(a), c.join([]), c.join(('', '')))",
            "a.translate(str.maketrans('ab€,', 'Bé!x', ',\\xa0'))",
            "a.translate({97: None, 98: b, 233: 1071})",
            "a.translate(str.maketrans({'a': c}))",
        ],
    ),
    Table("code points", [st.integers(-1, 0x110000)], ["(chr(a), ord(chr(a)))"], common=[(65,), (0x1F600,)]),
]


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table.name)
@pytest.mark.thorough
def test_interpreted(table):
    check_interpreted(table)


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table.name)
@pytest.mark.thorough
def test_compiled(table):
    check_compiled(table)


@pytest.mark.parametrize("space", [" ", "\xa0", "\u2003"])
def test_white_space_at_the_edge_of_a_vector(space):
    for before, lead in itertools.product(range(57, 67), ["", "é ", " "]):
        text = lead + "x" * before + space + "y"
        assert interpreted("lambda a: a.split()")(text) == text.split()


@pytest.mark.parametrize(
    "expression",
    [
        "a.split(1)",
        "a.split('')",
        "a.strip(1)",
        "a.find(None)",
        "a.startswith(['a'])",
        "a[1.0]",
        "a[:'b']",
        "a.join([1])",
        "a.ljust(9, '')",
        "a.replace('a', 1)",
        "ord(a)",
    ],
)
def test_wrong_arguments_are_left_to_cpython(expression):
    assert outcome(interpreted(f"lambda a: {expression}"), ["abc"]) == BAILED


@pytest.mark.parametrize(
    "expression", ["a[9000]", "a.__len__()", "a + 'x'", "a.find('é' * 500 + 'xy' + 'é' * 500)"]
)
def test_what_could_take_quadratic_time_bails_out(expression):
    assert outcome(interpreted(f"lambda a: {expression}"), ["é" * 40_000]) == BAILED


def test_tables_agree_with_this_versions_unicode():
    characters = list(map(chr, range(min(sys.maxunicode, 0x1FFFF))))
    assert "".join(filter(str.isspace, characters)) == stripping._WHITE_SPACE
    for character in characters[case._ALPHABETS_END :]:
        if not (character.islower() or character.isupper() or character.istitle()):
            assert character == character.lower() == character.upper() == character.casefold()


def test_validation_agrees_with_the_codec():
    sequences = (
        "c3a9 c3 a9 c080 c1bf e0a080 e09fbf ed9fbf eda080 e282 f0908080 f08fbfbf f48fbfbf f4908080 f5808080"
    )
    for sequence, before, after in itertools.product(sequences.split(), [0, 60, 61, 62, 63], [b"", b"z"]):
        data = b"a" * before + bytes.fromhex(sequence) + after
        address = allocate(len(data))
        ctypes.memmove(address, data, len(data))
        assert unicode.is_valid_utf8(address, len(data)) == (data.decode(errors="ignore").encode() == data)
    release_all()
