"""The names with which mrjob's jobs ran on both Python 2 and Python 3."""

from io import StringIO as StringIO

PY2 = False
integer_types, string_types, xrange = (int,), (str,), range


def to_unicode(text: str | bytes) -> str:
    """Bytes are read as UTF-8, or else as Latin-1."""
    if isinstance(text, str):
        return text
    try:
        return text.decode()
    except UnicodeDecodeError:
        return text.decode("latin-1")
