"""Calls that are made while compiling."""

import math
import operator
from collections.abc import Sequence
from types import FunctionType
from typing import Any

from mapfold.compiler.captured import Opaque
from mapfold.compiler.lowering.callees import Keywords
from mapfold.compiler.lowering.emitter import Emitter
from mapfold.compiler.lowering.types import Unsupported, Value, constant, is_known, known
from mapfold.compiler.origins import is_static_instance, is_value
from mapfold.runtime import intrinsics, syntax

_OPERATORS = "add sub mul truediv floordiv mod pow lshift rshift and_ or_ xor"
_PURE = frozenset(
    [
        getattr(operator, name)
        for name in f"{_OPERATORS} neg pos invert lt le eq ne gt ge contains getitem".split()
    ]
    + [getattr(operator, "i" + name.rstrip("_")) for name in _OPERATORS.split()]
    + [len, ord, chr, abs, min, max, int, float, str, bool, repr, format, round, divmod, operator.truth]
    + [math.log, math.sqrt, math.radians, syntax.build_string]
    + [
        intrinsics.wrap,
        intrinsics.count_bits,
        intrinsics.low_bits,
        intrinsics.shift_left,
        intrinsics.shift_right,
        intrinsics.text_size,
    ]
)
_GROWING = frozenset(
    [operator.pow, operator.ipow, operator.mul, operator.imul, operator.lshift, operator.ilshift]
)
_WITH_PURE_METHODS = (str, bytes, int, float)
_LONGEST_RESULT = 1 << 16


def _is_inert(thing: object) -> bool:
    if isinstance(thing, tuple) or type(thing) is frozenset:
        return type(thing) in (tuple, frozenset) and all(map(_is_inert, thing))
    return is_value(thing)


def _is_runtime_table(e: Emitter, function: Any, values: list[Any]) -> bool:
    """The runtime's own dicts and lists are constants. Users' arrive as data, and never get here."""
    reads = function in (operator.getitem, operator.contains, len, operator.truth)
    return reads and type(values[0]) in (dict, list, set) and all(map(_is_inert, values[1:]))


def fold_pure(e: Emitter, function: Any, args: Sequence[Value], keywords: Keywords) -> Value | None:
    """The result of a built-in operation on constants, if it has one."""
    if not args or not all(is_known(arg.type) for arg in (*args, *keywords.values())):
        return None
    if isinstance(function, Opaque) or is_static_instance(function):
        return None
    if function not in _PURE and getattr(function, "__objclass__", None) not in _WITH_PURE_METHODS:
        return None
    values = [known(arg.type) for arg in args]
    options = {name: known(value.type) for name, value in keywords.items()}
    is_table = _is_runtime_table(e, function, values)
    if not is_table and not all(map(_is_inert, (*values, *options.values()))):
        return None
    if function in _GROWING and _would_be_huge(function, values):
        return None
    try:
        result = function(*values, **options)
    except Exception:
        return None
    is_long = isinstance(result, str | tuple) and len(result) > _LONGEST_RESULT
    return constant(result) if is_table or (_is_inert(result) and not is_long) else None


def _would_be_huge(function: Any, values: list[Any]) -> bool:
    counts = [abs(value) for value in values if isinstance(value, int)]
    if function in (operator.mul, operator.imul):
        return len(counts) == 1 and counts[0] > _LONGEST_RESULT and not isinstance(values[0], float)
    return isinstance(values[-1], int) and values[-1] > 256


def fold(e: Emitter, function: FunctionType, args: Sequence[Value], keywords: Keywords) -> Value:
    """Run a `folded` function of the runtime, once for all walks."""

    def run() -> Value | str:
        values = [known(arg.type) for arg in args]
        options = {name: known(value.type) for name, value in keywords.items()}
        for value in (*values, *options.values()):
            # The cache would not notice a change in what the function reads from such an object.
            if isinstance(value, Opaque) or (is_static_instance(value) and not isinstance(value, tuple)):
                return f"a {getattr(value, 'name', type(value).__name__)} where a constant is needed"
        try:
            return constant(function(*values, **options))
        except (Exception, intrinsics.Bailout) as error:
            return str(error) or type(error).__name__

    key = (function, *(arg.type for arg in args), *((name, value.type) for name, value in keywords.items()))
    result = e.facts.keep(key, run)
    if isinstance(result, str):
        raise Unsupported(result)
    return result
