"""Folders and globs in a store, matched as they are on a disk. Output that is half committed is refused."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase

from mapfold.errors import BadInputError, InputChangedError
from mapfold.storage.remote.layout import CLAIM, SUCCESS, WORK, published_version
from mapfold.storage.remote.s3 import S3
from mapfold.storage.remote.store import AccessError, Lister, Store, inside, key_of, name_of
from mapfold.storage.remote.stores import located
from mapfold.storage.urls import Listed

Hides = Callable[[str], bool]

_WILDCARD = re.compile(r"[*?[]")


def status(url: str) -> Listed | None:
    if isinstance(url, Listed):
        return url
    store, key = located(url)
    found = store.status(key)
    if found and not found.is_folder:
        _state(store, key.rpartition("/")[0])
    return found


def entries(url: str) -> list[Listed]:
    store, folder = located(url)
    with _finished(store, folder):
        return [entry for entry in store.children(folder) if name_of(entry) != WORK]


def matching(pattern: str, recursive: bool) -> list[Listed]:
    found = status(pattern)
    return [found] if found else _globbed(pattern, recursive)[0]


def files_under(url: str, hides: Hides) -> list[Listed]:
    found = status(url)
    if found and not found.is_folder:
        return [found]
    store, folder = located(url)
    if found is None:
        _state(store, folder)  # A commit may have taken the old parts away, and not yet brought the new.
        return []
    with _finished(store, folder):
        return list(_walk([found], store.lister(folder), hides))


def files_matching(pattern: str, hides: Hides) -> list[Listed] | None:
    """The files of a URL, a folder or a glob, or None if nothing matches."""
    if found := status(pattern):
        return files_under(found, hides)
    matches, lister = _globbed(pattern, recursive=True)
    return list(dict.fromkeys(_walk(matches, lister, hides))) if matches else None


def _globbed(pattern: str, recursive: bool) -> tuple[list[Listed], Lister]:
    store, key = located(pattern)
    if not (wildcard := _WILDCARD.search(key)):
        _state(store, key)  # An output whose commit stopped between the old parts and the new is not missing.
        return [], store.children
    folder, _, prefix = key[: wildcard.start()].rpartition("/")
    if not isinstance(store, S3) and not ((found := store.status(folder)) and found.is_folder):
        return [], store.children
    steps = key[len(folder) :].strip("/").split("/")
    with _finished(store, folder):
        lister = store.lister(folder, prefix)
    matches = _expand(Listed(store.url(folder), is_folder=True), steps, lister, recursive)
    if isinstance(store, S3):  # A folder is there only if it holds more than a job's staged parts.
        matches = (match for match in matches if not match.is_folder or _contents(match, lister))
    return sorted({match for match in matches if match.is_folder or not pattern.endswith("/")}), lister


def _expand(entry: Listed, steps: Sequence[str], lister: Lister, recursive: bool) -> Iterator[Listed]:
    if not steps:
        yield entry
    elif entry.is_folder:
        step, rest = steps[0], steps[1:]
        if is_deep := recursive and step == "**":
            yield from _expand(entry, rest, lister, recursive)
        for child in _contents(entry, lister):
            name = name_of(child)
            if fnmatchcase(name, step) and (step.startswith(".") or not name.startswith(".")):
                if is_deep:
                    yield from _expand(child, steps, lister, recursive)
                if not (is_deep and rest):
                    yield from _expand(child, rest, lister, recursive)


def _walk(found: Iterable[Listed], lister: Lister, hides: Hides) -> Iterator[Listed]:
    for entry in found:
        if entry.is_folder:
            shown = (child for child in _contents(entry, lister) if not hides(name_of(child)))
            yield from _walk(shown, lister, hides)
        else:
            yield entry


def _contents(folder: Listed, lister: Lister) -> list[Listed]:
    children = lister(key_of(folder))
    names = {name_of(child): child for child in children}
    if WORK in names and SUCCESS not in names and CLAIM in map(name_of, lister(key_of(names[WORK]))):
        raise _unfinished(folder)
    return [child for child in children if name_of(child) != WORK]


@contextmanager
def _finished(store: Store, folder: str) -> Iterator[None]:
    """A listing takes time, and may not span the marks that a commit leaves."""
    before = _state(store, folder)
    yield
    if _state(store, folder) != before:
        raise InputChangedError(f"{store.url(folder)} was replaced while it was being read")


def _state(store: Store, folder: str) -> object:
    """The version of the output that this folder is, or is a partition of."""
    if not isinstance(store, S3):
        return None
    try:
        if (version := published_version(store, folder)) is not None:
            return version
        if store.head(inside(folder, f"{WORK}/{CLAIM}")):
            raise _unfinished(store.url(folder))
    except AccessError:  # A user may be allowed one object and no other.
        return None
    parent, _, name = folder.rpartition("/")
    return _state(store, parent) if "=" in name else None


def _unfinished(url: str) -> BadInputError:
    return BadInputError(
        f"{url} is not finished: a job is committing it, or was killed while it did. "
        "If that job has ended, run it again"
    )
