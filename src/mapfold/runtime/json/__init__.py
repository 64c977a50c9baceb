"""JSON. `tape` validates a document and indexes it, `values` reads it, and `writing` prints."""

from mapfold.runtime.json import values, writing

__all__ = ["values", "writing"]
