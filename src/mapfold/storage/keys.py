"""The canonical encoding of keys: equal keys get equal bytes, and bytes sort in key order.

`runtime.layout` defines strings, `None`, everyday numbers and tuples. This module adds the rest:

    long floor   a tag just outside the short ones, its size in 4 bytes (inverted if negative), its bytes
    inexact      after the double, one, then the continued fraction of what is above the floor
    bytes        as a string, under its own tag
    times        a tag per kind that Python can compare, then the microseconds as a floor
    frozenset    its size, then its elements in order, so that a subset comes first
    enum         its class's name, then its position in the class and its own name
    dataclass    its class's name, then the fields that it compares, as a tuple
"""

import math
import struct
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

from mapfold.errors import BadKeyError, brief
from mapfold.runtime.layout import (
    KEY_DATE,
    KEY_DATETIME,
    KEY_DURATION,
    KEY_END,
    KEY_FRACTION,
    KEY_INSTANT,
    KEY_NONE,
    KEY_TEXT,
    KEY_TUPLE,
    KEY_WHOLE,
    KEY_ZERO,
    NOT_TEXT,
)

_NOT_TEXT, _END, _TEXT, _NONE, _TUPLE, _WHOLE, _FRACTION = (
    bytes([tag]) for tag in (NOT_TEXT, KEY_END, KEY_TEXT, KEY_NONE, KEY_TUPLE, KEY_WHOLE, KEY_FRACTION)
)
_MINUS_INFINITY, _LONG_NEGATIVE, _LONG_POSITIVE, _INFINITY = (
    bytes([KEY_ZERO + step]) for step in (-11, -10, 9, 10)
)
_DATE, _DATETIME, _INSTANT, _DURATION = (
    bytes([tag]) for tag in (KEY_DATE, KEY_DATETIME, KEY_INSTANT, KEY_DURATION)
)
_COMPLEX, _BYTES = (bytes([KEY_DATE + step]) for step in (-2, -1))
_TIME, _ZONED_TIME = (bytes([KEY_INSTANT + step]) for step in (1, 2))
_ENUM = bytes([KEY_DURATION + 1])
_FROZENSET, _DATACLASS = (bytes([KEY_TUPLE + step]) for step in (1, 2))

# Past this, the digits of a Decimal such as 1E+999999999 would take hours to write out.
_MAX_DECIMAL_EXPONENT = 10_000

# How deep tuples, frozensets and dataclasses may be nested in a key.
DEEPEST_KEY = 100

Encoder = Callable[[Any], bytes]

# Types that hold no other keys, so that an instance is legal if an equal key is. Grows as types are met.
SCALAR_KEY_TYPES: set[type] = {str, int, float, bool, bytes, type(None)}

_classes_by_name: ContextVar[dict[str, type] | None] = ContextVar("classes_by_name", default=None)


def encode_key(key: object) -> bytes:
    """The bytes that stand for `key`.

    >>> encode_key(1) == encode_key(1.0) < encode_key(1.5) < encode_key((0,))
    True
    """
    if type(key) is str:
        return key.encode("utf-8", "surrogatepass")
    element = encode_element(key)
    return str.encode(key, "utf-8", "surrogatepass") if isinstance(key, str) else _NOT_TEXT + element


def check_key(key: Any, depth: int = 1) -> None:
    """Refuse an illegal key that a dict would take for an equal, legal one. It is cheaper than encoding."""
    if type(key) is tuple or _ENCODERS.get(type(key)) is _tuple:
        parts = key
    elif _ENCODERS.get(type(key)) is _dataclass:
        parts = _compared_fields(key)
    else:
        encode_element(key)
        return
    for part in parts:
        if type(part) not in SCALAR_KEY_TYPES:
            if depth > DEEPEST_KEY:
                raise _too_deep()
            check_key(part, depth + 1)


@contextmanager
def noting_classes(enabled: bool) -> Iterator[dict[str, type]]:
    """Collect the enums and dataclasses in encoded keys, and refuse two that have the same name."""
    classes: dict[str, type] = {}
    token = _classes_by_name.set(classes if enabled else None)
    try:
        yield classes
    finally:
        _classes_by_name.reset(token)


def note_class(classes: dict[str, type], name: str, kind: type) -> None:
    if classes.setdefault(name, kind) is not kind:
        raise BadKeyError(f"keys of two classes cannot be ordered, because they have the same name: {name}")


