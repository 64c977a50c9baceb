"""How what `shipping` pickled becomes files on a worker. Its state is that of one job's process there."""

import os
import pickle
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from mapfold import errors
from mapfold.engines.cluster.parcels import Manifest
from mapfold.engines.failures import Failure
from mapfold.plan.nodes import Stored
from mapfold.plan.programs import Program
from mapfold.storage.records import Page
from mapfold.storage.scratch import unique_path
from mapfold.task.sources import KeyRange, PageSource

# A file's path, size and time of change, as the driver sees it.
Sighting = tuple[str, int, int]

# The tag of a piece, or else a page's bytes, its number of pairs, and whether it holds pickles.
Pages = Sequence[int | tuple[bytes, int, bool]]

# Where this process has mapfold and the standard library.
LIBRARIES = tuple(os.path.dirname(module.__file__ or "") + os.sep for module in (errors, os))


class Tree(NamedTuple):
    """A file or folder that is called `name`. `entries` are paths from its parent, modes and contents."""

    name: str
    entries: list[tuple[str, int, bytes | None]]


class CannotSee(errors.ClusterError):
    """A worker lacks one of the driver's files, or has another in its place."""


class _Site:
    home = folder = ""
    manifests: Mapping[int, Manifest] = {}
    drivers_libraries: Sequence[str] = LIBRARIES


def set_home(home: str) -> None:
    _Site.home = home


def set_drivers_libraries(folders: Sequence[str]) -> None:
    _Site.drivers_libraries = folders


def begin_task(manifests: Mapping[int, Manifest], folder: str) -> None:
    _Site.manifests, _Site.folder = manifests, folder


def new_folder(prefix: str) -> str:
    os.mkdir(folder := unique_path(_Site.home, prefix))
    return folder


def blob(name: str) -> Any:
    with open(os.path.join(_Site.home, name), "rb") as file:
        return pickle.load(file)


def sighting(path: str) -> Sighting:
    status = os.stat(path)
    return path, status.st_size, status.st_mtime_ns


def can_see(file: Sighting) -> bool:
    return os.access(file[0], os.R_OK) and sighting(file[0]) == file


def require_sight(files: Iterable[Sighting]) -> None:
    for file in files:
        if not can_see(file):
            fault = "has another version of" if os.access(file[0], os.R_OK) else "cannot read"
            raise CannotSee(f"the worker {os.uname().nodename} {fault} {file[0]}")


@cache
def placed(name: str) -> str:
    """The path of a shared `Tree`, which is written out when it is first needed."""
    tree: Tree = blob(name)
    folder = new_folder("files")
    for relative, mode, content in tree.entries:
        path = os.path.join(folder, relative)
        if content is None:
            os.mkdir(path)
        else:
            with open(os.open(path, os.O_WRONLY | os.O_CREAT, mode | 0o600), "wb") as file:
                file.write(content)
    return os.path.join(folder, tree.name)


def moved(kind: Any, fields: Mapping[str, Any], name: str) -> Any:
    """A file, a run or a page whose bytes are in a shared `Tree`."""
    return kind(**{**fields, "path": placed(name)})


def program(fields: Mapping[str, Any], trees: Mapping[str, str]) -> Program:
    """`trees` has the name of a shared `Tree` for each of the driver's paths."""
    original, paths = Program(**fields), {path: placed(name) for path, name in trees.items()}
    return original._replace(
        command=tuple(paths.get(word, word) for word in original.command),
        files={name: paths[path] for name, path in original.files.items()},
    )


def items_of(manifests: Mapping[int, Manifest], tags: Iterable[int] | None = None) -> list[Any]:
    return [item for tag in (sorted(manifests) if tags is None else tags) for item in manifests[tag].items]


def key_range(first_tag: int, low: bytes, high: bytes | None) -> KeyRange:
    return KeyRange(items_of(_Site.manifests, range(first_tag, len(_Site.manifests))), low, high)


def page_source(pages: Pages, first: int | None) -> PageSource:
    return PageSource.of(_pages(pages), first)


def stored_pages(pages: Pages, keyed: bool, numbered: bool) -> Stored:
    return Stored(_pages(pages), keyed, numbered)


def holds_pieces(pickled: bytes) -> bool:
    """False only if what it unpickles as has no need of the task's folder."""
    return stored_pages.__name__.encode() in pickled


def _pages(parts: Pages) -> list[Page]:
    pages: list[Page] = []
    with open(path := unique_path(_Site.folder, "records"), "wb") as file:
        for part in parts:
            if isinstance(part, int):
                pages += _Site.manifests[part].items
            else:
                pages.append(Page(path, start := file.tell(), start + file.write(part[0]), *part[1:]))
    return pages


def as_on_driver(failure: Failure) -> Failure:
    """With the paths by which the driver tells mapfold's frames from the user's."""

    def renamed(filename: str) -> str:
        for ours, theirs in zip(LIBRARIES, _Site.drivers_libraries, strict=True):
            if filename.startswith(ours):
                return theirs + filename.removeprefix(ours)
        return filename

    return failure._replace(
        frames=[(renamed(filename), line, name) for filename, line, name in failure.frames],
        cause=failure.cause and as_on_driver(failure.cause),
        context=failure.context and as_on_driver(failure.context),
    )
