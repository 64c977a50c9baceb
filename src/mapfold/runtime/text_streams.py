"""`io.StringIO`: either read by lines, or written at its end."""

import io

from mapfold.runtime.intrinsics import bail, text_address, text_size
from mapfold.runtime.markers import models, replaces, unchecked
from mapfold.runtime.text.builder import TextBuilder
from mapfold.runtime.text.search import find_byte
from mapfold.runtime.text.views import piece, require_text

_LINE_FEED = ord("\n")


@models(io.StringIO)
class TextStream:
    def __init__(self, text: str) -> None:
        self.initial = self.rest = text
        self.written: TextBuilder | None = None

    def __iter__(self) -> "TextStream":
        return self

    @unchecked
    def __next__(self) -> str:
        text = self.rest
        size = text_size(text)
        if size == 0:
            raise StopIteration
        stop = find_byte(text_address(text), size, _LINE_FEED) + 1 or size
        self.rest = piece(text, stop, size)
        return piece(text, 0, stop)

    def write(self, text: str, /) -> int:
        require_text(text)
        if self.initial:
            bail()
        written = self.written
        if written is None:
            written = self.written = TextBuilder()
        written.append(text)
        return len(text)

    def getvalue(self) -> str:
        written = self.written
        return self.initial if written is None else written.finish()


@replaces(io.StringIO)
def text_stream(initial_value: str = "") -> TextStream:
    require_text(initial_value)
    return TextStream(initial_value)
