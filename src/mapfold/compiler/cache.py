"""Compiled code on disk: one private, checksummed file per entry. A cache that fails is merely empty."""

import os
import sys
from contextlib import suppress
from functools import cache
from hashlib import blake2b

from mapfold import version

_CHECKSUM_SIZE = 16
_MOST_ENTRIES = 2000
_FAILURES = (OSError, RuntimeError)  # the second, for a user with no home folder


def folder() -> str:
    if chosen := os.environ.get("MAPFOLD_CACHE"):
        return chosen
    import platformdirs

    return platformdirs.user_cache_dir("mapfold")


@cache
def _compiler_identity() -> bytes:
    """Installs from one repository share a version number, so the source files count too."""
    home = os.path.dirname(version.__file__)
    files = []
    for package in ("compiler", "runtime"):
        for parent, folders, names in os.walk(os.path.join(home, package)):
            folders[:] = sorted(name for name in folders if name != "__pycache__")
            stats = (os.stat(os.path.join(parent, name)) for name in sorted(names))
            files += [(stat.st_size, stat.st_mtime_ns) for stat in stats]
    return repr((version.__version__, sys.version, files)).encode()


def name_for(fingerprint: bytes) -> str:
    return blake2b(_compiler_identity() + fingerprint, digest_size=20).hexdigest()


def _checksum(name: str, content: bytes) -> bytes:
    return blake2b(name.encode() + content, digest_size=_CHECKSUM_SIZE).digest()


def read(name: str) -> bytes | None:
    with suppress(*_FAILURES), open(os.path.join(folder(), name), "rb") as file:
        stat = os.fstat(file.fileno())
        # The entry will run as this user, so nobody else may have written it.
        if hasattr(os, "geteuid") and (stat.st_uid != os.geteuid() or stat.st_mode & 0o022):
            return None
        checksum, content = file.read(_CHECKSUM_SIZE), file.read()
        if checksum == _checksum(name, content):
            return content
    return None


def write(name: str, content: bytes) -> None:
    import tempfile

    with suppress(*_FAILURES):
        os.makedirs(folder(), mode=0o700, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=folder(), prefix="draft-")
        try:
            with open(descriptor, "wb") as file:
                file.write(_checksum(name, content) + content)
            os.replace(draft, os.path.join(folder(), name))
        except BaseException:
            os.unlink(draft)
            raise
        _drop_oldest(len(name))


def _drop_oldest(name_length: int) -> None:
    def is_entry(name: str) -> bool:
        return len(name) == name_length and not name.strip("0123456789abcdef")

    entries = [entry for entry in os.scandir(folder()) if is_entry(entry.name)]
    if len(entries) > _MOST_ENTRIES:
        for entry in sorted(entries, key=lambda entry: entry.stat().st_mtime)[: len(entries) // 2]:
            os.unlink(entry.path)
