"""Functions that `kernels.holding` replaces in native code. `make` is the class `SpillingList`."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any


def new_list(make: Callable[[], Any]) -> Any:
    """Native code makes a plain list, and bails out if that outgrows the arena."""
    return make()


def new_prefix(make: Callable[[], Any], values: Iterator[Any]) -> Any:
    """A list to which a reducer will append its first `values`, unchanged. Native code reads them again."""
    return make()


def one_at_a_time(values: Iterable[Any]) -> Iterable[Any]:
    """For a loop that keeps nothing from round to round. Native code frees what each round allocates."""
    return values
