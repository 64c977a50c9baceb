"""`int()` and `float()`."""

from typing import Any

from mapfold.runtime.intrinsics import bail, text_address, text_size, to_float, truncate
from mapfold.runtime.markers import by_case, replaces
from mapfold.runtime.numbers.parsing import parse_float, parse_int, parse_int_in_base
from mapfold.runtime.text.views import require_int, require_text


class _Omitted:
    """The default of an argument for which `None` is an error."""


@replaces(int)
def make_int(value: Any = 0, /, base: Any = _Omitted) -> int:
    if base is not _Omitted:
        require_text(value)
        if not 2 <= require_int(base) <= 36:
            bail()
        return parse_int_in_base(text_address(value), text_size(value), require_int(base))
    if isinstance(value, str):
        return parse_int(value)
    if isinstance(value, float):
        return truncate(value)
    if value is None:
        raise TypeError
    return require_int(value)


@replaces(float)
def make_float(value: Any = 0.0, /) -> float:
    return parse_float(value) if isinstance(value, str) else as_float(value)


@by_case
def as_float(value: Any) -> float:
    """An argument that must be a real number."""
    if isinstance(value, float):
        return value
    if value is None:
        raise TypeError
    return to_float(require_int(value))
