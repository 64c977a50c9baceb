"""Building programs with their own toolchains, and keeping what was built.

A build is a folder in the user's cache, named by a digest of all that went into it. It is made under
another name and renamed when it is whole, so any number of processes may ask for it at once.
"""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from mapfold.compiler import cache
from mapfold.errors import MapfoldError, UsageError

_DAY = 24 * 60 * 60
_DAYS_KEPT_UNUSED = 30
_MOST_MESSAGE_LINES = 60


class BuildError(MapfoldError, ValueError):
    """A program that its compiler refused. The message has what the compiler said."""


class Tool(NamedTuple):
    """A program of a toolchain. `remedy` says how to get it, as in "install g++"."""

    name: str
    remedy: str

    def path(self, purpose: str) -> str:
        if found := shutil.which(self.name):
            return os.path.abspath(found)
        raise UsageError(f"{purpose} needs {self.name}, which is not on the PATH: {self.remedy}")


def build(
    what: str,
    files: Mapping[str, bytes],
    commands: Sequence[Sequence[str]],
    environment: Mapping[str, str] | None = None,
    depends_on: Sequence[str] = (),
) -> Path:
    """The folder that results from writing `files` in an empty one and running `commands` there.

    Each command starts with a `Tool.path`. `depends_on` names other files that the commands read, and
    `what` names the program in a `BuildError`. The folder moves, so nothing may rely on its path.
    """
    shelf = _shelf()
    stamps = [_stamp(path) for path in (*(command[0] for command in commands), *depends_on)]
    recipe = repr((sorted(files.items()), commands, sorted((environment or {}).items()), stamps))
    built = shelf / blake2b(recipe.encode(), digest_size=20).hexdigest()
    with suppress(FileNotFoundError):
        os.utime(built)
        return built
    draft = Path(tempfile.mkdtemp(dir=shelf, prefix="draft-"))
    try:
        for name, content in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
        for command in commands:
            _run(what, command, draft, environment or {})
        try:
            draft.rename(built)
        except OSError:
            if not built.is_dir():  # If it is, another process was quicker.
                raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    _drop_unused(shelf)
    return built


def _run(what: str, command: Sequence[str], folder: Path, environment: Mapping[str, str]) -> None:
    done = subprocess.run(
        command,
        cwd=folder,
        env={**os.environ, **environment},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    if done.returncode:
        said = done.stdout.decode(errors="replace").replace(f"{folder}{os.sep}", "").splitlines()
        if len(said) > _MOST_MESSAGE_LINES:
            said[_MOST_MESSAGE_LINES:] = [f"... and {len(said) - _MOST_MESSAGE_LINES} more lines"]
        fallback = [f"{os.path.basename(command[0])} ended with status {done.returncode}"]
        raise BuildError("\n".join([f"{what} does not compile:", *(said or fallback)]))


def _stamp(path: str) -> tuple[str, int, int]:
    stat = os.stat(path)
    return os.path.realpath(path), stat.st_size, stat.st_mtime_ns


def _shelf() -> Path:
    """Where builds are kept. They will run as this user, so nobody else may be able to write there."""
    with suppress(OSError, RuntimeError):
        shelf = Path(cache.folder(), "programs").absolute()
        shelf.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        shelf.mkdir(mode=0o700, exist_ok=True)
        stat = shelf.stat()
        is_private = not hasattr(os, "geteuid") or (stat.st_uid == os.geteuid() and not stat.st_mode & 0o022)
        if is_private and os.access(shelf, os.W_OK):
            return shelf
    return _shelf_of_this_run()


def _shelf_of_this_run() -> Path:
    import atexit

    shelf = tempfile.mkdtemp(prefix="mapfold-builds-")
    atexit.register(shutil.rmtree, shelf, ignore_errors=True)
    return Path(shelf)


def _drop_unused(shelf: Path) -> None:
    """By age and not by count, so that a build never goes while a job is using it."""
    for entry in shelf.iterdir():
        days = 1 if entry.name.startswith("draft-") else _DAYS_KEPT_UNUSED
        with suppress(OSError):
            if time.time() - entry.stat().st_mtime > days * _DAY:
                # Renamed first, so that nobody finds half of it.
                shutil.rmtree(entry.rename(shelf / f"draft-{os.urandom(8).hex()}"))
