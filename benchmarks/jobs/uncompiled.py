"""Jobs whose mappers call into C extensions, and so stay in CPython."""

import hashlib
import zlib


def shard_mapper(key, line):
    fields = line.split(",")
    yield zlib.adler32(fields[2].encode()) % 1000, int(fields[4])


def fingerprint_mapper(key, line):
    """MinHash: lines that share most of their words tend to share the smallest digest."""
    digests = [hashlib.sha256(word.encode()).hexdigest() for word in line.lower().split()]
    if digests:
        yield min(digests)[:4], 1


def total(key, values):
    yield key, sum(values)


JOBS = {
    "light_mapper": ("csv", shard_mapper, total),
    "heavy_mapper": ("text", fingerprint_mapper, total),
}
