"""The store's file format, and opening it.

Every later mapfold must open a store of this version. So never edit a step below: add one, which is the next
version, and brings the one before it up to date.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from mapfold.errors import BadInputError, MissingInputError

APPLICATION_ID = int.from_bytes(b"MFRS")
# Seconds to wait while another process writes.
_PATIENCE = 60

_VERSION_1 = (
    """CREATE TABLE sets (
        id INTEGER PRIMARY KEY,
        namespace TEXT NOT NULL,
        name TEXT NOT NULL,  -- empty for the records that are in no set
        UNIQUE (namespace, name)
    )""",
    """CREATE TABLE records (
        id INTEGER PRIMARY KEY,  -- rises in the order of first writing
        set_id INTEGER NOT NULL REFERENCES sets,
        key NOT NULL,  -- an integer, text or a blob
        generation INTEGER NOT NULL,  -- how often it was written
        updated INTEGER NOT NULL,  -- milliseconds since 1970, UTC
        bins TEXT NOT NULL,  -- a JSON object
        UNIQUE (set_id, key)
    )""",
    "CREATE INDEX records_by_set ON records (set_id)",
    """CREATE TABLE indexes (
        id INTEGER PRIMARY KEY,
        namespace TEXT NOT NULL,
        name TEXT NOT NULL,
        set_name TEXT NOT NULL,  -- empty for all of the namespace
        bin TEXT NOT NULL,
        type TEXT NOT NULL,  -- numeric or string
        UNIQUE (namespace, name)
    )""",
    """CREATE TABLE entries (
        record_id INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
        index_id INTEGER NOT NULL REFERENCES indexes ON DELETE CASCADE,
        value NOT NULL,  -- the bin's, if it has the index's type
        PRIMARY KEY (record_id, index_id)
    ) WITHOUT ROWID""",
    "CREATE INDEX entries_by_value ON entries (index_id, value)",
    "CREATE TABLE modules (name TEXT PRIMARY KEY, source TEXT NOT NULL)",
)
_STEPS = (_VERSION_1,)
FORMAT_VERSION = len(_STEPS)


@contextmanager
def transaction(path: str, writes: bool = False) -> Iterator[sqlite3.Connection]:
    """One view of the store. What is written is kept only if the block ends normally, or else not at all.

    No connection outlives its transaction, so a store can be used across threads and forks.
    """
    if not writes and not os.path.exists(path):
        raise MissingInputError(f"no such record store: {path!r}")
    # Even a reader asks for write access: it may have to undo a write that was killed.
    uri = f"{Path(path).absolute().as_uri()}?mode={'rwc' if writes else 'rw'}"
    try:
        with closing(
            sqlite3.connect(uri, _PATIENCE, uri=True, isolation_level=None, check_same_thread=False)
        ) as database:
            database.execute("PRAGMA foreign_keys = ON")
            database.execute("PRAGMA trusted_schema = OFF")
            database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            _bring_up_to_date(database, path)
            yield database
            database.execute("COMMIT" if writes else "ROLLBACK")
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
            raise BadInputError(f"{path} is not a record store") from None
        raise BadInputError(f"{path}: {error}") from None


def _bring_up_to_date(database: sqlite3.Connection, path: str) -> None:
    identity, version = (
        database.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")
    )
    is_blank = not identity and not version and not database.execute("SELECT 1 FROM sqlite_master").fetchone()
    if identity != APPLICATION_ID and not is_blank:
        raise BadInputError(f"{path} is an SQLite database, but not a record store")
    if version > FORMAT_VERSION:
        raise BadInputError(
            f"{path} has format version {version}, and this mapfold reads up to {FORMAT_VERSION}: upgrade it"
        )
    if version < FORMAT_VERSION:
        for step in _STEPS[version:]:
            for statement in step:
                database.execute(statement)
        database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
