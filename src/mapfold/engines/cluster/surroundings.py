"""What a task finds around it on a cluster: the user's modules, a working folder, and environment variables.

Modules that are not installed travel as source, and keep the driver's paths for tracebacks.
"""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from types import CodeType
from typing import NamedTuple

from mapfold.engines.cluster import arriving
from mapfold.errors import is_users

_IMPORT = re.compile(rb"^[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))", re.MULTILINE)


class Module(NamedTuple):
    """A namespace package has no `source`, and its `path` is its folder."""

    path: str
    source: bytes | None


class ShippedFile(NamedTuple):
    """The shared `tree` goes by `name`. `sightings` are of its files, in the driver's working folder."""

    name: str
    tree: str
    sightings: Sequence[arriving.Sighting] | None


class Surroundings(NamedTuple):
    modules: Mapping[str, Module]
    folder: str
    files: Sequence[ShippedFile]
    environment: Mapping[str, str]
    search_path: Sequence[str]
    libraries: Sequence[str]

    def enter(self) -> None:
        """In a job's process on a worker, for each of its stages."""
        _Finder.modules.update(self.modules)
        if _Finder in sys.meta_path:
            return
        sys.meta_path.insert(0, _Finder)
        sys.path += (folder for folder in self.search_path if folder not in sys.path)
        arriving.set_drivers_libraries(self.libraries)
        os.environ.update(self.environment)
        os.chdir(self.folder if self._sees_folder() else self._own_folder())

    def _sees_folder(self) -> bool:
        return os.access(self.folder, os.R_OK | os.X_OK) and all(
            file.sightings is not None and all(map(arriving.can_see, file.sightings)) for file in self.files
        )

    def _own_folder(self) -> str:
        folder = arriving.new_folder("working")
        for name, tree, _ in sorted(self.files):
            if not os.path.lexists(link := os.path.join(folder, name)):
                os.makedirs(os.path.dirname(link), exist_ok=True)
                os.symlink(arriving.placed(tree), link)
        sys.path.append(folder)
        return folder


class _Loader(SourceFileLoader):
    def get_data(self, path: str) -> bytes:
        source = _Finder.modules[self.name].source
        return source if source is not None and path == self.path else super().get_data(path)

    def get_code(self, fullname: str | None = None) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


class _Finder:
    modules: dict[str, Module] = {}  # noqa: RUF012

    @classmethod
    def find_spec(cls, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if (module := cls.modules.get(name)) is None:
            return None
        if module.source is not None:
            return spec_from_file_location(name, module.path, loader=_Loader(name, module.path))
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [module.path]
        return spec


def users_search_path() -> list[str]:
    return [folder for folder in map(os.path.abspath, sys.path) if _is_loose(folder + os.sep)]


class UsersModules:
    """The modules that are not installed, as far as a job may import them. `found` only grows."""

    def __init__(self) -> None:
        self.found: dict[str, Module] = {}
        self._sought = {"mapfold", "__main__", *sys.stdlib_module_names}

    def add(self, mentioned: Iterable[str]) -> None:
        """Take in those that are loaded, those that these names might stand for, and what they import."""
        pending = [name.partition(".")[0] for name in (*sys.modules, *mentioned)]
        while pending:
            if (root := pending.pop()) not in self._sought and root.isidentifier():
                self._sought.add(root)
                for name, module in _modules_under(root).items():
                    self.found[name] = module
                    pending += _imported_by(module.source or b"")


def _is_loose(path: str) -> bool:
    return is_users(path) and "-packages" not in path


def _modules_under(root: str) -> dict[str, Module]:
    is_loaded = root in sys.modules
    spec = getattr(sys.modules[root], "__spec__", None) if is_loaded else PathFinder.find_spec(root)
    if not isinstance(spec, ModuleSpec) or spec.name != root or not (spec.has_location or is_loaded):
        return {}
    if spec.submodule_search_locations is None:
        paths = [(root, spec.origin or "")] if spec.has_location else []
    else:
        folders = reversed([*filter(_is_loose, spec.submodule_search_locations)])
        paths = [each for folder in folders for each in _walked(root, folder)]
    # A package with compiled parts has to be installed.
    if any(path.endswith(tuple(EXTENSION_SUFFIXES)) for _, path in paths):
        return {}
    return {name: module for name, path in paths if _is_loose(path) and (module := _read(path))}


def _walked(package: str, folder: str) -> Iterator[tuple[str, str]]:
    if not os.access(folder, os.R_OK | os.X_OK) or not os.path.isdir(folder):
        return
    yield package, folder
    for entry in list(os.scandir(folder)):
        stem = entry.name.partition(".")[0]
        if entry.is_dir(follow_symlinks=False):
            if entry.name.isidentifier() and entry.name != "__pycache__":
                yield from _walked(f"{package}.{entry.name}", entry.path)
        elif entry.name == f"{stem}.py" or entry.name.endswith(tuple(EXTENSION_SUFFIXES)):
            yield package if stem == "__init__" else f"{package}.{stem}", entry.path


def _read(path: str) -> Module | None:
    if os.path.isdir(path):
        return Module(os.path.abspath(path), None)
    if not path.endswith(".py") or not os.access(path, os.R_OK):
        return None
    with open(path, "rb") as file:
        return Module(os.path.abspath(path), file.read())


def _imported_by(source: bytes) -> Iterator[str]:
    for single, several in _IMPORT.findall(source):
        yield from re.findall(r"(?:^|,)\s*(\w+)", (single or several).decode())
