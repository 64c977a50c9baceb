"""Guesses at how large a relation is, from its files' sizes alone. Only speed depends on them."""

from math import prod
from typing import NamedTuple
from weakref import WeakKeyDictionary

from mapfold.languages.relational.relations import (
    Aggregate,
    DatasetScan,
    Filter,
    Join,
    Limit,
    ParquetScan,
    Relation,
    Shared,
    TextScan,
    Union,
    Values,
)
from mapfold.languages.relational.trees import conjuncts, parts_of
from mapfold.storage.paths import STANDARD_INPUT, total_size

_ROW = 100
_UNKNOWN = 1 << 20
_PARQUET_PACKING = 4
_KEPT_BY_CONDITION = 0.25
_KEPT_BY_GROUPING = 0.1
# Less input than this fits any memory setting, and holding it takes fewer stages.
_HELD_AT_EASE = 1 << 20


class Size(NamedTuple):
    """The bytes as text that there would be with no conditions, and the share that the conditions keep."""

    unfiltered: float
    share: float = 1.0

    @property
    def bytes(self) -> float:
        return self.unfiltered * self.share

    def times(self, share: float) -> "Size":
        return Size(self.unfiltered, self.share * share)


_known: WeakKeyDictionary[Relation, Size] = WeakKeyDictionary()


def size_of(relation: Relation) -> Size:
    if relation not in _known:
        _known[relation] = _guess(relation)
    return _known[relation]


def is_large(relation: Relation) -> bool:
    return size_of(relation).unfiltered >= _HELD_AT_EASE


def _guess(relation: Relation) -> Size:
    inputs = [size_of(each) for each in parts_of(relation, Relation)]
    match relation:
        case TextScan(paths=paths) | ParquetScan(paths=paths):
            size = sum(_UNKNOWN if path == STANDARD_INPUT else total_size(path) for path in paths)
            return Size(size * (_PARQUET_PACKING if isinstance(relation, ParquetScan) else 1))
        case Values(_, rows):
            return Size(_ROW * len(rows))
        case DatasetScan():
            return Size(_UNKNOWN)
        case Shared():
            return size_of(relation.relation)
        case Filter(_, condition):
            return inputs[0].times(_KEPT_BY_CONDITION ** min(2, len(conjuncts(condition))))
        case Aggregate(_, keys):
            return Size(inputs[0].unfiltered * _KEPT_BY_GROUPING, inputs[0].share) if keys else Size(_ROW)
        case Limit(_, count):
            return inputs[0].times(min(1.0, _ROW * (count + 1) / (inputs[0].bytes + 1)))
        case Join("inner"):
            return Size(max(each.unfiltered for each in inputs), prod(each.share for each in inputs))
        case Join("semi"):
            return inputs[0].times(inputs[1].share)
        case Join("right"):
            return inputs[1]
        case Union() | Join("full"):
            return Size(sum(each.bytes for each in inputs))
    return inputs[0]
