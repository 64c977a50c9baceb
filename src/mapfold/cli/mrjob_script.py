"""Telling whether `mapfold run` was given a file written for mrjob."""

import os
import re
from collections.abc import Sequence

_IMPORTS_MRJOB = rb"(?m)^\s*(from|import)\s+(mapfold\.)?mrjob\b"
# A job whose base class is in another file need not import mrjob itself.
_RUNS_A_CLASS = rb"(?ms)^class\s+(\w+)\(.*\b\1\.run\(\)"
_DEFINES_MAPPER = rb"(?m)^(def\s+mapper\b|mapper\s*=)"


def split_arguments(arguments: Sequence[str]) -> tuple[str, list[str]] | None:
    """The script and its own arguments, if what follows `run` names one."""
    at = next((at for at, word in enumerate(arguments) if word.endswith(".py")), None)
    # Before the script there can only be options, each with at most one value.
    if at is None or not os.path.isfile(arguments[at]) or (at and not arguments[0].startswith("-")):
        return None
    with open(arguments[at], "rb") as file:
        source = file.read()
    is_script = re.search(_IMPORTS_MRJOB, source) or (
        re.search(_RUNS_A_CLASS, source) and not re.search(_DEFINES_MAPPER, source)
    )
    return (arguments[at], [*arguments[:at], *arguments[at + 1 :]]) if is_script else None
