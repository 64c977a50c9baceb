"""What a job's process sends to the server: frames of a kind, a length and that many bytes."""

from struct import Struct

HEADER = Struct(">cI")
LARGEST_FRAME = 2 << 20

# A JSON object with some fields of `models.Outcome`.
UPDATE = b"U"
# The next piece of the result's lines.
RESULT = b"R"
# The next piece of the archive of a sandbox's code cache.
CACHE = b"C"
# The result is whole. Without this, a job that calls `os._exit(0)` would seem to have an empty one.
END = b"E"