def encode_element(key: Any) -> bytes:
    """The key as it is inside a tuple. No element begins with another."""
    try:
        element = _element(key)
    except RecursionError:
        if _is_too_deep(key):
            raise _too_deep() from None
        raise
    # Each level adds two bytes or more.
    if len(element) > 2 * DEEPEST_KEY and _is_too_deep(key):
        raise _too_deep()
    return element


def _is_too_deep(key: Any) -> bool:
    level = [key]
    for _ in range(DEEPEST_KEY + 1):
        holders = [
            _compared_fields(part) if _ENCODERS.get(type(part)) is _dataclass else part
            for part in level
            if _ENCODERS.get(type(part)) in (_tuple, _frozenset, _dataclass)
        ]
        if not holders:
            return False
        level = [part for holder in holders for part in holder]
    return True


def _too_deep() -> BadKeyError:
    return BadKeyError(f"a key is nested more deeply than the limit of {DEEPEST_KEY} levels")


def _element(key: Any) -> bytes:
    kind = type(key)
    encode = _ENCODERS.get(kind)
    if encode is None:
        encode = _ENCODERS[kind] = _encoder_for(kind, key)
        if encode not in (_tuple, _frozenset, _dataclass):
            SCALAR_KEY_TYPES.add(kind)
    return encode(key)


def _terminated(data: bytes) -> bytes:
    return bytes.replace(data, b"\0", b"\0\xff") + b"\0\0"


def _text(key: str) -> bytes:
    return _TEXT + _terminated(str.encode(key, "utf-8", "surrogatepass"))


def _bytes(key: bytes) -> bytes:
    return _BYTES + _terminated(key)


def _floor(number: int) -> bytes:
    if number >= 0:
        size = (number.bit_length() + 7) // 8
        if size <= 8:
            return ((KEY_ZERO + size) << 8 * size | number).to_bytes(size + 1)
        return _LONG_POSITIVE + size.to_bytes(4) + number.to_bytes(size)
    size = ((~number).bit_length() + 7) // 8
    tag = bytes([KEY_ZERO - 1 - size]) if size <= 8 else _LONG_NEGATIVE + (size ^ 0xFFFFFFFF).to_bytes(4)
    return tag + (number + (1 << 8 * size)).to_bytes(size)


def _integer(key: Any) -> bytes:
    return _floor(key.__index__()) + _WHOLE


def _double(number: float) -> bytes:
    bits = int.from_bytes(struct.pack(">d", number))
    return (bits ^ (1 << 64) - 1 if bits >> 63 else bits | 1 << 63).to_bytes(8)


def _real(key: Any) -> bytes:
    try:
        numerator, denominator = key.as_integer_ratio()
    except OverflowError:
        return _INFINITY if key > 0 else _MINUS_INFINITY
    except ValueError:
        raise BadKeyError("NaN cannot be a key or part of one, because it does not equal itself") from None
    floor, remainder = divmod(numerator, denominator)
    if not remainder:
        return _floor(floor) + _WHOLE
    try:
        below = numerator / denominator
    except OverflowError:
        below = sys.float_info.max if floor > 0 else -sys.float_info.max
    top, bottom = below.as_integer_ratio()
    excess = top * denominator - numerator * bottom
    if excess > 0:
        below = math.nextafter(below, -math.inf)
    tail = b"\1" + _continued_fraction(remainder, denominator) if excess else b"\0"
    return _floor(floor) + _FRACTION + _double(below) + tail


def _continued_fraction(numerator: int, denominator: int) -> bytes:
    # A larger term makes the number smaller and larger by turns, and a missing term is an infinite one.
    terms, sign = [], -1
    while numerator:
        term, remainder = divmod(denominator, numerator)
        terms.append(_floor(sign * term))
        numerator, denominator, sign = remainder, numerator, -sign
    return b"".join(terms) + (_INFINITY if sign > 0 else _MINUS_INFINITY)


def _decimal(key: Any) -> bytes:
    if key.is_finite() and key and abs(key.adjusted()) > _MAX_DECIMAL_EXPONENT:
        raise BadKeyError(f"{brief(key)} cannot be a key: its exponent is past {_MAX_DECIMAL_EXPONENT}")
    return _real(key)


def _complex(key: complex) -> bytes:
    return _COMPLEX + _real(key.real) + _real(key.imag) if key.imag else _real(key.real)


def _tuple(key: Iterable[object]) -> bytes:
    return _TUPLE + b"".join(map(_element, key)) + _END


def _frozenset(key: frozenset[object]) -> bytes:
    return _FROZENSET + _floor(len(key)) + b"".join(sorted(map(_element, key)))


