"""Settings, which hold for a `with` block in the thread or async task that entered it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any, Literal

from mapfold.errors import UsageError
from mapfold.storage.paths import refuse_url

_in_force: ContextVar[Mapping[str, Any]] = ContextVar("mapfold.settings")


def settings(
    *,
    workers: int | None = None,
    scratch: str | os.PathLike[str] | None = None,
    native: bool | Literal["auto"] | None = None,
) -> AbstractContextManager[None]:
    """Change how jobs run, inside a `with` block. No setting changes a job's answer.

    `workers` is the number of processes, by default one per core. `scratch` is the folder for temporary
    files. `native=False` keeps functions in CPython, and `True` compiles them however small the input.
    A `Dataset` keeps the settings in force when it was made, and those in force when it runs override them.
    """
    if workers is not None and (type(workers) is not int or workers < 1):
        raise UsageError(f"workers must be a whole number of at least 1, not {workers!r}")
    if native is not None and not isinstance(native, bool) and native != "auto":
        raise UsageError(f"native must be True, False or 'auto', not {native!r}")
    if scratch is not None:
        refuse_url(os.fspath(scratch))
        scratch = os.path.abspath(scratch)
    given = {"workers": workers, "scratch": scratch, "native": native}
    return override(**{name: value for name, value in given.items() if value is not None})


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
