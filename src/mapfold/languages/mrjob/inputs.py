"""A job's input files, and lines as mrjob cuts them."""

import os
from collections.abc import Iterator

from mapfold.errors import MissingInputError
from mapfold.languages.mrjob.job import MRJob
from mapfold.languages.mrjob.phases import Phase
from mapfold.plan.inputs import Records, Text
from mapfold.plan.nodes import Node
from mapfold.storage.formats.lines import RawLines
from mapfold.storage.formats.streams import Decoding
from mapfold.storage.locations import absolute, files_under, matching
from mapfold.storage.paths import STANDARD_INPUT
from mapfold.storage.urls import is_url


def named(job: MRJob, first: Phase) -> list[Node]:
    """The inputs as they were typed, for `explain`, which looks for no files."""
    return _as_nodes(job.options.args or [STANDARD_INPUT], first)


def opened(job: MRJob, first: Phase, folder: str) -> list[Node]:
    """Every file of the inputs. Standard input may be copied into `folder`."""
    paths: list[str] = []
    for given in job.options.args or [STANDARD_INPUT]:
        if given != STANDARD_INPUT:
            paths += _files(given, given if is_url(given) else job._launch.from_anywhere(given))
        elif first.takes_files or "stdin" in job._streams:
            paths.append(os.path.join(folder, "STDIN"))
            with open(paths[-1], "ab") as copy:
                copy.writelines(line if line.endswith(b"\n") else line + b"\n" for line in job.stdin)
        else:
            paths.append(given)
    return _as_nodes(paths, first) or [Records([])]


def _as_nodes(paths: list[str], first: Phase) -> list[Node]:
    if first.takes_files:
        return [Records([str(absolute(path)) for path in paths])]
    return [Text(path, RawLines(), Decoding(errors="surrogateescape")) for path in paths]


def _files(given: str, pattern: str) -> Iterator[str]:
    """Unlike mapfold's own jobs, mrjob's read a folder's hidden files too."""
    matches = matching(pattern)
    if not matches:
        raise MissingInputError(f"no file or folder matches {given!r}")
    for match in matches:
        if is_url(match):
            yield from files_under(match, hides=lambda name: False)
        elif not os.path.isdir(match):
            yield match
        for parent, _, names in sorted(os.walk(match, followlinks=True)):
            yield from (os.path.join(parent, name) for name in sorted(names))
