"""Changing records and indexes, inside a transaction. Each keeps the other up to date."""

import sqlite3
import time
from collections import Counter
from collections.abc import Mapping
from logging import getLogger
from typing import Any

from mapfold.errors import BadInputError, UsageError, brief
from mapfold.storage.record_store.bins import decode_bins, encode_bins
from mapfold.storage.record_store.catalogue import (
    INDEX_TYPES,
    Index,
    SetName,
    checked_key,
    index_type_of,
    indexes_over,
)
from mapfold.storage.record_store.reading import Query


class Indexer:
    """Enters records in indexes, and notes those left out, which no query by that bin would find."""

    def __init__(self, database: sqlite3.Connection, indexes: list[Index]) -> None:
        self._database, self._indexes = database, indexes
        self._left_out: Counter[Index] = Counter()
        self._examples: dict[Index, Any] = {}

    def enter(self, record_id: int, bins: Mapping[str, Any]) -> None:
        entered, missed = set(), []
        for index in self._indexes:
            if index_type_of(value := bins.get(index.bin)) == index.type:
                self._database.execute("INSERT INTO entries VALUES (?, ?, ?)", (record_id, index.id, value))
                entered.add(index.bin)
            elif value is not None:
                missed.append(index)
        for index in missed:
            if index.bin not in entered:
                self._left_out[index] += 1
                self._examples.setdefault(index, bins[index.bin])

    def warn(self) -> None:
        for index, count in self._left_out.items():
            getLogger("mapfold").warning(
                f"the {index.type} index {index.name} leaves out {count:,} record{'s' * (count != 1)} whose "
                f"{index.bin} is not {INDEX_TYPES[index.type]}, such as {brief(self._examples[index])}"
            )


class SetWriter:
    def __init__(self, database: sqlite3.Connection, target: SetName) -> None:
        self._database = database
        database.execute("INSERT OR IGNORE INTO sets (namespace, name) VALUES (?, ?)", target)
        (self._set_id,) = database.execute(
            "SELECT id FROM sets WHERE namespace = ? AND name = ?", target
        ).fetchone()
        self.indexer = Indexer(database, indexes_over(database, target))
        self._now = time.time_ns() // 1_000_000

    def next_number(self) -> int:
        """One more than the largest integer key. SQLite puts all numbers before all text."""
        query = "SELECT max(key) FROM records WHERE set_id = ? AND key < ''"
        largest: int | None = self._database.execute(query, [self._set_id]).fetchone()[0]
        return (largest or 0) + 1

    def put(self, key: Any, changes: Any) -> None:
        """Write these bins, and keep the record's others. A bin that is given None is removed."""
        if not isinstance(changes, Mapping) or not all(isinstance(name, str) for name in changes):
            raise BadInputError(f"a record is a dict of bins by name, not {brief(changes)}")
        try:
            self._put((self._set_id, checked_key(key)), changes)
        except UnicodeEncodeError as error:
            raise BadInputError(
                f"{brief(error.object[error.start : error.end])} is not a character"
            ) from None

    def _put(self, place: tuple[int, Any], changes: Mapping[str, Any]) -> None:
        run = self._database.execute
        record_id, before = run(
            "SELECT id, bins FROM records WHERE set_id = ? AND key = ?", place
        ).fetchone() or (0, "")
        merged = {**decode_bins(before), **changes} if before else changes
        bins = {name: value for name, value in merged.items() if value is not None}
        content = (self._now, encode_bins(bins))
        if before:
            run(
                "UPDATE records SET generation = generation + 1, updated = ?, bins = ? WHERE id = ?",
                (*content, record_id),
            )
            run("DELETE FROM entries WHERE record_id = ?", [record_id])
        else:
            columns = "set_id, key, generation, updated, bins"
            record_id = run(
                f"INSERT INTO records ({columns}) VALUES (?, ?, 1, ?, ?)", place + content
            ).lastrowid
        self.indexer.enter(record_id, bins)


def delete(database: sqlite3.Connection, query: Query) -> int:
    condition, parameters = query.condition(database)
    return database.execute(f"DELETE FROM records WHERE {condition}", parameters).rowcount


def create_index(database: sqlite3.Connection, target: SetName, name: str, bin: str, type: str) -> None:
    """Making the very same index again does nothing, so that a script can be run twice."""
    definition = (target.name, bin, type)
    query = "SELECT set_name, bin, type FROM indexes WHERE namespace = ? AND name = ?"
    if existing := database.execute(query, (target.namespace, name)).fetchone():
        if existing != definition:
            raise UsageError(f"{target.namespace} already has another index named {name}")
        return
    insertion = "INSERT INTO indexes (namespace, name, set_name, bin, type) VALUES (?, ?, ?, ?, ?)"
    index = Index(
        database.execute(insertion, (target.namespace, name, *definition)).lastrowid or 0, name, bin, type
    )
    condition, parameters = Query(target).condition(database)
    indexer = Indexer(database, [index])
    for record_id, bins in database.execute(f"SELECT id, bins FROM records WHERE {condition}", parameters):
        indexer.enter(record_id, decode_bins(bins))
    indexer.warn()
