"""The intrinsics on words, text and what the compiler knows, and calls to C."""

from collections.abc import Sequence
from typing import cast

from mapfold.compiler.lowering import ir, lazy, memory, outside
from mapfold.compiler.lowering.emitter import Emitter
from mapfold.compiler.lowering.rules import lowers
from mapfold.compiler.lowering.types import (
    ADDRESS,
    BOOL,
    FLOAT,
    INT,
    NONE,
    TEXT,
    Const,
    Dead,
    Scalar,
    Unsupported,
    Value,
    constant,
    is_known,
    known,
)
from mapfold.compiler.origins import is_standard
from mapfold.runtime import context
from mapfold.runtime import intrinsics as rt
from mapfold.storage.pickling import reference


@lowers(cast, split=0)
def _cast(e: Emitter, of: Value, value: Value) -> Value:
    return value


@lowers(rt.bail, split=0)
def _bail(e: Emitter, reason: Value | None = None) -> Value:
    raise Unsupported(known(reason.type)) if reason and known(reason.type) else Dead


@lowers(rt.poll)
def _poll(e: Emitter) -> Value:
    memory.poll(e)
    return NONE


@lowers(rt.unlikely)
def _unlikely(e: Emitter, condition: Value) -> Value:
    if condition.type is not BOOL:
        return condition
    hinted = e.call_symbol("i1", "llvm.expect.i1", f"i1 {condition.leaves[0]}", "i1 false")
    return Value(BOOL, (hinted,), condition.narrowing)


@lowers(rt.is_constant, split=0)
def _is_constant(e: Emitter, value: Value) -> Value:
    return constant(is_known(value.type))


lowers(rt.lazy_list, split=0)(lazy.create)


def _template(function: object, result: Scalar | None, parameters: Sequence[Scalar], *steps: str) -> None:
    """An intrinsic that is fixed instructions. In them, numbers name the operands and then each step."""

    @lowers(function)
    def rule(e: Emitter, *args: Value) -> Value:
        if [arg.type.kind is ADDRESS for arg in args] != [of is ADDRESS for of in parameters]:
            raise TypeError(f"the runtime misuses {function} in {e.frames[-1].callee.code}")
        names = [e.operand(arg, of) for arg, of in zip(args, parameters, strict=True)]
        for step in steps:
            text = step.format(*names)
            if text.startswith("call "):
                _, returned, call = text.split(" ", 2)
                symbol, _, listed = call[1:-1].partition("(")
                names.append(e.call_symbol(returned, symbol, *listed.split(", ")))
            elif text.startswith("store "):
                e.do(text)
            else:
                names.append(e.emit(text))
        return Value(result, (names[-1],)) if result else NONE


for _load, _store, _width in (
    (rt.load_u8, rt.store_u8, 8),
    (rt.load_u16, rt.store_u16, 16),
    (rt.load_u32, rt.store_u32, 32),
):
    _template(_load, INT, [ADDRESS], f"load i{_width}, ptr {{0}}, align 1", f"zext i{_width} {{1}} to i64")
    _template(
        _store,
        None,
        [ADDRESS, INT],
        f"trunc i64 {{1}} to i{_width}",
        f"store i{_width} {{2}}, ptr {{0}}, align 1",
    )
_template(rt.load_i32, INT, [ADDRESS], "load i32, ptr {0}, align 1", "sext i32 {1} to i64")
_template(rt.load_i64, INT, [ADDRESS], "load i64, ptr {0}, align 1")
_template(rt.load_address, ADDRESS, [ADDRESS], "load ptr, ptr {0}, align 1")
_template(rt.store_i64, None, [ADDRESS, INT], "store i64 {1}, ptr {0}, align 1")
_template(rt.store_address, None, [ADDRESS, ADDRESS], "store ptr {1}, ptr {0}, align 1")
_template(rt.null_address, ADDRESS, [], "getelementptr i8, ptr null, i64 0")
_template(
    rt.fill_bytes,
    None,
    [ADDRESS, INT, INT],
    "trunc i64 {1} to i8",
    "call void @llvm.memset.p0.i64(ptr {0}, i8 {3}, i64 {2}, i1 false)",
)
_template(
    rt.compare_bytes,
    INT,
    [ADDRESS, ADDRESS, INT],
    "call i32 @memcmp(ptr {0}, ptr {1}, i64 {2})",
    "sext i32 {3} to i64",
)
_template(rt.prefetch, None, [ADDRESS], "call void @llvm.prefetch.p0(ptr {0}, i32 0, i32 3, i32 1)")
_template(rt.wrap, INT, [INT], "add i64 {0}, 0")
_template(rt.shift_left, INT, [INT, INT], "and i64 {1}, 63", "shl i64 {0}, {2}")
_template(rt.shift_right, INT, [INT, INT], "and i64 {1}, 63", "lshr i64 {0}, {2}")
_template(
    rt.low_bits,
    INT,
    [INT],
    "shl i64 -1, {0}",
    "xor i64 {1}, -1",
    "icmp ult i64 {0}, 64",
    "select i1 {3}, i64 {2}, i64 -1",
)
_template(rt.trailing_zeros, INT, [INT], "call i64 @llvm.cttz.i64(i64 {0}, i1 false)")
_template(rt.leading_zeros, INT, [INT], "call i64 @llvm.ctlz.i64(i64 {0}, i1 false)")
_template(rt.count_bits, INT, [INT], "call i64 @llvm.ctpop.i64(i64 {0})")
_template(rt.swap_bytes, INT, [INT], "call i64 @llvm.bswap.i64(i64 {0})")
_template(rt.drop_lowest_bit, INT, [INT], "add i64 {0}, -1", "and i64 {0}, {1}")
_template(rt.unsigned_less, BOOL, [INT, INT], "icmp ult i64 {0}, {1}")
_template(
    rt.multiply_high,
    INT,
    [INT, INT],
    "zext i64 {0} to i128",
    "zext i64 {1} to i128",
    "mul i128 {2}, {3}",
    "lshr i128 {4}, 64",
    "trunc i128 {5} to i64",
)
_template(rt.float_bits, INT, [FLOAT], "bitcast double {0} to i64")
_template(rt.float_from_bits, FLOAT, [INT], "bitcast i64 {0} to double")
_template(rt.to_float, FLOAT, [INT], "sitofp i64 {0} to double")


