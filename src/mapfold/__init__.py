"""MapReduce for plain Python functions."""

from mapfold.api.configuration import settings
from mapfold.api.dataset import Dataset, from_records
from mapfold.api.job import Job, map_reduce
from mapfold.api.reading import read_csv, read_jsonl, read_parquet, read_sqlite, read_text
from mapfold.engines.driver import Report
from mapfold.errors import MapfoldError
from mapfold.runtime.counters import increment
from mapfold.version import __version__ as __version__

__all__ = [
    "Dataset",
    "Job",
    "MapfoldError",
    "Report",
    "from_records",
    "increment",
    "map_reduce",
    "read_csv",
    "read_jsonl",
    "read_parquet",
    "read_sqlite",
    "read_text",
    "settings",
]
