"""Numbers, `math` and formatting, against CPython's."""

import math

import pytest
from hypothesis import strategies as st
from twins import BAILED, Table, check_compiled, check_interpreted, interpreted, outcome, text_of

INT = st.integers(-1000, 1000) | st.integers(-(2**63) + 1, 2**63 - 1)
SMALL = st.integers(-3, 12)
DECIMAL = st.builds(
    lambda digits, places: digits / 10**places, st.integers(-(10**7), 10**7), st.integers(0, 9)
)
HALVES = st.integers(-(10**4), 10**4).map(lambda number: (number * 10 + 5) / 1000)
FLOAT = DECIMAL | HALVES | st.floats()
NUMERAL = (
    text_of(*"0123456789..", most=9)
    | text_of(*"019_-+. e\t\x1c\xa0٣é/:", "0x", "f", "inf", "NaN", "inity", "12345", "\0", most=4)
    | st.sampled_from(["1e", "1e999", "-Infinity", "1_0.5", "1_.5", "9007199254740993", "0e99"])
    | INT.map(str)
    | FLOAT.map(repr)
)
JUNK = [("",), ("-",), ("n/a",), (".",), (" 1_0 ",), ("1__0",), ("-42",), ("12.50",), ("1700000000000",)]
TEXT = text_of(*"a'\"\\\n\x00\x7f\xa0é€😀\u2028\U000e0001", most=5)
UNARY = (
    "sqrt log log2 log10 log1p exp expm1 cbrt sin cos tan asin acos atan sinh cosh tanh erf radians degrees"
)


def spec_of(*kinds):
    parts = [
        ["", "", "<", ">", "^", "=", "é^", "0<", "0="],
        ["", "", "+", "-", " "],
        ["", "", "", "#"],
        ["", "", "0"],
        ["", "1", "12"],
        ["", "", ",", "_"],
        ["", "", ".0", ".2", ".17", "."],
        kinds,
    ]
    return st.tuples(*map(st.sampled_from, parts)).map("".join)


TABLES = [
    Table("int", [NUMERAL], ["int(a)", "int(a, 16)", "int(a, base=2)"], common=JUNK),
    Table("float", [NUMERAL], ["float(a)"]),
    Table("convert", [FLOAT, INT], ["int(a)", "float(b)", "(int(True), float(True))"], common=[(-2.5, 3)]),
    Table("print", [FLOAT, INT], ["(str(a), str(b))", "repr((a, b, None, True))"]),
    Table("repr", [TEXT], ["(repr(a), ascii(a), str(a))", "str([a, (a,), ()])", "str({a: 1, 2: [a]})"]),
    Table(
        "round",
        [FLOAT, INT, SMALL],
        ["round(a)", "round(a, 2)", "round(a, c)", "(round(b), round(b, c))"],
        common=[(2.675, 25, -1), (-0.001, 35, -1), (0.125, 1, 2), (1e15, 1, 9), (250.0, -150, -2)],
    ),
    Table(
        "arithmetic",
        [FLOAT, st.integers(-99, 99), st.integers(-3, 9)],
        [
            "(abs(a), abs(b), a.is_integer(), b.bit_length(), b.bit_count())",
            "divmod(b, c)",
            "divmod(a, c)",
            "(b ** 2, b ** c)",
            "a ** c",
            "(a ** 2, a ** 0.5, 2 ** a)",
            "pow(b, c, 97)",
        ],
        common=[(2.5, -7, 3), (0.0, 0, 0)],
    ),
    Table("math", [FLOAT], [f"math.{name}(a)" for name in UNARY.split()], common=[(0.5,), (0.0,), (2.0,)]),
    Table(
        "more math",
        [FLOAT, FLOAT],
        [
            "(math.floor(a), math.ceil(a), math.trunc(a))",
            "(math.isnan(a), math.isinf(a), math.isfinite(a), math.fabs(a), math.copysign(a, b))",
            "(math.isclose(a, b), math.isclose(a, b, rel_tol=0.5))",
            "math.log(a, b)",
            "(math.pow(a, b), math.fmod(a, b))",
            "math.atan2(a, b)",
        ],
        common=[(2.5, 3.0), (-2.5, 1.0)],
    ),
    Table(
        "whole math",
        [INT, st.integers(-1, 25), SMALL],
        ["(math.gcd(a, b), math.lcm(b, c))", "math.isqrt(a)", "math.factorial(b)", "math.comb(b, c)"],
        common=[(24, 18, 3), (2**62 - 1, 0, 0)],
    ),
    Table(
        "vectors",
        [st.lists(FLOAT, min_size=1, max_size=6)],
        ["math.prod(a)", "math.dist(a, list(reversed(a)))", "math.hypot(min(a), max(a), 1)"],
        common=[([0.1, 2.5, -7.25],), ([-0.0],)],
    ),
    Table(
        "constant specs",
        [FLOAT, INT, TEXT],
        [
            "f'{a:.2f}|{a:10.3e}|{a:,.0f}|{a:+g}|{a:.1%}|{a:08.2f}|{a:.3}'",
            "f'{b:05d}|{b:,}|{b:<6}|{b:#x}|{b:.1f}|{c:>5}|{c:*^6.2}|{None}|{True}|{True:d}'",
            "'%s|%5d|%-5d|%05.1f|%x|%r|%6.2s|%%|% e' % (c, b, b, a, b, c, c, a)",
            "('%s' % c, '%(k)s=%(v).2f' % {'k': c, 'v': b})",
            "'{}:{:>4}{{}}{!r}'.format(a, b, c)",
            "('{1[0]}{0:{1[1]}}'.format(c, (a, 7)), '{k:.1f}'.format_map({'k': a}))",
            "(hex(b), oct(b), bin(b))",
        ],
    ),
    Table(
        "int specs", [INT, spec_of("", "d", "x", "X", "b", "f", "s")], ["format(a, b)"], common=[(5, ">4d")]
    ),
    Table(
        "float specs",
        [FLOAT, spec_of("", "f", "F", "e", "g", "G", "%", "d")],
        ["format(a, b)"],
        common=[(2.5, "8.3f"), (math.inf, "08")],
    ),
    Table("text specs", [TEXT, spec_of("", "s", "d")], ["format(a, b)"], common=[("é", "<4")]),
    Table("whole part", [FLOAT], ["'%d' % a"], common=[(-2.5,)]),
]


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table.name)
def test_interpreted(table):
    check_interpreted(table)


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table.name)
@pytest.mark.thorough
def test_compiled(table):
    check_compiled(table)


@pytest.mark.parametrize(
    "expression",
    [
        "'%s %s' % a",
        "'%s' % (a, a)",
        "'%x' % a",
        "'{} {}'.format(a)",
        "format(a, 'd')",
        "int(a, 10)",
        "a ** 9e9",
    ],
)
def test_wrong_arguments_are_left_to_cpython(expression):
    assert outcome(interpreted(f"lambda a: {expression}"), [2.5]) == BAILED
