"""The format version of an SQLite file of mapfold's, which every later mapfold must open."""

import sqlite3
from collections.abc import Sequence

from mapfold.errors import BadInputError


def bring_up_to_date(
    database: sqlite3.Connection, path: str, kind: str, application_id: int, steps: Sequence[Sequence[str]]
) -> None:
    """Apply the steps that it lacks, in the caller's transaction. A later format or another file is refused.

    `user_version` counts the steps that have been applied. `kind` is as in "a record store".
    """
    identity, version = (
        database.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")
    )
    is_blank = not identity and not version and not database.execute("SELECT 1 FROM sqlite_master").fetchone()
    if identity != application_id and not is_blank:
        raise BadInputError(f"{path} is an SQLite database, but not {kind}")
    if version > len(steps):
        raise BadInputError(
            f"{path} has format version {version}, and this mapfold reads up to {len(steps)}: upgrade it"
        )
    if version < len(steps):
        for step in steps[version:]:
            for statement in step:
                database.execute(statement)
        database.execute(f"PRAGMA application_id = {application_id}")
        database.execute(f"PRAGMA user_version = {len(steps)}")
