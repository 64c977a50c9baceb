"""The private folder that holds one job's intermediate files."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from mapfold.errors import writing
from mapfold.storage.temporary import temporary_folder

_PREFIX = "mapfold"


def unique_path(folder: str, prefix: str) -> str:
    """A fresh name, so that two attempts at a task never write the same file."""
    return os.path.join(folder, f"{prefix}-{os.urandom(8).hex()}")


def chunks_of(path: str) -> Iterator[bytes]:
    with open(path, "rb") as file:
        while data := file.read(1 << 20):
            yield data


def read_range(path: str, start: int, end: int) -> bytes:
    with open(path, "rb") as file:
        file.seek(start)
        data = file.read(end - start)
    if len(data) < end - start:
        raise OSError(f"the scratch file {path} was cut short")
    return data


@contextmanager
def scratch_folder(parent: str | None) -> Iterator[str]:
    """A new folder in `parent`, or in the system's temporary folder. See `storage.temporary` for its end."""
    if parent is None:
        parent = _system_temporary_folder()
    with ExitStack() as stack:
        with writing(scratch_files_in(parent), always=True):
            os.makedirs(parent, exist_ok=True)
            folder = stack.enter_context(temporary_folder(parent, _PREFIX, 0o700))
        yield folder


def is_scratch(folder: str) -> bool:
    return os.path.basename(folder).startswith(_PREFIX)


def scratch_files_in(parent: str) -> str:
    return f"temporary files in {parent} (scratch= or --scratch moves them)"


def _system_temporary_folder() -> str:
    # Importing tempfile takes longer than a small job, so try its usual answer first.
    usual = os.environ.get("TMPDIR") or "/tmp"
    if os.name == "posix" and os.access(usual, os.W_OK | os.X_OK):
        return usual
    import tempfile

    return tempfile.gettempdir()
