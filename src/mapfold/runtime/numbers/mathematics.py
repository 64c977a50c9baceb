"""The `math` module: the C library's functions with CPython's errors, and those with exact results."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from mapfold.runtime.intrinsics import bail, external, float_bits, to_float, truncate
from mapfold.runtime.markers import outlined, replaces
from mapfold.runtime.numbers.arithmetic import c_pow, float_magnitude, int_magnitude, is_finite, is_number
from mapfold.runtime.numbers.conversions import as_float
from mapfold.runtime.numbers.rounding import fma
from mapfold.runtime.text.views import require_int

_RADIANS_PER_DEGREE = math.pi / 180.0
_DEGREES_PER_RADIAN = 180.0 / math.pi


def _finite(result: float) -> float:
    if not is_finite(result):
        bail()
    return result


def _replace_with_c_function(name: str, low: float = -math.inf, high: float = math.inf) -> Any:
    """Outside the bounds is a domain error. CPython decides about any other result that is not finite."""

    @external(name, "double", "double")
    def c_function(value: float) -> float:
        raise NotImplementedError

    def function(x: float, /) -> float:
        value = as_float(x)
        if value < low or value > high:
            raise ValueError
        return _finite(c_function(value))

    return replaces(getattr(math, name))(function)


_SMALLEST_POSITIVE = math.ulp(0.0)

sqrt = _replace_with_c_function("sqrt", 0.0)
_natural_log = _replace_with_c_function("log", _SMALLEST_POSITIVE)
for _name in ("log2", "log10"):
    _replace_with_c_function(_name, _SMALLEST_POSITIVE)
for _name in ("asin", "acos"):
    _replace_with_c_function(_name, -1.0, 1.0)
for _name in "exp exp2 expm1 log1p cbrt sin cos tan atan sinh cosh tanh asinh acosh erf erfc".split():
    _replace_with_c_function(_name)


@replaces(math.log)
def log(x: float, *base: float) -> Any:
    if len(base) > 1:
        bail()
    return _natural_log(x) / _natural_log(base[0]) if len(base) == 1 else _natural_log(x)


@replaces(math.pow)
def power(x: float, y: float, /) -> float:
    return _finite(c_pow(as_float(x), as_float(y)))


@replaces(math.atan2)
def atan2(y: float, x: float, /) -> float:
    return _finite(_c_atan2(as_float(y), as_float(x)))


@replaces(math.fmod)
def fmod(x: float, y: float, /) -> float:
    return _finite(_c_fmod(as_float(x), as_float(y)))


@replaces(math.radians)
def radians(x: float, /) -> float:
    return as_float(x) * _RADIANS_PER_DEGREE


@replaces(math.degrees)
def degrees(x: float, /) -> float:
    return as_float(x) * _DEGREES_PER_RADIAN


@replaces(math.fabs)
def fabs(x: float, /) -> float:
    return float_magnitude(as_float(x))


@replaces(math.copysign)
def copysign(x: float, y: float, /) -> float:
    magnitude = fabs(x)
    return -magnitude if float_bits(as_float(y)) < 0 else magnitude


@replaces(math.isnan)
def isnan(x: float, /) -> bool:
    return as_float(x) != as_float(x)


@replaces(math.isinf)
def isinf(x: float, /) -> bool:
    return fabs(x) == math.inf


@replaces(math.isfinite)
def isfinite(x: float, /) -> bool:
    return is_finite(as_float(x))


@replaces(math.isclose)
def isclose(a: float, b: float, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    first, second, relative, absolute = as_float(a), as_float(b), as_float(rel_tol), as_float(abs_tol)
    if relative < 0.0 or absolute < 0.0:
        bail()
    if first == second or isinf(first) or isinf(second):
        return first == second
    gap = fabs(second - first)
    return gap <= fabs(relative * second) or gap <= fabs(relative * first) or gap <= absolute


@replaces(math.trunc)
def trunc(x: float, /) -> int:
    return truncate(x) if isinstance(x, float) else require_int(x)


@replaces(math.floor)
def floor(x: float, /) -> int:
    whole = trunc(x)
    return whole - (to_float(whole) > x) if isinstance(x, float) else whole


@replaces(math.ceil)
def ceil(x: float, /) -> int:
    whole = trunc(x)
    return whole + (to_float(whole) < x) if isinstance(x, float) else whole


@replaces(math.gcd)
def gcd(*integers: int) -> int:
    return _euclid(require_int(integers[0]), gcd(*integers[1:])) if len(integers) else 0


@outlined
def _euclid(first: int, second: int) -> int:
    while second:
        first, second = second, first % second
    return int_magnitude(first)


@replaces(math.lcm)
def lcm(*integers: int) -> int:
    if len(integers) == 0:
        return 1
    first, rest = require_int(integers[0]), lcm(*integers[1:])
    return int_magnitude(first // _euclid(first, rest) * rest) if rest else 0


@replaces(math.isqrt)
def isqrt(n: int, /) -> int:
    root = truncate(sqrt(require_int(n)))
    return root - (root * root > n)  # converting and the root both round, but never to too little


@replaces(math.factorial)
def factorial(n: int, /) -> int:
    factor = require_int(n)
    if factor < 0:
        raise ValueError
    product = 1
    while factor > 1:
        product *= factor
        factor -= 1
    return product


@replaces(math.comb)
def comb(n: int, k: int, /) -> int:
    total, chosen = require_int(n), require_int(k)
    if total < 0 or chosen < 0:
        bail()
    if chosen > total:
        return 0
    ways = 1
    taken = 0
    while taken < chosen and taken < total - chosen:
        ways = ways * (total - taken) // (taken + 1)
        taken += 1
    return ways


@replaces(math.prod)
def prod(iterable: Iterable[Any], /, *, start: Any = 1) -> Any:
    product = start
    for factor in iterable:
        if not is_number(factor):
            bail()
        product = product * factor
    return product


@replaces(math.hypot)
def hypot(*coordinates: float) -> float:
    return _norm(as_float(coordinate) for coordinate in coordinates)


@replaces(math.dist)
def dist(p: Sequence[float], q: Sequence[float], /) -> float:
    if not (_is_point(p) and _is_point(q)) or len(p) != len(q):
        bail()
    return _norm(as_float(p[axis]) - as_float(q[axis]) for axis in range(len(p)))


def _is_point(value: object) -> bool:
    return isinstance(value, tuple) or isinstance(value, list)


def _norm(coordinates: Iterable[float]) -> float:
    """CPython too works in twice the precision, so both round alike except right next to a tie."""
    total = lost = 0.0
    is_origin = True
    for coordinate in coordinates:
        square = coordinate * coordinate
        larger, smaller = (total, square) if total > square else (square, total)
        total = larger + smaller
        lost += smaller - (total - larger) + fma(coordinate, coordinate, -square)
        is_origin &= coordinate == 0.0
    if is_origin:
        return 0.0
    if not 1e-250 < total < 1e250:
        bail()
    root: float = sqrt(total)
    correction = (fma(-root, root, total) + lost) / (2.0 * root)
    if root + correction * 0.999999 != root + correction * 1.000001:
        bail()
    return root + correction


@external("atan2", "double", "double", "double")
def _c_atan2(y: float, x: float) -> float:
    raise NotImplementedError


@external("fmod", "double", "double", "double")
def _c_fmod(x: float, y: float) -> float:
    raise NotImplementedError
