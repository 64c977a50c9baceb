"""The flags that several commands share."""

from argparse import ArgumentParser, Namespace
from contextlib import AbstractContextManager
from typing import Literal

from mapfold.api.configuration import settings

_NATIVE: dict[str, bool | Literal["auto"]] = {"auto": "auto", "true": True, "false": False}


def add_settings(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("settings").add_argument
    add("--workers", type=int, metavar="N", help="processes to use (default: one per core)")
    add("--memory", metavar="SIZE", help="for all processes together, such as 256MB or 2GiB")
    add("--scratch", metavar="DIR", help="where temporary files go")
    add("--attempts", type=int, metavar="N", help="times to try a task whose process dies (default: 4)")
    add("--skip-bad-records", type=int, metavar="N", help="leave out up to N records whose function raises")
    add("--native", type=str.lower, choices=_NATIVE, default="auto", help="whether to compile the functions")


def settings_of(options: Namespace) -> AbstractContextManager[None]:
    return settings(
        workers=options.workers,
        memory=options.memory,
        scratch=options.scratch,
        attempts=options.attempts,
        skip_bad_records=options.skip_bad_records,
        native=_NATIVE[options.native],
    )


def add_overwrite(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--overwrite", action="store_true", help="replace an earlier job's output, once the new is complete"
    )


def add_quiet(parser: ArgumentParser) -> None:
    parser.add_argument("-q", "--quiet", action="store_true", help="leave out the summary of stages")
