"""What operations need to handle a group that is larger than memory, on either tier."""

from collections.abc import Iterator
from typing import Any

from mapfold.plan.chains import Link, link, row_logic
from mapfold.runtime.holding import new_list, new_prefix, one_at_a_time
from mapfold.storage.spilling_list import SpillingList


@row_logic
def spilling_list() -> Any:
    """An empty list that has only `append`, `len` and iteration. What it holds must not be changed."""
    return new_list(SpillingList)


@row_logic
def prefix_of(values: Iterator[Any]) -> Any:
    """A `spilling_list` for the first of a reducer's own `values`. It gives fresh copies of them."""
    return new_prefix(SpillingList, values)


def each_of_group(names: str, label: str) -> Link:
    """A loop over a reducer's values, of which later links see one at a time."""
    return link(f"for {names} in {{0}}(value):", one_at_a_time, label=label)