@lowers(rt.truncate)
def _truncate(e: Emitter, value: Value) -> Value:
    number = e.operand(value, FLOAT)
    e.require(e.emit(f"fcmp oge double {number}, {ir.float_literal(-(2.0**63))}"))
    e.require(e.emit(f"fcmp olt double {number}, {ir.float_literal(2.0**63)}"))
    return Value(INT, (e.emit(f"fptosi double {number} to i64"),))


@lowers(rt.select)
def _select(e: Emitter, condition: Value, if_true: Value, if_false: Value) -> Value:
    if isinstance(condition.type, Const):
        return if_true if condition.type.value else if_false
    of = e.facts.join(if_true.type, if_false.type)
    test = e.operand(condition, BOOL)
    choices = zip(of.leaves, e.convert(if_true, of), e.convert(if_false, of), strict=True)
    return Value(
        of,
        tuple(
            e.emit(f"select i1 {test}, {leaf} {a}, {leaf} {b}, !unpredictable !{{}}")
            for leaf, a, b in choices
        ),
    )


# The task and its constants


@lowers(rt.class_reference)
def _class_reference(e: Emitter, cls: Value) -> Value:
    kind = known(cls.type)
    return outside.read(e, kind, "reference", reference(kind), is_fixed=is_standard(kind.__module__))


@lowers(rt.kernel_state)
def _kernel_state(e: Emitter) -> Value:
    return Value(ADDRESS, (memory.load_context(e, context.STATE, "ptr"),))


@lowers(rt.call_back)
def _call_back(e: Emitter, function: Value, request: Value) -> Value:
    status = e.emit(f"call i32 {e.operand(function, ADDRESS)}(i64 {e.operand(request, INT)})")
    e.require(e.emit(f"icmp ne i32 {status}, 0"))
    return NONE


@lowers(rt.mark_reached)
def _mark_reached(e: Emitter, name: Value) -> Value:
    e.walk.reached.add(known(name.type))
    return NONE


@lowers(rt.constant_address)
def _constant_address(e: Emitter, data: Value) -> Value:
    return Value(ADDRESS, (e.module.constant(known(data.type)),))


# Text


def _text_part(function: object, position: int, of: Scalar) -> None:
    @lowers(function)
    def rule(e: Emitter, text: Value) -> Value:
        if text.type.kind is not TEXT:
            raise Dead
        if of is BOOL and isinstance(text.type, Const):
            return constant(text.type.value.isascii())
        return Value(of, (e.convert(text, TEXT)[position],))


_text_part(rt.text_address, 0, ADDRESS)
_text_part(rt.text_size, 1, INT)
_text_part(rt.known_ascii, 2, BOOL)


@lowers(rt.make_text)
def _make_text(e: Emitter, address: Value, size: Value, is_ascii: Value) -> Value:
    return Value(TEXT, (e.operand(address, ADDRESS), e.operand(size, INT), e.operand(is_ascii, BOOL)))


# C functions

_C_TYPES = {"i32": INT, "i64": INT, "double": FLOAT, "ptr": ADDRESS}


def call_external(e: Emitter, signature: tuple[str, str, tuple[str, ...]], args: Sequence[Value]) -> Value:
    symbol, result, parameters = signature
    operands = []
    for arg, of in zip(args, parameters, strict=True):
        operand = e.operand(arg, _C_TYPES[of])
        operands.append(f"{of} {e.emit(f'trunc i64 {operand} to i32') if of == 'i32' else operand}")
    # Without `nobuiltin`, LLVM would rewrite such calls as pow(x, 0.5), changing the last bit.
    returned = e.call_symbol(result, symbol, *operands, attributes="nobuiltin")
    if result == "void":
        return NONE
    return Value(_C_TYPES[result], (e.emit(f"sext i32 {returned} to i64") if result == "i32" else returned,))
