"""The server's data folder: a database of users, jobs and datasets, and their files.

Every later mapfold must open a history of this version. So never edit a step below: add one, which is the
next version, and brings the one before it up to date. That holds for the JSON in `jobs` too.
"""

import fcntl
import secrets
import sqlite3
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from mapfold.errors import BadInputError, UsageError, writing
from mapfold.storage.migrations import bring_up_to_date
from mapfold.web import results
from mapfold.web.models import Dataset, Form, Job, JobSummary, Outcome, State, Student

APPLICATION_ID = int.from_bytes(b"MFWH")
# Whoever starts the server.
OWNER = 1
# The suffix of an upload until all of it has arrived.
UNFINISHED = ".part"

_VERSION_1 = (
    """CREATE TABLE users (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL,
        token_hash BLOB  -- SHA-256; none for the owner, whose token lasts one run of the server
    )""",
    "INSERT INTO users (id, name) VALUES (1, '')",
    """CREATE TABLE datasets (
        id TEXT PRIMARY KEY,  -- its file is datasets/ID
        user INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
        name TEXT NOT NULL,
        bytes INTEGER NOT NULL,
        created REAL NOT NULL,  -- seconds since 1970, as are all times
        shared INTEGER NOT NULL DEFAULT 0
    )""",
    """CREATE TABLE jobs (
        id TEXT PRIMARY KEY,  -- its result is results/ID, with results/ID.index
        user INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
        name TEXT NOT NULL,
        language TEXT NOT NULL,
        state TEXT NOT NULL,
        created REAL NOT NULL,
        started REAL,
        finished REAL,
        rows INTEGER NOT NULL DEFAULT 0,
        bytes INTEGER NOT NULL DEFAULT 0,  -- of its result
        stored INTEGER NOT NULL,  -- bytes in all, for the quota
        form TEXT NOT NULL,  -- JSON
        outcome TEXT NOT NULL DEFAULT '{}'  -- JSON
    )""",
    "CREATE INDEX jobs_by_user ON jobs (user, created)",
)
STEPS = (_VERSION_1,)

_SUMMARY = ", ".join(JobSummary.model_fields)


def new_id() -> str:
    return secrets.token_hex(8)


