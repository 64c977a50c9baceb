"""Bytes served per path with status 200, from an Apache combined log."""

import re

ENTRY = re.compile(r'\S+ \S+ \S+ \[[^\]]+\] "\S+ (\S+) [^"]*" (\d{3}) (\d+)')


def mapper(key, line):
    match = ENTRY.match(line)
    if match and match.group(2) == "200":
        yield match.group(1), int(match.group(3))


def reducer(path, sizes):
    yield path, sum(sizes)
