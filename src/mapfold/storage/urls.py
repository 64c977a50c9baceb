"""Telling URLs from local paths, and keeping secrets out of them."""

from typing import NamedTuple

from mapfold.errors import UsageError

S3_SCHEMES = ("s3", "s3a", "s3n")
SCHEMES = (*S3_SCHEMES, "hdfs", "webhdfs", "swebhdfs")

_SECRET_NAME = r"(?:x-amz-[\w-]+|\w*(?:signature|token|secret|password|key_?id|access_?key)|delegation|sig)"


class Url(NamedTuple):
    """Nothing in `path` is escaped, as in Hadoop: `%`, `#` and `?` are a name's own, or wildcards."""

    scheme: str
    authority: str
    path: str

    @staticmethod
    def of(text: str) -> "Url":
        """
        >>> Url.of("s3://logs/2024/")
        Url(scheme='s3', authority='logs', path='2024')
        """
        scheme, _, rest = text.partition("://")
        authority, _, path = rest.partition("/")
        return Url(scheme.lower(), authority, path.strip("/"))

    def __str__(self) -> str:
        return f"{self.scheme}://{self.authority}/{self.path}"


class Listed(str):
    """A URL with what a listing said of it, so that nobody asks again. It is read only as that version."""

    size: int
    version: str
    is_folder: bool

    def __new__(cls, url: str, size: int = 0, version: str = "", is_folder: bool = False) -> "Listed":
        self = super().__new__(cls, url)
        self.size, self.version, self.is_folder = size, version, is_folder
        return self

    def __reduce__(self) -> tuple[type, tuple[str, int, str, bool]]:
        return Listed, (str(self), self.size, self.version, self.is_folder)


def is_url(path: str) -> bool:
    scheme, separator, _ = path.partition("://")
    return bool(separator) and scheme.isalnum() and len(scheme) > 1


def checked(path: str) -> str:
    """Refuses a URL that cannot be used, without repeating it.

    Paths are shown in plans and errors and sent to workers, so one that holds a secret goes no further.
    """
    if not is_url(path) or isinstance(path, Listed):
        return path
    import re

    url = Url.of(path)
    if url.scheme not in SCHEMES:
        raise UsageError(
            f"{url.scheme}:// URLs are not supported: use a local path, s3://, hdfs:// or webhdfs://"
        )
    is_s3 = url.scheme in S3_SCHEMES
    is_plain = re.fullmatch(r"[^:@]*" if is_s3 else r"([^:@]+@)?([^:@]*|\[[\w:]+\])(:\d+)?", url.authority)
    if re.search(rf"(?i)[?&]{_SECRET_NAME}=", path) or (not is_plain and "@" in path):
        places = (
            "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or ~/.aws" if is_s3 else "fsspec's configuration"
        )
        raise UsageError(
            f"this {url.scheme}:// URL holds a password, a token or a signature, which plans and logs "
            f"would show: take it out, and give credentials in {places}"
        )
    if not is_plain or not (url.authority or url.scheme == "hdfs"):
        form = "BUCKET/PATH, and AWS_ENDPOINT_URL names the server" if is_s3 else "HOST:PORT/PATH"
        raise UsageError(f"this URL is not well formed: the form is {url.scheme}://{form}")
    return path


def redacted(text: str) -> str:
    """A library's message, less the secrets in any URL that it quotes.

    >>> redacted("no route to http://ada:pw@gate/a?op=OPEN&delegation=XYZ")
    'no route to http://***@gate/a?op=OPEN&delegation=***'
    """
    import re

    text = re.sub(r"(?<=://)[^\s/:@]*:(?!\d+/)\S*@", "***@", text)
    return re.sub(rf"(?i)\b({_SECRET_NAME})=[^\s&'\"]+", r"\1=***", text)
