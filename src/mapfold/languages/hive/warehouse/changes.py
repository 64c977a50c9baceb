"""Changing files and the catalogue together, or not at all.

New files wait in a hidden work folder on their own file system, and old ones are moved into one, so the
change itself is only renames. The catalogue lists the renames before the first is made. One transaction
then edits the tables and empties that list. Whoever finds the list not empty undoes what it names.
"""

import logging
import os
import shutil
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property

from mapfold.languages.hive.errors import StatementError, unsupported
from mapfold.languages.hive.warehouse.catalogue import Catalogue, Edit
from mapfold.languages.hive.warehouse.folders import is_within, visible_entries
from mapfold.storage.scratch import unique_path
from mapfold.storage.temporary import remove_tree
from mapfold.storage.urls import is_url

TableName = tuple[str, str]


def undo_unfinished(catalogue: Catalogue) -> None:
    """The caller holds the warehouse's lock. This may itself be cut short, and run again."""
    if moves := catalogue.moves():
        for source, target in reversed(moves):
            if os.path.lexists(target) and not os.path.lexists(source):
                os.rename(target, source)
        catalogue.apply(catalogue.delete("moves"))
    if folders := catalogue.work_folders():
        for folder in folders:
            remove_tree(folder)
        catalogue.apply(catalogue.delete("work_folders"))


def _require_local(folder: str) -> None:
    if is_url(folder):
        raise unsupported(f"changing single files at {folder}", None, "INSERT OVERWRITE replaces them all")


class Change:
    """Nothing that a reader could see happens before `commit`."""

    def __init__(self, catalogue: Catalogue, warehouse: str) -> None:
        self.catalogue, self._warehouse = catalogue, warehouse
        self.edits: list[Edit] = []
        self._work_folders: dict[int, str] = {}  # by device
        self._removals: dict[str, str] = {}
        self._arrivals: list[tuple[str, str]] = []
        self._made: list[str] = []
        self._left_empty: list[str] = []

    def make_folder(self, folder: str) -> None:
        if is_url(folder) or os.path.isdir(folder):
            return
        if os.path.lexists(folder):
            raise StatementError(f"{folder} is not a folder, so nothing can be written in it")
        self.make_folder(os.path.dirname(folder))
        os.mkdir(folder)
        self._made.append(folder)

    def staging_path(self, folder: str) -> str:
        """A fresh path from which a file can be renamed into `folder`."""
        _require_local(folder)
        self.make_folder(folder)
        if (device := os.stat(folder).st_dev) not in self._work_folders:
            self._work_folders[device] = work = unique_path(folder, ".mapfold-hive")
            self.catalogue.apply(self.catalogue.put_work_folder(work))
            os.mkdir(work)
        return unique_path(self._work_folders[device], "staged")

    def clear(self, folder: str) -> None:
        """Remove all but its hidden files."""
        _require_local(folder)
        self._require_disposable(folder)
        for entry in visible_entries(folder):
            self._require_no_table_in(entry, ())
            self._removals.setdefault(entry, self.staging_path(folder))

    def discard(self, folder: str, owners: Collection[TableName], root: str | None = None) -> None:
        """Remove it, and any folder that this leaves empty below `root`. `owners` are being dropped too."""
        if is_url(folder):
            logging.getLogger("mapfold").warning("the files at %s are left there", folder)
        elif os.path.lexists(folder):
            self._require_disposable(folder)
            self._require_no_table_in(folder, owners)
            parent = os.path.dirname(folder)
            self._removals[folder] = self.staging_path(root if root and is_within(parent, root) else parent)
            while root and parent != root and is_within(parent, root):
                self.remove_if_empty(parent)
                parent = os.path.dirname(parent)

    def remove_if_empty(self, folder: str) -> None:
        self._left_empty.append(folder)

    def names_in(self, folder: str) -> set[str]:
        """As they will be."""
        paths = {*visible_entries(folder)} - self._removals.keys()
        paths.update(target for _, target in self._arrivals if os.path.dirname(target) == folder)
        return set(map(os.path.basename, paths))

    def add(self, staged: str, path: str) -> None:
        nearby = self.staging_path(os.path.dirname(path))
        if os.stat(staged).st_dev != os.stat(os.path.dirname(nearby)).st_dev:
            staged = shutil.copyfile(staged, nearby)
        self.move(staged, path)

    def move(self, source: str, target: str) -> None:
        self._arrivals.append((source, target))

    def commit(self) -> None:
        if moves := [*self._removals.items(), *self._arrivals]:
            self.catalogue.apply(self.catalogue.put_moves(moves))
        for source, target in moves:
            os.rename(source, target)
        self.catalogue.apply([*self.edits, *self.catalogue.delete("moves")])
        self._made = self._left_empty

    def close(self) -> None:
        undo_unfinished(self.catalogue)
        for folder in sorted(self._made, reverse=True):
            with suppress(OSError):
                os.rmdir(folder)

    @cached_property
    def _managed(self) -> dict[TableName, str]:
        return {name: os.path.realpath(path) for name, path in self.catalogue.managed_locations().items()}

    def _require_no_table_in(self, folder: str, owners: Collection[TableName]) -> None:
        real = os.path.realpath(folder)
        for name, location in self._managed.items():
            if name not in owners and is_within(location, real):
                raise StatementError(
                    f"this would remove the files of the table {'.'.join(name)}, in {folder}"
                )

    def _require_disposable(self, folder: str) -> None:
        precious = {"the warehouse": self._warehouse, "the current folder": ".", "your home folder": "~"}
        for name, path in precious.items():
            if is_within(os.path.realpath(os.path.expanduser(path)), os.path.realpath(folder)):
                raise StatementError(f"{folder} holds {name}, so it is never emptied or removed")
