"""Hadoop's properties, which tasks read from their environment."""

import os
import re
from collections.abc import Mapping
from typing import Any

_SYNONYMS = (
    ("mapreduce.job.id", "mapred.job.id"),
    ("mapreduce.job.maps", "mapred.map.tasks"),
    ("mapreduce.job.name", "mapred.job.name"),
    ("mapreduce.job.queuename", "mapred.job.queue.name"),
    ("mapreduce.job.reduces", "mapred.reduce.tasks"),
    ("mapreduce.job.user.name", "user.name"),
    ("mapreduce.map.input.file", "map.input.file"),
    ("mapreduce.task.attempt.id", "mapred.task.id"),
    ("mapreduce.task.id", "mapred.tip.id"),
    ("mapreduce.task.ismap", "mapred.task.is.map"),
    ("mapreduce.task.partition", "mapred.task.partition"),
    ("mapreduce.task.timeout", "mapred.task.timeout"),
)


def jobconf_from_env(name: str, default: Any = None) -> Any:
    """A property of the running job, by its current name or its old one."""
    return next((os.environ[each] for each in _variables(name) if each in os.environ), default)


def jobconf_from_dict(jobconf: Mapping[str, Any], name: str, default: Any = None) -> Any:
    return next((jobconf[each] for each in _names(name) if each in jobconf), default)


def as_environment(jobconf: Mapping[str, object]) -> dict[str, str | None]:
    """The variables that stand for some properties. None is for one that is unset.

    >>> as_environment({"mapred.job.name": "tally", "my.flag": True})
    {'mapred_job_name': 'tally', 'mapreduce_job_name': 'tally', 'my_flag': 'true'}
    """
    return {variable: _text(value) for name, value in jobconf.items() for variable in _variables(name)}


def set_environment(variables: Mapping[str, str | None]) -> dict[str, str | None]:
    """Set or unset variables. Gives what would undo that."""
    before = {name: os.environ.pop(name, None) for name in variables}
    os.environ.update({name: value for name, value in variables.items() if value is not None})
    return before


def _text(value: object) -> str | None:
    return None if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _names(name: str) -> list[str]:
    return [name, *(other for names in _SYNONYMS if name in names for other in names if other != name)]


def _variables(name: str) -> list[str]:
    return [re.sub(r"[^A-Za-z0-9]", "_", each) for each in _names(name)]
