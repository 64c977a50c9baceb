"""Parsed input is a read-only view, unless the function turns out to change it.

Code that would change a view makes a wish. The wish widens a type, so the compiler's next walk has the
parser build real lists and dicts instead.
"""

from typing import NoReturn

from mapfold.runtime.intrinsics import bail, may_be
from mapfold.runtime.markers import outlined


class _Wish:
    """Only the type of its field counts. All come from `_wish`, so one store changes it for all."""

    def __init__(self) -> None:
        self.is_made: bool | None = None


@outlined
def _wish() -> _Wish:
    return _Wish()


def wants_real_containers() -> bool:
    return may_be(_wish().is_made, bool)


def wish_for_real_containers() -> NoReturn:
    _wish().is_made = True
    bail()
