"""`mapfold serve`."""

import os
from argparse import ArgumentParser, ArgumentTypeError
from contextlib import suppress
from pathlib import Path

from mapfold.api.configuration import bytes_of
from mapfold.cli.main import command_parser
from mapfold.engines.options import Options
from mapfold.errors import UsageError
from mapfold.languages.scripts import read_source
from mapfold.storage.formats.extras import require_extra
from mapfold.web import limits


def main(arguments: list[str]) -> None:
    options = _parser().parse_args(arguments)
    if os.name != "posix":
        raise UsageError("mapfold serve needs Linux or macOS")
    for module in ("fastapi", "uvicorn", "psutil"):
        require_extra(module, "web", "mapfold serve")
    import platformdirs

    from mapfold.web.server import Configuration, serve

    roster = None
    if options.classroom is not None:
        lines = read_source(options.classroom).text.splitlines() if options.classroom else []
        roster = [name for line in lines if (name := " ".join(line.split()))]
    usual = limits.personal() if roster is None else limits.CLASSROOM
    chosen = {name: value for name in usual._fields if (value := getattr(options, name)) is not None}
    if roster is None and chosen.keys() & {"processes", "scratch"}:
        raise UsageError("--process-limit and --scratch-limit are the sandbox's, so they need --classroom")
    data = Path(options.data or platformdirs.user_data_path("mapfold") / "web")
    # One user's job takes every core, and a student's takes one.
    slots = options.jobs or (2 if roster is None else Options().worker_count)
    with suppress(KeyboardInterrupt):
        serve(
            Configuration(
                data, options.host, options.port, options.public_url, roster, usual._replace(**chosen), slots
            )
        )


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"expected a whole number above zero, not {text!r}")
    return int(text)


def _size(text: str) -> int:
    try:
        return bytes_of(text)
    except UsageError:
        raise ArgumentTypeError(f"expected a size such as 100MB or 2GiB, not {text!r}") from None


def _parser() -> ArgumentParser:
    parser = command_parser("serve")
    add = parser.add_argument
    add("--port", type=int, default=8000, metavar="N", help="0 takes any that is free (default: 8000)")
    add("--host", default="127.0.0.1", metavar="ADDRESS", help="to listen on (default: this machine only)")
    add("--public-url", metavar="URL", help="the address that browsers use, such as a TLS proxy's")
    add("--data", metavar="DIR", help="for history, datasets and results (default: in your data folder)")
    add(
        "--classroom",
        nargs="?",
        const="",
        metavar="ROSTER",
        help="accounts for students, and a sandbox for jobs; ROSTER has a name on each line",
    )
    add("--jobs", type=_count, metavar="N", help="how many jobs run at once")
    add = parser.add_argument_group("limits").add_argument
    add("--time-limit", dest="seconds", type=_count, metavar="SECONDS", help="for a job")
    add("--memory-limit", dest="memory", type=_size, metavar="SIZE", help="for all of a job's processes")
    add("--output-limit", dest="output", type=_size, metavar="SIZE", help="for a job's result and log")
    add(
        "--process-limit",
        dest="processes",
        type=_count,
        metavar="N",
        help="processes and threads in a sandbox",
    )
    add("--scratch-limit", dest="scratch", type=_size, metavar="SIZE", help="for a sandbox's files")
    add("--upload-limit", dest="upload", type=_size, metavar="SIZE", help="for one dataset")
    add("--quota", type=_size, metavar="SIZE", help="for all that one user has stored")
    return parser
