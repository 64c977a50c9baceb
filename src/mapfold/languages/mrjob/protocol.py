"""Protocols turn a pair into a line of bytes, and back. A `…ValueProtocol` drops the key."""

import json
from typing import Any, Protocol

from mapfold.languages.mrjob.py2 import to_unicode

Pair = tuple[Any, Any]


class LineProtocol(Protocol):
    def read(self, line: bytes) -> Pair: ...

    def write(self, key: Any, value: Any) -> bytes: ...


class _Field:
    """How a family of protocols encodes one key or value."""

    def _loads(self, data: bytes) -> Any:
        raise NotImplementedError

    def _dumps(self, thing: Any) -> bytes:
        raise NotImplementedError


class KeyAndValue(_Field):
    def read(self, line: bytes) -> Pair:
        key, tab, value = line.partition(b"\t")
        if not tab:
            raise ValueError(f"{type(self).__name__} needs a tab between key and value")
        return self._loads(key), self._loads(value)

    def write(self, key: Any, value: Any) -> bytes:
        return self._dumps(key) + b"\t" + self._dumps(value)


class ValueOnly(_Field):
    def read(self, line: bytes) -> Pair:
        return None, self._loads(line)

    def write(self, key: Any, value: Any) -> bytes:
        return self._dumps(value)


class _JSON(_Field):
    def _loads(self, data: bytes) -> Any:
        return json.loads(data.decode())

    def _dumps(self, thing: Any) -> bytes:
        return json.dumps(thing).encode()


class _Pickle(_Field):
    def _loads(self, data: bytes) -> Any:
        import pickle

        return pickle.loads(data.decode("unicode_escape").encode("latin-1"))

    def _dumps(self, thing: Any) -> bytes:
        import pickle

        # A fixed version, so that a line does not change with Python's.
        return pickle.dumps(thing, 4).decode("latin-1").encode("unicode_escape")


class _Repr(_Field):
    def _loads(self, data: bytes) -> Any:
        import ast

        return ast.literal_eval(data.decode())

    def _dumps(self, thing: Any) -> bytes:
        return repr(thing).encode()


class _Text(_Field):
    def _loads(self, data: bytes) -> Any:
        return to_unicode(data)

    def _dumps(self, thing: Any) -> bytes:
        if not isinstance(thing, str):
            raise TypeError(f"{type(self).__name__} writes only strings, not {thing!r}")
        return thing.encode()


class JSONProtocol(_JSON, KeyAndValue):
    pass


class JSONValueProtocol(_JSON, ValueOnly):
    pass


class PickleProtocol(_Pickle, KeyAndValue):
    pass


class PickleValueProtocol(_Pickle, ValueOnly):
    pass


class ReprProtocol(_Repr, KeyAndValue):
    pass


class ReprValueProtocol(_Repr, ValueOnly):
    pass


class TextProtocol(_Text, KeyAndValue):
    """A line without a tab is a key, whose value is None."""

    def read(self, line: bytes) -> Pair:
        key, tab, value = self._loads(line).partition("\t")
        return key, value if tab else None

    def write(self, key: Any, value: Any) -> bytes:
        return b"\t".join(self._dumps(field) for field in (key, value) if field is not None)


class TextValueProtocol(_Text, ValueOnly):
    pass


class BytesProtocol(KeyAndValue):
    def read(self, line: bytes) -> Pair:
        key, tab, value = line.partition(b"\t")
        return key, value if tab else None

    def write(self, key: Any, value: Any) -> bytes:
        return b"\t".join(field for field in (key, value) if field is not None)


class BytesValueProtocol(ValueOnly):
    def _loads(self, data: bytes) -> Any:
        return data

    def _dumps(self, thing: Any) -> bytes:
        return b"" + thing  # type: ignore[no-any-return]


RawProtocol, RawValueProtocol = TextProtocol, TextValueProtocol

# mrjob has these for other JSON libraries. Here they are all the standard library's, which compiles.
StandardJSONProtocol = SimpleJSONProtocol = RapidJSONProtocol = UltraJSONProtocol = JSONProtocol
StandardJSONValueProtocol = SimpleJSONValueProtocol = JSONValueProtocol
RapidJSONValueProtocol = UltraJSONValueProtocol = JSONValueProtocol
