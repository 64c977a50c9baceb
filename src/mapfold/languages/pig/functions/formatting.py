"""SPRINTF. The format is taken apart while planning, so each specifier compiles to its own code."""

import math
import re
from decimal import ROUND_HALF_UP, Decimal, localcontext

from mapfold.errors import UsageError
from mapfold.languages.pig.functions.signatures import Invocation
from mapfold.languages.pig.printing import text_of
from mapfold.languages.pig.schemas import BIGDECIMAL, BIGINTEGER, BOOLEAN, CHARARRAY, DOUBLE, FLOAT, INT, LONG
from mapfold.languages.pig.terms import Term, applied, constant
from mapfold.languages.relational.library.maths import round_half_up
from mapfold.languages.relational.library.numbers import double_text
from mapfold.languages.scripts import unsupported
from mapfold.plan.chains import row_logic

_SPECIFIER = re.compile(r"%(?:(\d+)\$)?([-+ 0,(]*)(\d*)(?:\.(\d+))?(.?)")
_TAKES = {
    "d": (INT, LONG, BIGINTEGER),
    "x": (INT, LONG),
    "o": (INT, LONG),
    "f": (FLOAT, DOUBLE, BIGDECIMAL),
    "e": (FLOAT, DOUBLE, BIGDECIMAL),
    "b": (BOOLEAN,),
}
_EXACT_DIGITS = 15


@row_logic
def concatenated(*texts: str) -> str:
    return "".join(texts)


@row_logic
def _padded(text: str, flags: str, width: int) -> str:
    return text.ljust(width) if "-" in flags else text.rjust(width)


@row_logic
def _cut(text: str, size: int) -> str:
    return text[:size]


@row_logic
def _signed(digits: str, is_negative: bool, flags: str, width: int) -> str:
    if is_negative:
        before, after = ("(", ")") if "(" in flags else ("-", "")
    else:
        before, after = "+" if "+" in flags else " " if " " in flags else "", ""
    return before + (digits.rjust(width - len(before) - len(after), "0") if "0" in flags else digits) + after


@row_logic
def _whole(number: int, spec: str, bits: int, flags: str, width: int) -> str:
    if number < 0 and spec in ("x", "o"):
        number += 1 << bits
    return _signed(format(abs(number), spec), number < 0, flags, width)


def _exactly(number: float | Decimal, spec: str) -> str:
    with localcontext(rounding=ROUND_HALF_UP):
        text = format(Decimal(str(number)).copy_abs() or 0.0, spec)
    return re.sub(r"(?<=e[-+])(?=\d$)", "0", text)


@row_logic
def _fractional(number: float, spec: str, places: int, flags: str, width: int) -> str:
    """Java rounds the digits that a double prints with, and not its exact value."""
    if not math.isfinite(number):
        return double_text(number)
    if spec.endswith("f") and isinstance(number, float) and abs(number) < 10.0 ** (_EXACT_DIGITS - places):
        digits = format(round_half_up(abs(number), places), spec)
    else:
        digits = _exactly(number, spec)
    return _signed(digits, math.copysign(1.0, number) < 0, flags, width)


@row_logic
def _unless_any_null(text: str, *arguments: object) -> str:
    return text


def sprintf(call: Invocation) -> Term:
    if not call.arguments or call.arguments[0].type != CHARARRAY:
        raise UsageError("SPRINTF takes a chararray format, and then its values")
    template, *values = call.arguments
    text: str = call.constant(template, "format")
    pieces, position, used = [], 0, 0
    for specifier in _SPECIFIER.finditer(text):
        pieces.append(constant(text[position : specifier.start()]))
        position = specifier.end()
        if specifier[0] in ("%%", "%n"):
            pieces.append(constant("%" if specifier[0] == "%%" else "\n"))
            continue
        used += specifier[1] is None
        index = int(specifier[1] or used)
        if not 0 < index <= len(values):
            raise UsageError(f"SPRINTF has no value for {specifier[0]}")
        pieces.append(_formatted(specifier, values[index - 1]))
    whole = applied(concatenated, CHARARRAY, *pieces, constant(text[position:]))
    return applied(_unless_any_null, CHARARRAY, whole, *values)


def _formatted(specifier: re.Match[str], value: Term) -> Term:
    _, flags, width, precision, letter = specifier.groups()
    kind, layout = letter.lower(), (constant(flags), constant(int(width or 0), INT))
    if kind != "s" and kind not in _TAKES:
        raise unsupported(f"{specifier[0]} in SPRINTF")
    if kind in _TAKES and value.type not in _TAKES[kind]:
        raise UsageError(f"{specifier[0]} cannot format {value.type}: cast it to {_TAKES[kind][0]}")
    grouping = "," * ("," in flags)
    if kind in "sb":
        text = (
            applied(_cut, CHARARRAY, text_of(value), constant(int(precision), INT))
            if precision
            else text_of(value)
        )
    elif kind in "dxo":
        text = applied(
            _whole, CHARARRAY, value, constant(grouping + kind), constant(value.type.held.bits, INT), *layout
        )
    else:
        places = int(precision or 6)
        spec = constant(f"{grouping}.{places}{kind}")
        text = applied(_fractional, CHARARRAY, value, spec, constant(places, INT), *layout)
    text = applied(str.upper, CHARARRAY, text) if letter.isupper() else text
    return applied(_padded, CHARARRAY, text, *layout)
