"""What the server tells a job's process."""

from typing import NamedTuple


class Order(NamedTuple):
    language: str
    sources: dict[str, str]
    sort: str
    is_test: bool
    # The input's name as the job sees it, and either its text or where its file is.
    input_name: str
    input_text: str | None = None
    input_path: str | None = None
    # For mapfold's own settings.
    memory: int | None = None
    workers: int | None = None
    # Hard limits, by their names in `resource`.
    limits: dict[str, int] | None = None
    # An archive of the code cache, for a sandbox, whose own files do not last.
    cache_archive: str | None = None
