"""An output folder on a store that cannot rename.

Tasks upload parts to `.mapfold/JOB/new/` inside it. To commit, the driver

1. takes `.mapfold/claim`, and records the parts' final names in `.mapfold/JOB/names`;
2. copies any earlier output to `.mapfold/JOB/old/`;
3. deletes `_SUCCESS`, and then the earlier parts;
4. copies the new parts to their names, and last `_SUCCESS`;
5. gives up the claim, and deletes the rest.

So the parts are whole whenever `_SUCCESS` is there, and readers refuse a folder that has a claim without it.
A commit that stops short of that is undone: by its own driver, or else by the next job that writes the
folder. That job first deletes `new/`, so a driver that was only stalled has nothing left to copy.
"""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from mapfold.storage.remote.claims import Claim, abandoned_claim
from mapfold.storage.remote.layout import CLAIM, JOB, SUCCESS, WORK, published_version
from mapfold.storage.remote.s3 import S3, Conflict
from mapfold.storage.remote.store import inside, key_of
from mapfold.storage.remote.threads import for_each


class S3Folder:
    """A `storage.commit.Destination`."""

    def __init__(self, store: S3, folder: str) -> None:
        self._store, self._folder = store, folder
        self._job = os.urandom(8).hex()
        self._claim = self._at(WORK, CLAIM)

    def contents(self) -> list[str] | None:
        names = []
        for name in self._published():
            first, slash, _ = name.partition("/")
            names.append(first + slash)
            if slash:  # That is reason enough to leave it alone, however much follows.
                break
        if not names and self._folder and (head := self._store.head(self._folder)) and head["ContentLength"]:
            return [""]
        return names or None

    def version(self) -> object:
        """Waits for a commit that is under way, and undoes one whose driver has died."""
        while claim := abandoned_claim(self._store, self._claim):
            with suppress(Conflict):
                self._conclude(claim)
        return published_version(self._store, self._folder)

    @contextmanager
    def staging(self) -> Iterator[str]:
        # As the first write, this also shows before the job runs whether it may write at all.
        self._store.put(self._at(WORK, self._job, "new", SUCCESS), b"", Metadata={JOB: self._job})
        try:
            yield self._store.url(self._at(WORK, self._job, "new"))
        finally:
            with suppress(OSError):
                self._clear(WORK, self._job, "new")
                self._store.abort_uploads(self._at(WORK, self._job, ""))

    def publish(self, staging: str, names: Mapping[str, str], replacing: object) -> bool:
        claim = Claim(self._store, self._claim, self._job)
        while not _is_taken(claim):
            if self.version() != replacing:
                return False
        try:
            with claim.kept():
                if published_version(self._store, self._folder) != replacing:
                    return False
                losers = self._replace(claim, {key_of(part): name for part, name in names.items()})
        except OSError:
            if not _is_taken(claim):
                return False
            raise
        finally:
            with suppress(OSError):  # If this fails too, the claim stays, and so the next job does it.
                self._conclude(claim)
        with suppress(OSError):
            self._store.delete(losers)
            for job in {key[len(self._at(WORK, "")) :].partition("/")[0] for key in losers} - {self._job}:
                self._store.abort_uploads(self._at(WORK, job, ""))
        return True

    def _replace(self, claim: Claim, names: Mapping[str, str]) -> list[str]:
        """Gives what all earlier jobs staged. Any that still runs has now lost."""
        self._store.put(self._at(WORK, self._job, "names"), json.dumps([*names.values()]).encode())
        old = list(self._published())
        self._copy({self._at(name): self._at(WORK, self._job, "old", name) for name in old})
        for doomed in ({SUCCESS} & set(old), set(old) - {SUCCESS, *names.values()}):
            if doomed:
                claim.renew()
                self._store.delete(map(self._at, doomed))
        self._copy({part: self._at(name) for part, name in names.items()})
        staged = [key for key in map(key_of, self._store.objects(self._at(WORK, ""))) if key != self._claim]
        claim.renew()
        self._store.copy(self._at(WORK, self._job, "new", SUCCESS), self._at(SUCCESS))
        return staged

    def _conclude(self, claim: Claim) -> None:
        """End a commit, however far it got."""
        claim.renew()
        with claim.kept():
            self._clear(WORK, claim.job, "new")
            if published_version(self._store, self._folder) is None:
                self._undo(claim)
        claim.release()
        self._clear(WORK, claim.job)

    def _undo(self, claim: Claim) -> None:
        record = self._store.get(self._at(WORK, claim.job, "names"))
        claim.renew()
        self._store.delete(map(self._at, json.loads(record[0]) if record else ()))
        backup = self._at(WORK, claim.job, "old", "")
        old = {key: self._at(key.removeprefix(backup)) for key in map(key_of, self._store.objects(backup))}
        marker = old.pop(backup + SUCCESS, None)
        self._copy(old)
        if marker:
            self._store.copy(backup + SUCCESS, marker)

    def _published(self) -> Iterator[str]:
        start = self._at("")
        names = (key_of(each).removeprefix(start) for each in self._store.objects(start))
        return (name for name in names if not name.startswith(f"{WORK}/"))

    def _copy(self, keys: Mapping[str, str]) -> None:
        for_each(lambda pair: self._store.copy(*pair), keys.items())

    def _clear(self, *folder: str) -> None:
        self._store.delete(list(map(key_of, self._store.objects(self._at(*folder, "")))))

    def _at(self, *names: str) -> str:
        return inside(self._folder, "/".join(names))


def _is_taken(claim: Claim) -> bool:
    with suppress(Conflict):
        claim.renew()
        return True
    return False
