"""Running a file that was written for mrjob, as `python JOB.py ARGUMENT…` would."""

import os
import re
import sys
from types import ModuleType
from typing import TypeVar

from mapfold.errors import UsageError
from mapfold.languages.mrjob import job

_STARTS_A_JOB = rb"(?m)^(if\s+__name__\s*==|[^#\n]*\.(run|run_job|execute)\(\))"

Job = TypeVar("Job")


def run_script(path: str, arguments: list[str]) -> None:
    """If the script does not start a job itself, its one job class is run."""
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
