"""Making sure that a stage's files stayed as they were found.

A reader notices a file that ends under it. It cannot notice one that is cut, swapped or rewritten between
two reads, which would otherwise give a result that is silently wrong. A file may grow.
A URL needs no look here, since every read of it is checked against the version that was listed.
"""

import os
from binascii import crc32
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from mapfold.errors import InputChangedError, MissingInputError
from mapfold.storage.paths import File
from mapfold.storage.text import BLOCK_SIZE
from mapfold.storage.urls import is_url

_END_SIZE = 4096
# SQLite lets others write to a file that is being read.
_DATABASE = b"SQLite format 3\0"


class _Status(NamedTuple):
    """`ends` is a checksum of the first and last of the bytes that are to be read."""

    inode: int
    modified: int
    size: int
    ends: int | None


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


def _status(file: File) -> _Status:
    try:
        found = os.stat(file.path)
    except FileNotFoundError:
        raise MissingInputError(f"{file.name} vanished while the job was reading it") from None
    return _Status(found.st_ino, found.st_mtime_ns, found.st_size, _checksum_of_ends(file))


def _checksum_of_ends(file: File) -> int | None:
    """None for a file that is read at one go, since a job may have a great many of those."""
    if file.size > BLOCK_SIZE:
        with suppress(OSError), open(file.path, "rb", buffering=0) as stream:
            start = stream.read(_END_SIZE)
            stream.seek(file.size - _END_SIZE)
            return None if start.startswith(_DATABASE) else crc32(start + stream.read(_END_SIZE))
    return None


def _compare(files: Sequence[File], before: Sequence[_Status]) -> None:
    for file, old in zip(files, before, strict=True):
        new = _status(file)
        # Some network file systems make up inode numbers as they go.
        if new.inode != old.inode and new.modified != old.modified:
            raise InputChangedError(f"{file.name} was replaced while it was being read") from None
        if new.size < file.size:
            raise InputChangedError(f"{file.name} became shorter while it was being read") from None
        if new.ends != old.ends:
            raise InputChangedError(f"{file.name} was rewritten while it was being read") from None
