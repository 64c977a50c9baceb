"""Carrying an exception out of a worker with its class, attributes, traceback and causes."""

import sys
from contextlib import suppress
from types import FrameType, TracebackType
from typing import Any, NamedTuple

from mapfold.storage import pickling

_MAX_CAUSES = 16


class Failure(NamedTuple):
    exception: bytes
    notes: list[str]
    frames: list[tuple[str, int, str]]
    cause: "Failure | None"
    context: "Failure | None"

    def rebuild(self) -> BaseException:
        error: BaseException = pickling.loads(self.exception)
        if self.notes:
            error.__notes__ = self.notes
        if self.context:
            error.__context__ = self.context.rebuild()
        if self.cause:
            error.__cause__ = self.cause.rebuild()
        traceback = None
        for filename, line, name in reversed(self.frames):
            traceback = TracebackType(traceback, _frame_at(filename, line, name), -1, line)
        return error.with_traceback(traceback)


def pack(error: BaseException, depth: int = _MAX_CAUSES) -> Failure:
    frames = []
    traceback = error.__traceback__
    while traceback:
        code = traceback.tb_frame.f_code
        frames.append((code.co_filename, traceback.tb_lineno or 0, code.co_name))
        traceback = traceback.tb_next
    context = None if error.__suppress_context__ else error.__context__
    cause, earlier = (
        pack(link, depth - 1) if link is not None and depth else None for link in (error.__cause__, context)
    )
    return Failure(_pickled(error), list(getattr(error, "__notes__", ())), frames, cause, earlier)


class _Bare(NamedTuple):
    """Unpickles as an exception whose `__init__` was not called."""

    kind: type[BaseException]
    args: tuple[Any, ...]
    attributes: dict[str, Any]

    def __reduce__(self) -> tuple[Any, ...]:
        return _make_bare, tuple(self)


def _make_bare(kind: type[BaseException], args: tuple[Any, ...], attributes: dict[str, Any]) -> BaseException:
    error = kind.__new__(kind)
    error.args = args
    vars(error).update(attributes)
    return error


def _pickled(error: BaseException) -> bytes:
    # Pickle calls the class with `args`, which goes wrong if `__init__` takes anything else.
    kind = type(error)
    with suppress(Exception):
        message = str(error)
        for candidate in (error, _Bare(kind, error.args, vars(error)), _Bare(kind, (message,), {})):
            with suppress(Exception):
                data = pickling.dumps(candidate)
                if str(pickling.loads(data)) == message:
                    return data
        return pickling.dumps(RuntimeError(f"{kind.__name__}: {message}"))
    return pickling.dumps(RuntimeError(kind.__name__))


def _frame_at(filename: str, line: int, name: str) -> FrameType:
    """A finished frame that claims to be from this place, which is all that a traceback shows."""
    code = compile("here()", filename, "eval").replace(co_name=name, co_qualname=name, co_firstlineno=line)
    frame: FrameType = eval(code, {"here": sys._getframe})
    return frame
