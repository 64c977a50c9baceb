"""Python's syntax as functions, for what `operator` and the builtins lack. Graphs apply them."""

from collections.abc import Iterable, Sequence
from typing import Any


def build_tuple(*items: Any) -> tuple[Any, ...]:
    return items


def build_list(*items: Any) -> list[Any]:
    return list(items)


def build_set(*items: Any) -> set[Any]:
    return set(items)


def build_dict(*keys_and_values: Any) -> dict[Any, Any]:
    """`{a: b, c: d}` is `build_dict(a, b, c, d)`."""
    return dict(zip(keys_and_values[::2], keys_and_values[1::2], strict=True))


def build_string(*parts: str) -> str:
    """The end of an f-string."""
    return "".join(parts)


def unpack(items: Iterable[Any], count: int) -> tuple[Any, ...]:
    """`a, b = items` is `unpack(items, 2)`."""
    found = tuple(item for _, item in zip(range(count + 1), items, strict=False))
    if len(found) != count:
        raise ValueError(f"expected {count} values to unpack")
    return found


def unpack_starred(items: Iterable[Any], before: int, after: int) -> tuple[Any, ...]:
    """`a, *rest, b = items` is `unpack_starred(items, 1, 1)`, with `rest` as a list in its place."""
    found = list(items)
    stop = len(found) - after
    if stop < before:
        raise ValueError(f"expected at least {before + after} values to unpack")
    return (*found[:before], found[before:stop], *found[stop:])


def exception_matches(error: BaseException, classes: Any) -> bool:
    return isinstance(error, classes)


def merge_keywords(keywords: dict[str, Any], more: Any) -> None:
    """The `**more` of a call."""
    if not hasattr(more, "keys"):
        raise TypeError("the argument after ** must be a mapping")
    for name in more.keys():
        if name in keywords:
            raise TypeError(f"got multiple values for keyword argument {name!r}")
        keywords[name] = more[name]


def is_sequence(subject: Any) -> bool:
    """Whether `case [...]` can match."""
    return isinstance(subject, Sequence) and not isinstance(subject, (str, bytes, bytearray))


def with_cause(error: Any, cause: Any) -> Any:
    """What `raise error from cause` raises."""
    instance = error() if isinstance(error, type) else error
    instance.__cause__ = cause() if isinstance(cause, type) else cause
    return instance
