"""Captured objects of the standard library that compiled code sees as they were when the job began."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from mapfold.runtime.intrinsics import bail
from mapfold.runtime.markers import models


@models(logging.Logger)
@dataclass(frozen=True, eq=False)
class Logger:
    """`quiet` says, for each level from DEBUG up, whether its messages are dropped."""

    quiet: tuple[bool, ...]

    def debug(self, msg: Any, *args: Any) -> None:
        self._log_at(0)

    def info(self, msg: Any, *args: Any) -> None:
        self._log_at(1)

    def warning(self, msg: Any, *args: Any) -> None:
        self._log_at(2)

    def _log_at(self, level: int) -> None:
        if not self.quiet[level]:
            bail("a message that is logged")


@dataclass(frozen=True, eq=False)
class Names:
    """`calendar.day_name` and its like."""

    _names: tuple[str, ...]

    def __getitem__(self, index: int) -> str:
        return self._names[index] if isinstance(index, int) else bail("a slice of calendar's names")

    def __len__(self) -> int:
        return len(self._names)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)
