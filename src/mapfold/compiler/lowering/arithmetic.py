"""Operators on bools, ints, floats and addresses, with Python's results or a bail-out."""

from mapfold.compiler.lowering import calls, frames
from mapfold.compiler.lowering.emitter import Emitter
from mapfold.compiler.lowering.types import ADDRESS, BOOL, FLOAT, INT, Const, Dead, Value, constant
from mapfold.runtime import protocols

_COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
_BITWISE = ("and", "or", "xor")
_EXACT_AS_FLOAT = 1 << 53


def is_number(value: Value) -> bool:
    return value.type.kind in (BOOL, INT, FLOAT)


def is_nonzero(e: Emitter, value: Value) -> Value:
    if isinstance(value.type, Const):
        return constant(bool(value.type.value))
    if value.type is BOOL:
        return value
    test = "fcmp une double {}, 0.0" if value.type is FLOAT else "icmp ne i64 {}, 0"
    return Value(BOOL, (e.emit(test.format(value.leaves[0])),))


def negative(e: Emitter, value: Value) -> Value:
    if value.type.kind is FLOAT:
        return Value(FLOAT, (e.emit(f"fneg double {e.operand(value, FLOAT)}"),))
    return Value(INT, (_checked(e, "sub", "0", e.operand(value, INT)),))


def binary(e: Emitter, name: str, left: Value, right: Value) -> Value | None:
    """None for operands or an operator that special methods must handle."""
    kinds = (left.type.kind, right.type.kind)
    if ADDRESS in kinds:
        return _on_addresses(e, name, left, right)
    if not (is_number(left) and is_number(right)) or name in ("pow", "matmul"):
        return None
    if FLOAT in kinds:
        return _on_floats(e, name, left, right)
    if kinds == (BOOL, BOOL) and name in _BITWISE:
        return Value(BOOL, (e.emit(f"{name} i1 {e.operand(left, BOOL)}, {e.operand(right, BOOL)}"),))
    return _on_ints(e, name, left, right)


def _on_addresses(e: Emitter, name: str, left: Value, right: Value) -> Value:
    if left.type is ADDRESS and right.type is ADDRESS:
        if name in _COMPARISONS:
            sign = "" if name in ("eq", "ne") else "u"
            return Value(BOOL, (e.emit(f"icmp {sign}{name} ptr {left.leaves[0]}, {right.leaves[0]}"),))
        if name == "sub":
            first, second = (e.emit(f"ptrtoint ptr {value.leaves[0]} to i64") for value in (left, right))
            return Value(INT, (e.emit(f"sub i64 {first}, {second}"),))
    elif name == "add":
        address, distance = (left, right) if left.type is ADDRESS else (right, left)
        return Value(ADDRESS, (e.offset(address.leaves[0], e.operand(distance, INT)),))
    elif name == "sub" and left.type is ADDRESS:
        return Value(ADDRESS, (e.offset(left.leaves[0], e.emit(f"sub i64 0, {e.operand(right, INT)}")),))
    raise TypeError(f"the runtime applies {name} to an address in {e.frames[-1].callee.code}")


def _checked(e: Emitter, name: str, left: str, right: str) -> str:
    if e.is_unchecked:
        return e.emit(f"{name} i64 {left}, {right}")
    both = e.call_symbol("{i64,i1}", f"llvm.s{name}.with.overflow.i64", f"i64 {left}", f"i64 {right}")
    e.require(e.emit(f"xor i1 {e.emit(f'extractvalue {{i64,i1}} {both}, 1')}, true"))
    return e.emit(f"extractvalue {{i64,i1}} {both}, 0")


