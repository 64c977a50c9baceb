"""A job in a Python file."""

import os
import sys
from types import ModuleType
from typing import Any

from mapfold.api.job import Job, map_reduce
from mapfold.errors import MissingInputError, UsageError


def load_job(path: str) -> Job:
    if not os.path.isfile(path):
        raise MissingInputError(f"no such job file: {path!r}")
    if not path.endswith(".py"):
        raise UsageError(
            f"the job must be a .py file or a .go file, and comes before the inputs: got {path!r}"
        )
    names = names_in(path)
    if "mapper" not in names:
        raise UsageError(f"{path} must define a function mapper(key, line)")
    return map_reduce(names["mapper"], names.get("reducer"), combiner=names.get("combiner"))


def names_in(path: str) -> dict[str, Any]:
    """Run a job file as Python would run a script, but under a name that keeps its `__main__` block idle."""
    module = sys.modules["__job__"] = ModuleType("__job__")
    module.__file__ = os.path.abspath(path)
    sys.path.insert(0, os.path.dirname(module.__file__))
    with open(path, "rb") as file:
        source = file.read()
    names = vars(module)
    exec(compile(source, module.__file__, "exec"), names)
    return names
