"""A lock on S3, made of conditional writes, that outlives a killed holder by only a few seconds.

The holder keeps rewriting one small object. Whoever sees it stand still for a whole lease may take it over.
No clocks are compared.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from mapfold.storage.remote.s3 import S3, Conflict
from mapfold.storage.remote.threads import Pool

LEASE = 15.0
_RENEWALS_PER_LEASE = 8
_LOOKS_PER_LEASE = 60


class Claim:
    """The right to carry out or undo one `job`'s commit. `over` is the version of a dead holder's claim."""

    def __init__(self, store: S3, key: str, job: str, over: str | None = None) -> None:
        self.job = job
        self._store, self._key, self._version = store, key, over
        self._holder, self._beat = f"{job} {os.urandom(8).hex()} ".encode(), 0
        self._lock = threading.Lock()

    def renew(self) -> None:
        """Take it, or keep it for another lease. Raises `Conflict` if it is somebody else's."""
        with self._lock:
            self._beat += 1
            text = b"%s%d" % (self._holder, self._beat)
            while True:
                condition = {"IfMatch": self._version} if self._version else {"IfNoneMatch": "*"}
                with suppress(Conflict, FileNotFoundError):
                    self._version = self._store.put(self._key, text, **condition)
                    return
                # A write whose answer was lost, this one or an earlier, conflicts with those that follow.
                found = self._store.get(self._key)
                if found is None or not found[0].startswith(self._holder) or found[1] == self._version:
                    raise Conflict(f"another job is committing beside {self._store.url(self._key)}")
                self._version = found[1]
                if found[0] == text:
                    return

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Renew it all through the block. Leaving does not release it."""
        is_over = threading.Event()

        def keep() -> None:
            while not is_over.wait(LEASE / _RENEWALS_PER_LEASE):
                with suppress(OSError):
                    self.renew()

        with Pool(1) as pool:
            try:
                pool.submit(keep)
                yield
            finally:
                is_over.set()

    def release(self) -> None:
        self.renew()
        self._store.delete([self._key])


def abandoned_claim(store: S3, key: str) -> Claim | None:
    """Wait until nobody alive holds the claim. If its holder died, it is now the caller's."""
    seen, since = None, 0.0
    while found := store.get(key):
        if found != seen:
            seen, since = found, time.monotonic()
        elif time.monotonic() - since > LEASE:
            claim = Claim(store, key, found[0].partition(b" ")[0].decode(), over=found[1])
            with suppress(Conflict):
                claim.renew()
                return claim
        time.sleep(LEASE / _LOOKS_PER_LEASE)
    return None
