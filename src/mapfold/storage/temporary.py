"""Folders that do not outlast the job that made them, however it ends.

Leaving the `with` block removes a folder. So does SIGTERM, which would otherwise end Python on the spot.
Nothing can answer SIGKILL, so a job holds a lock on each of its folders, which the kernel releases when
the job dies. Whoever next makes a folder in the same place removes those whose locks are free.
"""

import os
import signal
import sys
from binascii import crc32
from collections.abc import Iterator
from contextlib import contextmanager, suppress

if sys.platform != "win32":
    import fcntl

_RANDOM_BYTES = 8
_ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

# The folders in use, each with the process that made it. A forked child must leave its parent's alone.
_owners: dict[str, int] = {}


@contextmanager
def temporary_folder(parent: str, prefix: str, mode: int) -> Iterator[str]:
    """A new folder, removed on leaving unless it has been renamed."""
    parent, stem = os.path.abspath(parent), f"{prefix}-{_host_tag()}-"
    _remove_abandoned(parent, stem)
    while True:
        folder = os.path.join(parent, stem + os.urandom(_RANDOM_BYTES).hex())
        with _removed_at_the_end(folder):
            os.mkdir(folder, mode)
            with locked(folder, wait=True):
                # Until it was locked, another job could take it for abandoned.
                if os.path.isdir(folder):
                    yield folder
                    return


@contextmanager
def locked(path: str, wait: bool) -> Iterator[bool]:
    """Hold a file's or folder's lock, and say whether that worked. Some file systems have no locks."""
    descriptor, is_held = None, False
    try:
        if sys.platform != "win32":
            with suppress(OSError):
                descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
                fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
                is_held = True
        yield is_held
    finally:
        if descriptor is not None:
            os.close(descriptor)


def remove_tree(folder: str) -> None:
    """Never raises, so that it cannot hide the failure that it cleans up after."""
    # Importing shutil takes longer than a small job, and most of these folders are flat.
    with suppress(OSError):
        if os.path.islink(folder):
            return
        for name in os.listdir(folder):
            os.unlink(os.path.join(folder, name))
        os.rmdir(folder)
    for _ in range(3):  # A worker that is still running may add a file meanwhile.
        if os.path.lexists(folder):
            import shutil

            shutil.rmtree(folder, ignore_errors=True)


def _host_tag() -> str:
    """A lock on a shared disk may be invisible to other machines, so each tidies only after itself."""
    return f"{crc32(os.fsencode(os.uname().nodename if hasattr(os, 'uname') else '')):08x}"


def _remove_abandoned(parent: str, stem: str) -> None:
    if sys.platform == "win32":
        return
    names = []
    with suppress(OSError):
        names = [name for name in os.listdir(parent) if name.startswith(stem)]
    for name in names:
        folder = os.path.join(parent, name)
        if len(name) == len(stem) + 2 * _RANDOM_BYTES:
            with suppress(OSError), locked(folder, wait=False) as is_abandoned:
                if is_abandoned and os.lstat(folder).st_uid == os.geteuid():
                    remove_tree(folder)


@contextmanager
def _removed_at_the_end(folder: str) -> Iterator[None]:
    _owners[folder] = os.getpid()
    try:
        _swap_handlers(signal.SIG_DFL, _remove_all_and_die)
        yield
    finally:
        if _owners[folder] == os.getpid():
            remove_tree(folder)
        del _owners[folder]
        if not _owners:
            _swap_handlers(_remove_all_and_die, signal.SIG_DFL)


def _swap_handlers(old: object, new: "signal._HANDLER") -> None:
    """A handler of the program's own stays."""
    with suppress(ValueError):  # Only the main thread may.
        for number in _ENDING_SIGNALS:
            if signal.getsignal(number) is old:
                signal.signal(number, new)


def _remove_all_and_die(number: int, _: object) -> None:
    for folder, owner in list(_owners.items()):
        if owner == os.getpid():
            remove_tree(folder)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    os._exit(128 + number)  # A container's first process is immune to the signal.
