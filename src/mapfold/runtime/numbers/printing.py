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
from mapfold.runtime.numbers.powers import float_power_of_ten, int_power_of_ten

# The room that `write_int` and `write_float` need.
NUMBER_ROOM = 32

_ZEROS = 0x3030303030303030
_EIGHT_DIGITS = 10**8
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
    """Exactly `count` digits, from 1 to 16, of a value that has no more than that. Zeros lead."""
    if count <= 8:
        store_i64(address, shift_right(_split_digits(value), 64 - count * 8) | _ZEROS)
    else:
        store_i64(address, shift_right(_split_digits(value // _EIGHT_DIGITS), 128 - count * 8) | _ZEROS)
        store_i64(address + (count - 8), _split_digits(value % _EIGHT_DIGITS) | _ZEROS)
    return address + count


@outlined
@unchecked
def write_float(address: Address, value: float) -> Address:
    """As `repr`. A short decimal that reads back as the value is the only one, so it needs no search."""
    is_negative = float_bits(value) < 0
    magnitude = -value if is_negative else value
    if 1e-4 <= magnitude < 1e14 or magnitude == 0.0:
        store_u8(address, _MINUS)
        start = address + 1 if is_negative else address
        whole = truncate(magnitude)
        point = _write_long_int(start, whole)
        places = _UNIQUE_DIGITS - (point - start)
        scale = float_power_of_ten(places)
        scaled = truncate(magnitude * scale + 0.5)
        if to_float(scaled) / scale == magnitude:
            store_u8(point, _POINT)
            end = write_digits(point + 1, scaled - whole * int_power_of_ten(places), places)
            while end > point + 2 and load_u8(end - 1) == _ZERO:
                end -= 1
            return end
    return write_float_as(address, value, _REPR, 0, ADD_POINT_ZERO)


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
