"""Hadoop's ways of naming files, as mapfold's."""

import glob
import os
import re

from mapfold.errors import UsageError
from mapfold.storage.paths import refuse_url

_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")


def local_path(written: str, folder: str) -> str:
    """`folder` is where `cd` has gone, or empty."""
    if not written:
        raise UsageError("a path cannot be empty")
    path = re.sub(r"^file:(?://)?(?=/)", "", written)
    refuse_url(path)
    return os.path.join(folder, path)


def patterns_of(written: str, folder: str) -> tuple[str, ...]:
    """Commas separate paths, and `{a,b}` means either, of which only one need exist."""
    patterns: list[str] = []
    for part in re.split(r",(?![^{}]*\})", written):
        path = local_path(part.strip(), folder)
        choices = [path] if os.path.exists(path) else _expanded(path.replace("[^", "[!"))
        patterns += [choice for choice in choices if glob.glob(choice)] or choices[:1]
    return tuple(patterns)


def _expanded(pattern: str) -> list[str]:
    braces = _ALTERNATIVES.search(pattern)
    if braces is None:
        return [pattern]
    before, after = pattern[: braces.start()], pattern[braces.end() :]
    return sorted({each for choice in braces[1].split(",") for each in _expanded(before + choice + after)})


def may_overlap(pattern: str, folder: str) -> bool:
    """Whether reading the pattern might see what is written in the folder."""
    fixed, target = os.path.abspath(re.split(r"[*?\[]", pattern)[0]), os.path.abspath(folder)
    return fixed.startswith(target) or target.startswith(fixed)
