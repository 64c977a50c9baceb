"""The corners of Python's semantics: native code gives CPython's answer there, or bails out."""

import json
import math
import re
import signal
import sys
from functools import reduce
from itertools import count, cycle, repeat
from operator import xor

import pytest
from native import BAILED, Compiled, check

LARGEST = 2**63 - 1
NAN, INF = math.nan, math.inf


def expect(function, native, bailing=()):
    """`native` rows give CPython's answer natively, and the others bail out. A row may be a lone value."""
    native, bailing = ([row if type(row) is tuple else (row,) for row in rows] for rows in (native, bailing))
    compiled = Compiled.over(function, native + bailing)
    assert [row for row in native if not compiled.agrees(*row)] == [], compiled.gaps
    assert [row for row in bailing if compiled.agrees(*row)] == []


def test_ints_past_64_bits_bail_out():
    def calculate(name, a, b):
        match name:
            case "+":
                return a + b
            case "-":
                return a - b
            case "*":
                return a * b
            case "<<":
                return a << b
            case "**":
                return a**b
            case "sum":
                return sum([a, b, -b])
            case "float":
                return int(a * float(b))
            case "abs":
                return abs(a - b)
        return int(f"{a}{b}")

    fits = [(name, LARGEST - 1, 1) for name in ("+", "sum")] + [("-", -LARGEST, 1), ("abs", -LARGEST, 0)]
    fits += [("*", 2**31, -(2**32)), ("<<", -1, 63), ("**", 3, 39), ("float", 2**62, 1), ("", 10**17, 9)]
    overflows = [(name, LARGEST, 1) for name in ("+", "sum", "float", "")] + [("-", -LARGEST, 2)]
    overflows += [("*", 2**31, 2**32), ("<<", 1, 63), ("**", 3, 40), ("abs", -LARGEST, 1), ("+", 2**64, 0)]
    expect(calculate, fits, overflows)


def test_ints_meet_floats_exactly():
    rows = [(2**53, 2.0**53), (-3, -3.5), (0, -0.0), (1, NAN), (7, INF)]
    expect(lambda a, b: (a == b, a < b, a >= b, a / 3), rows, [(2**53 + 1, 2.0**53)])


