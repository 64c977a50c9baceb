"""Drawing progress. Only a job that shows some pays for importing Rich."""

from contextlib import suppress

from rich.console import Console
from rich.progress_bar import ProgressBar
from rich.text import Text

from mapfold.engines.reports import size_text

_ERASE_TO_END = "\x1b[K"
_WIDEST_BAR = 40
_NARROWEST_BAR = 8
# Wide enough for any figures, so that the bar keeps its size as they change.
_FIGURES_WIDTH = len("999.9 MB of 999.9 MB, 999.9 MB/s, 59:59 left")


class StatusLine:
    """One line of standard error, redrawn in place.

    The cursor stays visible and at the line's start, so a job that is killed leaves nothing to undo.
    """

    def __init__(self) -> None:
        self._console = Console(stderr=True, force_jupyter=False)
        self._is_drawn = False

    def draw(self, name: str, done: int, size: int, seconds: float) -> None:
        width = self._console.width - 1  # Some terminals wrap on reaching the last column.
        line = Text.assemble((name, "bold"), " ")
        if (room := min(width - line.cell_len - _FIGURES_WIDTH - 1, _WIDEST_BAR)) >= _NARROWEST_BAR:
            bar = self._console.render(ProgressBar(max(size, 1), done, room))
            drawn = Text.assemble(*((part.text, part.style or "") for part in bar))
            drawn.align("left", room + 1)
            line += drawn
        line.append(figures(done, size, seconds))
        line.truncate(width, overflow="ellipsis")
        with self._console.capture() as captured:
            self._console.print(line, end="", soft_wrap=True)
        self._write(f"{captured.get()}{_ERASE_TO_END}\r")
        self._is_drawn = True

    def erase(self) -> None:
        if self._is_drawn:
            self._write(_ERASE_TO_END)
            self._is_drawn = False

    def _write(self, text: str) -> None:
        with suppress(OSError):  # A terminal that has gone away is no reason to fail the job.
            self._console.file.write(text)
            self._console.file.flush()


def figures(done: int, size: int, seconds: float) -> str:
    """How much of a stage is done, how fast, and how long the rest should take.

    >>> figures(250_000_000, 1_000_000_000, 25.0)
    '250.0 MB of 1.0 GB, 10.0 MB/s, 1:15 left'
    """
    amounts = f"{size_text(done)} of {size_text(size)}"
    if not done or not seconds:
        return f"{amounts}, {_clock(seconds)} so far"
    rate = done / seconds
    return f"{amounts}, {size_text(rate)}/s, {_clock((size - done) / rate)} left"


def _clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{rest:02}" if hours else f"{minutes}:{rest:02}"
