"""Libraries that only some jobs need."""

import importlib
import os
import sys
from typing import Any

from mapfold.errors import UsageError

_JEMALLOC_SETTINGS = "JE_ARROW_MALLOC_CONF"


def import_extra(module: str, extra: str, purpose: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError:
        raise _missing(module, extra, purpose) from None


def require_extra(module: str, extra: str, purpose: str) -> None:
    """Fail now if a worker would later, but import nothing."""
    from importlib.util import find_spec

    if find_spec(module) is None:
        raise _missing(module, extra, purpose)


def _missing(module: str, extra: str, purpose: str) -> UsageError:
    return UsageError(f"{purpose} needs {module}: from a mapfold checkout, pip install '.[{extra}]'")


def import_pyarrow(module: str = "pyarrow", purpose: str = "Parquet") -> Any:
    """Without its allocator's background thread, which would stop this process from forking workers."""
    if "pyarrow" in sys.modules or _JEMALLOC_SETTINGS in os.environ:
        return import_extra(module, "parquet", purpose)
    os.environ[_JEMALLOC_SETTINGS] = "background_thread:false"
    try:
        return import_extra(module, "parquet", purpose)
    finally:
        os.environ.pop(_JEMALLOC_SETTINGS, None)
