"""An output folder on HDFS: parts gather in a hidden folder beside it, which one rename publishes."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from mapfold.errors import UsageError
from mapfold.storage.commit import SUCCESS
from mapfold.storage.remote.hdfs import Hdfs
from mapfold.storage.remote.store import StoreError, inside, key_of, name_of
from mapfold.storage.remote.threads import for_each


class HdfsFolder:
    """A `storage.commit.Destination`."""

    def __init__(self, store: Hdfs, folder: str) -> None:
        if not folder:
            raise UsageError(f"the output must be a folder inside {store.url('')}")
        self._store, self._folder = store, folder
        self._parent, _, self._name = folder.rpartition("/")
        self._stem, self._job = f".{self._name}.mapfold-", os.urandom(8).hex()
        self._work = inside(self._parent, self._stem + self._job)

    def contents(self) -> list[str] | None:
        found = self._store.status(self._folder)
        if found is None or not found.is_folder:
            return None if found is None else [""]
        return [name_of(child) + "/" * child.is_folder for child in self._store.children(self._folder)]

    def version(self) -> object:
        return self._version_of(self._folder)

    @contextmanager
    def staging(self) -> Iterator[str]:
        # What replaces a private folder is as private.
        self._store.make_folder(self._work, like=self._folder if self._store.status(self._folder) else None)
        try:
            yield self._store.url(f"{self._work}/staged")
        finally:
            with suppress(OSError):
                self._store.remove(self._work)

    def publish(self, staging: str, names: Mapping[str, str], replacing: object) -> bool:
        store, ready = self._store, f"{self._work}/ready/{self._name}"
        try:
            self._gather(names, ready)
            is_there = replacing is not None or self.contents() == []
            # Any other job that has begun is about to lose, if it is still running.
            losers = [each for each in store.children(self._parent) if name_of(each).startswith(self._stem)]
            if not (self._replace(ready, replacing) if is_there else store.rename(ready, self._folder)):
                return False
        except OSError:
            if self.version() != replacing:
                return False
            raise
        with suppress(OSError):
            for_each(store.remove, map(key_of, losers))
        return True

    def _gather(self, names: Mapping[str, str], ready: str) -> None:
        """Put the parts that count in a folder that no task knows."""

        def move(part: str) -> None:
            if not store.rename(key_of(part), f"{ready}/{names[part]}"):
                raise StoreError(f"the part {part} vanished before it was committed")

        store = self._store
        store.make_folder(ready, like=self._work)
        for_each(
            store.make_folder, {f"{ready}/{name}".rpartition("/")[0] for name in names.values()} - {ready}
        )
        for_each(move, names)
        store.upload(os.devnull, f"{ready}/{SUCCESS}")

    def _replace(self, ready: str, replacing: object) -> bool:
        """All jobs that would replace one version move it to one name, so only the first can."""
        store = self._store
        holder = inside(self._parent, f".{self._name}.replaced-{replacing or self._job}")
        aside = f"{holder}/old/{self._name}"
        store.make_folder(f"{holder}/old")
        is_moved = is_published = False
        try:
            is_moved = self.version() == replacing and store.rename(self._folder, aside)
            if is_moved and self._version_of(aside) == replacing:
                is_published = store.rename(ready, self._folder)
        finally:
            # Between the renames the old output is the only one, so it stays until some output is in place.
            is_put_back = is_moved and not is_published and store.rename(aside, self._folder)
            if is_put_back or self.version() not in (None, replacing):
                store.remove(holder)
        return is_published

    def _version_of(self, folder: str) -> object:
        marker = self._store.status(f"{folder}/{SUCCESS}")
        return marker and marker.version
