"""WebMapReduce: a mapper and a reducer in Python, Scheme, C++, C or Java."""

from mapfold.languages.programs.sources import Source
from mapfold.languages.programs.wmr.job import SORTS, SUFFIXES, WmrJob

__all__ = ["SORTS", "SUFFIXES", "Source", "WmrJob"]
