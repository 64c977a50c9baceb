"""What a file that fails to decode really is, by its first bytes. This only ever chooses a message."""


def _archive(name: str) -> str:
    return f'it looks like {name} data, so give compression="{name}" (--input-compression {name})'


def _encoded(name: str) -> str:
    return f'it has the byte-order mark of {name.upper()}, so give encoding="{name}" (--encoding {name})'


# UTF-32's mark begins with UTF-16's, so it comes first.
_ADVICE: dict[bytes | tuple[bytes, ...], str] = {
    b"\x1f\x8b": _archive("gzip"),
    b"BZh": _archive("bz2"),
    b"\xfd7zXZ\0": _archive("xz"),
    b"\x28\xb5\x2f\xfd": _archive("zstd"),
    (b"\xff\xfe\0\0", b"\0\0\xfe\xff"): _encoded("utf-32"),
    (b"\xff\xfe", b"\xfe\xff"): _encoded("utf-16"),
    b"PAR1": "it looks like Parquet, so use read_parquet (--input-format parquet)",
    b"SQLite format 3\0": "it is an SQLite database, so use read_sqlite (--input-format sqlite)",
    b"PK\x03\x04": "it looks like a zip archive or an Excel workbook, so unpack it or save it as CSV",
}
SIGNATURE_SIZE = 16


def advice_for(start: bytes) -> str | None:
    return next((advice for signature, advice in _ADVICE.items() if start.startswith(signature)), None)
