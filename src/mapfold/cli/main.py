"""Parsing the command line, and turning failures into messages and exit statuses."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence

import mapfold
from mapfold.cli import run
from mapfold.errors import MapfoldError

_PACKAGE_FOLDER = os.path.dirname(mapfold.__file__) + os.sep
_STANDARD_LIBRARY = ("<frozen", os.path.dirname(argparse.__file__) + os.sep)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="mapfold", description=mapfold.__doc__)
    parser.add_argument("--version", action="version", version=f"mapfold {mapfold.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    run.add_command(commands.add_parser("run", help=run.SUMMARY, description=run.SUMMARY))
    options, extra = parser.parse_known_args(arguments)
    # argparse leaves over the inputs that follow an option.
    if unknown := [word for word in extra if word.startswith("-") and word != "-"]:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    options.inputs += extra
    # Exit by unwinding, so that scratch files and unfinished output are removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        options.command(options)
    except KeyboardInterrupt:
        print("mapfold: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    except Exception as error:
        _report(error)
        return 1
    return 0


def _report(error: Exception) -> None:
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
