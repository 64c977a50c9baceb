"""The bottom of the translator: lines of Python, names, and where in the script each call came from."""

import math
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import TracebackType
from typing import Any

from mapfold.languages.morel import core
from mapfold.languages.morel.library import values
from mapfold.languages.morel.source import Span

# Generated code is compiled as a user's is, so it claims a module outside mapfold.
HOME = "<morel>"
# It has no effects, so it claims a file inside mapfold, where nobody searches for writes to shared state.
FILE = os.path.join(os.path.dirname(__file__), HOME)
_HELPERS = {name: thing for name, thing in vars(values).items() if not name.startswith("_")}
_MARK = re.compile("\x01([0-9]+)\x02|\x03")
_SPANS = "spans of calls"


def new_namespace() -> dict[str, Any]:
    return {**_HELPERS, "__name__": HOME}


def tupled(parts: Sequence[str]) -> str:
    return f"({parts[0]},)" if len(parts) == 1 else f"({', '.join(parts)})"


class Frame:
    """A Python function that is being written. If it is that of `binding`, a self call can be a jump."""

    def __init__(self, binding: core.Binding | None = None, parameters: Sequence[str] = ()) -> None:
        self.binding, self.parameters = binding, parameters
        self.loops = 0


class Emitter(ABC):
    """`known` has the values of variables that are not global, and that the code does not bind either."""

    def __init__(self, session: Any, known: Mapping[core.Binding, Any]) -> None:
        self.session, self.known = session, known
        self.namespace = new_namespace()
        self.lines: list[str] = []
        self.indent = 0
        self.frame = Frame()
        self.names: dict[core.Binding, str] = {}
        self._count = 0
        self._spans: list[Span] = []

    @abstractmethod
    def value(self, expression: core.Expression) -> str:
        """An expression that binds as tightly as a name. Statements that it needs are emitted first."""

    def emit(self, line: str) -> None:
        self.lines.append(" " * self.indent + line)

    def open(self, header: str) -> None:
        self.emit(header)
        self.indent += 1
        self.frame.loops += header.startswith(("for ", "while "))

    @property
    def place(self) -> tuple[int, int]:
        return self.indent, self.frame.loops

    def close(self, place: tuple[int, int]) -> None:
        self.indent, self.frame.loops = place

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        place = self.place
        self.open(header)
        yield
        self.close(place)

    @contextmanager
    def definition(self, name: str, parameters: Sequence[str], frame: Frame | None = None) -> Iterator[None]:
        outer, self.frame = self.frame, frame or Frame()
        with self.block(f"def {name}({', '.join(parameters)}):"):
            yield
        self.frame = outer

    def fresh(self, hint: str = "t") -> str:
        self._count += 1
        return f"{re.sub('[^A-Za-z0-9]', '', hint).lstrip('0123456789') or 'v'}_{self._count}"

    def held(self, code: str, hint: str = "t") -> str:
        """A name for the value, so that it can be used twice."""
        if code.isidentifier():
            return code
        name = self.fresh(hint)
        self.emit(f"{name} = {code}")
        return name

    def constant(self, thing: Any, hint: str = "constant") -> str:
        if type(thing) in (str, bool, int) or (type(thing) is float and math.isfinite(thing)):
            text = ascii(thing)
            return f"({text})" if text[0] == "-" else text
        name = self.fresh(hint)
        self.namespace[name] = thing
        return name

    def is_known(self, binding: core.Binding) -> bool:
        return binding.is_global or binding in self.known

    def value_of(self, binding: core.Binding) -> Any:
        return binding.value if binding.is_global else self.known[binding]

    def name(self, binding: core.Binding) -> str:
        if binding not in self.names:
            self.names[binding] = self.fresh(binding.name)
            if self.is_known(binding):
                self.namespace[self.names[binding]] = self.value_of(binding)
        return self.names[binding]

    def values(self, expressions: Sequence[core.Expression]) -> list[str]:
        """In order: if one needs statements, those before it are evaluated before them."""
        codes: list[str] = []
        done = 0
        for expression in expressions:
            start = len(self.lines)
            code = self.value(expression)
            if len(self.lines) > start:
                later, self.lines[start:] = self.lines[start:], []
                codes[done:] = [self.held(each) if "(" in each else each for each in codes[done:]]
                done = len(codes)
                self.lines += later
            codes.append(code)
        return codes

    def at(self, span: Span, code: str) -> str:
        """Marks code that may raise, so that the error can point into the script."""
        self._spans.append(span)
        return f"\x01{len(self._spans) - 1}\x02{code}\x03"

    def finish(self, name: str) -> Any:
        """Runs the lines, and gives what they define under that name."""
        places: list[tuple[int, int, int, Span]] = []
        for number, line in enumerate(self.lines):
            opened, hidden = [], 0
            for mark in _MARK.finditer(line):
                if mark[1]:
                    opened.append((mark.start() - hidden, self._spans[int(mark[1])]))
                else:
                    start, span = opened.pop()
                    places.append((number + 1, start, mark.start() - hidden, span))
                hidden += len(mark[0])
        self.source = _MARK.sub("", "\n".join(self.lines))
        self.namespace[_SPANS] = places
        exec(compile(self.source, FILE, "exec"), self.namespace)
        return self.namespace[name]


def place_of_failure(traceback: TracebackType | None) -> Span | None:
    """That of the innermost marked call in a traceback."""
    from collections import deque
    from itertools import islice

    entries: deque[TracebackType] = deque(maxlen=20)
    while traceback is not None:
        if _SPANS in traceback.tb_frame.f_globals:
            entries.appendleft(traceback)
        traceback = traceback.tb_next
    for entry in entries:
        line, _, start, end = next(islice(entry.tb_frame.f_code.co_positions(), entry.tb_lasti // 2, None))
        for number, first, last, span in entry.tb_frame.f_globals[_SPANS]:
            if number == line and start is not None and end is not None and first <= start and end <= last:
                return span  # type: ignore[no-any-return]
    return None
