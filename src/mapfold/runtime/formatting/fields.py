"""`format`, and so the fields of f-strings. A constant spec leaves only its own branches to compile."""

from typing import Any

from mapfold.runtime.formatting.representation import checked_text, prints_as_repr, to_text
from mapfold.runtime.formatting.specs import Spec, parse_spec
from mapfold.runtime.intrinsics import (
    allocate,
    bail,
    float_bits,
    load_u8,
    make_text,
    store_u8,
    text_address,
    text_size,
    to_float,
)
from mapfold.runtime.markers import by_case, outlined, replaces, unchecked
from mapfold.runtime.numbers.powers import int_power_of_ten
from mapfold.runtime.numbers.printing import (
    ADD_POINT_ZERO,
    ALTERNATE,
    NUMBER_ROOM,
    float_text,
    float_text_as,
    int_text,
    int_text_in_base,
    write_digits,
    write_int,
)
from mapfold.runtime.numbers.rounding import scale_to_nearest
from mapfold.runtime.text.builder import TextBuilder, concatenate
from mapfold.runtime.text.operators import length
from mapfold.runtime.text.padding import pad
from mapfold.runtime.text.stripping import lstrip
from mapfold.runtime.text.views import clamped_offset, piece, require_int, require_text

_POINT, _FIXED, _GENERAL, _REPR = b".fgr"
_DEFAULT_PRECISION = 6
_MOST_FAST_PLACES = 16


@replaces(format)
@by_case
def format_value(value: Any, format_spec: str = "", /) -> str:
    require_text(format_spec)
    kind = type(value)
    if kind is str or kind is int or kind is bool or kind is float:
        if text_size(format_spec) == 0:
            return to_text(value)
        if kind is str:
            return format_text(value, parse_spec(format_spec))
        if kind is float:
            return format_float(value, parse_spec(format_spec))
        return format_int(require_int(value), parse_spec(format_spec))
    if prints_as_repr(value):
        return _format_object(value, format_spec)
    return checked_text(value.__format__(format_spec))


@replaces(object.__format__)
def _format_object(value: Any, format_spec: str, /) -> str:
    require_text(format_spec)
    if text_size(format_spec):
        bail()
    return to_text(value)


def format_text(text: str, spec: Spec) -> str:
    if spec.kind not in ("", "s") or spec.sign or spec.is_alternate or spec.grouping or spec.align == "=":
        bail()
    if spec.precision >= 0:
        text = piece(text, 0, clamped_offset(text, spec.precision, 0))
    return _align(text, spec.fill, spec.align or "<", spec.width)


def _align(text: str, fill: str, align: str, width: int) -> str:
    if width <= 0:
        return text
    missing = width - length(text)
    before = 0 if align == "<" else missing // 2 if align == "^" else missing
    return pad(text, fill, before, missing - before)


def format_int(value: int, spec: Spec) -> str:
    kind = spec.kind
    if kind and kind in "eEfFgG%":
        return format_float(to_float(value), spec)
    if spec.precision >= 0 or kind not in "dxXob":
        bail()
    magnitude = -value if value < 0 else value
    if kind in "d":
        return _finish_number(value < 0, "", int_text(magnitude), spec)
    if spec.grouping:
        bail("grouping is compiled only for decimal numbers")
    digits = int_text_in_base(magnitude, 1 if kind == "b" else 3 if kind == "o" else 4, kind == "X")
    return _finish_number(value < 0, "0" + kind if spec.is_alternate else "", digits, spec)


def format_float(value: float, spec: Spec) -> str:
    kind = spec.kind
    if kind not in "eEfFgG%":
        bail()
    is_negative = float_bits(value) < 0 and value == value
    magnitude = -value if is_negative else value
    flags = ALTERNATE if spec.is_alternate else 0
    precision = spec.precision if spec.precision >= 0 else _DEFAULT_PRECISION
    if kind == "f":
        digits = _fixed_point(magnitude, precision, flags)
    elif kind == "%":
        digits = concatenate(_fixed_point(magnitude * 100.0, precision, flags), "%")
    elif kind:
        digits = float_text_as(magnitude, load_u8(text_address(kind)), precision, flags)
    elif spec.precision >= 0:
        digits = float_text_as(magnitude, _GENERAL, precision, flags | ADD_POINT_ZERO)
    else:
        digits = (
            float_text_as(magnitude, _REPR, 0, flags | ADD_POINT_ZERO) if flags else float_text(magnitude)
        )
    return _finish_number(is_negative, "", digits, spec)


@outlined
@unchecked
def _fixed_point(magnitude: float, places: int, flags: int) -> str:
    scaled = scale_to_nearest(magnitude, places) if places <= _MOST_FAST_PLACES and not flags else -1
    if scaled < 0:
        return float_text_as(magnitude, _FIXED, places, flags)
    unit = int_power_of_ten(places)
    start = allocate(2 * NUMBER_ROOM)
    end = write_int(start, scaled // unit)
    if places:
        store_u8(end, _POINT)
        end = write_digits(end + 1, scaled % unit, places)
    return make_text(start, end - start, True)


def _finish_number(is_negative: bool, base_prefix: str, digits: str, spec: Spec) -> str:
    prefix = "-" if is_negative else "" if spec.sign == "-" else spec.sign
    if base_prefix:
        prefix = concatenate(prefix, base_prefix)
    if spec.grouping:
        digits = _group(digits, spec.grouping)
    align = spec.align or ("=" if spec.is_zero_padded else ">")
    if align != "=":
        return _align(_prefixed(prefix, digits), spec.fill, align, spec.width)
    if spec.grouping and spec.fill == "0":
        bail("grouping is not compiled together with zero padding")
    return _prefixed(prefix, _align(digits, spec.fill, ">", spec.width - text_size(prefix)))


@outlined
def _prefixed(prefix: str, digits: str) -> str:
    return concatenate(prefix, digits) if text_size(prefix) else digits


@outlined
@unchecked
def _group(number: str, separator: str) -> str:
    whole_size = text_size(number) - text_size(lstrip(number, "0123456789"))
    builder = TextBuilder()
    start, stop = 0, (whole_size + 2) % 3 + 1
    while stop < whole_size:
        builder.append(concatenate(piece(number, start, stop), separator))
        start, stop = stop, stop + 3
    builder.append(piece(number, start, text_size(number)))
    return builder.finish()


@replaces(hex)
def hexadecimal(number: int, /) -> str:
    return format_int(require_int(number), parse_spec("#x"))


@replaces(oct)
def octal(number: int, /) -> str:
    return format_int(require_int(number), parse_spec("#o"))


@replaces(bin)
def binary(number: int, /) -> str:
    return format_int(require_int(number), parse_spec("#b"))
