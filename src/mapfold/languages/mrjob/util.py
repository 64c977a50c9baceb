"""The helpers of `mrjob.util` that jobs and their drivers use."""

import shlex
from collections.abc import Iterable, Iterator
from typing import IO


def cmd_line(args: Iterable[object]) -> str:
    """Arguments as one command, quoted for a shell."""
    return shlex.join(map(str, args))


def file_ext(filename: str) -> str:
    """Everything from the first dot that does not begin the name.

    >>> file_ext(".notes.tar.gz")
    '.tar.gz'
    """
    _, dot, rest = filename.lstrip(".").partition(".")
    return dot + rest


def to_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    r"""Lines with their endings. An empty chunk marks the end of a file, and so of a line.

    >>> list(to_lines([b"a\nb", b"c\nd", b"", b"e"]))
    [b'a\n', b'bc\n', b'd', b'e']
    """
    held: list[bytes] = []
    for chunk in chunks:
        *ended, rest = chunk.split(b"\n")
        for piece in ended:
            yield b"".join([*held, piece, b"\n"])
            held.clear()
        if rest:
            held.append(rest)
        elif held and not chunk:
            yield b"".join(held)
            held.clear()
    if held:
        yield b"".join(held)


def log_to_stream(
    name: str | None = None,
    stream: IO[str] | None = None,
    format: str | None = None,
    level: int | None = None,
    debug: bool = False,
) -> None:
    """Send a logger's messages to `stream`, or to standard error."""
    import logging

    handler = logging.StreamHandler(stream)
    handler.setFormatter(logging.Formatter(format or "%(message)s"))
    handler.setLevel(level if level is not None else logging.DEBUG if debug else logging.INFO)
    logging.getLogger(name).setLevel(logging.DEBUG)
    logging.getLogger(name).addHandler(handler)


def log_to_null(name: str | None = None) -> None:
    import logging

    logging.getLogger(name).addHandler(logging.NullHandler())
