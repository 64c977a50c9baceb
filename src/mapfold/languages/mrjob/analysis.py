"""What a phase's methods do beyond giving pairs, judged from their code."""

import re
from typing import Any

from mapfold.compiler.captures import Captures
from mapfold.compiler.effects import SharedWrite, shared_write
from mapfold.languages.mrjob.job import MRJob
from mapfold.languages.mrjob.phases import Phase

_INPUT_FILE = re.compile(rb"map[._]input[._]file")
_TASK_IDENTITY = re.compile(rb"mapred(uce)?[._](task|tip)[._](partition|id|attempt)")

# The analysis follows only users' code, which is any that is not in a library's file.
_TASK_SOURCE = "lambda: (job := cls(), first(job), each(job, None, None), last(job))"


def changes_state(phase: Phase) -> bool:
    """Whether the method for each record writes to anything, its own instance included."""
    return (method := _methods(phase)[1]) is not None and shared_write(method) is not None


def lasting_write(job: MRJob, phase: Phase) -> SharedWrite | None:
    """A write that outlives a task's instance: to a global, say, or to a list that the class holds."""
    first, each, last = (_unbound(job, method) for method in _methods(phase))
    return shared_write(eval(_TASK_SOURCE, {"cls": type(job), "first": first, "each": each, "last": last}))


def asks_for_file(phase: Phase) -> bool:
    return _mentions(phase, _INPUT_FILE)


def asks_for_task(phase: Phase) -> bool:
    return _mentions(phase, _TASK_IDENTITY)


def _methods(phase: Phase) -> tuple[Any, Any, Any]:
    return phase.part("_init"), phase.part("_raw" if phase.takes_files else ""), phase.part("_final")


def _unbound(job: MRJob, method: Any) -> Any:
    """A function that takes the instance first."""
    if getattr(method, "__self__", None) is job:
        return method.__func__
    return eval("lambda job, key=None, value=None: method(key, value)", {"method": method})


def _mentions(phase: Phase, name: re.Pattern[bytes]) -> bool:
    # The fingerprint has every string that the methods and their helpers can reach.
    return bool(
        name.search(Captures(_methods(phase)).fingerprint) or name.search((phase.command or "").encode())
    )
