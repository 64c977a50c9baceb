"""Failures in a statement."""

from mapfold.errors import UsageError
from mapfold.languages import scripts


class StatementError(UsageError):
    """`offset` is the place in the statement's text. The session turns it into a line and a column."""

    def __init__(self, message: str, offset: int | None = None) -> None:
        super().__init__(message)
        self.offset = offset


def unsupported(what: str, offset: int | None = None, advice: str = "") -> StatementError:
    return StatementError(str(scripts.unsupported(what, advice)), offset)
