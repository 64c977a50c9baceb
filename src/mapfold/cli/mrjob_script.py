"""`mapfold run` for a file written for mrjob, which runs as `python JOB.py ARGUMENT…` would."""

import os
import re
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import TypeVar

from mapfold.errors import UsageError

_IMPORTS_MRJOB = rb"(?m)^\s*(from|import)\s+(mapfold\.)?mrjob\b"
# A job whose base class is in another file need not import mrjob itself.
_RUNS_A_CLASS = rb"(?ms)^class\s+(\w+)\(.*\b\1\.run\(\)"
_DEFINES_MAPPER = rb"(?m)^(def\s+mapper\b|mapper\s*=)"
_STARTS_A_JOB = rb"(?m)^(if\s+__name__\s*==|[^#\n]*\.(run|run_job|execute)\(\))"

Job = TypeVar("Job")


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


def run_script(path: str, arguments: list[str]) -> None:
    """If the script does not start a job itself, its one job class is run."""
    from mapfold.languages.mrjob import job

    module = ModuleType("__main__")
    module.__file__ = os.path.abspath(path)
    stand_in = os.path.join(os.path.dirname(job.__file__), "stand_in")
    sys.path[:0] = [os.path.dirname(module.__file__), stand_in]
    sys.argv[:], sys.modules["__main__"] = [path, *arguments], module
    with open(path, "rb") as file:
        source = file.read()
    exec(compile(source, module.__file__, "exec"), vars(module))
    if not re.search(_STARTS_A_JOB, source):
        _only_job(module, job.MRJob).run()


def _only_job(module: ModuleType, base: type[Job]) -> type[Job]:
    classes = {
        each
        for each in vars(module).values()
        if isinstance(each, type) and issubclass(each, base) and each.__module__ == module.__name__
    }
    jobs = [each for each in classes if classes.isdisjoint(each.__subclasses__())]
    if len(jobs) != 1:
        raise UsageError(
            f"{sys.argv[0]} defines {len(jobs)} MRJob classes: end it with a call of the right one's run()"
        )
    return jobs[0]
