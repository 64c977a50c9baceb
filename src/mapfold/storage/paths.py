"""From the paths that a user names to the files that a job reads."""

import os
import stat
import sys
from collections.abc import Iterable
from io import RawIOBase
from itertools import islice
from typing import IO, NamedTuple

from mapfold.errors import MissingInputError, UsageError
from mapfold.storage.locations import files_under, is_hidden, matching, open_bytes
from mapfold.storage.scratch import unique_path
from mapfold.storage.urls import Listed, is_url

STANDARD_INPUT = "-"


class File(NamedTuple):
    """`name` is what the user calls the file, and the mapper's key. `path` is where its bytes are."""

    name: str
    path: str
    size: int


def refuse_url(path: str) -> None:
    if is_url(path):
        raise UsageError(f"{path.partition(':')[0]}:// URLs are not supported here: use a local path")


def find_files(pattern: str, scratch: str) -> list[File]:
    """The files of a path, a folder or a glob, in name order. A pipe is first copied into `scratch`."""
    if pattern == STANDARD_INPUT:
        return [_spool(pattern, sys.stdin.buffer, scratch)]
    # With `**`, a glob matches a folder and also the files in it.
    return [_describe(name, scratch) for name in dict.fromkeys(_names(pattern))]


def first_regular_file(pattern: str) -> list[File]:
    """As `find_files`, but only the first, and only if reading does not use it up."""
    return [file for name in islice(_names(pattern), 1) if (file := _regular_file(name))]


def total_size(pattern: str) -> int:
    """The bytes in the regular files, which are not read."""
    return sum(file.size for name in _names(pattern) if (file := _regular_file(name)))


def on_this_machine(file: File, scratch: str) -> File:
    """For a reader that needs a real file. A URL is copied into `scratch`."""
    if not is_url(file.path):
        return file
    with open_bytes(file.path) as stream:
        return _spool(file.name, stream, scratch)


def _names(pattern: str) -> Iterable[str]:
    if is_url(pattern):
        from mapfold.storage.remote.finding import files_matching

        if (files := files_matching(pattern, is_hidden)) is not None:
            return files
    elif matches := matching(pattern, recursive=True):
        return (name for match in matches for name in files_under(match))
    is_glob = any(wildcard in pattern for wildcard in "*?[")
    raise MissingInputError(
        f"no file matches {pattern!r}" if is_glob else f"no such file or folder: {pattern!r}"
    )


def _regular_file(name: str) -> File | None:
    if isinstance(name, Listed):
        return File(str(name), name, name.size)
    status = os.stat(name)
    if stat.S_ISREG(status.st_mode) and status.st_size and not name.startswith(("/dev/std", "/dev/fd/")):
        return File(name, os.path.abspath(name), status.st_size)
    return None


def _describe(name: str, scratch: str) -> File:
    if file := _regular_file(name):
        return file
    # Pipes, this process's own descriptors and files that report no size can only be read here, in order.
    with open(name, "rb") as stream:
        return _spool(name, stream, scratch)


def _spool(name: str, stream: IO[bytes] | RawIOBase, scratch: str) -> File:
    path, size = unique_path(scratch, "input"), 0
    with open(path, "wb") as copy:
        while data := stream.read(1 << 20):
            size += copy.write(data)
    return File(name, path, size)
