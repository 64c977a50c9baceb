"""Reading a format spec: while compiling if it is a constant, and by the same code at run time if not."""

from dataclasses import dataclass

from mapfold.runtime.intrinsics import is_constant
from mapfold.runtime.markers import folded, outlined

UNSUPPORTED = "?"


@dataclass(frozen=True)
class Spec:
    """The parts of a spec. Those left out are empty, and a precision left out is -1."""

    fill: str
    align: str
    sign: str
    is_alternate: bool
    is_zero_padded: bool
    width: int
    grouping: str
    precision: int
    kind: str


def parse_spec(spec: str) -> Spec:
    return _parse_constant(spec) if is_constant(spec) else _parse(spec)


@folded
def _parse_constant(spec: str) -> Spec:
    return _parse(spec)


@outlined
def _parse(spec: str) -> Spec:
    fill, rest = (spec[:1], spec[1:]) if _take(spec[1:], "<>=^")[0] else ("", spec)
    align, rest = _take(rest, "<>=^")
    sign, rest = _take(rest, "+- ")
    alternate, rest = _take(rest, "#")
    zero, rest = _take(rest, "0")
    width, rest = _take_number(rest)
    grouping, rest = _take(rest, ",_")
    point, rest = _take(rest, ".")
    precision, rest = _take_number(rest) if point else (-1, rest)
    kind = UNSUPPORTED if len(rest) > 1 or (point and precision < 0) else rest
    is_zero_padded = zero != "" and not fill
    fill = fill or zero or " "
    return Spec(fill, align, sign, alternate != "", is_zero_padded, width, grouping, precision, kind)


@outlined
def _take(text: str, choices: str) -> tuple[str, str]:
    return (text[:1], text[1:]) if text[:1] in choices else ("", text)


@outlined
def _take_number(text: str) -> tuple[int, str]:
    """-1 if there is none. Digits past a sensible count are left over."""
    count = len(text[:6]) - len(text[:6].lstrip("0123456789"))
    return int(text[:count]) if count else -1, text[count:]
