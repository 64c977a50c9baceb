"""mrjob's names, for scripts: `from mapfold.mrjob import MRJob, MRStep, JSONValueProtocol`."""

from mapfold.languages.mrjob.compat import jobconf_from_env
from mapfold.languages.mrjob.job import MRJob
from mapfold.languages.mrjob.protocol import (
    BytesProtocol,
    BytesValueProtocol,
    JSONProtocol,
    JSONValueProtocol,
    PickleProtocol,
    PickleValueProtocol,
    RawProtocol,
    RawValueProtocol,
    ReprProtocol,
    ReprValueProtocol,
    TextProtocol,
    TextValueProtocol,
)
from mapfold.languages.mrjob.step import MRStep, StepFailedException

__all__ = [
    "BytesProtocol",
    "BytesValueProtocol",
    "JSONProtocol",
    "JSONValueProtocol",
    "MRJob",
    "MRStep",
    "PickleProtocol",
    "PickleValueProtocol",
    "RawProtocol",
    "RawValueProtocol",
    "ReprProtocol",
    "ReprValueProtocol",
    "StepFailedException",
    "TextProtocol",
    "TextValueProtocol",
    "jobconf_from_env",
]
