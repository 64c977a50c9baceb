"""Writing one Python function.

Nothing that a user wrote enters its source. Names are numbered, and every constant but a plain number is
a global of the function, so users' text stays data.
"""

import math
from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

from mapfold.runtime.shapes import LONGEST_FIXED_TUPLE, Shape

# The compiler refuses the functions of mapfold's own modules.
_HOME = "<query>"


class Code:
    """`leave` is the statement that drops the current row. `known` has the variables that are surely set."""

    def __init__(self, *parameters: str) -> None:
        self.known: ChainMap[object, str] = ChainMap()
        self.leave = "return"
        self.depth, self.loops = 1, 0
        self._lines = [f"def rows({', '.join(parameters)}):"]
        self._globals: dict[str, Any] = {"__name__": _HOME}
        self._global_names: dict[object, str] = {}
        self._numbers = count()
        self._copy: tuple[int, int, int] | None = None

    def constant(self, value: Any) -> str:
        if value is None or type(value) in (bool, int) or (type(value) is float and math.isfinite(value)):
            return f"({value!r})" if repr(value).startswith("-") else repr(value)
        return self.captured(value)

    def captured(self, value: Any) -> str:
        """As `constant`, but the compiled code does not depend on a number's value."""
        name = self._global_names.setdefault(
            value if type(value) is str else id(value), f"c{len(self._globals)}"
        )
        self._globals.setdefault(name, value)
        return name

    def call(self, function: Callable[..., Any], *arguments: str) -> str:
        return f"{self.captured(function)}({', '.join(arguments)})"

    def variable(self) -> str:
        return f"v{next(self._numbers)}"

    def write(self, *lines: str) -> None:
        self._lines += (" " * self.depth + line for line in lines)

    def fresh(self, value: str) -> str:
        """A variable that may be assigned again."""
        name = self.variable()
        self.write(f"{name} = {value}")
        return name

    def named(self, value: str) -> str:
        """A variable that holds the value, which is pure and reads only variables that never change."""
        if value not in self.known:
            self.known[value] = self.fresh(value)
        return self.known[value]

    def open(self, header: str) -> None:
        """All that follows is the body."""
        self.write(header + ":")
        self.depth += 1
        self.known = self.known.new_child()
        if header.startswith("for "):
            self.leave, self.loops = "continue", self.loops + 1

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Closes the blocks that are opened inside."""
        outer = self.known, self.leave, self.depth, self.loops
        yield
        self.known, self.leave, self.depth, self.loops = outer

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        with self.scope():
            self.open(header)
            yield

    @property
    def can_repeat(self) -> bool:
        """Each repetition would double the code."""
        return self._copy is None

    def repeat_rest(self, marker: str) -> None:
        """All that follows is also put in place of the line `marker`, if there is one."""
        at = next((at for at, line in enumerate(self._lines) if line.strip() == marker), None)
        self._copy = None if at is None else (at, len(self._lines), self.depth)

    def _source(self) -> str:
        lines = self._lines.copy()
        if self._copy:
            at, start, depth = self._copy
            indent = lines[at].removesuffix(lines[at].lstrip())
            lines[at : at + 1] = (indent + line[depth:] for line in lines[start:])
        return "\n".join(lines)

    def unpacked(self, value: str, size: int) -> list[str]:
        """Variables for what was `packed`."""
        names = [self.variable() for _ in range(size)]
        if names:
            self.write(f"{packed(names)} = {value}")
        return names

    def function(self, name: str, key_shape: Shape = (), value_shape: Shape = ()) -> Callable[..., Any]:
        exec(compile(self._source(), _HOME, "exec"), self._globals)
        function: Callable[..., Any] = self._globals.pop("rows")
        function.__name__ = name
        vars(function)["input_shapes"] = key_shape, value_shape
        return function


def as_tuple(items: Sequence[str]) -> str:
    return f"({''.join(item + ', ' for item in items)})"


def packed(items: Sequence[str]) -> str:
    """Tuples that are short enough for each item to keep its own type in compiled code."""
    if len(items) <= LONGEST_FIXED_TUPLE:
        return as_tuple(items)
    return packed(
        [as_tuple(items[at : at + LONGEST_FIXED_TUPLE]) for at in range(0, len(items), LONGEST_FIXED_TUPLE)]
    )
