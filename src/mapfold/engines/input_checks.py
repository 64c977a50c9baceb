"""Making sure that a stage's files stayed as they were found.

A reader notices a file that ends under it. It cannot notice one that is cut or swapped between two tasks,
which would otherwise give a result that is silently wrong. A file may grow.
A URL needs no look here, since every read of it is checked against the version that was listed.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from mapfold.errors import InputChangedError, MissingInputError
from mapfold.storage.paths import File
from mapfold.storage.urls import is_url


@contextmanager
def holding_still(files: Sequence[File]) -> Iterator[None]:
    """A change also takes the place of any failure in the block, of which it is the likely cause."""
    files = [file for file in files if file.size and not is_url(file.path)]
    before = list(map(_status, files))
    try:
        yield
    except Exception:
        _compare(files, before)
        raise
    _compare(files, before)


def _status(file: File) -> os.stat_result:
    try:
        return os.stat(file.path)
    except FileNotFoundError:
        raise MissingInputError(f"{file.name} vanished while the job was reading it") from None


def _compare(files: Sequence[File], before: Sequence[os.stat_result]) -> None:
    for file, old in zip(files, before, strict=True):
        new = _status(file)
        # Some network file systems make up inode numbers as they go.
        if new.st_ino != old.st_ino and new.st_mtime_ns != old.st_mtime_ns:
            raise InputChangedError(f"{file.name} was replaced while it was being read") from None
        if new.st_size < file.size:
            raise InputChangedError(f"{file.name} became shorter while it was being read") from None
