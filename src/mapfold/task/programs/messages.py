"""A program's standard error: its counters, and as much of the rest as anyone would read."""

import re
from collections import Counter

from mapfold.runtime.counters import increment

_REPORT = re.compile(rb"^reporter:(?:counter:([^,\n]*,[^,\n]*), *([-+]?\d+)[ \r]*|status:.*)\n", re.MULTILINE)
_LONGEST_LINE = 1 << 16
_KEPT = 32 << 10  # of the start, and of the end


class Messages:
    """`prefix` goes before the name of each counter."""

    def __init__(self, prefix: str = "") -> None:
        self._prefix = prefix
        self._unfinished = b""
        self._kept = bytearray()
        self._left_out = 0

    def add(self, data: bytes) -> None:
        data = self._unfinished + data
        end = data.rfind(b"\n") + 1
        if len(data) - end > _LONGEST_LINE:
            end = len(data)
        lines, self._unfinished = data[:end], data[end:]
        if b"reporter:" in lines:
            for (name, amount), times in Counter(_REPORT.findall(lines)).items():
                if name:
                    increment(self._prefix + name.strip().decode(errors="replace"), int(amount) * times)
            lines = _REPORT.sub(b"", lines)
        self._kept += lines
        if (surplus := len(self._kept) - 2 * _KEPT) > 0:
            del self._kept[_KEPT:-_KEPT]
            self._left_out += surplus

    def finish(self) -> str:
        if self._unfinished:
            self.add(b"\n")
        gap = f"\n[{self._left_out:,} bytes left out]\n".encode() if self._left_out else b""
        return (self._kept[:_KEPT] + gap + self._kept[_KEPT:]).decode(errors="replace")
