"""A job's result: a file of lines, and an index that finds any of them at once.

The index has, for each block of the file, the number of line ends before that block. So it is made by
counting, and neither writing nor reading holds more than a block or two, whatever the lines are like.
"""

import os
from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path
from struct import Struct
from typing import BinaryIO

from mapfold.web.models import Page, Row

BLOCK = 64 << 10
LONGEST_ROW_SHOWN = 2000
# A search that has read this many blocks answers with what it has, and with where to go on.
_BLOCKS_PER_SEARCH = 256
_ENTRY = Struct("<Q")


def index_of(result: Path) -> Path:
    return result.with_suffix(".index")


def make_index(result: Path) -> int:
    """Gives the number of rows."""
    ends, last = 0, b"\n"
    with result.open("rb") as file, index_of(result).open("wb") as index:
        while block := file.read(BLOCK):
            index.write(_ENTRY.pack(ends))
            ends, last = ends + block.count(b"\n"), block[-1:]
        for each in (file, index):
            each.flush()
            os.fsync(each.fileno())
    return ends + (last != b"\n")


def remove(result: Path) -> None:
    result.unlink(missing_ok=True)
    index_of(result).unlink(missing_ok=True)


def page(result: Path, total: int, start: int, limit: int, search: str = "") -> Page:
    """Up to `limit` rows from `start` on that hold `search`, in any case, within their first block."""
    wanted = search.casefold()
    rows: list[Row] = []
    with result.open("rb") as file, index_of(result).open("rb") as index:
        for count, (first, text) in enumerate(_stretches(file, index, start, total)):
            if count == _BLOCKS_PER_SEARCH and search:
                return Page(rows=rows, total=total, next=first)
            if wanted not in text.casefold():
                continue
            for number, line in enumerate(text.split("\n"), first):
                if wanted not in line.casefold():
                    continue
                if len(rows) == limit:
                    return Page(rows=rows, total=total, next=number)
                is_cut = len(line) > LONGEST_ROW_SHOWN
                rows.append(Row(number=number, text=line[:LONGEST_ROW_SHOWN], is_cut=is_cut))
    return Page(rows=rows, total=total, next=None)


def _stretches(file: BinaryIO, index: BinaryIO, row: int, total: int) -> Iterator[tuple[int, str]]:
    """Whole rows, about a block at a time, with the number of the first. A row past a block is cut."""
    offset = None
    while row < total:
        offset = file.seek(_offset_of(file, index, row) if offset is None else offset)
        block = file.read(BLOCK)
        lines, end, _ = block.rpartition(b"\n")
        yield row, (lines if end else block).decode(errors="replace")
        row += lines.count(b"\n") + 1
        offset = offset + len(lines) + 1 if end else None


def _offset_of(file: BinaryIO, index: BinaryIO, row: int) -> int:
    def ends_before(block: int) -> int:
        return int(_ENTRY.unpack(os.pread(index.fileno(), _ENTRY.size, block * _ENTRY.size))[0])

    if row == 0:
        return 0
    blocks = range(os.fstat(index.fileno()).st_size // _ENTRY.size)
    number = bisect_left(blocks, row, key=ends_before) - 1
    file.seek(number * BLOCK)
    after = file.read(BLOCK).split(b"\n", row - ends_before(number))[-1]
    return file.tell() - len(after)
