"""A result on standard output, and its report on standard error."""

import os
import sys
from typing import Any

from mapfold.api.dataset import Dataset
from mapfold.api.saving import write_lines
from mapfold.engines.driver import Report
from mapfold.errors import writing


def print_result(result: Dataset[Any], **formatting: Any) -> Report | None:
    """Run the job, and print the lines that `save` would write. Gives None if their reader left early."""
    try:
        return write_lines(result._plan, result._options(), write_out, **formatting)
    except ReaderLeft:
        return None


def summarise(report: Report | None, quiet: bool = False) -> None:
    if report is not None:
        lines = [] if quiet else [report.summary()]
        lines += (f"{name}: {count}" for name, count in report.counters.items())
        sys.stderr.writelines(f"{line}\n" for line in lines)


class ReaderLeft(Exception):
    """Standard output was closed, as by `| head`. A broken pipe in the user's own code is another matter."""


def write_out(data: bytes) -> None:
    try:
        with writing("to standard output"):
            sys.stdout.flush()
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
    except BrokenPipeError:
        # Python would otherwise complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise ReaderLeft from None
