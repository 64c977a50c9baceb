"""Everything that a statement's names can stand for."""

import atexit
import os
import time
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from mapfold.api.configuration import in_force
from mapfold.languages.hive.errors import StatementError
from mapfold.languages.hive.functions import scalars, times
from mapfold.languages.hive.functions.signatures import Builder
from mapfold.languages.hive.settings import Settings
from mapfold.languages.hive.syntax.statements import Name
from mapfold.languages.hive.tables import Database, Table
from mapfold.languages.hive.warehouse.warehouse import Warehouse
from mapfold.languages.relational.operators import literal
from mapfold.languages.relational.python_values import scan_dataset
from mapfold.languages.relational.relations import Relation
from mapfold.languages.scripts import suggestion
from mapfold.storage.scratch import scratch_folder

if TYPE_CHECKING:
    from mapfold.api.dataset import Dataset


class Namespace:
    """With no `folder` every table is temporary. `files` are those of ADD FILE, by their names."""

    def __init__(self, folder: str | None) -> None:
        self.settings, self.database = Settings(), "default"
        self.datasets: dict[str, Dataset[Any]] = {}
        self.functions: dict[str, Builder] = {}
        self.files: dict[str, str] = {}
        self._resources = ExitStack()
        self._temporary: Warehouse | None = None
        self._scans: dict[str, Relation] = {}
        self._now = time.time_ns() // 10**6 * 10**6
        self.warehouse = self.temporary if folder is None else Warehouse(folder)

    def close(self, keeps_files: bool = False) -> None:
        """Temporary tables that a `Dataset` may still read are kept until the process ends."""
        for warehouse in self.warehouses:
            warehouse.close()
        if keeps_files and self._temporary and os.listdir(self._temporary.folder):
            atexit.register(self._resources.close)
        else:
            self._resources.close()

    def begin_statement(self) -> None:
        self.warehouse.refresh()
        self._now = time.time_ns() // 10**6 * 10**6

    @property
    def temporary(self) -> Warehouse:
        if self._temporary is None:
            folder = self._resources.enter_context(scratch_folder(in_force().get("scratch")))
            self._temporary = Warehouse(folder)
        return self._temporary

    @property
    def warehouses(self) -> list[Warehouse]:
        """A temporary table hides a lasting one."""
        return list(dict.fromkeys(filter(None, [self._temporary, self.warehouse])))

    def warehouse_of(self, table: Table) -> Warehouse:
        return next(
            each for each in self.warehouses if table.name in each.catalogue.table_kinds(table.database)
        )

    def database_named(self, name: str | None, offset: int | None = None) -> Database:
        databases = self.warehouse.catalogue.databases()
        if (name := name or self.database) not in databases:
            raise StatementError(f"there is no database {name}{suggestion(name, databases)}", offset)
        return databases[name]

    def table_kinds(self, database: str) -> dict[str, str]:
        return {
            name: kind
            for each in self.warehouses
            for name, kind in each.catalogue.table_kinds(database).items()
        }

    def find_table(self, name: Name) -> Table | None:
        found = (each.catalogue.table(name.database or self.database, name.name) for each in self.warehouses)
        return next(filter(None, found), None)

    def table(self, name: Name) -> Table:
        if table := self.find_table(name):
            return table
        database = self.database_named(name.database, name.offset).name
        known = [*self.table_kinds(database), *self.datasets]
        place = "" if self.warehouse is self._temporary else f" in the warehouse {self.warehouse.folder}"
        shown = name.name if database == "default" else f"{database}.{name.name}"
        raise StatementError(f"there is no table {shown}{suggestion(name.name, known) or place}", name.offset)

    def stored_table(self, name: Name) -> Table:
        if (table := self.table(name)).kind == "view":
            raise StatementError(f"{name} is a view, not a table", name.offset)
        return table

    def scan_of(self, dataset: str) -> Relation:
        if dataset not in self._scans:
            self._scans[dataset] = scan_dataset(self.datasets[dataset])
        return self._scans[dataset]

    def built_in_functions(self) -> dict[str, Builder]:
        clock = times.clock_functions(self._now, self.settings.zone)
        return {**scalars.FUNCTIONS, **clock, "current_database": lambda: literal(self.database)}

    def function(self, database: str | None, name: str) -> Builder:
        if database is None and (found := self.functions.get(name) or scalars.FUNCTIONS.get(name)):
            return found
        known = self.built_in_functions()
        if database is None and name in known:
            return known[name]
        if stored := self.warehouse.catalogue.functions(database or self.database).get(name):
            from mapfold.languages.hive.functions.python import builder_for, find_function

            return builder_for(find_function(stored[0], filter(None, stored[1:]))[0])
        raise StatementError(
            f"the function {name} is unknown, or not supported{suggestion(name, [*known, *self.functions])}"
        )
