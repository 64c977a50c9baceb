"""MapReduce for plain Python functions."""

from importlib import import_module
from typing import TYPE_CHECKING

from mapfold.api.configuration import observing, settings
from mapfold.api.dataset import Dataset, from_records
from mapfold.api.job import Job, map_reduce
from mapfold.api.reading import read_csv, read_jsonl, read_parquet, read_sqlite, read_text
from mapfold.engines.reports import Report, StageReport
from mapfold.errors import MapfoldError
from mapfold.runtime.counters import increment
from mapfold.task.skipping import Skipped
from mapfold.version import __version__ as __version__

if TYPE_CHECKING:
    from mapfold.languages.hive import sql
    from mapfold.languages.lua.store import RecordStore
    from mapfold.languages.pig import pig
else:
    # The languages load only when they are used.
    _MODULES = {"RecordStore": "lua.store", "pig": "pig", "sql": "hive"}

    def __getattr__(name: str) -> object:
        if name in ("morel", "mrjob"):
            return import_module(f"mapfold.{name}")
        if name not in _MODULES:
            raise AttributeError(f"module 'mapfold' has no attribute {name!r}")
        return getattr(import_module(f"mapfold.languages.{_MODULES[name]}"), name)


__all__ = [
    "Dataset",
    "Job",
    "MapfoldError",
    "RecordStore",
    "Report",
    "Skipped",
    "StageReport",
    "from_records",
    "increment",
    "map_reduce",
    "observing",
    "pig",
    "read_csv",
    "read_jsonl",
    "read_parquet",
    "read_sqlite",
    "read_text",
    "settings",
    "sql",
]
