"""The intrinsics that work on `VECTOR` bytes at once. LLVM splits them to fit the CPU."""

from mapfold.compiler.lowering.emitter import Emitter
from mapfold.compiler.lowering.rules import lowers
from mapfold.compiler.lowering.types import (
    ADDRESS,
    INT,
    NONE,
    Const,
    Value,
)
from mapfold.runtime import intrinsics as rt

_BYTES = f"<{rt.VECTOR} x i8>"


def _splat(e: Emitter, byte: Value) -> str:
    if isinstance(byte.type, Const):
        return f"splat (i8 {(byte.type.value + 128) % 256 - 128})"
    first = e.emit(
        f"insertelement {_BYTES} undef, i8 {e.emit(f'trunc i64 {e.operand(byte, INT)} to i8')}, i32 0"
    )
    return e.emit(f"shufflevector {_BYTES} {first}, {_BYTES} undef, <{rt.VECTOR} x i32> zeroinitializer")


def _load_vector(e: Emitter, address: Value) -> str:
    return e.emit(f"load {_BYTES}, ptr {e.operand(address, ADDRESS)}, align 1")


def _in_range(e: Emitter, vector: str, low: Value, high: Value) -> str:
    start = _splat(e, low)
    span = e.emit(f"sub {_BYTES} {_splat(e, high)}, {start}")
    return e.emit(f"icmp ule {_BYTES} {e.emit(f'sub {_BYTES} {vector}, {start}')}, {span}")


def _mask(e: Emitter, flags: str) -> Value:
    return Value(INT, (e.emit(f"bitcast <{rt.VECTOR} x i1> {flags} to i64"),))


@lowers(rt.match_byte)
def _match_byte(e: Emitter, address: Value, byte: Value) -> Value:
    return _mask(e, e.emit(f"icmp eq {_BYTES} {_load_vector(e, address)}, {_splat(e, byte)}"))


@lowers(rt.match_range)
def _match_range(e: Emitter, address: Value, low: Value, high: Value) -> Value:
    return _mask(e, _in_range(e, _load_vector(e, address), low, high))


@lowers(rt.add_in_range)
def _add_in_range(e: Emitter, target: Value, source: Value, low: Value, high: Value, amount: Value) -> Value:
    vector = _load_vector(e, source)
    added = e.emit(f"add {_BYTES} {vector}, {_splat(e, amount)}")
    result = e.emit(
        f"select <{rt.VECTOR} x i1> {_in_range(e, vector, low, high)}, {_BYTES} {added}, {_BYTES} {vector}"
    )
    e.do(f"store {_BYTES} {result}, ptr {e.operand(target, ADDRESS)}, align 1")
    return NONE
