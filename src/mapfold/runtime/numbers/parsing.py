"""Text to numbers, as `int` and `float` read it. Junk raises `ValueError`."""

import math

from mapfold.runtime.intrinsics import (
    Address,
    allocate,
    bail,
    external,
    float_from_bits,
    leading_zeros,
    load_i64,
    load_u8,
    low_bits,
    multiply_high,
    null_address,
    select,
    shift_left,
    shift_right,
    store_u8,
    text_address,
    text_size,
    to_float,
    trailing_zeros,
    unsigned_less,
    wrap,
)
from mapfold.runtime.markers import outlined, unchecked
from mapfold.runtime.numbers.powers import (
    EXPONENT_BIAS,
    FRACTION_BITS,
    MAX_EXACT_INT,
    MAX_FLOAT_POWER,
    MAX_INT_POWER,
    MAX_LEADING_POWER,
    float_power_of_ten,
    int_power_of_ten,
    leading_power_of_ten,
)
from mapfold.runtime.text.unicode import decimal_value, decode, is_space, within

_EACH_BYTE = 0x0101010101010101
ZEROS = ord("0") * _EACH_BYTE
_HIGH_BITS = wrap(0x80 * _EACH_BYTE)
_LOWER_CASE = 0x20 * _EACH_BYTE

_PLUS, _MINUS, _POINT, _UNDERSCORE, _ZERO, _NINE, _SPACE = b"+-._09 "
_A, _B, _E, _O, _X, _Z = b"abeoxz"
_INF, _INFINITY, _NAN = (int.from_bytes(name, "little") for name in (b"inf", b"infinity", b"nan"))

# Longer numbers meet limits of CPython's own, which raise.
_LONGEST_NUMBER = 600
_MOST_DIGITS = 19  # that an unsigned word holds


@unchecked
def last_digits(address: Address, size: int) -> int:
    """One to eight bytes, each less "0", moved to the top of a word so that zeros lead."""
    return shift_left(load_i64(address) ^ ZEROS, 64 - size * 8)


@unchecked
def non_digits(digits: int) -> int:
    """The high bit of each byte above 9. Only the lowest one that is set can be trusted."""
    return (wrap(digits + 0x76 * _EACH_BYTE) | digits) & _HIGH_BITS


@unchecked
def combined_digits(digits: int) -> int:
    """The number that eight digits make: neighbours join into twos, then fours, then one."""
    twos = shift_right(wrap(digits * (10 << 8 | 1)), 8) & 0x00FF00FF00FF00FF
    fours = shift_right(wrap(twos * (100 << 16 | 1)), 16) & 0x0000FFFF0000FFFF
    return shift_right(wrap(fours * (10000 << 32 | 1)), 32)


@unchecked
def parse_int(text: str) -> int:
    size = text_size(text)
    if unsigned_less(size - 1, 8):
        digits = last_digits(text_address(text), size)
        if not non_digits(digits):
            return combined_digits(digits)
    return _parse_long_int(text_address(text), size)


@unchecked
def parse_float(text: str) -> float:
    size = text_size(text)
    if unsigned_less(size - 2, 7):
        digits = last_digits(text_address(text), size)
        point = trailing_zeros(non_digits(digits)) & 0x78  # in bits; 64 if there is none
        has_point = shift_right(digits, point & 63) & 0xFF == _POINT ^ _ZERO
        joined = shift_left(digits & low_bits(point), 8) | digits & ~low_bits(point + 8)
        digits = select(has_point, joined, digits)
        if not non_digits(digits):
            return to_float(combined_digits(digits)) / float_power_of_ten(
                select(has_point, 7 - (point >> 3), 0)
            )
    return _parse_long_float(text_address(text), size)


@outlined
@unchecked
def _read_digits(at: Address, end: Address, value: int) -> tuple[Address, int]:
    """Where a run of digits ends, and `value` with them appended, which wraps past 64 bits."""
    while True:
        count = trailing_zeros(non_digits(load_i64(at) ^ ZEROS)) >> 3
        count = select(count > end - at, end - at, count)
        if count:
            value = wrap(value * int_power_of_ten(count) + combined_digits(last_digits(at, count)))
        at += count
        if count < 8:
            return at, value


def _read_sign(at: Address, end: Address) -> tuple[Address, bool]:
    """Where the digits start, and whether the number is negative."""
    byte = load_u8(at) if at < end else 0
    return at + select((byte == _MINUS) | (byte == _PLUS), 1, 0), byte == _MINUS


@outlined
def _parse_long_int(address: Address, size: int) -> int:
    end = address + size
    start, is_negative = _read_sign(address, end)
    stop, value = _read_digits(start, end, 0)
    if stop == end and within(end - start, 1, MAX_INT_POWER):
        return -value if is_negative else value
    return parse_int_in_base(address, size, 10)