def _microseconds(span: Any) -> int:
    return int((span.days * 86_400 + span.seconds) * 1_000_000 + span.microseconds) if span else 0


def _since_midnight(key: Any) -> int:
    return int(((key.hour * 60 + key.minute) * 60 + key.second) * 1_000_000 + key.microsecond)


def _duration(key: Any) -> bytes:
    return _DURATION + _floor(_microseconds(key)) + _floor(getattr(key, "nanoseconds", 0))


def _date(key: Any) -> bytes:
    return _DATE + _floor(key.toordinal())


def _time(key: Any) -> bytes:
    offset = key.utcoffset()
    return (_TIME if offset is None else _ZONED_TIME) + _floor(_since_midnight(key) - _microseconds(offset))


def _datetime(key: Any) -> bytes:
    local = key.toordinal() * 86_400_000_000 + _since_midnight(key)
    finer = _floor(getattr(key, "nanosecond", 0))
    if key.utcoffset() is None:
        return _DATETIME + _floor(local) + finer
    # While clocks change, Python ignores `fold` within a zone and finds no equal in any other zone.
    offset = key.replace(fold=0).utcoffset()
    zone = "" if offset == key.replace(fold=1).utcoffset() else str(key.tzinfo)
    return _INSTANT + _floor(local - _microseconds(offset)) + finer + _text(zone)


def _class_name(key: object) -> bytes:
    name = f"{type(key).__module__}.{type(key).__qualname__}"
    if (classes := _classes_by_name.get()) is not None:
        note_class(classes, name, type(key))
    return _text(name)


def _enum(key: Any) -> bytes:
    return _ENUM + _class_name(key) + _floor(type(key)._member_names_.index(key.name)) + _text(key.name)


def _flag(key: Any) -> bytes:
    return _ENUM + _class_name(key) + _floor(key.value)


@cache
def _compared_names(kind: type) -> list[str]:
    return [field.name for field in sys.modules["dataclasses"].fields(kind) if field.compare]


def _compared_fields(key: object) -> list[Any]:
    kind: type = type(key)
    return [getattr(key, name) for name in _compared_names(kind)]


def _dataclass(key: Any) -> bytes:
    return _DATACLASS + _class_name(key) + _tuple(_compared_fields(key))


_ENCODERS: dict[type, Encoder] = {
    str: _text,
    int: _integer,
    bool: _integer,
    float: _real,
    tuple: _tuple,
    type(None): lambda key: _NONE,
}

# By name, so that no module is imported for it. The first base that fits decides.
_BASES: list[tuple[str, str, Encoder]] = [
    ("builtins", "str", _text),
    ("builtins", "int", _integer),
    ("builtins", "float", _real),
    ("builtins", "complex", _complex),
    ("builtins", "bytes", _bytes),
    ("builtins", "tuple", _tuple),
    ("builtins", "frozenset", _frozenset),
    ("decimal", "Decimal", _decimal),
    ("fractions", "Fraction", _real),
    ("datetime", "datetime", _datetime),
    ("datetime", "date", _date),
    ("datetime", "time", _time),
    ("datetime", "timedelta", _duration),
    ("enum", "Flag", _flag),
    ("enum", "Enum", _enum),
    ("numpy", "integer", _integer),
    ("numpy", "floating", _real),
]

# Their subclasses define `==` again, with the base's meaning.
_FAITHFUL_LIBRARIES = ("numpy", "pandas")
_GENERATED_BY_DATACLASS = "__create_fn__."


def _encoder_for(kind: type, key: object) -> Encoder:
    reason = (
        "use None, numbers, strings, bytes, dates, times, enums, or tuples, frozensets and frozen dataclasses"
    )
    for module, name, encode in _BASES:
        base = getattr(sys.modules.get(module), name, None)
        if base is not None and issubclass(kind, base):
            if kind.__eq__ is base.__eq__ or kind.__module__.partition(".")[0] in _FAITHFUL_LIBRARIES:
                return encode
            reason = "its class defines its own __eq__"
            break
    else:
        options = getattr(kind, "__dataclass_params__", None)
        if options is not None and options.frozen and options.eq:
            code = getattr(kind.__eq__, "__code__", None)
            if code is not None and code.co_qualname.startswith(_GENERATED_BY_DATACLASS):
                return _dataclass
            reason = "its class defines its own __eq__"
    raise BadKeyError(f"{brief(key)}, of type {kind.__name__}, cannot be a key or part of one: {reason}")
