"""The builder's operations, each against the tool that people would otherwise use."""

import os
import random
import shutil
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zlib import crc32

from benchmarks.inputs import cached_input
from benchmarks.mrjob_race import mrjob_report
from benchmarks.processes import Command, RunFailed, mapfold_run_command
from benchmarks.race import warm_page_cache
from benchmarks.suites import HEADLINE_JOBS
from benchmarks.tables import markdown_table

SIZE = 10**9
CUSTOMERS = 100_000
ORDERS_PER_RETURN = 10


class Contest(NamedTuple):
    """`pipeline` is in jobs/builder.py, unless it has a file of its own. `query` is DuckDB's.

    Both get the same `memory`, if there is one. With so little, neither side of a join can be broadcast.
    """

    title: str
    kind: str
    pipeline: str
    rival: str
    query: str = ""
    memory: str = ""


CONTESTS = (
    Contest("word count", "words", "word_count", "`map_reduce`"),
    Contest("sort lines of words", "words", "sort", "GNU sort"),
    Contest("sort lines of a log", "log", "sort", "GNU sort"),
    Contest("`distinct` lines", "words", "distinct", "DuckDB", "distinct"),
    Contest("join orders to customers", "csv", "join_customers", "DuckDB", "join_customers"),
    Contest("join orders to returns", "csv", "join_returns", "DuckDB", "join_returns"),
    Contest('the same, `order="key"`', "csv", "join_returns_by_key", "DuckDB", "join_returns"),
    Contest("returns by shuffle, in 256 MB", "csv", "join_returns", "DuckDB", "join_returns", "256MB"),
    Contest("join orders to as many shipments", "csv", "join_shipments", "DuckDB", "join_shipments"),
    Contest("shipments by shuffle, in 256 MB", "csv", "join_shipments", "DuckDB", "join_shipments", "256MB"),
    Contest("group through `read_csv`", "csv", "csv_group", "DuckDB", "int_sum"),
)


def write_sides(orders: Path) -> None:
    """Beside the orders: a small table of customers, and a large one of returns in no order."""
    customers, returns = Path(f"{orders}.customers"), Path(f"{orders}.returns")
    if returns.exists():
        return
    rng = random.Random(0)
    customers.write_text("".join(f"C{n:06},name {n},region {rng.randrange(50)}\n" for n in range(CUSTOMERS)))
    with orders.open("rb") as file:
        count = sum(1 for _ in file)
    returned = rng.sample(range(1, count + 1), count // ORDERS_PER_RETURN)
    unfinished = returns.with_suffix(".unfinished")
    unfinished.write_text("".join(f"{n},reason {rng.randrange(20)},{rng.random():.4f}\n" for n in returned))
    unfinished.replace(returns)


def write_shipments(orders: Path) -> None:
    """A row for every order, in no order."""
    import duckdb

    shipments, unfinished = Path(f"{orders}.shipments"), Path(f"{orders}.unfinished")
    if not shipments.exists():
        rows = """SELECT id, 'carrier ' || hash(id) % 20, 1000 + hash(id) % 8999
            FROM read_csv($orders, header = false, names = ['id']) ORDER BY hash(id)"""
        duckdb.execute(
            f"COPY ({rows}) TO $to (FORMAT csv, HEADER false)", {"orders": str(orders), "to": str(unfinished)}
        )
        unfinished.replace(shipments)


def our_command(contest: Contest, source: Path, output: Path) -> Command:
    if contest.pipeline == "csv_group":
        return Command(["benchmarks.jobs.csv_group", source, output], output)
    return Command(
        ["benchmarks.jobs.builder", contest.pipeline, source, output, *contest.memory.split()], output
    )


def rival_command(contest: Contest, source: Path, output: Path) -> Command:
    if contest.query:
        return Command(
            ["benchmarks.peers.duckdb", "", contest.query, source, output],
            output,
            {"MEMORY_LIMIT": contest.memory},
        )
    if contest.rival == "GNU sort":
        # Given all the memory that it can use, it needs no temporary files.
        script = f'mkdir "$2" && exec sort --parallel={os.cpu_count()} -S 50% "$1" -o "$2/part-00000"'
        return Command(["sort", source, output], output, {"LC_ALL": "C"}, ("sh", "-c", script))
    return mapfold_run_command(HEADLINE_JOBS[0], source, output)


def lines_of(folder: Path) -> Iterator[bytes]:
    for part in sorted(folder.glob("part-*")):
        with part.open("rb") as file:
            yield from file


def digest(folder: Path, is_ordered: bool) -> int:
    if not is_ordered:
        return sum(map(crc32, lines_of(folder)))
    total = 0
    for line in lines_of(folder):
        total = crc32(line, total)
    return total


def run_contest(contest: Contest, source: Path, repeat: int) -> tuple[list[str], bool]:
    """A row of the table, and whether the answers agreed."""
    if contest.pipeline.startswith("join"):
        write_sides(source)
    if contest.pipeline == "join_shipments":
        write_shipments(source)
    warm_page_cache(source)
    with TemporaryDirectory(dir=source.parent, prefix="output-") as scratch:
        commands = [our_command(contest, source, Path(scratch, "ours"))]
        commands.append(rival_command(contest, source, Path(scratch, "theirs")))
        native_share = float(commands[0].run()[1])  # this also fills the code cache
        rounds = 1 if contest.pipeline == "join_shipments" else repeat
        try:
            laps = [[command.seconds() for command in commands] for _ in range(rounds)]
        except RunFailed as failure:
            if not contest.memory:
                raise
            print(f"{contest.title}: {failure}", file=sys.stderr)
            commands[1] = rival_command(contest._replace(memory=""), source, commands[1].output)
            contest = contest._replace(rival=f"{contest.rival} with no limit, having failed within it")
            laps = [[command.seconds() for command in commands]]
        agrees = len({digest(command.output, contest.pipeline == "sort") for command in commands}) == 1
    ours, theirs = map(min, zip(*laps, strict=True))
    print(f"{contest.title}: {ours:.2f} s and {theirs:.2f} s", file=sys.stderr)
    figures = [f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.2f}x", f"{native_share:.2%}"]
    return [contest.title, contest.rival, *figures, "yes" if agrees else "**no**"], agrees


def report(data: Path, size: int, repeat: int) -> tuple[str, bool]:
    """The figures, and whether every run finished with the right answer."""
    is_present = {"DuckDB": find_spec("duckdb"), "GNU sort": sys.platform == "linux" and shutil.which("sort")}
    rows, notes, succeeded = [], [], True
    for contest in CONTESTS:
        if not is_present.get(contest.rival, True):
            notes.append(f"- Left out {contest.title}: it needs {contest.rival}.")
            continue
        try:
            row, agrees = run_contest(contest, cached_input(data, contest.kind, size), repeat)
            rows.append(row)
        except RunFailed as failure:
            agrees = False
            notes.append(f"- {contest.title} failed with {failure}")
        succeeded &= agrees
    header = ["Pipeline", "Against", "mapfold", "The other", "Speed-up", "Native", "Same answer"]
    try:
        mrjob_table, agrees = mrjob_report(data, size, repeat)
    except RunFailed as failure:
        mrjob_table, agrees = f"The `MRJob` failed with {failure}", False
    sections = [markdown_table(header, rows), "\n".join(notes), mrjob_table]
    return "\n\n".join(filter(None, sections)), succeeded and agrees