def _on_ints(e: Emitter, name: str, left: Value, right: Value) -> Value:
    a, b = e.operand(left, INT), e.operand(right, INT)
    if name in _COMPARISONS:
        return Value(BOOL, (e.emit(f"icmp {'' if name in ('eq', 'ne') else 's'}{name} i64 {a}, {b}"),))
    if name == "truediv":
        frames.throw_unless(e, e.emit(f"icmp ne i64 {b}, 0"), ZeroDivisionError)
        dividend, divisor = _as_float(e, left, exactly=True), _as_float(e, right, exactly=True)
        return Value(FLOAT, (e.emit(f"fdiv double {dividend}, {divisor}"),))
    if name in _BITWISE:
        result = e.emit(f"{name} i64 {a}, {b}")
    elif name in ("floordiv", "mod"):
        result = _divide(e, name, a, b)
    elif name in ("lshift", "rshift"):
        result = _shift(e, name, a, b)
    else:
        result = _checked(e, name, a, b)
    return Value(INT, (result,))


def _divide(e: Emitter, name: str, a: str, b: str) -> str:
    if b.isdigit() and int(b).bit_count() == 1:
        return e.emit(
            f"and i64 {a}, {int(b) - 1}" if name == "mod" else f"ashr i64 {a}, {int(b).bit_length() - 1}"
        )
    if not e.is_unchecked and not (b.isdigit() and int(b)):
        frames.throw_unless(e, e.emit(f"icmp ne i64 {b}, 0"), ZeroDivisionError)
        e.require(e.emit(f"icmp ne i64 {a}, {-(1 << 63)}"))
    remainder = e.emit(f"srem i64 {a}, {b}")
    # The machine rounds towards zero, and Python downwards.
    signs_differ = e.emit(f"icmp slt i64 {e.emit(f'xor i64 {remainder}, {b}')}, 0")
    overshot = e.emit(f"and i1 {signs_differ}, {e.emit(f'icmp ne i64 {remainder}, 0')}")
    if name == "mod":
        return e.emit(f"add i64 {remainder}, {e.emit(f'select i1 {overshot}, i64 {b}, i64 0')}")
    return e.emit(f"sub i64 {e.emit(f'sdiv i64 {a}, {b}')}, {e.emit(f'zext i1 {overshot} to i64')}")


def _shift(e: Emitter, name: str, a: str, count: str) -> str:
    if not e.is_unchecked:
        e.require(e.emit(f"icmp ult i64 {count}, 64"))
    if name == "rshift":
        return e.emit(f"ashr i64 {a}, {count}")
    shifted = e.emit(f"shl i64 {a}, {count}")
    if not e.is_unchecked:
        e.require(e.emit(f"icmp eq i64 {e.emit(f'ashr i64 {shifted}, {count}')}, {a}"))
    return shifted


def _as_float(e: Emitter, value: Value, *, exactly: bool) -> str:
    if value.type.kind is FLOAT:
        return e.operand(value, FLOAT)
    number = e.operand(value, INT)
    if exactly:
        shifted = e.emit(f"add i64 {number}, {_EXACT_AS_FLOAT}")
        e.require(e.emit(f"icmp ule i64 {shifted}, {2 * _EXACT_AS_FLOAT}"))
    return e.emit(f"sitofp i64 {number} to double")


def _on_floats(e: Emitter, name: str, left: Value, right: Value) -> Value:
    if name in (*_BITWISE, "lshift", "rshift"):
        raise Dead
    # Python compares an int with a float exactly, but rounds it for arithmetic.
    is_infinite = any(v.type in (Const(float("inf")), Const(float("-inf"))) for v in (left, right))
    a, b = (_as_float(e, value, exactly=name in _COMPARISONS and not is_infinite) for value in (left, right))
    if name in _COMPARISONS:
        return Value(BOOL, (e.emit(f"fcmp {'une' if name == 'ne' else 'o' + name} double {a}, {b}"),))
    if name in ("truediv", "floordiv", "mod"):
        frames.throw_unless(e, e.emit(f"fcmp une double {b}, 0.0"), ZeroDivisionError)
    if name in ("floordiv", "mod"):
        function = protocols.float_remainder if name == "mod" else protocols.float_quotient
        return calls.apply(e, function, Value(FLOAT, (a,)), Value(FLOAT, (b,)))
    return Value(FLOAT, (e.emit(f"f{name.removeprefix('true')} double {a}, {b}"),))
