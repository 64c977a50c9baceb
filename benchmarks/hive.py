"""Word count in Hive SQL, against `map_reduce` and DuckDB."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.compare import read_lines
from benchmarks.inputs import cached_input, format_size
from benchmarks.pig import WORD_COUNT, best_seconds
from benchmarks.processes import Command, mapfold_run_command, program_command
from benchmarks.race import warm_page_cache
from benchmarks.suites import ROOT
from benchmarks.tables import markdown_table

SIZE = 10**9
SCRIPT = ROOT / "examples" / "hive" / "word_count.hql"


def report(data: Path, size: int, repeat: int) -> tuple[str, bool]:
    source = cached_input(data, WORD_COUNT.kind, size).resolve()
    warm_page_cache(source)
    with TemporaryDirectory(dir=data, prefix="output-") as name:
        scratch = Path(name).resolve()
        variables = ["-d", f"input={source}", "-d", f"output={scratch / 'query'}"]
        arguments = ["--warehouse", scratch / "warehouse", *variables, "-f", SCRIPT]
        query = Command(["mapfold", "hive", *arguments], scratch / "query")
        peers = {
            "`map_reduce`": mapfold_run_command(WORD_COUNT, source, scratch / "plain"),
            "DuckDB": program_command("duckdb", WORD_COUNT, source, scratch / "duckdb"),
        }
        ours, plain, duckdb = best_seconds([query, *peers.values()], repeat)
        counts = sorted(
            line for part in query.output.iterdir() for line in part.read_text("utf-8").split("\n")[:-1]
        )
        agreements = [counts == read_lines(peer.output) for peer in peers.values()]
    ratios = f"{ours / plain:.2f}x the time", f"{duckdb / ours:.1f}x the speed"
    rows = [
        [peer, format_size(size), f"{ours:.2f} s", f"{theirs:.2f} s", ratio, "yes" if agrees else "**no**"]
        for peer, theirs, ratio, agrees in zip(peers, (plain, duckdb), ratios, agreements, strict=True)
    ]
    header = ["Word count against", "Input", "`mapfold hive`", "The other", "Ratio", "Same answer"]
    return markdown_table(header, rows), all(agreements)
