"""Parsing the command line, and turning failures into messages and exit statuses."""

import argparse
import os
import signal
import sys
from collections.abc import Callable, Sequence
from functools import partial

import mapfold
from mapfold.cli import mrjob_script, run
from mapfold.errors import MapfoldError

_PACKAGE_FOLDER = os.path.dirname(mapfold.__file__) + os.sep
_STANDARD_LIBRARY = ("<frozen", os.path.dirname(argparse.__file__) + os.sep)


def main(arguments: Sequence[str] | None = None) -> int:
    # Exit by unwinding, so that scratch files and unfinished output are removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        _command(sys.argv[1:] if arguments is None else list(arguments))()
    except KeyboardInterrupt:
        print("mapfold: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    except Exception as error:
        _report(error)
        return 1
    return 0


def _command(arguments: list[str]) -> Callable[[], None]:
    # An mrjob script has options of its own, so it parses its command line itself.
    if arguments[:1] == ["run"] and (script := mrjob_script.split_arguments(arguments[1:])):
        return partial(mrjob_script.run_script, *script)
    parser = argparse.ArgumentParser(prog="mapfold", description=mapfold.__doc__)
    parser.add_argument("--version", action="version", version=f"mapfold {mapfold.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    run.add_command(commands.add_parser("run", help=run.SUMMARY, description=run.SUMMARY))
    options, extra = parser.parse_known_args(arguments)
    # argparse leaves over the inputs that follow an option.
    if unknown := [word for word in extra if word.startswith("-") and word != "-"]:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    options.inputs += extra
    return partial(options.command, options)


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
