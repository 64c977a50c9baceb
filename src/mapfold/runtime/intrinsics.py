"""The operations that the compiler turns straight into machine instructions.

The bodies here say what each one means, and let tests run the runtime as ordinary Python.

Text is UTF-8 in memory. At least `PADDING` readable bytes follow every string, constant and
allocation, so code may load a whole word or vector that starts inside one.
"""

import ctypes
import struct
from collections.abc import Callable, Iterator
from functools import cache, wraps
from typing import Any, Generic, NoReturn, TypeVar, cast

T = TypeVar("T")
Function = TypeVar("Function", bound=Callable[..., Any])

# Compiled, an address is a type of its own: add or subtract an int, subtract or compare two addresses.
Address = int

VECTOR = 64
PADDING = 64

_WORD = (1 << 64) - 1


class Bailout(BaseException):
    """Native code met something that it leaves to CPython."""


def bail(reason: str = "") -> NoReturn:
    """Hand the record to CPython, which is always correct.

    Give a constant `reason` where a feature is missing, for `explain`; none where the data is unusual.
    """
    raise Bailout(reason)


def poll() -> None:
    """Let Ctrl-C through. Belongs in every loop whose length the size of the input does not bound."""


def unlikely(condition: bool) -> bool:
    """Keep the code that runs when `condition` holds out of the way."""
    return condition


# What the compiler knows


def is_constant(value: object) -> bool:
    """Whether the value is known while compiling. Code must be right for either answer."""
    return True


def is_fixed_tuple(value: object) -> bool:
    """Whether this is a tuple whose length is known while compiling."""
    return isinstance(value, tuple)


def may_be(value: object, cls: type) -> bool:
    """Whether the value's static type allows exactly this class. A constant, even for a union."""
    return type(value) is cls


def lazy_list(items: Callable[..., Iterator[T]], *arguments: Any) -> list[T]:
    """`list(items(*arguments))`, never built if it is only looped over.

    The generator must not raise, and the arguments must be immutable.
    """
    return list(items(*arguments))


def restarted(generator: Iterator[T]) -> Iterator[T]:
    """A new generator with the same arguments. Its function must not assign to its parameters."""
    raise NotImplementedError("only compiled code keeps a generator's arguments")


def mark_reached(mark: object) -> None:
    """Have the compiler report that some path gets here. The mark is a constant of plain data."""


# Objects


def own_attributes(instance: object, names: tuple[str, ...]) -> tuple[Any, ...]:
    """The values of these attributes of the instance itself. Bails out unless it has them and no others."""
    state: Any = object.__getstate__(instance)
    own = {**(state[0] or {}), **state[1]} if type(state) is tuple else state or {}
    if tuple(own) != names:
        bail()
    return tuple(own.values())


def class_reference(cls: type) -> str:
    """The name under which the class is stored. See `storage.pickling.reference`."""
    raise NotImplementedError("only compiled code asks the compiler")


def start_visits() -> None:
    """Forget what `visit_once` has seen."""


def visit_once(mutable: object) -> None:
    """Bail out if this object has been visited since `start_visits`."""


def visit_span(start: Address, end: Address) -> None:
    """Bail out if these bytes may overlap any that have been visited since `start_visits`."""


# The task that runs the kernel


def kernel_state() -> Address:
    """The block that the task passed in."""
    raise NotImplementedError("only compiled code has a task")


def call_back(function: Address, request: int) -> None:
    """Call a Python function of the task, and bail out if it fails."""
    if not ctypes.PYFUNCTYPE(ctypes.c_int32, ctypes.c_int64)(function)(request):
        bail()


# Memory

_blocks: list[Any] = []
_growing = ctypes.create_string_buffer(16)


def allocate(size: int) -> Address:
    """Uninitialised, 8-aligned memory that lasts until the record ends. Bails out when there is none.

    The padding after the newest allocation may be overwritten too.
    """
    if not 0 <= size < 1 << 30:
        bail()
    _blocks.append(ctypes.create_string_buffer(b"\xa5" * (size + PADDING)))
    return ctypes.addressof(_blocks[-1])


