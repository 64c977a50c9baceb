"""A question about classes that the compiler and both tiers share."""

_IMMUTABLE_TYPE = 1 << 8
_HEAP_TYPE = 1 << 9


def is_written_in_python(cls: type) -> bool:
    """Whether a `class` statement could have made it, so that it adds no state but attributes."""
    return cls.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) == _HEAP_TYPE
