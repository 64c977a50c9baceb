"""Failures that mapfold itself reports. Each is also the built-in exception that plain Python would raise."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from types import TracebackType

_PACKAGE_FOLDER = os.path.dirname(__file__) + os.sep
_STANDARD_LIBRARY = ("<frozen", os.path.dirname(os.__file__) + os.sep)
_NO_ROOM = (errno.ENOSPC, errno.EFBIG, getattr(errno, "EDQUOT", errno.ENOSPC))


class MapfoldError(Exception):
    """A failure whose message says everything, so the command line shows no traceback."""


class UsageError(MapfoldError, ValueError):
    """A job, an argument or a setting that cannot be used."""


class MissingInputError(MapfoldError, FileNotFoundError):
    """A path or a glob that names no file."""


class BadInputError(MapfoldError, ValueError):
    """Input that cannot be read as records."""


class OutputExistsError(MapfoldError, FileExistsError):
    """An output folder that is already there."""


class InputChangedError(BadInputError):
    """A file that shrank or was replaced while a job was reading it."""


class CannotWriteError(MapfoldError, OSError):
    """An output or scratch folder that is full, or that is closed to this user."""

    def __str__(self) -> str:
        return str(self.strerror)


class NotPermittedError(CannotWriteError, PermissionError):
    pass


class BadPairError(MapfoldError, TypeError):
    """Something that a user's function gave in place of a pair, or a value that cannot be stored."""


class BadKeyError(MapfoldError, TypeError, ValueError):
    """A key that has no place in the key order, by its type or by being NaN."""


class AttemptFailedError(MapfoldError, RuntimeError):
    """A failure that may not happen again, so its task runs again, up to `attempts` times in all."""


class WorkerDiedError(AttemptFailedError):
    """A worker process that ended without finishing its task."""


class ClusterError(MapfoldError, RuntimeError):
    """A cluster that cannot be reached, or whose workers cannot run the job."""


class RunDifferently(Exception):
    """Not a failure: the way that was chosen to run a task or a stage has proved unsound for it."""


class CannotShip(RunDifferently):
    """A task holds something that does not pickle, so only the calling process can run it."""


class NeedsRestart(RunDifferently):
    """Native code has done what it cannot take back, so the task must start again with more caution."""


def brief(value: object, limit: int = 200) -> str:
    """A `repr` that is safe to put in a message."""
    try:
        text = repr(value[:limit] if type(value) is str else value)
    except Exception:
        return f"<{type(value).__name__}>"
    return text if len(text) <= limit else text[:limit] + "..."


@contextmanager
def writing(what: str, always: bool = False) -> Iterator[None]:
    """Name `what`, if mapfold runs out of room in this block, or `always` if it cannot write at all."""
    try:
        yield
    except OSError as error:
        if isinstance(error, MapfoldError) or not (always or is_out_of_room(error)):
            raise
        kind = NotPermittedError if isinstance(error, PermissionError) else CannotWriteError
        # To `makedirs`, a file that is in the way is one that "exists".
        number = errno.ENOTDIR if error.errno == errno.EEXIST else error.errno
        cause = os.strerror(number) if number else error
        raise kind(number, f"cannot write {what}: {cause}") from None


def is_out_of_room(error: BaseException) -> bool:
    """Whether one of mapfold's own writes has filled a disk, a quota or the largest file allowed."""
    return isinstance(error, OSError) and error.errno in _NO_ROOM and not is_from_user(error)


def frames_of(error: BaseException) -> Iterator[TracebackType]:
    entry = error.__traceback__
    while entry:
        yield entry
        entry = entry.tb_next


def is_engines(filename: str) -> bool:
    return filename.startswith(_PACKAGE_FOLDER)


def is_users(filename: str) -> bool:
    """Whether code from this file is neither mapfold's nor the standard library's."""
    is_standard = filename.startswith(_STANDARD_LIBRARY) and "-packages" not in filename
    return not is_standard and not is_engines(filename)


def is_from_user(error: BaseException) -> bool:
    return any(is_users(entry.tb_frame.f_code.co_filename) for entry in frames_of(error))


def drop_engine_frames(error: BaseException) -> None:
    """Leave in the traceback the frame that caught it, and the user's code with whatever that called.

    A failure that is neither the user's nor foreseen is a fault of mapfold's, and keeps every frame.
    """
    if error.__traceback__ is None or not (isinstance(error, MapfoldError) or is_from_user(error)):
        return
    entries, kept, is_users_call = list(frames_of(error)), set(), False
    for entry in entries:
        filename = entry.tb_frame.f_code.co_filename
        is_users_call = is_users(filename) or (is_users_call and not is_engines(filename))
        if is_users_call:
            kept.add(entry)
    # Every entry is linked anew, because a `with` statement raises again from one further down.
    following = None
    for entry in reversed(entries):
        entry.tb_next = following
        following = entry if entry in kept else following
