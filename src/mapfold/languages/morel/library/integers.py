"""`Int`, of 32 bits with a sign, and `Word`, of 64 without."""

import re

from mapfold.languages.morel.library.catalog import Inline, Members, comparisons
from mapfold.languages.morel.library.scanning import Parsed, optional, scan_type, scanned
from mapfold.languages.morel.library.values import checked, compare, fail, wrap

Radix = tuple[int]

_BASES = (2, 8, 10, 16)
_DIGITS = ("[01]+", "[0-7]+", "[0-9]+", "[0-9a-fA-F]+")
_ALL_ONES = (1 << 64) - 1
_DECIMAL = re.compile(r"[ \t-\r]*([~+-]?)0*([0-9]+)")


def int_text(number: int) -> str:
    return str(number) if number >= 0 else "~" + str(-number)


def _in_radix(radix: Radix, number: int) -> str:
    return "~" * (number < 0) + format(abs(number), "bodX"[radix[0]])


def _signed_number(found: re.Match[str] | None, base: int) -> Parsed:
    if found is None:
        return None
    size = int(found[2][:70], base)
    return checked(size if found[1] in ("", "+") else -size), found.end()


def _parse_int(radix: Radix, text: str) -> Parsed:
    prefix = "(?:0[xX])?" if radix[0] == 3 else ""
    pattern = rf"[ \t-\r]*([~+-]?){prefix}0*({_DIGITS[radix[0]]})"
    return _signed_number(re.match(pattern, text), _BASES[radix[0]])


def _parse_word(radix: Radix, text: str) -> Parsed:
    prefix = "(?:0w?[xX])?" if radix[0] == 3 else "(?:0w)?"
    found = re.match(rf"[ \t-\r]*{prefix}0*({_DIGITS[radix[0]]})", text)
    if found is None:
        return None
    number = int(found[1][:70], _BASES[radix[0]])
    return number if number <= _ALL_ONES else fail("Overflow"), found.end()


def _quotient(dividend: int, divisor: int) -> int:
    size = abs(dividend) // abs(divisor)
    return wrap(size if (dividend < 0) == (divisor < 0) else -size)


def _remainder(dividend: int, divisor: int) -> int:
    size = abs(dividend) % abs(divisor)
    return -size if dividend < 0 else size


def _sign(number: int) -> int:
    return 1 if number > 0 else -1 if number < 0 else 0


def _signed(word: int) -> int:
    return word - (word >> 63 << 64)


def _wrapping(code: str) -> Inline:
    # CPython compares ints below 2**30 at once, and masking would make larger ones.
    return Inline(f"_ if -0x3FFFFFFF <= (_ := {code}) <= 0x3FFFFFFF else wrap(_)")


def _shared(of: str) -> Members:
    return {
        **comparisons(of),
        "compare": (f"{of} * {of} -> order", compare),
        "fmt": (f"radix -> {of} -> string", _in_radix),
        "max": (f"{of} * {of} -> {of}", Inline("max({0}, {1})")),
        "min": (f"{of} * {of} -> {of}", Inline("min({0}, {1})")),
        "mod": (f"{of} * {of} -> {of}", Inline("{0} % {1}")),
    }


_TWO_WORDS = "word * word -> word"

STRUCTURES: dict[str, Members] = {
    "Int": {
        **_shared("int"),
        **{name: ("int * int -> int", _wrapping(f"{{0}} {name} {{1}}")) for name in "+-*"},
        **{name: ("int -> int", Inline("{0}")) for name in ("fromInt", "fromLarge", "toInt", "toLarge")},
        "~": ("int -> int", _wrapping("-{0}")),
        "abs": ("int -> int", Inline("checked(abs({0}))")),
        "div": ("int * int -> int", _wrapping("{0} // {1}")),
        "fromString": ("string -> int option", lambda s: optional(_signed_number(_DECIMAL.match(s), 10))),
        "maxInt": ("int option", (1, 0x7FFFFFFF)),
        "minInt": ("int option", (1, -0x80000000)),
        "precision": ("int option", (1, 32)),
        "quot": ("int * int -> int", _quotient),
        "rem": ("int * int -> int", _remainder),
        "sameSign": ("int * int -> bool", lambda a, b: _sign(a) == _sign(b)),
        "scan": (
            f"radix -> {scan_type('int')}",
            lambda radix, reader, stream: scanned(lambda s: _parse_int(radix, s), reader, stream),
        ),
        "sign": ("int -> int", _sign),
        "toString": ("int -> string", int_text),
    },
    "Word": {
        **_shared("word"),
        **{name: (_TWO_WORDS, Inline(f"({{0}} {name} {{1}}) & {_ALL_ONES}")) for name in "+-*"},
        **{
            name: ("word -> word", Inline("{0}"))
            for name in "fromLarge fromLargeWord toLarge toLargeWord toLargeWordX toLargeX".split()
        },
        **{name: ("int -> word", Inline(f"{{0}} & {_ALL_ONES}")) for name in ("fromInt", "fromLargeInt")},
        **{name: ("word -> int", checked) for name in ("toInt", "toLargeInt")},
        **{name: ("word -> int", lambda word: checked(_signed(word))) for name in ("toIntX", "toLargeIntX")},
        "~": ("word -> word", Inline(f"-{{0}} & {_ALL_ONES}")),
        "<<": (_TWO_WORDS, lambda word, count: word << min(count, 64) & _ALL_ONES),
        ">>": (_TWO_WORDS, lambda word, count: word >> min(count, 64)),
        "~>>": (_TWO_WORDS, lambda word, count: _signed(word) >> min(count, 64) & _ALL_ONES),
        "andb": (_TWO_WORDS, Inline("{0} & {1}")),
        "div": (_TWO_WORDS, Inline("{0} // {1}")),
        "fromString": ("string -> word option", lambda text: optional(_parse_word((3,), text))),
        "notb": ("word -> word", Inline(f"{{0}} ^ {_ALL_ONES}")),
        "orb": (_TWO_WORDS, Inline("{0} | {1}")),
        "scan": (
            f"radix -> {scan_type('word')}",
            lambda radix, reader, stream: scanned(lambda s: _parse_word(radix, s), reader, stream),
        ),
        "toString": ("word -> string", lambda word: f"{word:X}"),
        "wordSize": ("int", 64),
        "xorb": (_TWO_WORDS, Inline("{0} ^ {1}")),
    },
}
