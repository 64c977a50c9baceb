"""Showing a failure on standard error, and examining it in the debugger."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from mapfold.api.configuration import in_one_process
from mapfold.errors import MapfoldError, drop_engine_frames, frames_of, is_engines, is_from_user


def report(error: Exception) -> None:
    """Show the user's own frames, if the failure passed through any, and otherwise one message."""
    import traceback

    if isinstance(error, MapfoldError) or (isinstance(error, OSError) and not is_from_user(error)):
        print(f"mapfold: {error}", *getattr(error, "__notes__", ()), sep="\n  ", file=sys.stderr)
        return
    drop_engine_frames(error)
    summary = traceback.TracebackException.from_exception(error)
    if is_from_user(error) or hasattr(error, "__notes__") or isinstance(error, SyntaxError):
        summary.stack[:] = [frame for frame in summary.stack if not is_engines(frame.filename)]
    print("".join(summary.format()), end="", file=sys.stderr)


@contextmanager
def debugging() -> Iterator[None]:
    """Run jobs in this process. A failure in the user's code is shown, opens pdb, and ends the command."""
    try:
        with in_one_process():
            yield
    except Exception as error:
        if not is_from_user(error):
            raise
        report(error)
        _post_mortem(error)
        raise SystemExit(1) from None


def _post_mortem(error: Exception) -> None:
    import pdb

    drop_engine_frames(error)
    _, first, *_ = frames_of(error)
    # Standard output may be on its way to a file, and standard input may have held the job's records.
    sys.stdout = sys.stderr
    with suppress(OSError):
        if not sys.stdin.isatty() and not sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
            sys.stdin = open("/dev/tty")
    pdb.post_mortem(first)
