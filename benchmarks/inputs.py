"""The folder of generated inputs, and sizes as people write them."""

import re
import sys
import zlib
from pathlib import Path

UNITS = {"GB": 10**9, "MB": 10**6, "KB": 10**3, "B": 1}


def parse_size(text: str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([GMK]?B)", text.upper())
    size = round(float(match[1]) * UNITS[match[2]]) if match else 0
    if not size:
        raise ValueError(f"{text!r} is not a size such as 400MB or 1GB")
    return size


def format_size(size: int) -> str:
    return next(f"{size // unit}{name}" for name, unit in UNITS.items() if size % unit == 0)


def cached_input(folder: Path, kind: str, size: int) -> Path:
    """The input's path, generated on first use. Its name changes whenever the generators do."""
    from benchmarks import generators  # NumPy is needed from here on

    version = zlib.crc32(Path(generators.__file__).read_bytes())
    path = folder / f"{kind}-{format_size(size)}-{version:08x}.txt"
    if not path.exists():
        print(f"generating {path}", file=sys.stderr)
        folder.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(".unfinished")
        generators.write_input(unfinished, kind, size)
        unfinished.replace(path)
    return path