def shrink(address: Address, size: int) -> None:
    """Give back all but the first `size` bytes of the newest allocation."""


def growing_text() -> Address:
    """Two addresses that are kept for the record: the end of the text last extended, and of its room."""
    return ctypes.addressof(_growing)


def release_to(top: Address) -> None:
    """Take back all that has been allocated since `allocate` gave this address."""
    fill_bytes(growing_text(), 0, 16)


def release_all() -> None:
    """End the record, and take back all that it allocated."""
    fill_bytes(growing_text(), 0, 16)
    _blocks.clear()
    _encoded.clear()


class Array(Generic[T]):
    """Uninitialised items in the arena, of whatever type is stored. Indexes are not checked."""

    def __init__(self, length: int) -> None:
        self._items: dict[int, T] = {}
        self._length = length

    def __getitem__(self, index: int) -> T:
        return self._items[index]

    def __setitem__(self, index: int, item: T) -> None:
        assert 0 <= index < self._length
        self._items[index] = item

    def move(self, start: int, source: "Array[T]", source_start: int, count: int) -> None:
        """Copy items from `source`, which may overlap. Both arrays then have one item type."""
        for offset, item in enumerate([source[source_start + i] for i in range(count)]):
            self[start + offset] = item


def load_u8(address: Address) -> int:
    return ctypes.c_uint8.from_address(address).value


def load_u16(address: Address) -> int:
    return ctypes.c_uint16.from_address(address).value


def load_u32(address: Address) -> int:
    return ctypes.c_uint32.from_address(address).value


def load_i32(address: Address) -> int:
    return ctypes.c_int32.from_address(address).value


def load_i64(address: Address) -> int:
    return ctypes.c_int64.from_address(address).value


def load_address(address: Address) -> Address:
    return load_i64(address)


def store_u8(address: Address, value: int) -> None:
    ctypes.c_uint8.from_address(address).value = value


def store_u16(address: Address, value: int) -> None:
    ctypes.c_uint16.from_address(address).value = value


def store_u32(address: Address, value: int) -> None:
    ctypes.c_uint32.from_address(address).value = value


def store_i64(address: Address, value: int) -> None:
    ctypes.c_int64.from_address(address).value = value


def store_address(address: Address, value: Address) -> None:
    store_i64(address, value)


def null_address() -> Address:
    return 0


def copy_bytes(target: Address, source: Address, size: int) -> None:
    """The two may overlap. A constant size up to `VECTOR` costs one load and one store."""
    ctypes.memmove(target, source, size)


def fill_bytes(target: Address, byte: int, size: int) -> None:
    ctypes.memset(target, byte, size)


def compare_bytes(left: Address, right: Address, size: int) -> int:
    """Negative, zero or positive, as `memcmp`."""
    first, second = ctypes.string_at(left, size), ctypes.string_at(right, size)
    return (first > second) - (first < second)


def prefetch(address: Address) -> None:
    """Start loading a cache line."""


@cache
def _constant(data: bytes) -> Any:
    return ctypes.create_string_buffer(data + bytes(PADDING))


def constant_address(data: bytes) -> Address:
    """Where a constant table lies. A zero byte follows it."""
    return ctypes.addressof(_constant(data))


# Text

_encoded: dict[str, Address] = {}


def text_address(text: str) -> Address:
    if text not in _encoded:
        data = text.encode("utf-8", "surrogatepass")
        _encoded[text] = allocate(len(data))
        ctypes.memmove(_encoded[text], data, len(data))
    return _encoded[text]


def text_size(text: str) -> int:
    """The length in bytes. A constant for constant text."""
    return len(text.encode("utf-8", "surrogatepass"))


def known_ascii(text: str) -> bool:
    """True only for ASCII text. False promises nothing: a piece of a non-ASCII line inherits it."""
    return text.isascii() and len(text) % 3 != 2  # so that tests meet both answers


def make_text(address: Address, size: int, is_ascii: bool) -> str:
    """A view of valid UTF-8 that will not change. `is_ascii` becomes its `known_ascii`."""
    return ctypes.string_at(address, size).decode("ascii" if is_ascii else "utf-8", "surrogatepass")


# Words: signed 64-bit ints, used as bits


