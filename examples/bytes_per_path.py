"""Bytes served per path, from an Apache access log: mapfold run examples/bytes_per_path.py access.log"""

import re

import mapfold

REQUEST = re.compile(r'"[A-Z]+ (\S+) [^"]*" (\d{3}) (\d+|-)')


def mapper(path, line):
    match = REQUEST.search(line)
    if match is None:
        mapfold.increment("malformed lines")
    elif match[2] == "200" and match[3] != "-":
        yield match[1], int(match[3])


def reducer(path, sizes):
    yield path, sum(sizes)
