"""The files that a job has saved. Its folder goes when it ends, so only what joins its result is kept."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from mapfold.storage.formats.compression import compression_of, decompressed
from mapfold.web.runner.front_ends import INPUT, OUTPUT, WAREHOUSE

_PIECE = 256 << 10


def append_saved(folder: Path, result: BinaryIO) -> None:
    """Add the lines of every file under `OUTPUT`. The job's log names what was saved elsewhere."""
    for path in _files_under(folder / OUTPUT):
        last = b"\n"
        for last in _pieces_of(path):
            result.write(last)
        if not last.endswith(b"\n"):
            result.write(b"\n")
    # Only a note, since such a folder may just be a step on the way to the result.
    for path in _visible_in(folder):
        if path.is_dir() and path.name not in (INPUT, OUTPUT, WAREHOUSE):
            print(f"mapfold: {path.name!r} is not kept. To keep something, save it under {OUTPUT!r}.")


def _visible_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!._]*"))


def _files_under(path: Path) -> Iterator[Path]:
    if path.is_dir():
        for entry in _visible_in(path):
            yield from _files_under(entry)
    elif os.path.lexists(path):
        yield path


def _pieces_of(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        if compression := compression_of(path.name):
            yield from decompressed(path.name, file, compression)
        else:
            yield from iter(lambda: file.read(_PIECE), b"")
