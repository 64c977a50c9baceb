"""The instructions behind `runtime.intrinsics`."""

from collections.abc import Sequence
from typing import cast

from mapfold.compiler.captures import is_standard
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
    Site,
    Unsupported,
    Value,
    constant,
    generalised,
    is_known,
    known,
)
from mapfold.runtime import context
from mapfold.runtime import intrinsics as rt
from mapfold.storage.pickling import reference

_BYTES = f"<{rt.VECTOR} x i8>"
_ITEMS = "[items]"
_UNLIKELY_WORD = 0x6D2B_79F5_1C83_A4E7
_LARGEST_ALLOCATION = 1 << 40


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


# Memory


def _move(e: Emitter, target: str, source: str, size: str) -> None:
    e.call_symbol(
        "void", "llvm.memmove.p0.p0.i64", f"ptr {target}", f"ptr {source}", f"i64 {size}", "i1 false"
    )


@lowers(rt.copy_bytes)
def _copy_bytes(e: Emitter, target: Value, source: Value, size: Value) -> Value:
    _move(e, e.operand(target, ADDRESS), e.operand(source, ADDRESS), e.operand(size, INT))
    return NONE


def _rounded_up(e: Emitter, size: str) -> str:
    return e.emit(f"and i64 {e.emit(f'add i64 {size}, 7')}, -8")


def _bounded(e: Emitter, count: Value) -> str:
    operand = e.operand(count, INT)
    e.require(e.emit(f"icmp ult i64 {operand}, {_LARGEST_ALLOCATION}"))
    return operand


@lowers(rt.allocate)
def _allocate(e: Emitter, size: Value) -> Value:
    return Value(ADDRESS, (memory.allocate(e, _rounded_up(e, _bounded(e, size))),))


@lowers(rt.shrink)
def _shrink(e: Emitter, address: Value, size: Value) -> Value:
    top = e.offset(e.operand(address, ADDRESS), _rounded_up(e, e.operand(size, INT)))
    memory.store_context(e, context.ARENA_TOP, "ptr", top)
    return NONE


@lowers(rt.release_all)
def _release_all(e: Emitter) -> Value:
    # The same bytes are about to hold other fields, which LLVM has been told cannot happen.
    e.do('fence syncscope("singlethread") seq_cst')
    memory.store_context(e, context.ARENA_TOP, "ptr", memory.load_context(e, context.ARENA_START, "ptr"))
    return NONE


@lowers(rt.start_visits)
def _start_visits(e: Emitter) -> Value:
    # A step that changes every byte, so that an old mark is no near miss for a new one.
    mark = e.emit(f"add i64 {memory.load_context(e, context.VISIT, 'i64')}, {_UNLIKELY_WORD}")
    memory.store_context(e, context.VISIT, "i64", mark)
    return NONE


@lowers(rt.visit_once)
def _visit_once(e: Emitter, mutable: Value) -> Value:
    """The object keeps a mark of its last visit. What lay there before matches by no more than chance."""
    if isinstance(mutable.type, Site):
        mark = memory.load_context(e, context.VISIT, "i64")
        e.require(e.emit(f"icmp ne i64 {memory.swap_mark(e, mutable.type, mutable.leaves[0], mark)}, {mark}"))
    return NONE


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


# Arrays


def _site(array: Value) -> Site:
    assert isinstance(array.type, Site)
    return array.type


def _item_address(e: Emitter, array: Value, index: Value) -> str:
    return e.offset(
        array.leaves[0], e.emit(f"mul i64 {e.operand(index, INT)}, {memory.size_of(_site(array))}")
    )


@lowers(rt.Array)
def _new_array(e: Emitter, length: Value) -> Value:
    site = memory.site_here(e, rt.Array)
    return Value(
        site, (memory.allocate(e, e.emit(f"mul i64 {_bounded(e, length)}, {memory.size_of(site)}")),)
    )


@lowers(rt.Array.__getitem__)
def _get_item(e: Emitter, array: Value, index: Value) -> Value:
    return memory.load_field(e, _site(array), _item_address(e, array, index), _ITEMS)


@lowers(rt.Array.__setitem__, split=2)
def _set_item(e: Emitter, array: Value, index: Value, item: Value) -> Value:
    memory.store_field(e, _site(array), _item_address(e, array, index), _ITEMS, item, generalised(item.type))
    return NONE


@lowers(rt.Array.move)
def _move_items(
    e: Emitter, target: Value, start: Value, source: Value, source_start: Value, count: Value
) -> Value:
    memory.check_writable(e, _site(target))
    e.facts.share_layout(_site(target), _site(source), _ITEMS)
    size = e.emit(f"mul i64 {e.operand(count, INT)}, {memory.size_of(_site(target))}")
    _move(e, _item_address(e, target, start), _item_address(e, source, source_start), size)
    return NONE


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


# Vectors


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
