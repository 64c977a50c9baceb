"""Pickling tasks for a cluster, with whatever they need from the driver's machine or from earlier tasks.

Files, runs, pages and programs are noticed by their type, wherever in a task or its functions they are.
`arriving` is the other half.
"""

import os
import pickle
import random
import stat
from collections.abc import Iterator
from pkgutil import resolve_name
from typing import Any, NamedTuple

from mapfold.engines.cluster import arriving
from mapfold.engines.cluster.backend import Backend, Want
from mapfold.engines.cluster.held import HeldPage, HeldRange, pages_here
from mapfold.engines.cluster.parcels import Pairs, bytes_of_pairs
from mapfold.errors import ClusterError, MapfoldError, MissingInputError, UsageError
from mapfold.plan.nodes import Stored
from mapfold.plan.programs import Program
from mapfold.storage import pickling
from mapfold.storage.paths import File
from mapfold.storage.records import Page
from mapfold.storage.runs import Run
from mapfold.storage.text import TextFile
from mapfold.task.sources import PageSource

# Shared files pass through the driver's memory and the engine's, and go whole to each worker that needs them.
MOST_INPUT_SENT = 256 << 20
_LARGEST_TREE = 1 << 30

_SHARED_GENERATOR = getattr(random.random, "__self__", None)


class Shipment(NamedTuple):
    """Pickled `data`, and what it needs: pieces, shared blobs by name, and the driver's files in place."""

    data: bytes
    wants: list[Want]
    blobs: dict[str, Any]
    files: list[arriving.Sighting]


class Shipper:
    """For one job. Each of the driver's files is examined once, and shared at most once."""

    def __init__(self, backend: Backend, scratch: str) -> None:
        self._backend, self._scratch = backend, scratch
        self._trees: dict[str, tuple[str, Any]] = {}
        self._sightings: dict[str, arriving.Sighting] = {}
        self._input_sent = 0
        self._pickler = pickling.CodePickler(self._reduced)

    def begin_stage(self) -> None:
        self._sightings.clear()

    def pickled(self, value: object, first_tag: int = 0, unseen: ClusterError | None = None) -> Shipment:
        """After a worker has found files `unseen`, they are sent along."""
        self._needs, self._first_tag, self._unseen = Shipment(b"", [], {}, []), first_tag, unseen
        try:
            return self._needs._replace(data=self._pickler.dumps(value))
        except MapfoldError:
            raise
        except Exception as error:
            raise UsageError(
                f"the job holds something that cannot be sent to a cluster ({error}): make it inside the "
                "function, or with map_partitions(setup=...)"
            ) from None

    def shared(self, value: object) -> tuple[str, Any]:
        """A blob's name, and the backend's hold on it."""
        return f"blob-{os.urandom(8).hex()}", self._backend.share(pickle.dumps(value))

    def tree(self, path: str) -> tuple[str, Any]:
        if path not in self._trees:
            self._trees[path] = self.shared(_tree_of(path))
        return self._trees[path]

    def _reduced(self, value: Any) -> Any:
        kind = type(value)
        if kind is TextFile or kind is File:
            return self._file(value)
        if kind is Run or kind is Page:
            return self._moved(value)
        if kind is HeldRange:
            return arriving.key_range, (self._first_tag, value.low, value.high)
        if kind is PageSource:
            return arriving.page_source, (self._pages(value), value.first)
        if isinstance(value, Stored):
            return arriving.stored_pages, (
                self._pages(PageSource.of(value.pages)),
                value.keyed,
                value.numbered,
            )
        if kind is Program and value.files:
            trees = {path: self._tree_name(path) for path in value.files.values()}
            return arriving.program, (value._asdict(), trees)
        # Copies would give away the driver's secrets, and make every worker draw the same numbers.
        if value is os.environ:
            return resolve_name, ("os:environ",)
        if value is _SHARED_GENERATOR:
            return resolve_name, ("random:random.__self__",)
        return NotImplemented

    def _file(self, file: File | TextFile) -> Any:
        if "://" in file.path or not file.size:
            return NotImplemented
        if file.path not in self._sightings:
            try:
                self._sightings[file.path] = arriving.sighting(file.path)
            except FileNotFoundError:
                raise MissingInputError(f"{file.name} vanished while the job was reading it") from None
        if self._unseen is None:
            self._needs.files.append(self._sightings[file.path])
            return NotImplemented
        self._input_sent += 0 if file.path in self._trees else self._sightings[file.path][1]
        if self._input_sent > MOST_INPUT_SENT:
            raise ClusterError(
                f"{self._unseen}, and the driver sends at most {MOST_INPUT_SENT >> 20} MB of input itself: "
                "put the input on S3, HDFS, or a disk that all workers have at the same path"
            )
        return self._moved(file)

    def _moved(self, item: Any) -> Any:
        return arriving.moved, (type(item), item._asdict(), self._tree_name(item.path))

    def _tree_name(self, path: str) -> str:
        name, self._needs.blobs[name] = self.tree(path)
        return name

    def _pages(self, source: PageSource) -> arriving.Pages:
        parts: list[Any] = []
        for page, start, end in pages_here(source, self._scratch, sparing=self._backend).slices:
            if isinstance(page, HeldPage):
                parts.append(self._first_tag + len(self._needs.wants))
                self._needs.wants.append(page.held.want(Pairs(start, end)))
            elif start < end:
                parts.append((bytes_of_pairs(page, start, end), end - start, page.pickled))
        return parts


def paths_under(path: str, above: frozenset[str] = frozenset()) -> Iterator[str]:
    """A file, or a folder and then all that is in it. Links are followed, but not round in a circle."""
    if os.path.isfile(path):
        yield path
    elif os.path.isdir(path) and (real := os.path.realpath(path)) not in above:
        yield path
        for name in sorted(os.listdir(path)):
            yield from paths_under(os.path.join(path, name), above | {real})


def _tree_of(path: str) -> arriving.Tree:
    parent, name = os.path.split(os.path.abspath(path))
    paths = list(paths_under(os.path.join(parent, name)))
    if not paths:
        raise MissingInputError(f"the job needs {path!r}, which does not exist")
    paths += paths_under(f"{paths[0]}-wal")  # An SQLite database's latest rows may be there.
    if sum(map(os.path.getsize, paths)) > _LARGEST_TREE:
        raise UsageError(f"{path} is too large to send to workers: the limit is {_LARGEST_TREE >> 20:,} MB")
    tree = arriving.Tree(name, [])
    for each in paths:
        content = None
        if os.path.isfile(each):
            with open(each, "rb") as file:
                content = file.read()
        tree.entries.append((os.path.relpath(each, parent), stat.S_IMODE(os.stat(each).st_mode), content))
    return tree
