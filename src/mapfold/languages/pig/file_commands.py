"""The commands for files, such as `rmf` and `fs -mkdir`. Those that change files take only local paths."""

import os
import shutil
import sys
from io import BufferedReader, TextIOWrapper
from pathlib import Path

from mapfold.errors import MissingInputError, OutputExistsError, UsageError
from mapfold.languages.pig.storage.paths import local_path, patterns_of
from mapfold.languages.scripts import unsupported
from mapfold.storage import locations

# Each as the `fs` command that it stands for.
SHORT_FORMS = {
    "cat": "-cat",
    "copyfromlocal": "-cp",
    "copytolocal": "-cp",
    "cp": "-cp",
    "ls": "-ls",
    "mkdir": "-mkdir -p",
    "mv": "-mv",
    "rm": "-rm -r",
    "rmf": "-rm -r -f",
}
_SYNONYMS = {
    "-put": "-cp",
    "-get": "-cp",
    "-copyFromLocal": "-cp",
    "-copyToLocal": "-cp",
    "-moveFromLocal": "-mv",
    "-rmr": "-rm -r",
}
# The flags of each, and how many paths it needs.
_COMMANDS = {
    "-cat": ((), 1),
    "-cp": ((), 2),
    "-getmerge": ((), 2),
    "-ls": ((), 0),
    "-mkdir": (("-p",), 1),
    "-mv": ((), 2),
    "-rm": (("-r", "-R", "-f", "-skipTrash"), 1),
    "-touchz": ((), 1),
}


def run_fs(words: list[str], folder: str) -> None:
    if not words:
        raise UsageError(f"fs needs one of {', '.join(_COMMANDS)}")
    command, *rest = *_SYNONYMS.get(words[0], words[0]).split(), *words[1:]
    flags, paths = [word for word in rest if word[:1] == "-"], [word for word in rest if word[:1] != "-"]
    if command not in _COMMANDS or not set(flags) <= set(_COMMANDS[command][0]):
        raise unsupported(" ".join(["fs", command, *flags]))
    if len(paths) < _COMMANDS[command][1]:
        raise UsageError(
            f"{command[1:]} needs {'a source and a target' if _COMMANDS[command][1] > 1 else 'a path'}"
        )
    match command:
        case "-cat":
            for file in _files(paths, folder):
                with TextIOWrapper(_opened(file), "utf-8", "replace", newline="") as text:
                    shutil.copyfileobj(text, sys.stdout)
        case "-ls":
            for match in _matches(paths or ["."], folder):
                for entry in locations.entries(match) if locations.is_folder(match) else [match]:
                    print(
                        entry, "<dir>" if locations.is_folder(entry) else locations.size_of(entry), sep="\t"
                    )
        case "-mkdir":
            for written in paths:
                os.makedirs(local_path(written, folder), exist_ok="-p" in flags)
        case "-touchz":
            for written in paths:
                Path(local_path(written, folder)).touch()
        case "-rm":
            for path in _local_matches(paths, folder, may_be_missing="-f" in flags):
                _remove(path, "-r" in flags or "-R" in flags)
        case "-getmerge":
            _merge(_files(paths[:-1], folder), Path(local_path(paths[-1], folder)))
        case _:
            for path in _local_matches(paths[:-1], folder):
                _transfer(path, Path(local_path(paths[-1], folder)), command == "-mv")


def _matches(paths: list[str], folder: str, may_be_missing: bool = False) -> list[str]:
    found = []
    for pattern in (pattern for written in paths for pattern in patterns_of(written, folder)):
        matches = locations.matching(pattern)
        if not matches and not may_be_missing:
            raise MissingInputError(f"no such file or folder: {pattern!r}")
        found += matches
    return found


def _local_matches(paths: list[str], folder: str, may_be_missing: bool = False) -> list[Path]:
    for written in paths:
        local_path(written, folder)
    return [Path(local_path(match, "")) for match in _matches(paths, folder, may_be_missing)]


def _files(paths: list[str], folder: str) -> list[str]:
    return [file for match in _matches(paths, folder) for file in locations.files_under(match)]


def _opened(file: str) -> BufferedReader:
    return BufferedReader(locations.open_bytes(file))


def _remove(path: Path, is_recursive: bool) -> None:
    if path.is_symlink() or not path.is_dir():
        path.unlink()
    elif not is_recursive:
        raise UsageError(f"{path} is a folder: use -r")
    elif Path.cwd().is_relative_to(path.resolve()):
        # An empty parameter in `rmf $out/` would otherwise name the root.
        raise UsageError(f"refusing to remove {path}, which holds the working folder")
    else:
        shutil.rmtree(path)


def _merge(files: list[str], target: Path) -> None:
    if target.exists() and any(target.samefile(file) for file in files if os.path.exists(file)):
        raise UsageError(f"{target} is one of the files to merge")
    with open(target, "wb") as merged:
        for file in files:
            with _opened(file) as part:
                shutil.copyfileobj(part, merged)


def _transfer(path: Path, target: Path, is_move: bool) -> None:
    target = target / path.name if target.is_dir() else target
    if target.exists():
        raise OutputExistsError(f"{target} already exists")
    (shutil.move if is_move else shutil.copytree if path.is_dir() else shutil.copy)(path, target)
