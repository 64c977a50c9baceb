"""Any value as a key of the shuffle, which refuses NaN, lists and dicts, and puts text before None."""

from typing import Any

from mapfold.plan.chains import row_logic


@row_logic
def frozen(value: Any) -> Any:
    """A key that is equal where the values are, and sorts as they do: NULL first, and NaN after numbers."""
    if value is None:
        return (0,)
    if isinstance(value, (list, tuple)):
        return (3, tuple([frozen(item) for item in value]))
    if isinstance(value, dict):
        return (4, tuple(sorted([(frozen(key), frozen(item)) for key, item in value.items()])))
    return (2,) if value != value else (1, value)


@row_logic
def without_nan(number: float | None) -> Any:
    return "NaN" if number != number else number
