"""Jobs whose data is far larger than their memory: their peak, their scaling, and DuckDB under that limit."""

import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple
from zlib import crc32

from benchmarks.inputs import cached_input
from benchmarks.processes import Command, RunFailed
from benchmarks.race import warm_page_cache
from benchmarks.tables import MISSING, markdown_table

SIZE = 2 * 10**9
LIMIT = "256MB"

_SKEWED = "SELECT 'u' || CASE WHEN i % 10 > 0 THEN 7 ELSE hash(i) % ({rows} // 5) END, 'page ' || i"


class Case(NamedTuple):
    """`job` is in jobs/bounded.py, and `query` is DuckDB's. At `SIZE`, its input is `rows` of `select`."""

    title: str
    job: str
    query: str
    rows: int = 0
    select: str = ""


CASES = (
    Case(
        "{rows:,} distinct keys",
        "distinct_keys",
        "distinct_keys",
        30_000_000,
        "SELECT 'k' || i * 2654435761 % 4294967296",
    ),
    # Quarters add up exactly, in any order.
    Case("One key with {rows:,} values", "one_key", "one_key", 40_000_000, "SELECT i % 1000 / 4"),
    Case("Sort {megabytes:,} MB of lines", "sort", "sort"),
    Case(
        "Join {rows:,} rows, 90% of one key, to a fifth as many",
        "skewed_left",
        "join_users",
        20_000_000,
        _SKEWED,
    ),
    Case("The same with the sides exchanged", "skewed_right", "join_users", 20_000_000, _SKEWED),
)


def input_for(case: Case, data: Path, size: int) -> Path:
    if not case.select:
        return cached_input(data, "words", size)
    rows = case.rows * size // SIZE
    path = data / f"{case.query}-{rows}-{crc32(case.select.encode()):08x}.txt"
    if case.query == "join_users":
        _write_rows(Path(f"{path}.users"), "SELECT 'u' || i, 'name ' || i", rows // 5)
    _write_rows(path, case.select.format(rows=rows), rows)
    return path


def _write_rows(path: Path, select: str, rows: int) -> None:
    import duckdb

    if not path.exists():
        print(f"generating {path}", file=sys.stderr)
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(".unfinished")
        duckdb.execute(
            f"COPY ({select} FROM range({rows}) t(i)) TO ? (FORMAT csv, HEADER false)", [str(unfinished)]
        )
        unfinished.replace(path)


def digest(folder: Path, is_ordered: bool) -> object:
    import duckdb

    from benchmarks.peers.duckdb import LINES

    parts = sorted(folder.glob("part-*"))
    if not is_ordered:
        summary = f"SELECT count(*), sum(hash(line)) FROM {LINES}"
        return duckdb.execute(summary, {"input": list(map(str, parts))}).fetchall()
    total = 0
    for part in parts:
        with part.open("rb") as file:
            while block := file.read(1 << 20):
                total = crc32(block, total)
    return total


def sampled(command: Command) -> tuple[float, int]:
    """The seconds and the peak bytes of one run."""
    started = perf_counter()
    peak = command.peak_memory()
    return perf_counter() - started, peak


def duckdb_cells(command: Command) -> list[str]:
    """Its time and peak. It may run out of memory, so it gets three tries, and then answers with no limit."""
    for settings, remark in (({}, ""), ({}, ", at the second try"), ({"THREADS": "1"}, ", on one thread")):
        try:
            seconds, peak = sampled(replace(command, environment={"MEMORY_LIMIT": LIMIT, **settings}))
        except RunFailed as failure:
            print(f"DuckDB{remark}: {failure}", file=sys.stderr)
        else:
            return [f"{seconds:.2f} s{remark}", f"{peak / 1e6:.0f} MB"]
    command.run()
    return ["out of memory", MISSING]


def run_case(case: Case, data: Path, size: int, repeat: int) -> tuple[list[str], bool]:
    source, tenth = input_for(case, data, size), input_for(case, data, size // 10)
    is_ordered = case.job == "sort"
    with TemporaryDirectory(dir=data, prefix="output-") as scratch:
        ours, theirs = Path(scratch, "ours"), Path(scratch, "theirs")
        small = Command(["benchmarks.jobs.bounded", case.job, tenth, ours], ours)
        small.run()  # fills the code cache
        small_seconds = min(small.seconds() for _ in range(repeat))
        expected = digest(ours, is_ordered)
        interpreted_peak = replace(small, arguments=[*small.arguments, "cpython"]).peak_memory()
        agrees = digest(ours, is_ordered) == expected

        warm_page_cache(source)
        whole = Command(["benchmarks.jobs.bounded", case.job, source, ours], ours)
        peak = whole.peak_memory()
        seconds, spilled = min(whole.run() for _ in range(repeat))
        rival = duckdb_cells(Command(["benchmarks.peers.duckdb", "", case.query, source, theirs], theirs))
        agrees &= digest(ours, is_ordered) == digest(theirs, is_ordered)
    title = case.title.format(rows=case.rows * size // SIZE, megabytes=size // 10**6)
    print(f"{title}: {seconds:.2f} s", file=sys.stderr)
    figures = [
        f"{seconds:.2f} s",
        f"{peak / 1e6:.0f} MB",
        f"{int(spilled) / 1e6:,.0f} MB",
        f"{seconds / small_seconds:.1f}x",
    ]
    return [
        title,
        *figures,
        f"{interpreted_peak / 1e6:.0f} MB",
        *rival,
        "yes" if agrees else "**no**",
    ], agrees


def report(data: Path, size: int, repeat: int) -> tuple[str, bool]:
    if not find_spec("duckdb"):
        return "Skipped: it needs DuckDB.", True
    rows, answers = zip(*(run_case(case, data, size, repeat) for case in CASES), strict=True)
    header = ["Job", "mapfold", "Peak", "Spilled", "Against a tenth", "Peak in CPython, on a tenth"]
    table = markdown_table([*header, "DuckDB", "Its peak", "Same answer"], list(rows))
    return f"{table}\n\nBoth have a limit of {LIMIT}. A peak is the resident memory of all processes.", all(
        answers
    )
