"""`map_reduce`, and what a job's arguments mean."""

import os
from collections.abc import Iterable
from typing import Any, NamedTuple

from mapfold.api.dataset import Dataset, from_records
from mapfold.errors import UsageError, brief
from mapfold.plan.inputs import Text
from mapfold.plan.nodes import Logic, Map, PerTask, Reduce
from mapfold.storage.paths import refuse_url

JobInput = str | os.PathLike[str] | Iterable[Any]


class Job(NamedTuple):
    mapper: Logic
    reducer: Logic | None
    combiner: Logic | None

    def __call__(self, *inputs: JobInput) -> Dataset:
        """The job's result over these inputs, in order. Nothing runs until it is iterated or saved.

        A `str`, a `Path` or a list of `Path`s names files, folders or globs, and "-" is standard input.
        A `Dataset` gives its records. Any other iterable is records.
        """
        if not inputs:
            raise UsageError("a job needs at least one input")
        parents = [dataset for given in inputs for dataset in _as_datasets(given)]
        mapped = Map(tuple(parent._plan for parent in parents), self.mapper)
        inherited = {name: value for parent in parents for name, value in parent._settings.items()}
        return Dataset(
            mapped if self.reducer is None else Reduce(mapped, self.reducer, self.combiner), inherited
        )


def map_reduce(mapper: Logic, reducer: Logic | None = None, *, combiner: Logic | None = None) -> Job:
    """Make a job: call `mapper(key, value)` on each record, then `reducer(key, values)` on each key.

    Each function yields pairs, or returns an iterable of them or None. With no reducer the job only maps.
    A `combiner` is called like a reducer, once on each stretch of a key's values, before the shuffle.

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
    if combiner is not None and reducer is None:
        raise UsageError("a combiner needs a reducer")
    return Job(mapper, reducer, combiner)


def _as_datasets(given: JobInput) -> list[Dataset]:
    if isinstance(given, str | os.PathLike):
        pattern = os.fspath(given)
        refuse_url(pattern)
        return [Dataset(Text(pattern))]
    if isinstance(given, list | tuple) and given:
        if all(isinstance(item, os.PathLike) for item in given):
            return [dataset for path in given for dataset in _as_datasets(path)]
        if all(isinstance(item, str) and os.path.isfile(item) for item in given):
            raise UsageError(
                "every string in this list names a file: write job(*paths) to read the files, "
                "or job(mapfold.from_records(paths)) to map over their names"
            )
    return [from_records(given)]
