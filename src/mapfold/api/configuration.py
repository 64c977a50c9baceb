"""Settings, which hold for a `with` block in the thread or async task that entered it."""

import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, Literal

from mapfold.errors import MissingInputError, UsageError
from mapfold.storage.paths import refuse_url

if TYPE_CHECKING:
    from mapfold.engines.reports import StageReport

_AMOUNT = r"([0-9]{1,20}(?:\.[0-9]+)?) *([kmgt]?)(i?b|i|)"

_in_force: ContextVar[Mapping[str, Any]] = ContextVar("mapfold.settings")


def settings(
    *,
    workers: int | None = None,
    memory: int | str | None = None,
    scratch: str | os.PathLike[str] | None = None,
    attempts: int | None = None,
    skip_bad_records: int | None = None,
    native: bool | Literal["auto"] | None = None,
    engine: object = None,
    ship: Iterable[str | os.PathLike[str]] | None = None,
) -> AbstractContextManager[None]:
    """Change how jobs run, inside a `with` block. Only `skip_bad_records` can change an answer.

    `workers` is the number of processes, by default one per core. `memory` is for all of them together, in
    bytes or as in "256MB" and "2GiB". `scratch` is the folder for temporary files. `attempts` is how often
    a task is tried if its worker dies, and giving it sends even a small job to workers.
    `skip_bad_records` is how many records may be left out because a
    function raises on them. `native=False` keeps functions in CPython, and `True` compiles them however
    small the input.

    `engine` is "local", a Dask scheduler's address or `Client`, or a Spark master's URL or `SparkSession`.
    On a cluster, `memory` is for each task, and `ship` names files and folders for its working folder.

    A `Dataset` keeps the settings in force when it was made, and those in force when it runs override them.
    """
    counts = {"workers": workers, "attempts": attempts, "skip_bad_records": skip_bad_records}
    for name, count in counts.items():
        least = 0 if name == "skip_bad_records" else 1
        if count is not None and (type(count) is not int or count < least):
            raise UsageError(f"{name} must be a whole number of at least {least}, not {count!r}")
    if memory is not None:
        memory = bytes_of(memory)
    if native is not None and not isinstance(native, bool) and native != "auto":
        raise UsageError(f"native must be True, False or 'auto', not {native!r}")
    if scratch is not None:
        refuse_url(os.fspath(scratch))
        scratch = os.path.abspath(scratch)
    given: dict[str, Any] = {**counts, "memory": memory, "scratch": scratch, "native": native}
    if engine is not None:
        from mapfold.engines.cluster.naming import kind_of

        kind_of(engine)
        given["engine"] = engine
    if ship is not None:
        given["ship"] = to_ship([ship] if isinstance(ship, str | os.PathLike) else ship)
    if attempts is not None and attempts > 1:
        given["patience"] = 0  # Only a worker can be replaced, so even a small job must run on one.
    return override(**{name: value for name, value in given.items() if value is not None})


def to_ship(paths: Iterable[str | os.PathLike[str]]) -> tuple[tuple[str, str], ...]:
    """Each one's name on a worker, and its path here. Outside the working folder, that is its last."""
    found: dict[str, str] = {}
    for given in (os.fspath(each) for each in paths):
        path = os.path.abspath(given)
        if not os.path.exists(path):
            raise MissingInputError(f"ship names {given!r}, which does not exist")
        if path == os.getcwd():
            found |= to_ship(name for name in os.listdir() if not name.startswith("."))
            continue
        is_inside = path.startswith(os.path.join(os.getcwd(), ""))
        name = os.path.relpath(path) if is_inside else os.path.basename(path)
        if found.setdefault(name, path) != path:
            raise UsageError(f"ship names {found[name]!r} and {path!r}, which cannot both be {name!r}")
    return tuple(found.items())


def observing(observer: Callable[[tuple["StageReport", ...]], object]) -> AbstractContextManager[None]:
    """Follow the jobs that run inside a `with` block. `observer` is given a job's stages so far.

    It is called in the job's own thread: as a stage starts and ends, and up to ten times a second between.
    If it raises, the job is cancelled and leaves nothing behind.
    """
    return override(observer=observer)


def in_one_process() -> AbstractContextManager[None]:
    """Keep Python functions in this process and in CPython at any size, where a debugger can see them."""
    return override(native=False, patience=math.inf, small_size=sys.maxsize, engine=None)


def bytes_of(memory: int | str) -> int:
    """An amount of memory. A bare letter is binary, as for Java and Docker.

    >>> bytes_of("256MB"), bytes_of("1.5 GiB"), bytes_of("512m")
    (256000000, 1610612736, 536870912)
    """
    import re

    amount = memory if type(memory) is int else 0
    if isinstance(memory, str) and (found := re.fullmatch(_AMOUNT, memory.strip().lower())):
        number, prefix, unit = found.groups()
        amount = int(float(number) * (1000 if unit == "b" else 1024) ** " kmgt".index(prefix or " "))
    if amount < 1:
        raise UsageError(
            f"memory must be a number of bytes, or a size like '256MB' or '2GiB', not {memory!r}"
        )
    return amount


@contextmanager
def override(**options: Any) -> Iterator[None]:
    """Set any fields of `engines.options.Options`, unchecked."""
    token = _in_force.set({**in_force(), **options})
    try:
        yield
    finally:
        _in_force.reset(token)


def in_force() -> Mapping[str, Any]:
    return _in_force.get({})