class History:
    """For one thread. Whatever takes a `user` sees only what that user may."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder = folder.resolve()
        self.datasets_folder, self.results_folder = folder / "datasets", folder / "results"
        with ExitStack() as stack:
            with writing(f"the server's data in {folder}", always=True):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._lock(stack)
                self._database = stack.enter_context(closing(_opened(folder / "history.db")))
                for each in (self.datasets_folder, self.results_folder):
                    each.mkdir(mode=0o700, exist_ok=True)
            self._run("UPDATE jobs SET state = 'interrupted' WHERE state IN ('queued', 'running')")
            self._sweep()
            self.close = stack.pop_all().close

    def _lock(self, stack: ExitStack) -> None:
        try:
            file = stack.enter_context((self.folder / "history.lock").open("a"))
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(f"another server is using {self.folder}: stop it, or give --data") from None

    def _sweep(self) -> None:
        """Remove what was cut off. Files that the database does not list stay, since it may be a backup."""
        for path in self.datasets_folder.glob(f"*{UNFINISHED}"):
            path.unlink()
        for row in self._run("SELECT id FROM jobs WHERE state = 'interrupted'"):
            results.remove(self.results_folder / row["id"])

    def _run(self, statement: str, *values: Any) -> list[sqlite3.Row]:
        return self._database.execute(statement, values).fetchall()

    def stored_by(self, user: int) -> int:
        in_datasets = "SELECT total(bytes) FROM datasets WHERE user = ?"
        in_all = f"SELECT ({in_datasets}) + total(stored) FROM jobs WHERE user = ?"
        return int(self._run(in_all, user, user)[0][0])

    # Students

    def students(self) -> list[Student]:
        jobs = "SELECT count(*) FROM jobs WHERE user = users.id"
        listed = f"SELECT id, name, ({jobs}) AS jobs FROM users WHERE id != ? ORDER BY name COLLATE NOCASE"
        return [Student(**row) for row in self._run(listed, OWNER)]

    def token_hashes(self) -> list[tuple[int, str, bytes]]:
        rows = self._run("SELECT id, name, token_hash FROM users WHERE token_hash IS NOT NULL")
        return [(id, name, digest) for id, name, digest in rows]

    def add_student(self, name: str) -> int:
        return self._database.execute("INSERT INTO users (name) VALUES (?)", (name,)).lastrowid or 0

    def set_token_hash(self, user: int, digest: bytes | None) -> None:
        self._run("UPDATE users SET token_hash = ? WHERE id = ?", digest, user)

    def remove_student(self, user: int) -> None:
        self._run("DELETE FROM users WHERE id = ?", user)

    # Datasets

    def datasets(self, user: int) -> list[Dataset]:
        columns = "id, name, bytes, created, shared, user = ? AS is_mine"
        listed = f"SELECT {columns} FROM datasets WHERE user = ? OR shared ORDER BY created DESC"
        return [Dataset(**row) for row in self._run(listed, user, user)]

    def add_dataset(self, user: int, id: str, name: str, size: int) -> None:
        self._run("INSERT INTO datasets VALUES (?, ?, ?, ?, ?, 0)", id, user, name, size, time.time())

    def share_dataset(self, id: str, shared: bool) -> None:
        self._run("UPDATE datasets SET shared = ? WHERE id = ?", shared, id)

    def remove_dataset(self, id: str) -> None:
        self._run("DELETE FROM datasets WHERE id = ?", id)
        (self.datasets_folder / id).unlink(missing_ok=True)

    # Jobs

    def jobs(self, user: int, start: int = 0, limit: int = -1) -> list[JobSummary]:
        listed = f"SELECT {_SUMMARY} FROM jobs WHERE user = ? ORDER BY created DESC LIMIT ? OFFSET ?"
        return [JobSummary(**row) for row in self._run(listed, user, limit, start)]

    def summary(self, user: int, id: str) -> JobSummary | None:
        rows = self._run(f"SELECT {_SUMMARY} FROM jobs WHERE user = ? AND id = ?", user, id)
        return JobSummary(**rows[0]) if rows else None

    def whole(self, summary: JobSummary) -> Job:
        ((form, outcome),) = self._run("SELECT form, outcome FROM jobs WHERE id = ?", summary.id)
        return Job(
            **dict(summary), form=Form.model_validate_json(form), outcome=Outcome.model_validate_json(outcome)
        )

    def put_job(self, user: int, id: str, form: Form, state: State) -> None:
        text = form.model_dump_json()
        self._run(
            "REPLACE INTO jobs (id, user, name, language, state, created, stored, form)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *(id, user, form.name, form.language, state, time.time(), len(text.encode()), text),
        )

    def start_job(self, id: str) -> None:
        self._run("UPDATE jobs SET state = 'running', started = ? WHERE id = ?", time.time(), id)

    def finish_job(self, id: str, state: State, outcome: Outcome, rows: int, size: int) -> None:
        text = outcome.model_dump_json()
        self._run(
            "UPDATE jobs SET state = ?, finished = ?, outcome = ?, rows = ?, bytes = ?, stored = stored + ?"
            " WHERE id = ?",
            *(state, time.time(), text, rows, size, size + len(text.encode()), id),
        )

    def remove_job(self, id: str) -> None:
        self._run("DELETE FROM jobs WHERE id = ?", id)


def _opened(path: Path) -> sqlite3.Connection:
    if not path.exists():
        path.touch(mode=0o600)
    database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    try:
        database.execute("BEGIN IMMEDIATE")
        bring_up_to_date(database, str(path), "the history of `mapfold serve`", APPLICATION_ID, STEPS)
        database.execute("COMMIT")
        # So that no request waits for the disk. A power cut can lose the last changes, but spoils nothing.
        for setting in ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON"):
            database.execute(f"PRAGMA {setting}")
    except (sqlite3.Error, BadInputError) as error:
        database.close()
        raise BadInputError(f"{path}: {error}" if isinstance(error, sqlite3.Error) else str(error)) from None
    database.row_factory = sqlite3.Row
    return database
