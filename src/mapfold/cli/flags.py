"""The flags that several commands share."""

from argparse import ArgumentParser, Namespace
from contextlib import AbstractContextManager

from mapfold.api.configuration import settings
from mapfold.api.flags import SETTING_FLAGS, flag_for


def add_settings(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("settings")
    for name, details in SETTING_FLAGS.items():
        group.add_argument(flag_for(name), **details)


def settings_of(options: Namespace) -> AbstractContextManager[None]:
    return settings(**{name: getattr(options, name) for name in SETTING_FLAGS})


def add_inputs(parser: ArgumentParser) -> None:
    meaning = "a file, folder or glob; - or none is standard input"
    parser.add_argument("inputs", metavar="INPUT", nargs="*", default=[], help=meaning)


def add_overwrite(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--overwrite", action="store_true", help="replace an earlier job's output, once the new is complete"
    )


def add_quiet(parser: ArgumentParser) -> None:
    parser.add_argument("-q", "--quiet", action="store_true", help="leave out the summary of stages")
