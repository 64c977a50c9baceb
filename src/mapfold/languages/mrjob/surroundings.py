"""What a job's tasks find around them: their environment, and a working folder with the job's files."""

import os
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager

from mapfold.errors import MissingInputError, UsageError
from mapfold.languages.mrjob.compat import set_environment
from mapfold.storage.scratch import unique_path


@contextmanager
def environment(variables: Mapping[str, str | None]) -> Iterator[None]:
    """Leaving also undoes whatever tasks in this process have set."""
    before = dict(os.environ)
    set_environment(variables)
    try:
        yield
    finally:
        names = before.keys() | os.environ.keys()
        set_environment({name: before.get(name) for name in names if before.get(name) != os.getenv(name)})


@contextmanager
def working_folder(parent: str, linked: Sequence[str], archives: Sequence[str]) -> Iterator[None]:
    """Work in a new folder that holds these, each given as `path` or `path#name`."""
    os.mkdir(folder := unique_path(parent, "tasks"))
    placed: dict[str, str] = {}
    for given in (*linked, *archives):
        path, name = _path_and_name(given)
        if name in placed:
            if not os.path.samefile(placed[name], path):
                raise UsageError(f"{placed[name]!r} and {path!r} cannot both be {name!r}: write PATH#NAME")
            continue
        placed[name] = path
        _place(path, os.path.join(folder, name), given in archives)
    sys.path.append(folder)
    try:
        with chdir(folder):
            yield
    finally:
        sys.path.remove(folder)


def require_file(path: str) -> None:
    if not os.path.exists(path):
        raise MissingInputError(f"the job needs {path!r}, which does not exist")


def _path_and_name(given: str) -> tuple[str, str]:
    path, _, name = (given, "", "") if os.path.exists(given) or "#" not in given else given.rpartition("#")
    require_file(path)
    if os.path.basename(name) != name:
        raise UsageError(f"the name after # must not be a path: {given!r}")
    return os.path.abspath(path), name or os.path.basename(os.path.abspath(path))


def _place(path: str, target: str, is_archive: bool) -> None:
    if is_archive:
        shutil.unpack_archive(path, target, filter=None if path.endswith(".zip") else "data")
        return
    try:
        os.symlink(path, target, os.path.isdir(path))
    except OSError:  # Windows lets few users make links.
        (shutil.copytree if os.path.isdir(path) else shutil.copy)(path, target)
