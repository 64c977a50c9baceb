"""What a task finds around it on a cluster: the user's modules, a working folder, and environment variables.

Modules that are not installed travel as source, and keep the driver's paths for tracebacks. The
globals of theirs that a stage mentions get the values that they have in the driver, as in a forked worker.
"""

import os
import pickle
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from mapfold.engines.cluster import arriving
from mapfold.errors import MapfoldError, is_engines, is_users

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
    """`variables` are pickles, by module and name."""

    modules: Mapping[str, Module]
    variables: Mapping[str, Mapping[str, bytes]]
    folder: str
    files: Sequence[ShippedFile]
    environment: Mapping[str, str]
    search_path: Sequence[str]
    libraries: Sequence[str]

    def enter(self) -> None:
        """In a job's process on a worker, for each of its stages."""
        _Finder.modules.update(self.modules)
        _Finder.variables = {}
        if _Finder in sys.meta_path:
            return
        sys.meta_path.insert(0, _Finder)
        ours, theirs = arriving.LIBRARIES[0], self.libraries[0]
        sys.path[:0] = (
            ours + each.removeprefix(theirs) for each in self.search_path if each.startswith(theirs)
        )
        sys.path += (folder for folder in self.search_path if folder not in sys.path)
        arriving.set_drivers_libraries(self.libraries)
        os.environ.update(self.environment)
        os.chdir(self.folder if self._sees_folder() else self._own_folder())

    def set_variables(self) -> None:
        """Call once a task has been loaded, and so has imported its modules."""
        if _Finder.variables is not self.variables:
            _Finder.variables = self.variables
            for name in self.variables.keys() & sys.modules.keys():
                _set_variables(sys.modules[name])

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

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _set_variables(module)

    def get_code(self, fullname: str | None = None) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


class _Finder:
    modules: dict[str, Module] = {}  # noqa: RUF012
    variables: Mapping[str, Mapping[str, bytes]] = {}

    @classmethod
    def find_spec(cls, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if (module := cls.modules.get(name)) is None:
            return None
        if module.source is not None:
            return spec_from_file_location(name, module.path, loader=_Loader(name, module.path))
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [module.path]
        return spec


def _set_variables(module: ModuleType) -> None:
    """Containers and instances change in place, since other modules may have imported them."""
    for name, pickled in _Finder.variables.get(module.__name__, {}).items():
        old: Any = vars(module).get(name)
        new = pickle.loads(pickled)
        if old is new or type(old) is type(new) is object:
            continue
        if type(old) is type(new) and isinstance(old, dict | list | set):
            old.clear()
            old.extend(new) if isinstance(old, list) else old.update(new)
        elif type(old) is type(new) and type(old).__module__ in _Finder.modules and hasattr(old, "__dict__"):
            vars(old).update(vars(new))
        else:
            setattr(module, name, new)


def users_search_path() -> list[str]:
    """With any folder of mapfold's own that has been put on it, such as that of the stand-in for mrjob."""
    return [each for each in map(os.path.abspath, sys.path) if _is_loose(each + os.sep) or is_engines(each)]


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

    def variables(
        self, mentioned: set[str], pickled: Callable[[object], bytes]
    ) -> dict[str, dict[str, bytes]]:
        """One that does not pickle, such as a lock or a connection, is left as importing makes it."""
        found: dict[str, dict[str, bytes]] = {}
        for module in self.found.keys() & sys.modules.keys():
            for name, value in list(vars(sys.modules[module]).items()):
                if name in mentioned and not name.startswith("__") and not isinstance(value, ModuleType):
                    with suppress(MapfoldError):
                        found.setdefault(module, {})[name] = pickled(value)
        return found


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
