"""The default of a parameter for which `None` is an ordinary value."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Omitted:
    """Test for it with `isinstance`, which the compiler decides."""


OMITTED = Omitted()
