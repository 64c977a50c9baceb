"""The files and archives that a job names for its tasks' working folders."""

import os
import shutil
from collections.abc import Iterable

from mapfold.errors import MissingInputError, UsageError
from mapfold.languages.programs.hadoop.splitting import local_path
from mapfold.storage.scratch import unique_path


def shipped(files: Iterable[str], archives: Iterable[str], scratch: str) -> dict[str, str]:
    """Each name in the working folder, with its path. Entries are `PATH` or `PATH#NAME`."""
    found: dict[str, str] = {}
    for entry, is_archive in [*((each, False) for each in files), *((each, True) for each in archives)]:
        given, _, alias = entry.partition("#")
        path = os.path.abspath(local_path(given))
        name = alias or os.path.basename(path)
        if not os.path.exists(path):
            raise MissingInputError(f"no such file to ship with the job: {given!r}")
        if os.sep in name or name in ("", os.curdir, os.pardir):
            raise UsageError(f"{entry!r} must give its file a plain name")
        if found.setdefault(name, path) != path:
            raise UsageError(f"two of the job's files have the name {name!r}: rename one with PATH#NAME")
        if is_archive:
            found[name] = _unpacked(path, unique_path(scratch, "archive"))
    return {**found, **_gathered_modules(found, scratch)}


def _gathered_modules(files: dict[str, str], scratch: str) -> dict[str, str]:
    """Python imports from beside a script's real file, so modules from several folders are copied to one."""
    modules = {name: path for name, path in files.items() if name.endswith(".py") and os.path.isfile(path)}
    if len(set(map(os.path.dirname, modules.values()))) < 2:
        return {}
    os.mkdir(folder := unique_path(scratch, "modules"))
    return {name: shutil.copy(path, os.path.join(folder, name)) for name, path in modules.items()}


def _unpacked(archive: str, folder: str) -> str:
    import tarfile
    import zipfile

    os.mkdir(folder)
    try:
        if archive.lower().endswith((".zip", ".jar")):
            shutil.unpack_archive(archive, folder, "zip")
        elif hasattr(tarfile, "tar_filter"):
            shutil.unpack_archive(archive, folder, "tar", filter="tar")
        else:
            raise UsageError(f"this Python cannot unpack {archive} safely: use a zip file, or Python 3.11.4")
    except (shutil.ReadError, tarfile.TarError, zipfile.BadZipFile, EOFError) as error:
        raise UsageError(f"cannot unpack the archive {archive}: {error}") from None
    return folder
