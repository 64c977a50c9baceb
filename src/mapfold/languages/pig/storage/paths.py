"""Hadoop's ways of naming files, as mapfold's."""

import re

from mapfold.errors import UsageError
from mapfold.languages.scripts import unsupported
from mapfold.storage import locations
from mapfold.storage.urls import checked, is_url

_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")


def location_of(written: str, folder: str) -> str:
    """A path or a URL. `folder` is where `cd` has gone, or empty."""
    if not written:
        raise UsageError("a path cannot be empty")
    return locations.resolved(folder, re.sub(r"^file:(?://)?(?=/)", "", written))


def local_path(written: str, folder: str) -> str:
    path = location_of(written, folder)
    if is_url(path):
        raise unsupported("a URL here", "only LOAD, STORE, cat, cd and ls take one")
    return path


def patterns_of(written: str, folder: str) -> tuple[str, ...]:
    """Commas separate paths, and `{a,b}` means either, of which only one need exist."""
    patterns: list[str] = []
    for part in re.split(r",(?![^{}]*\})", checked(written)):
        path = location_of(part.strip(), folder)
        choices = _expanded(path.replace("[^", "[!"))
        if choices == [path] or locations.exists(path):
            patterns.append(path)
        else:
            patterns += [choice for choice in choices if locations.matching(choice)] or choices[:1]
    return tuple(patterns)


def _expanded(pattern: str) -> list[str]:
    braces = _ALTERNATIVES.search(pattern)
    if braces is None:
        return [pattern]
    before, after = pattern[: braces.start()], pattern[braces.end() :]
    return sorted({each for choice in braces[1].split(",") for each in _expanded(before + choice + after)})


def may_overlap(pattern: str, folder: str) -> bool:
    """Whether reading the pattern might see what is written in the folder."""
    fixed, target = locations.absolute(re.split(r"[*?\[]", pattern)[0]), locations.absolute(folder)
    return fixed.startswith(target) or target.startswith(fixed)
