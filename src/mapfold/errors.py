"""Failures that mapfold itself reports. Each is also the built-in exception that plain Python would raise."""


class MapfoldError(Exception):
    """A failure whose message says everything, so the command line shows no traceback."""


class UsageError(MapfoldError, ValueError):
    """A job, an argument or a setting that cannot be used."""


class MissingInputError(MapfoldError, FileNotFoundError):
    """A path or a glob that names no file."""


class BadInputError(MapfoldError, ValueError):
    """Input that cannot be read as records."""


class OutputExistsError(MapfoldError, FileExistsError):
    """An output folder that is already there."""


class BadPairError(MapfoldError, TypeError):
    """Something that a user's function gave in place of a pair, or a value that cannot be stored."""


class BadKeyError(MapfoldError, TypeError, ValueError):
    """A key that has no place in the key order, by its type or by being NaN."""


class AttemptFailedError(MapfoldError, RuntimeError):
    """A failure that may not happen again, so its task runs again, up to `attempts` times in all."""


class WorkerDiedError(AttemptFailedError):
    """A worker process that ended without finishing its task."""


def brief(value: object, limit: int = 200) -> str:
    """A `repr` that is safe to put in a message."""
    try:
        text = repr(value[:limit] if type(value) is str else value)
    except Exception:
        return f"<{type(value).__name__}>"
    return text if len(text) <= limit else text[:limit] + "..."
