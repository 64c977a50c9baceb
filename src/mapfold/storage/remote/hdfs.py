"""HDFS, by its own protocol or over HTTP. Unlike S3, it has real folders and renames them in one step."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from mapfold.errors import InputChangedError, UsageError
from mapfold.storage.formats.extras import import_extra
from mapfold.storage.remote.store import (
    Store,
    inside,
    keep_from_debug_logs,
    key_of,
    replaced,
    vanished,
    whole,
)
from mapfold.storage.urls import Listed, Url

_WEB_PORTS = {"webhdfs": 9870, "swebhdfs": 9871}
_SECONDS_TO_CONNECT, _SECONDS_OF_SILENCE = 10, 120
_PASSING_WORDS = ("safe mode", "standby", "retriable", "could not obtain block", "could only be written")


class Hdfs(Store):
    """A subclass makes the requests, on paths that begin with a slash."""

    access_advice = "HADOOP_USER_NAME names the user, who is otherwise your login"

    def status(self, key: str) -> Listed | None:
        with suppress(FileNotFoundError):
            return self.request("read", key, lambda: self._status(key))
        return None

    def children(self, folder: str) -> list[Listed]:
        return sorted(self.request("list", folder, lambda: list(self._children(folder))))

    def read(self, file: Listed, start: int, end: int) -> bytes:
        def fetch() -> bytes:
            # No read can be made conditional, so each is followed by a look at the file, which may only grow.
            try:
                return whole(self._read(key_of(file), start, end), end - start)
            finally:
                self._require_unchanged(file)

        return self.request("read", key_of(file), fetch)

    def _require_unchanged(self, file: Listed) -> None:
        try:
            now = self._status(key_of(file))
        except FileNotFoundError:
            raise vanished(file) from None
        if now.version != file.version:
            raise replaced(file) from None
        if now.size < file.size:
            raise InputChangedError(f"{file} became shorter while it was being read") from None

    def upload(self, local: str, key: str) -> None:
        self.request("write", key, lambda: self._upload(local, key))

    def make_folder(self, key: str, like: str | None = None) -> None:
        """It gets the permissions of the folder `like`."""
        self.request("write", key, lambda: self._make_folder(key, like))

    def remove(self, key: str) -> None:
        self.request("delete", key, lambda: self._remove(key))

    def rename(self, source: str, key: str) -> bool:
        """False if `key` is taken, or `source` is gone."""

        def move() -> bool:
            try:
                self._rename(source, key)
            except Exception as error:
                is_there = self.status(source) is not None
                if self.status(key) is not None:
                    if is_there:
                        return False
                    if is_repeat:  # It was only the answer that was lost.
                        return True
                if is_there or (self.may_pass(error) and not is_repeat):
                    is_repeat.append(True)
                    raise
                return False
            return True

        is_repeat: list[bool] = []
        return self.request("write", key, move)

    def may_pass(self, error: Exception) -> bool:
        is_busy = any(words in str(error).lower() for words in _PASSING_WORDS)
        return is_busy or isinstance(error, ConnectionError | TimeoutError)

    def _status(self, key: str) -> Listed:
        raise NotImplementedError

    def _children(self, folder: str) -> Iterator[Listed]:
        raise NotImplementedError

    def _read(self, key: str, start: int, end: int) -> bytes:
        raise NotImplementedError

    def _upload(self, local: str, key: str) -> None:
        raise NotImplementedError

    def _make_folder(self, key: str, like: str | None) -> None:
        raise NotImplementedError

    def _remove(self, key: str) -> None:
        raise NotImplementedError

    def _rename(self, source: str, key: str) -> None:
        raise NotImplementedError


class WebHdfs(Hdfs):
    """fsspec's file system authenticates. Its own methods neither page a listing nor check every answer."""

    def __init__(self, root: Url) -> None:
        super().__init__(root)
        import_extra("requests", "hdfs", f"{root.scheme}://")
        fsspec = import_extra("fsspec", "hdfs", f"{root.scheme}://")
        address, given = urlsplit(f"//{root.authority}"), fsspec.config.conf.get("webhdfs", {})
        options: dict[str, Any] = {"use_https": True} if root.scheme == "swebhdfs" else {}
        if address.username or not {"user", "token", "kerberos"} & given.keys():
            from getpass import getuser

            options["user"] = address.username or os.environ.get("HADOOP_USER_NAME") or getuser()
        port = address.port or given.get("port", _WEB_PORTS[root.scheme])
        self._files = fsspec.filesystem(
            "webhdfs", host=address.hostname, port=port, skip_instance_cache=True, **options
        )
        self._has_token = "token" in given or "kerberos" in given  # The name node redirects with one.
        request, timeout = self._files.session.request, (_SECONDS_TO_CONNECT, _SECONDS_OF_SILENCE)
        self._files.session.request = lambda *given, **named: request(*given, **named, timeout=timeout)

    def may_pass(self, error: Exception) -> bool:
        from requests import RequestException

        if isinstance(error, RequestException):
            return error.response is None or error.response.status_code in (408, 429, 500, 502, 503, 504)
        return super().may_pass(error)

    def _status(self, key: str) -> Listed:
        return self._listed(key, self._call("GETFILESTATUS", key).json()["FileStatus"])

    def _children(self, folder: str) -> Iterator[Listed]:
        position: dict[str, str] = {}
        while True:
            page = self._call("LISTSTATUS_BATCH", folder, **position).json()["DirectoryListing"]
            for each in page["partialListing"]["FileStatuses"]["FileStatus"]:
                position["startAfter"] = each["pathSuffix"]
                yield self._listed(inside(folder, each["pathSuffix"]), each)
            if not page["remainingEntries"]:
                return

    def _listed(self, key: str, status: dict[str, Any]) -> Listed:
        version = status.get("fileId") or status["modificationTime"]
        return Listed(self.url(key), status["length"], str(version), status["type"] == "DIRECTORY")

    def _read(self, key: str, start: int, end: int) -> bytes:
        answer = self._call("OPEN", key, redirect=False, offset=start, length=end - start)
        if answer.is_redirect:
            answer = self._follow(answer, "GET", stream=True)
        return b"".join(answer.iter_content(end - start))

    def _upload(self, local: str, key: str) -> None:
        answer = self._call("CREATE", key, "put", redirect=False, overwrite="true")
        with open(local, "rb") as file:
            data = file if os.path.getsize(local) else b""
            self._follow(answer, "PUT", data=data, headers={"content-type": "application/octet-stream"})

    def _make_folder(self, key: str, like: str | None) -> None:
        self._call("MKDIRS", key, "put")
        if like is not None:
            mode = int(self._call("GETFILESTATUS", like).json()["FileStatus"]["permission"], 8)
            self._call("SETPERMISSION", key, "put", permission=f"{mode | 0o700:o}")

    def _remove(self, key: str) -> None:
        self._call("DELETE", key, "delete", recursive="true")

    def _rename(self, source: str, key: str) -> None:
        # A folder that is renamed to an existing one goes inside it. Sent to the parent, it is refused.
        parent, _, name = key.rpartition("/")
        destination = parent if source.rpartition("/")[2] == name else key
        if not self._call("RENAME", source, "put", destination=f"/{destination}").json()["boolean"]:
            raise OSError("the name node refused to rename it")

    def _call(self, operation: str, key: str, method: str = "get", **options: Any) -> Any:
        if self._has_token:
            keep_from_debug_logs("urllib3")
        return self._files._call(operation, method, f"/{key}", **options)

    def _follow(self, redirect: Any, method: str, **options: Any) -> Any:
        """To the data node."""
        location = self._files._apply_proxy(redirect.headers["Location"])
        answer = self._files.session.request(method, location, **options)
        if not answer.ok:
            with suppress(ValueError, KeyError):
                fault = answer.json()["RemoteException"]
                is_denied = fault["exception"] == "AccessControlException"
                raise (PermissionError if is_denied else ConnectionError)(fault["message"])
            answer.raise_for_status()
        return answer


