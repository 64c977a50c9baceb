"""What every remote store does, and how its requests are retried and their failures reported."""

import logging
from collections.abc import Callable
from random import SystemRandom
from typing import TypeVar

from mapfold.errors import InputChangedError, MapfoldError, MissingInputError
from mapfold.storage.remote.threads import paused
from mapfold.storage.urls import Listed, Url, redacted

Answer = TypeVar("Answer")

# What a folder holds, in name order.
Lister = Callable[[str], list[Listed]]

PAUSES = (0.25, 1, 3, 8)


class StoreError(MapfoldError, OSError):
    """A store that cannot be reached, or that keeps failing."""


class AccessError(StoreError, PermissionError):
    """Credentials that are missing or wrong, or that do not allow a request."""


class Store:
    """One bucket or file system. A key is a path in it, with no slash at either end."""

    access_advice = ""

    def __init__(self, root: Url) -> None:
        self._root = str(root)

    def url(self, key: str) -> str:
        return self._root + key

    def status(self, key: str) -> Listed | None:
        raise NotImplementedError

    def children(self, folder: str) -> list[Listed]:
        raise NotImplementedError

    def lister(self, folder: str, prefix: str = "") -> Lister:
        """The cheapest way to walk below a folder, into those of its names that begin with `prefix`."""
        return self.children

    def read(self, file: Listed, start: int, end: int) -> bytes:
        """Exactly these bytes, of the version that was listed."""
        raise NotImplementedError

    def upload(self, local: str, key: str) -> None:
        raise NotImplementedError

    def may_pass(self, error: Exception) -> bool:
        """Whether the same request might succeed a moment later."""
        raise NotImplementedError

    def request(self, action: str, key: str, send: Callable[[], Answer]) -> Answer:
        """`send` must be safe to repeat."""
        pauses = iter(PAUSES)
        while True:
            try:
                return send()
            except (MapfoldError, MemoryError):
                raise
            except Exception as error:
                failure = self._explained(f"cannot {action} {self.url(key)}", error)
                pause = next(pauses, None) if self.may_pass(error) else None
            # Raised out here, it has no link to the library's exception, which may hold a secret.
            if pause is None:
                raise failure
            logging.getLogger("mapfold").info("%s. Trying again", failure)
            if not paused(pause * SystemRandom().uniform(0.5, 1)):
                raise failure

    def _explained(self, what: str, error: Exception) -> OSError:
        cause = error.strerror if isinstance(error, OSError) and isinstance(error.strerror, str) else error
        text = f"{what}: " + redacted(str(cause).strip().partition("\n")[0] or type(error).__name__)
        if isinstance(error, PermissionError):
            return AccessError(f"{text.rstrip('.')}. {self.access_advice}")
        return MissingInputError(text) if isinstance(error, FileNotFoundError) else StoreError(text)


def key_of(url: str) -> str:
    return Url.of(url).path


def name_of(url: str) -> str:
    return url.rpartition("/")[2]


def inside(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def whole(data: bytes, size: int) -> bytes:
    if len(data) != size:
        raise ConnectionError(f"got {len(data):,} bytes where {size:,} were asked for")
    return data


def vanished(file: Listed) -> MissingInputError:
    return MissingInputError(f"{file} vanished while the job was reading it")


def replaced(file: Listed) -> InputChangedError:
    return InputChangedError(f"{file} was replaced while it was being read")


def keep_from_debug_logs(*libraries: str) -> None:
    """At that level they print requests, tokens and all. A level that was set for one by name stays."""
    for logger in map(logging.getLogger, libraries):
        if logger.level == logging.NOTSET and logger.isEnabledFor(logging.DEBUG):
            logger.setLevel(logging.INFO)
