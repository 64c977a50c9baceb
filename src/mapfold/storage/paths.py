"""From the paths that a user names to the files that a job reads."""

import os
import stat
import sys
from collections.abc import Iterator
from itertools import islice
from typing import IO, NamedTuple

from mapfold.errors import MissingInputError, UsageError
from mapfold.storage.scratch import unique_path

STANDARD_INPUT = "-"


class File(NamedTuple):
    """`name` is what the user calls the file, and the mapper's key. `path` is where its bytes are."""

    name: str
    path: str
    size: int


def refuse_url(path: str) -> None:
    scheme, separator, _ = path.partition("://")
    if separator and scheme.isalnum() and len(scheme) > 1:
        raise UsageError(f"{scheme}:// URLs are not supported: use a local path")


def find_files(pattern: str, scratch: str) -> list[File]:
    """The files of a path, a folder or a glob, in name order. A pipe is first copied into `scratch`."""
    if pattern == STANDARD_INPUT:
        return [_spool(pattern, sys.stdin.buffer, scratch)]
    # With `**`, a glob matches a folder and also the files in it.
    names = dict.fromkeys(name for match in _matches(pattern) for name in _files_under(match))
    return [_describe(name, scratch) for name in names]


def first_regular_file(pattern: str) -> list[File]:
    """As `find_files`, but only the first, and only if reading does not use it up."""
    names = (name for match in _matches(pattern) for name in _files_under(match))
    return [file for name in islice(names, 1) if (file := _regular_file(name))]


def total_size(pattern: str) -> int:
    """The bytes in the regular files, which are not read."""
    names = (name for match in _matches(pattern) for name in _files_under(match))
    return sum(file.size for name in names if (file := _regular_file(name)))


def _matches(pattern: str) -> list[str]:
    if os.path.exists(pattern):
        return [pattern]
    if not any(wildcard in pattern for wildcard in "*?["):
        raise MissingInputError(f"no such file or folder: {pattern!r}")
    import glob

    matches = sorted(glob.glob(pattern, recursive=True))
    if not matches:
        raise MissingInputError(f"no file matches {pattern!r}")
    return matches


def _files_under(path: str) -> Iterator[str]:
    if not os.path.isdir(path):
        yield path
        return
    for name in sorted(os.listdir(path)):
        if not name.startswith(("_", ".")):
            yield from _files_under(os.path.join(path, name))


def _regular_file(name: str) -> File | None:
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


def _spool(name: str, stream: IO[bytes], scratch: str) -> File:
    path, size = unique_path(scratch, "input"), 0
    with open(path, "wb") as copy:
        while data := stream.read(1 << 20):
            size += copy.write(data)
    return File(name, path, size)
