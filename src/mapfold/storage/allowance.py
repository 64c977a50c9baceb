"""The memory that this thread's task may use, and how much it has written to disk for want of more.

A task's share of the job's budget travels with it. Whatever can grow asks here for its part of that share.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# For a task that no driver has given a share.
DEFAULT_SHARE = 1 << 30

# A merge has a file open for each run, at worst.
MOST_FAN_IN = 512
# A touch maps 64 KB of a file, or up to 2 MB of one that was written in such blocks.
_WINDOWS = 64 << 10, 2 << 20


class Allowance:
    def __init__(self, share: int, scratch: str | None = None) -> None:
        self.share = share
        self.scratch = scratch
        self.spilled_bytes = 0

    @property
    def table(self) -> int:
        """For grouping the task's output, and sorting it into runs."""
        return self.share // 2

    @property
    def merge(self) -> int:
        """For the runs that the task is reading."""
        return self.share // 4

    @property
    def window(self) -> int:
        """For each of those runs."""
        least, most = _WINDOWS
        return min(least << (self.merge // MOST_FAN_IN // (2 * least)).bit_length(), most)

    @property
    def group(self) -> int:
        """For the record or group in hand: native code's arena, or the values that a join holds."""
        return self.share // 4


_current: ContextVar[Allowance | None] = ContextVar("mapfold.allowance", default=None)


def allowance() -> Allowance:
    return _current.get() or Allowance(DEFAULT_SHARE)


@contextmanager
def granted(share: int, scratch: str | None = None) -> Iterator[Allowance]:
    """`scratch` is the folder for what spills."""
    given = Allowance(share, scratch)
    token = _current.set(given)
    try:
        yield given
    finally:
        _current.reset(token)
