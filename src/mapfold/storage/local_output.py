"""An output folder on this machine: parts gather in a hidden folder beside it, which one rename publishes."""

import errno
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

from mapfold.errors import writing
from mapfold.storage.scratch import unique_path
from mapfold.storage.temporary import locked, remove_tree, temporary_folder

_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


class LocalFolder:
    """A `storage.commit.Destination`. If `path` is a link, the output is what it points to."""

    def __init__(self, path: str, marker: str) -> None:
        self._given, self._path = os.path.abspath(path), os.path.realpath(path)
        self._marker = marker

    def contents(self) -> list[str] | None:
        try:
            with os.scandir(self._path) as entries:
                return [entry.name + "/" * entry.is_dir() for entry in entries]
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return [""] if os.path.lexists(self._given) else None

    def version(self) -> object:
        try:
            status = os.lstat(os.path.join(self._path, self._marker))
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns

    @contextmanager
    def staging(self) -> Iterator[str]:
        parent = os.path.dirname(self._path)
        with ExitStack() as stack:
            with writing(f"the output in {parent}", always=True):
                os.makedirs(parent, exist_ok=True)
                staging = stack.enter_context(temporary_folder(parent, ".mapfold", 0o777))
                if os.path.isdir(self._path):  # What replaces a private folder is as private.
                    os.chmod(staging, os.stat(self._path).st_mode & 0o7777 | 0o700)
            yield staging

    def publish(self, staging: str, names: Mapping[str, str], replacing: object) -> bool:
        with writing(f"the output {self._path}", always=True):
            self._finish(staging, names)
            if replacing is None:
                return self._create(staging)
            for name in (*names.values(), self._marker, "."):
                _sync(os.path.join(staging, name))  # A power cut must not lose both the old and the new.
            with locked(os.path.join(self._path, self._marker), wait=True):
                if self.version() != replacing:
                    return False
                self._replace(staging)
            return True

    def _finish(self, staging: str, names: Mapping[str, str]) -> None:
        for name in set(os.listdir(staging)).difference(map(os.path.basename, names)):
            stray = os.path.join(staging, name)
            (remove_tree if os.path.isdir(stray) else os.unlink)(stray)
        for part, name in names.items():
            os.makedirs(os.path.dirname(os.path.join(staging, name)), exist_ok=True)
            os.rename(part, os.path.join(staging, name))
        open(os.path.join(staging, self._marker), "xb").close()

    def _create(self, staging: str) -> bool:
        try:
            os.rename(staging, self._path)  # It can take the place of an empty folder, but of no other.
        except OSError as error:
            if error.errno in (errno.EEXIST, errno.ENOTEMPTY, errno.ENOTDIR):
                return False
            raise
        return True

    def _replace(self, staging: str) -> None:
        if _exchange(staging, self._path):
            return  # The old output now has the staging folder's name, and goes the same way.
        # Between these renames the old output is the only one, so its name is not one that jobs tidy away.
        parent, name = os.path.split(self._path)
        aside = unique_path(parent, f".{name[:100]}.replaced")
        os.rename(self._path, aside)
        try:
            os.rename(staging, self._path)
        except BaseException:
            if not os.path.lexists(self._path):
                os.rename(aside, self._path)
            raise
        remove_tree(aside)


def _exchange(first: str, second: str) -> bool:
    """Swap two names in one step, where the system and the file system can."""
    if sys.platform != "linux":
        return False
    import ctypes

    rename = getattr(ctypes.CDLL(None), "renameat2", None)
    arguments = _AT_FDCWD, os.fsencode(first), _AT_FDCWD, os.fsencode(second), _RENAME_EXCHANGE
    return rename is not None and rename(*arguments) == 0


def _sync(path: str) -> None:
    if sys.platform != "win32":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        except OSError as error:
            if error.errno not in (errno.EINVAL, errno.ENOTSUP):
                raise
        finally:
            os.close(descriptor)