class NativeHdfs(Hdfs):
    """hdfs-native needs neither Java nor libhdfs. Its fsspec methods would cut a name at `#` or `?`."""

    def __init__(self, root: Url) -> None:
        super().__init__(root)
        module = import_extra("hdfs_native.fsspec", "hdfs", "hdfs://")
        if "@" in root.authority:
            raise UsageError("an hdfs:// URL cannot name a user: set HADOOP_USER_NAME")
        # The authority goes as it is, since the case of a name service's name counts.
        files = self.request(
            "reach", "", lambda: module.HdfsFileSystem(root.authority, skip_instance_cache=True)
        )
        self._client = files.client

    def may_pass(self, error: Exception) -> bool:
        return type(error) is OSError or super().may_pass(error)

    def _status(self, key: str) -> Listed:
        return self._listed(key, self._client.get_file_info(f"/{key}"))

    def _children(self, folder: str) -> Iterator[Listed]:
        for each in self._client.list_status(f"/{folder}"):
            yield self._listed(inside(folder, each.path.rpartition("/")[2]), each)

    def _listed(self, key: str, status: Any) -> Listed:
        return Listed(self.url(key), status.length, str(status.modification_time), status.isdir)

    def _read(self, key: str, start: int, end: int) -> bytes:
        reader = self._client.read(f"/{key}")
        return bytes(reader.read_range(start, end - start)) if end <= len(reader) else b""

    def _upload(self, local: str, key: str) -> None:
        from hdfs_native import WriteOptions

        with open(local, "rb") as file, self._client.create(f"/{key}", WriteOptions(overwrite=True)) as copy:
            shutil.copyfileobj(file, copy, 1 << 20)

    def _make_folder(self, key: str, like: str | None) -> None:
        self._client.mkdirs(f"/{key}", 0o755, True)
        if like is not None:
            self._client.set_permission(f"/{key}", self._client.get_file_info(f"/{like}").permission | 0o700)

    def _remove(self, key: str) -> None:
        self._client.delete(f"/{key}", True)

    def _rename(self, source: str, key: str) -> None:
        self._client.rename(f"/{source}", f"/{key}", False)