def test_division_rounds_down():
    numbers = [7, -7, 2, -2, 0, LARGEST, 7.5, -7.5, -0.0, INF]
    rows = [(a, b) for a in numbers for b in numbers]
    expect(lambda a, b: (a // b, a % b, divmod(a, b), a // 4, a % 4, a // -4, a % -4), rows)
    expect(lambda a, b: (a - 1) // b, [(-LARGEST + 1, -1)], [(-LARGEST, -1)])


def test_floats_to_text():
    numbers = [NAN, INF, -INF, 0.0, -0.0, 0.1, 1 / 3, 1e15, 1e16, 1e-4, 1e-5, 5e-324, 1.7976931348623157e308]
    numbers += [2.675, 0.125, -0.004, 2.5, 1e22, 1e23]
    expect(lambda x: (repr(x), f"{x:.2f} {x:g} {x:+.1e}", x == x, bool(x), -x, x * 0, round(x, 2)), numbers)


def test_text_to_floats():
    texts = ["nan", "-NaN", "+Infinity", "-0.0", "-0", ".5", "5.", ".", "1e400", "1e-400", " 1_0.5\n", "1__0"]
    texts += ["9007199254740993", "2.2250738585072011e-308", "0.1" + "0" * 30 + "1", "٣.٥", "1e", "0x1p3", ""]
    expect(lambda text: float(text), texts)


def test_text_to_ints():
    texts = [
        " 1_0 ",
        "-007",
        "+5",
        "\u2003٣٤\xa0",
        str(LARGEST),
        "1__0",
        "_1",
        "1_",
        "- 1",
        "1.0",
        "²",
        "",
        "1\0",
    ]
    expect(lambda text: int(text), texts, [str(LARGEST + 1)])


def test_a_sum_of_floats_is_compensated_where_cpythons_is():
    rows = [[0.1] * 10, [1e100, 1.0, -1e100], [1, 1e16, 1, 1.0, -1e16], [INF, 1.0], [INF, -INF], [-0.0], []]
    expect(lambda values: (sum(values), sum(values, 0.0), sum(x for x in values)), rows)
    assert check(lambda values: sum(values), [0.1] * 10)([0.1] * 10) == (
        1.0 if sys.version_info >= (3, 12) else 0.9999999999999999
    )


def test_extremes_keep_the_first_of_values_that_do_not_compare():
    rows = [[NAN, 1.0, 2.0], [1.0, NAN, 0.5], [1.0, 2.0, NAN], [0.0, -0.0], [-0.0, 0.0], [1, 1.0, True], []]
    expect(lambda values: (min(values), max(values), max(values, key=abs), min(values[0], values[1])), rows)


def test_a_nan_whose_identity_or_place_would_show_bails_out():
    def use(name, x):
        return x in [x] if name == "in" else len({x, x}) if name == "set" else sorted([2.0, x, 1.0])

    expect(use, [(name, 0.5) for name in ("in", "set", "")], [(name, NAN) for name in ("in", "set", "")])


def test_unicode_white_space():
    spaces = [chr(code) for code in range(0x3001) if chr(code).isspace()] + ["\u200b", "\ufeff", "\0"]
    texts = [f"{space}a{space}é{space}" for space in spaces]
    expect(lambda text: (text.split(), text.strip(), text.splitlines(), text[0].isspace()), texts)


def test_unicode_case():
    texts = ["Straße", "İı", "ǅungla", "ÉCOLE d'été", "ŉ", "Привет", "中文😀"]
    final_sigma, ligature = "ΟΔΟΣ", "ﬁn"
    expect(lambda s: (s.lower(), s.upper(), s.title(), s.casefold()), texts, [final_sigma, ligature])


def test_unicode_classes_in_regexes():
    def find(text):
        return re.findall(r"\w+", text), re.findall(r"\d+", text), re.findall(r"(?a)\b\w+", text)

    expect(find, ["naïve café_1", "٣٤ ²³ Ⅷ ½", "e\u0301 中文 😀x", "é" * 40 + "1"])


def test_indexes_count_code_points():
    def index(text, at):
        return len(text), text[at:], text[:at], text[::-2], text.find("z", at), text[at]

    texts = ["abz", "é😀中z\u0301", "é" * 70 + "z"]
    expect(index, [(text, at) for text in texts for at in (0, 2, -1, -4, 65, 99, -99)])


def test_json_keys_escapes_and_surrogates():
    documents = [
        '{"a": 1, "b": 2, "a": 3}',
        r'{"\u0061": "\n\"\\\/\u00e9", "b": -0.0}',
        r'{"a": "\ud83d\ude00"}',
        '{"a": 1E2, "unread": 123456789012345678901234567890}',
        r'{"a": 1, "unread": "\ud800"}',
    ]
    rare = [r'{"a": "\ud800"}', '{"a": 123456789012345678901234567890}', '{"a": NaN}']
    expect(lambda text: (json.loads(text)["a"], list(json.loads(text))), documents, rare)


def test_invalid_json_in_a_field_that_is_never_read():
    def read(text):
        try:
            return json.loads(text)["a"]
        except json.JSONDecodeError:
            return "invalid"

    junk = ["01", "1.", "-", "[1,]", "{1: 2}", r'"\x"', r'"\u12"', '"\t"', "tru", "'b'", '"b', "[}", "1}"]
    expect(read, [f'{{"a": 1, "unread": {value}}}' for value in [*junk, "[]"]])


@pytest.mark.thorough
def test_a_set_is_iterated_in_cpythons_order_or_not_at_all():
    def show(items):
        return list(set(items)), str(set(items)), f"{frozenset(items)}"

    rows = [[], [8, 0, 16, -1], list(range(300, 0, -7)), [*"the quick brown fox", "é"], [0.5, 2, (1, "a")]]
    expect(show, rows, [{8, 0, 16}])
    expect(lambda a, b: (sorted(set(a) - set(b)), max(set(a) | set(b))), [([8, 0, 16], [8])])


def test_no_handler_catches_a_bail_out():
    def guarded(number):
        try:
            try:
                return 1 // number * number**2
            finally:
                number = 0
        except:  # noqa: E722
            return "caught"

    expect(guarded, [3, 0], [2**40])


def test_a_bail_out_after_a_yield_abandons_the_whole_call():
    def powers(base):
        yield base
        yield base**2

    expect(lambda base: list(powers(base)), [3], [2**40])
    expect(lambda base: next(powers(base)), [2**40])


def test_a_yielded_value_is_the_one_that_is_changed_later():
    def growing(count):
        seen = []
        for number in range(count):
            seen.append(number)
            yield seen

    check(
        lambda count: ([len(seen) for seen in list(growing(count))], [len(seen) for seen in growing(count)]),
        3,
    )


def defined(source):
    namespace = {"__name__": "job"}
    exec(source, namespace)
    return namespace


def test_native_code_changes_no_global():
    job = defined(
        "seen, total = [0], 0\n"
        "def function(n):\n"
        "    global total\n"
        "    if n == 1: seen.append(n)\n"
        "    if n == 2: total += n\n"
        "    return len(seen) + total"
    )
    expect(job["function"], [0], [1, 2])
    assert (job["seen"], job["total"]) == ([0], 0)


def test_a_shadowed_builtin_a_global_and_a_helper_are_read_afresh():
    job = defined("STEP = 1\ndef helper(n): return n + STEP\ndef function(s): return helper(len(s))")
    answers = []
    for change in (
        "",
        "STEP = 10",
        "STEP = 0.5",
        "def len(s): return 7",
        "def helper(n): return -n",
        "del len",
    ):
        exec(change, job)
        answers.append(check(job["function"], "abc")("abc"))
    assert answers == [4, 13, 3.5, 7.5, -7, -3]


def test_deep_recursion_is_left_to_cpython():
    def depth(n):
        try:
            return 0 if n == 0 else 1 + depth(n - 1)
        except RecursionError:
            return -1

    expect(depth, [0, 100], [10_000, -1])


def test_a_list_that_holds_itself_bails_out():
    def nest(is_circular):
        items = [[]]
        items.append(items if is_circular else [])
        return repr(items), items

    expect(nest, [False], [True])


def test_a_regex_that_backtracks():
    def find(text):
        found = re.match(r"(a|ab|b)*?(a+)+(c|ab)$", text), re.search(r"(\w+)\s(.*)\1", text)
        return [match and (match.span(), match.groups()) for match in found]

    expect(find, ["abababaac", "a" * 14 + "b", "a" * 12 + "!", "xabc, abc bc"], ["ab" * 20_000])


def test_a_full_arena_bails_out():
    expect(lambda n: (len("ab" * n), len([0] * n)), [0, 1000], [2**26, 2**40, 2**61, LARGEST])


def test_a_range_too_long_to_wait_for_is_left_to_cpython():
    expect(lambda n: reduce(xor, range(n)), [1000], [10**17])


def spin(number):
    while number:
        number = number % 7 + 1


def endless(which):
    match which:
        case 0:
            return spin(1)
        case 1:
            return max(cycle([which]))
        case 2:
            return any(repeat(which < 0))
        case 3:
            return min(count(which))
    return re.match(r"(a*)*b", "a" * 20 * which) is None


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer")
def test_ctrl_c_stops_an_endless_loop():
    compiled = Compiled(endless, 0)
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        for which in range(5):
            with pytest.raises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_VIRTUAL, 0.02)
                assert compiled(which) is not BAILED
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
