"""Choosing a command, and turning failures into messages and exit statuses."""

import argparse
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

import mapfold
from mapfold.api.debugging import report

# Each has a module of its name, with `main(arguments)`, which may give an exit status.
COMMANDS = {
    "run": "run a Python, mrjob or Go job over files",
    "wmr": "run a WebMapReduce mapper and reducer",
    "streaming": "run a Hadoop Streaming command line",
    "jar": "run a compiled Hadoop job",
    "pig": "run a Pig Latin script, or start its prompt",
    "hive": "run Hive SQL, or start its prompt",
    "morel": "run a Morel or Standard ML script, or start its prompt",
    "aql": "query a record store with Lua stream functions",
    "serve": "write, test and run jobs in a browser",
}


def main(arguments: Sequence[str] | None = None) -> int:
    # Exit by unwinding, so that scratch files and unfinished output are removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    words = sys.argv[1:] if arguments is None else list(arguments)
    command = words[0] if words and words[0] in COMMANDS else _parser().parse_args(words[:1]).command
    try:
        return import_module(f"mapfold.cli.{command}").main(words[1:]) or 0
    except KeyboardInterrupt:
        print("mapfold: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    except Exception as error:
        report(error)
        return 1


def command_parser(command: str) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(prog=f"mapfold {command}", description=COMMANDS[command])


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="mapfold", description=mapfold.__doc__)
    parser.add_argument("--version", action="version", version=f"mapfold {mapfold.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", dest="command", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser
