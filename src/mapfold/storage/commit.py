"""All-or-nothing output: parts gather in a hidden folder, and one rename makes it the output."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from mapfold.errors import OutputExistsError, UsageError
from mapfold.storage.paths import refuse_url
from mapfold.storage.scratch import temporary_folder


@contextmanager
def staging_folder(output: str) -> Iterator[str]:
    """Where tasks write their parts: beside `output`, so on the same file system."""
    refuse_url(output)
    if not output:
        raise UsageError("the output folder's name is empty")
    _refuse_existing(output)
    parent = os.path.dirname(os.path.abspath(output))
    os.makedirs(parent, exist_ok=True)
    with temporary_folder(parent, ".mapfold", 0o777) as staging:
        yield staging


def commit(staging: str, parts: Sequence[str], output: str, suffix: str = "") -> None:
    """Publish `parts` in order. Any other file in `staging` is from an attempt that does not count."""
    for name in set(os.listdir(staging)).difference(map(os.path.basename, parts)):
        os.unlink(os.path.join(staging, name))
    for number, part in enumerate(parts):
        os.rename(part, os.path.join(staging, f"part-{number:05}{suffix}"))
    open(os.path.join(staging, "_SUCCESS"), "xb").close()
    _refuse_existing(output)
    try:
        os.rename(staging, os.path.abspath(output))
    except OSError:
        _refuse_existing(output)
        raise


def _refuse_existing(output: str) -> None:
    if os.path.lexists(os.path.abspath(output)):
        raise OutputExistsError(f"the output {output!r} already exists: remove it or choose another folder")
