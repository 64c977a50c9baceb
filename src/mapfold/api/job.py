"""`map_reduce`, and what a job's arguments mean."""

import os
from collections.abc import Iterable
from typing import Any, NamedTuple

from mapfold.api.checking import function_for
from mapfold.api.dataset import Dataset, derived, from_records
from mapfold.errors import UsageError, brief
from mapfold.plan.inputs import Text
from mapfold.plan.nodes import Logic, PerTask
from mapfold.plan.operations.jobs import KeyFunction, job_plan

JobInput = str | os.PathLike[str] | Iterable[Any]


class Job(NamedTuple):
    mapper: Logic
    reducer: Logic | None
    combiner: Logic | None
    sort_values: KeyFunction | bool = False
    partitioner: KeyFunction | None = None

    def __call__(self, *inputs: JobInput) -> Dataset[tuple[Any, Any]]:
        """The job's result over these inputs, in order. Nothing runs until it is iterated or saved.

        A `str`, a `Path` or a list of `Path`s names files, folders or globs, and "-" is standard input.
        A `Dataset` gives its records. Any other iterable is records.
        """
        if not inputs:
            raise UsageError("a job needs at least one input")
        parents = [dataset for given in inputs for dataset in as_datasets(given)]
        return derived(job_plan(tuple(parent._plan for parent in parents), *self), parents)


def map_reduce(
    mapper: Logic,
    reducer: Logic | None = None,
    *,
    combiner: Logic | None = None,
    sort_values: KeyFunction | bool = False,
    partitioner: KeyFunction | None = None,
) -> Job:
    """Make a job: call `mapper(key, value)` on each record, then `reducer(key, values)` on each key.

    Each function yields pairs, or returns an iterable of them or None. With no reducer the job only maps.
    A `combiner` is called like a reducer, once on each stretch of a key's values, before the shuffle.

    With `sort_values`, a key's values stream to the reducer in their own order, or stably in that of a key
    function. `partitioner(key)` gives any legal key. Each partition then gets one task and one part file,
    and the result is in order of partition and then of key.

    >>> def mapper(key, line):
    ...     for word in line.split():
    ...         yield word, 1
    >>> def reducer(word, counts):
    ...     yield word, sum(counts)
    >>> dict(map_reduce(mapper, reducer)(["to be or", "not to be"]))
    {'be': 2, 'not': 1, 'or': 1, 'to': 2}
    """
    for role, function in (("mapper", mapper), ("reducer", reducer), ("combiner", combiner)):
        if not (callable(function) or isinstance(function, PerTask)) and (
            function is not None or role == "mapper"
        ):
            raise UsageError(f"the {role} must be a function, not {brief(function)}")
    if partitioner is not None:
        function_for("partitioner", partitioner)
    if sort_values is not True:
        sort_values = function_for("sort_values", sort_values) if sort_values else False
    extras = {"a combiner": combiner, "sort_values": sort_values or None, "a partitioner": partitioner}
    for name, given in extras.items():
        if given is not None and reducer is None:
            raise UsageError(f"{name} needs a reducer")
    if sort_values and combiner is not None:
        raise UsageError("sort_values cannot be used with a combiner, whose pairs would be out of order")
    return Job(mapper, reducer, combiner, sort_values, partitioner)


def as_datasets(given: JobInput) -> list[Dataset[Any]]:
    if isinstance(given, str | os.PathLike):
        return [Dataset(Text(os.fspath(given)))]
    if isinstance(given, list | tuple) and given:
        if all(isinstance(item, os.PathLike) for item in given):
            return [dataset for path in given for dataset in as_datasets(path)]
        if all(isinstance(item, str) and os.path.isfile(item) for item in given):
            raise UsageError(
                "every string in this list names a file: write job(*paths) to read the files, "
                "or job(mapfold.from_records(paths)) to map over their names"
            )
    return [from_records(given)]