@outlined
def parse_int_in_base(address: Address, size: int, base: int) -> int:
    """For a base from 2 to 36."""
    start, end = _normalize(address, size)
    at, is_negative = _read_sign(start, end)
    needs_digit = True
    allows_underscore = False
    prefix = _X if base == 16 else _O if base == 8 else _B if base == 2 else 0
    if load_u8(at) == _ZERO and load_u8(at + 1) | 0x20 == prefix:
        at += 2
        allows_underscore = True
    value = 0
    while at < end:
        byte = load_u8(at)
        if byte == _UNDERSCORE and allows_underscore:
            needs_digit = True
        else:
            letter = byte | 0x20
            digit = byte - _ZERO if _is_digit(byte) else letter - _A + 10 if within(letter, _A, _Z) else base
            if digit >= base:
                raise ValueError
            value = value * base + digit
            needs_digit = False
        allows_underscore = not needs_digit
        at += 1
    if needs_digit:
        raise ValueError
    return -value if is_negative else value


def _is_digit(byte: int) -> bool:
    return within(byte, _ZERO, _NINE)


@outlined
@unchecked
def _normalize(address: Address, size: int) -> tuple[Address, Address]:
    """The bounds of a copy with ASCII digits, no white space around it, and a zero byte after it."""
    if size > _LONGEST_NUMBER:
        bail()
    start = end = allocate(size + 1)
    offset = 0
    while offset < size:
        code, width = decode(address + offset)
        if code >= 0x80:
            code = _SPACE if is_space(code) else _ZERO + decimal_value(code)  # junk becomes "/"
        store_u8(end, _SPACE if within(code, 0x09, 0x0D) else code)
        end += 1
        offset += width
    while start < end and load_u8(start) == _SPACE:
        start += 1
    while start < end and load_u8(end - 1) == _SPACE:
        end -= 1
    store_u8(end, 0)
    return start, end


@outlined
@unchecked
def _read_decimal(address: Address, end: Address) -> tuple[bool, float]:
    """Whether the text is a plain decimal, and its value: NaN if that needs long arithmetic."""
    start, is_negative = _read_sign(address, end)
    at, digits = _read_digits(start, end, 0)
    count = at - start
    exponent = 0
    if at < end and load_u8(at) == _POINT:
        start = at + 1
        at, digits = _read_digits(start, end, digits)
        count += at - start
        exponent = start - at
    if at < end and load_u8(at) | 0x20 == _E:
        start, is_small = _read_sign(at + 1, end)
        at, power = _read_digits(start, end, 0)
        if at == start:
            return False, 0.0
        exponent = MAX_EXACT_INT if at - start > 8 else exponent - power if is_small else exponent + power
    if at != end or count == 0:
        return False, 0.0
    value = _scale(digits, exponent) if count <= _MOST_DIGITS else math.nan
    return True, -value if is_negative else value


@unchecked
def _scale(digits: int, exponent: int) -> float:
    """The double nearest to unsigned `digits * 10 ** exponent`, or NaN if in doubt."""
    if unsigned_less(digits, MAX_EXACT_INT) and within(exponent, -MAX_FLOAT_POWER, MAX_FLOAT_POWER):
        if exponent < 0:  # both operands are exact, so there is only one rounding
            return to_float(digits) / float_power_of_ten(-exponent)
        return to_float(digits) * float_power_of_ten(exponent)
    if digits == 0 or not within(exponent, -MAX_LEADING_POWER, MAX_LEADING_POWER):
        return math.nan
    # Eisel and Lemire's way: this product is short by less than 2, which matters only next to a half.
    power, scale = leading_power_of_ten(exponent)
    product = multiply_high(shift_left(digits, leading_zeros(digits)), power)
    dropped = 63 - FRACTION_BITS - leading_zeros(product)
    past_half = (product & low_bits(dropped)) - (1 << (dropped - 1))
    if within(past_half, -1, 0):
        return math.nan
    scale += 64 - leading_zeros(digits) + dropped
    significand = shift_right(product, dropped) + (past_half > 0)
    return to_float(significand) * float_from_bits((scale + EXPONENT_BIAS) << FRACTION_BITS)


@outlined
@unchecked
def _parse_long_float(address: Address, size: int) -> float:
    is_decimal, value = _read_decimal(address, address + size)
    if is_decimal and value == value:
        return value
    start, end = _normalize(address, size)
    if not is_decimal:
        end = _drop_underscores(start, end)
        if not _read_decimal(start, end)[0] and not _is_named_float(start, end):
            raise ValueError
    return string_to_double(start, null_address(), null_address())


@unchecked
def _drop_underscores(start: Address, end: Address) -> Address:
    """Remove, in place, those that stand between digits. Returns the new end."""
    at = kept = start
    previous = 0
    while at < end:
        byte = load_u8(at)
        at += 1
        if not (byte == _UNDERSCORE and _is_digit(previous) and _is_digit(load_u8(at))):
            store_u8(kept, byte)
            kept += 1
        previous = byte
    store_u8(kept, 0)
    return kept


@unchecked
def _is_named_float(address: Address, end: Address) -> bool:
    start = _read_sign(address, end)[0]
    name = (load_i64(start) | _LOWER_CASE) & low_bits((end - start) * 8)
    return end - start <= 8 and (name == _INF or name == _INFINITY or name == _NAN)


@external("PyOS_string_to_double", "double", "ptr", "ptr", "ptr")
def string_to_double(text: Address, end: Address, overflow_error: Address) -> float:
    """The text must be a valid float that ends in a zero byte."""
    raise NotImplementedError
