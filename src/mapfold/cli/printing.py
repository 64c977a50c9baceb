"""A result on standard output."""

import os
import sys
from typing import Any

from mapfold.api.dataset import Dataset
from mapfold.api.saving import write_lines
from mapfold.engines.driver import Report


def print_result(result: Dataset[Any], **formatting: Any) -> Report | None:
    """Run the job, and print the lines that `save` would write. Gives None if their reader left early."""
    try:
        return write_lines(result._plan, result._options(), write_out, **formatting)
    except ReaderLeft:
        return None


class ReaderLeft(Exception):
    """Standard output was closed, as by `| head`. A broken pipe in the user's own code is another matter."""


def write_out(data: bytes) -> None:
    try:
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        # Python would otherwise complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise ReaderLeft from None
