"""Evening out a stage's work without cutting it small in advance.

Every task repeats the common keys in its runs, so many small tasks would multiply the shuffle. Instead
tasks start large, and one that is far behind when a worker falls idle hands back the rest of its source.
"""

import os
from contextlib import suppress
from time import monotonic
from typing import NamedTuple

_SECONDS_BETWEEN_LOOKS = 0.05

# Handing back costs new workers and more runs, so what is left must be long, and large beside what is done.
_LEAST_SECONDS_LEFT = 0.25
_LEAST_SHARE_LEFT = 0.125


class Crew(NamedTuple):
    """Tasks that run together. There is a file at `path` while a worker has nothing to do."""

    path: str

    def offer_help(self, is_offered: bool) -> None:
        with suppress(OSError):
            if is_offered:
                open(self.path, "ab").close()
            else:
                os.unlink(self.path)

    def has_idle_worker(self) -> bool:
        return os.path.exists(self.path)


class Pace:
    """One task's view of its crew. `size` is that of its source."""

    def __init__(self, crew: Crew, size: int) -> None:
        self._crew, self._size = crew, size
        self._started = self._looked = monotonic()

    def is_help_offered(self) -> bool:
        now = monotonic()
        if now - self._looked < _SECONDS_BETWEEN_LOOKS:
            return False
        self._looked = now
        return self._crew.has_idle_worker()

    def is_worth_sharing(self, size_left: int) -> bool:
        share_left = size_left / max(1, self._size - size_left)
        seconds_left = share_left * (monotonic() - self._started)
        return share_left > _LEAST_SHARE_LEFT and seconds_left > _LEAST_SECONDS_LEFT