def wrap(value: int) -> int:
    """The low 64 bits, signed. Free inside an `unchecked` function, where arithmetic has wrapped already."""
    return ((value + (1 << 63)) & _WORD) - (1 << 63)


def shift_left(word: int, count: int) -> int:
    """For a count from 0 to 63."""
    return wrap(word << count)


def shift_right(word: int, count: int) -> int:
    """Shifts zeros in, for a count from 0 to 63."""
    return wrap((word & _WORD) >> count)


def low_bits(count: int) -> int:
    """A word with its lowest `count` bits set; all of them from 64 up. `count` is not negative."""
    return wrap((1 << min(count, 64)) - 1)


def trailing_zeros(word: int) -> int:
    """64 for zero."""
    return (word & -word).bit_length() - 1 if word else 64


def leading_zeros(word: int) -> int:
    return 64 - (word & _WORD).bit_length()


def count_bits(word: int) -> int:
    return (word & _WORD).bit_count()


def drop_lowest_bit(word: int) -> int:
    return wrap(word & (word - 1))


def swap_bytes(word: int) -> int:
    return int.from_bytes((word & _WORD).to_bytes(8, "little"), "big", signed=True)


def unsigned_less(left: int, right: int) -> bool:
    return left & _WORD < right & _WORD


def multiply_high(left: int, right: int) -> int:
    """The upper word of the unsigned 128-bit product."""
    return wrap((left & _WORD) * (right & _WORD) >> 64)


def select(condition: bool, if_true: T, if_false: T) -> T:
    """Choose between two ints, floats or addresses without a branch."""
    return if_true if condition else if_false


def match_byte(address: Address, byte: int) -> int:
    """Bit i says whether byte i of the `VECTOR` bytes at `address` equals `byte`."""
    return match_range(address, byte, byte)


def match_range(address: Address, low: int, high: int) -> int:
    """Bit i says whether byte i of the `VECTOR` bytes at `address` lies from `low` to `high`."""
    return wrap(
        sum(1 << i for i, byte in enumerate(ctypes.string_at(address, VECTOR)) if low <= byte <= high)
    )


def add_in_range(target: Address, source: Address, low: int, high: int, amount: int) -> None:
    """Copy `VECTOR` bytes, adding `amount` to those from `low` to `high`."""
    data = ctypes.string_at(source, VECTOR)
    ctypes.memmove(target, bytes((b + amount) % 256 if low <= b <= high else b for b in data), VECTOR)


# Floats


def float_bits(value: float) -> int:
    return cast(int, struct.unpack("q", struct.pack("d", value))[0])


def float_from_bits(word: int) -> float:
    return cast(float, struct.unpack("d", struct.pack("q", word))[0])


def to_float(value: int) -> float:
    """Rounds to nearest, as `float` does."""
    return float(value)


def truncate(value: float) -> int:
    """Towards zero. Bails out on NaN and on what does not fit 64 bits."""
    if not -(2.0**63) <= value < 2.0**63:
        bail()
    return int(value)


# C functions

C_TYPES: dict[str, Any] = {
    "i32": ctypes.c_int32,
    "i64": ctypes.c_int64,
    "double": ctypes.c_double,
    "ptr": ctypes.c_void_p,
    "void": None,
}


def external(symbol: str, result: str, *parameters: str) -> Callable[[Function], Function]:
    """Declare a function of CPython's C API or of the C maths library, in the type names of `C_TYPES`.

    Native code holds the GIL. The function must not set a Python exception.
    """

    def declare(declaration: Function) -> Function:
        @cache
        def resolve() -> Any:
            from ctypes.util import find_library

            library = ctypes.pythonapi if "Py" in symbol else ctypes.CDLL(find_library("m"))
            prototype = ctypes.PYFUNCTYPE(C_TYPES[result], *(C_TYPES[name] for name in parameters))
            return prototype((symbol, library))

        @wraps(declaration)
        def call(*arguments: Any) -> Any:
            value = resolve()(*arguments)
            return value or 0 if result == "ptr" else value

        vars(call)["c_signature"] = (symbol, result, parameters)
        return cast(Function, call)

    return declare
