"""Numbers to text. The writers return where their text ends, and may scribble on the room after it."""

from mapfold.runtime.intrinsics import (
    Address,
    allocate,
    bail,
    copy_bytes,
    external,
    float_bits,
    load_u8,
    low_bits,
    make_text,
    multiply_high,
    null_address,
    select,
    shift_left,
    shift_right,
    store_i64,
    store_u8,
    text_address,
    to_float,
    trailing_zeros,
    truncate,
    unsigned_less,
    wrap,
)
from mapfold.runtime.markers import outlined, unchecked
from mapfold.runtime.numbers.powers import EXPONENT_BIAS, FRACTION_BITS, MAX_INT_POWER, int_power_of_ten

# The room that `write_int` and `write_float` need.
NUMBER_ROOM = 32

_ZEROS = 0x3030303030303030
_EIGHT_DIGITS = 10**8
_SIXTEEN_DIGITS = 10**16
_TENTH = wrap((1 << 67) // 10 + 1)  # in units of 2 ** -67
_MINUS, _POINT, _ZERO, _REPR = b"-.0r"

# No two decimals of this many digits are the same double.
_UNIQUE_DIGITS = 15
_LONGEST_WHOLE_PART = 309

# CPython's Py_DTSF_ADD_DOT_0 and Py_DTSF_ALT.
ADD_POINT_ZERO = 2
ALTERNATE = 4


@unchecked
def _split_digits(value: int) -> int:
    """The eight digits of a value below 10 ** 8, a byte each: halves, then quarters, then digits."""
    upper = value // 10000
    fours = upper | (value - upper * 10000) << 32
    upper = fours * 10486 >> 20 & 0x0000007F0000007F
    twos = upper | (fours - upper * 100) << 16
    upper = twos * 103 >> 10 & 0x000F000F000F000F
    return upper | shift_left(twos - upper * 10, 8)


@unchecked
def write_int(address: Address, value: int) -> Address:
    if unsigned_less(value, _EIGHT_DIGITS):
        return _write_short_int(address, value)
    return _write_long_int(address, value)


@unchecked
def _write_short_int(address: Address, value: int) -> Address:
    digits = _split_digits(value)
    leading = trailing_zeros(digits | 1 << 56) & 0x38
    store_i64(address, shift_right(digits, leading) | _ZEROS)
    return address + (8 - (leading >> 3))


@outlined
@unchecked
def _write_long_int(address: Address, value: int) -> Address:
    if value < 0:
        store_u8(address, _MINUS)
        address += 1
        value = wrap(-value)  # unsigned from here, for the sake of -2 ** 63
    upper = shift_right(multiply_high(value, _TENTH), 3) // (_EIGHT_DIGITS // 10)
    if upper == 0:
        return _write_short_int(address, value)
    if upper < _EIGHT_DIGITS:
        address = _write_short_int(address, upper)
    else:
        address = write_digits(_write_short_int(address, upper // _EIGHT_DIGITS), upper % _EIGHT_DIGITS, 8)
    return write_digits(address, wrap(value - upper * _EIGHT_DIGITS), 8)


@outlined
@unchecked
def write_digits(address: Address, value: int, count: int) -> Address:
    """Exactly `count` digits, from 1 to 18, of a value that has no more than that. Zeros lead."""
    if count > 16:
        address = _write_last_digits(address, value // _SIXTEEN_DIGITS, count - 16)
        value, count = value % _SIXTEEN_DIGITS, 16
    if count > 8:
        address = _write_last_digits(address, value // _EIGHT_DIGITS, count - 8)
        value, count = value % _EIGHT_DIGITS, 8
    return _write_last_digits(address, value, count)


@unchecked
def _write_last_digits(address: Address, value: int, count: int) -> Address:
    store_i64(address, shift_right(_split_digits(value), 64 - count * 8) | _ZEROS)
    return address + count


@outlined
@unchecked
def write_float(address: Address, value: float) -> Address:
    """As `repr`: the nearest of the shortest decimals that read back as the value.

    Up to `_UNIQUE_DIGITS` there is at most one, so the search starts there and then drops zeros.
    """
    is_negative = float_bits(value) < 0
    magnitude = -value if is_negative else value
    if 1e-3 <= magnitude < 1e14 or magnitude == 0.0:
        store_u8(address, _MINUS)
        start = address + 1 if is_negative else address
        whole = truncate(magnitude)
        point = _write_long_int(start, whole)
        store_u8(point, _POINT)
        if to_float(whole) == magnitude:
            store_u8(point + 1, _ZERO)
            return point + 2
        places, scaled = _fewest_places(magnitude, _UNIQUE_DIGITS - (point - start))
        if places:
            end = write_digits(point + 1, scaled - whole * int_power_of_ten(places), places)
            while load_u8(end - 1) == _ZERO:
                end -= 1
            return end
    return write_float_as(address, value, _REPR, 0, ADD_POINT_ZERO)


@unchecked
def _fewest_places(magnitude: float, places: int) -> tuple[int, int]:
    """The first count of places from `places` on that is enough, and the digits; zeros if in doubt.

    The value is `significand / 2 ** shift`, so 128-bit products give the digits and their exact error.
    """
    significand = float_bits(magnitude) & low_bits(FRACTION_BITS) | 1 << FRACTION_BITS
    shift = EXPONENT_BIAS + FRACTION_BITS - (float_bits(magnitude) >> FRACTION_BITS)
    half = shift_left(1, shift - 1)
    while places <= MAX_INT_POWER:
        power = int_power_of_ten(places)  # also the gap between doubles, in the units of `rest`
        low = wrap(significand * power)
        scaled = shift_left(multiply_high(significand, power), 64 - shift) | shift_right(low, shift)
        rest = low & low_bits(shift)
        if select(rest > half, 2 * half - rest, rest) < power >> 1:
            return (0, 0) if rest == half else (places, scaled + (rest > half))
        places += 1
    return 0, 0


@outlined
@unchecked
def write_float_as(address: Address, value: float, kind: int, precision: int, flags: int) -> Address:
    """CPython's own conversion, of a kind among "eEfFgGr". The caller works out the room."""
    text = _double_to_string(value, kind, precision, flags, null_address())
    if text == null_address():
        bail()
    size = 0
    while load_u8(text + size):
        size += 1
    copy_bytes(address, text, size)
    _free(text)
    return address + size


@outlined
def int_text(value: int) -> str:
    start = allocate(NUMBER_ROOM)
    return make_text(start, write_int(start, value) - start, True)


@outlined
@unchecked
def int_text_in_base(magnitude: int, bits_per_digit: int, is_upper: bool) -> str:
    """For a base that is a power of two, up to 16."""
    digits = text_address("0123456789ABCDEF" if is_upper else "0123456789abcdef")
    start = end = allocate(64) + 64
    while magnitude or start == end:
        start -= 1
        store_u8(start, load_u8(digits + (magnitude & low_bits(bits_per_digit))))
        magnitude >>= bits_per_digit
    return make_text(start, end - start, True)


def float_text(value: float) -> str:
    start = allocate(NUMBER_ROOM)
    return make_text(start, write_float(start, value) - start, True)


@outlined
def float_text_as(value: float, kind: int, precision: int, flags: int) -> str:
    start = allocate(_LONGEST_WHOLE_PART + precision + NUMBER_ROOM)
    return make_text(start, write_float_as(start, value, kind, precision, flags) - start, True)


@external("PyOS_double_to_string", "ptr", "double", "i32", "i32", "i32", "ptr")
def _double_to_string(value: float, kind: int, precision: int, flags: int, category: Address) -> Address:
    raise NotImplementedError


@external("PyMem_Free", "void", "ptr")
def _free(address: Address) -> None:
    raise NotImplementedError
