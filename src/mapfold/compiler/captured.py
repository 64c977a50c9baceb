"""What a captured object is to the compiler, where it is not simply itself."""

from typing import Any, NamedTuple

from mapfold.runtime.shapes import Shape


class Data(NamedTuple):
    """Passed in at run time, from `Captures.marshallable`. A class stands for its reference."""

    index_: int
    shape: Shape


class Listing(NamedTuple):
    """A small container that holds more than data, as `cls(parts)`; a dict's parts alternate."""

    cls: type
    parts: tuple[Any, ...]


class Bound(NamedTuple):
    """A method: a function, or the name of a built-in one, and its receiver."""

    function: Any
    receiver: Any


class Partial(NamedTuple):
    function: Any
    positional: tuple[Any, ...]
    keywords: tuple[tuple[str, Any], ...]


class Snapshot(NamedTuple):
    """A class of `runtime.snapshots`, and its one field."""

    model: str
    content: tuple[Any, ...]


class Opaque(NamedTuple):
    """An object that compiled code may pass along but not look into."""

    name: str


class Missing:
    """Stands for a name that is not defined, or an empty cell."""
