"""Showing a failure on standard error."""

import argparse
import os
import sys

import mapfold
from mapfold.errors import MapfoldError

_PACKAGE_FOLDER = os.path.dirname(mapfold.__file__) + os.sep
_STANDARD_LIBRARY = ("<frozen", os.path.dirname(argparse.__file__) + os.sep)


def report(error: Exception) -> None:
    """Show the user's own frames, if the failure passed through any, and otherwise one message."""
    import traceback

    summary = traceback.TracebackException.from_exception(error)
    frames = [frame for frame in summary.stack if not frame.filename.startswith(_PACKAGE_FOLDER)]
    in_user_code = any(not frame.filename.startswith(_STANDARD_LIBRARY) for frame in frames)
    if isinstance(error, MapfoldError) or (isinstance(error, OSError) and not in_user_code):
        print(f"mapfold: {error}", *getattr(error, "__notes__", ()), sep="\n  ", file=sys.stderr)
        return
    if frames or hasattr(error, "__notes__") or isinstance(error, SyntaxError):
        summary.stack[:] = frames
    print("".join(summary.format()), end="", file=sys.stderr)
