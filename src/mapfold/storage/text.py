"""Reading lines of UTF-8 from byte ranges of files. Lines end where Python's `open` ends them."""

import re
from collections.abc import Iterable, Iterator
from io import FileIO
from itertools import islice
from typing import NamedTuple

from mapfold.errors import BadInputError
from mapfold.storage.paths import TextFile

BLOCK_SIZE = 256 << 10

# Native code may read this far past a block's end.
SPARE_BYTES = 64

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_LINE_END = re.compile(rb"\r\n?|\n")


class Split(NamedTuple):
    """The lines of a file that begin from `start` up to, but not including, `end`."""

    file: TextFile
    start: int
    end: int


class Block(NamedTuple):
    """Whole lines, with their endings, in `buffer[start:end]`. Valid until the next block is read.

    `offset` is where `buffer[start]` is in the file. Only a file's last line can lack an ending.
    """

    file: TextFile
    offset: int
    buffer: bytearray
    start: int
    end: int

    def narrowed(self, start: int, end: int) -> "Block":
        """The lines between two positions in the buffer."""
        return Block(self.file, self.offset + start - self.start, self.buffer, start, end)

    def lines(self) -> list[str]:
        try:
            text = str(memoryview(self.buffer)[self.start : self.end], "utf-8")
        except UnicodeDecodeError as error:
            line = line_number(self.file, self.offset + error.start)
            byte = self.buffer[self.start + error.start]
            raise BadInputError(f"{self.file.name}, line {line}: invalid UTF-8 (byte {byte:#04x})") from None
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        lines = text.split("\n")
        if not lines[-1]:
            lines.pop()
        return lines

    def offset_after(self, lines: int) -> int:
        """The file offset that follows the first `lines` lines, of which there is at least one."""
        ending = next(islice(_LINE_END.finditer(self.buffer, self.start, self.end), lines - 1, None), None)
        return self.offset + (ending.end() if ending else self.end) - self.start


def line_number(file: TextFile, offset: int) -> int:
    """The line, counted from one, that holds this byte. It reads the file up to there."""
    number, after_return = 1, False
    with open(file.path, "rb") as stream:
        while data := stream.read(min(BLOCK_SIZE, offset - stream.tell())):
            number += data.count(b"\n") + data.count(b"\r") - data.count(b"\r\n")
            number -= after_return and data.startswith(b"\n")
            after_return = data.endswith(b"\r")
    return number


class BlockReader:
    """Reads splits through one buffer, which is replaced by a larger one when a line does not fit."""

    def __init__(self) -> None:
        self._buffer = bytearray(BLOCK_SIZE + SPARE_BYTES)

    def read_all(self, splits: Iterable[Split]) -> Iterator[Block]:
        for split in splits:
            yield from self.read(split)

    def read(self, split: Split) -> Iterator[Block]:
        with FileIO(split.file.path) as stream:
            start = _line_start(stream, split.start, split.end)
            if start < split.end:
                end = _line_start(stream, split.end, split.file.size)
                stream.seek(start)
                yield from self._blocks(split.file, stream, start, end)

    def _blocks(self, file: TextFile, stream: FileIO, offset: int, end: int) -> Iterator[Block]:
        held = 0
        while offset < end:
            if held == len(self._buffer) - SPARE_BYTES:
                self._buffer = self._buffer + bytes(held)
            buffer = self._buffer
            limit = min(held + BLOCK_SIZE, len(buffer) - SPARE_BYTES, end - offset)
            received = stream.readinto(memoryview(buffer)[held:limit])
            if not received:
                raise BadInputError(f"{file.name} became shorter while it was being read")
            searched, held = max(0, held - 1), held + received
            whole = held if offset + held == end else _last_line_end(buffer, searched, held)
            if whole:
                start = (
                    len(_BYTE_ORDER_MARK)
                    if offset == 0 and buffer.startswith(_BYTE_ORDER_MARK, 0, whole)
                    else 0
                )
                if start < whole:
                    yield Block(file, offset + start, buffer, start, whole)
                buffer[: held - whole] = buffer[whole:held]
                offset, held = offset + whole, held - whole


def _last_line_end(buffer: bytearray, start: int, end: int) -> int:
    # A return in the last byte may be half of an ending.
    newline = buffer.rfind(b"\n", start, end)
    return max(newline, buffer.rfind(b"\r", max(start, newline), end - 1)) + 1


def _line_start(stream: FileIO, offset: int, limit: int) -> int:
    """The first offset from `offset` on where a line begins, or `limit` if none does before it."""
    if offset == 0:
        return 0
    position, size = offset - 1, 4096
    while position < limit - 1:
        stream.seek(position)
        data = stream.read(size + 1)
        ending = _LINE_END.search(data)
        if ending and ending.start() < size:
            return min(position + ending.end(), limit)
        position, size = position + size, BLOCK_SIZE
    return limit
