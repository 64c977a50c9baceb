"""The 22 TPC-H queries on text files, through `mapfold hive` and through DuckDB.

The data comes from tpchgen-cli, and the schema and the queries from DuckDB's tpch extension. Both are
installed into the data folder on first use. `python -m benchmarks.tpch DATA` prepares what the tests need.
"""

import json
import math
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

from benchmarks.processes import Command
from benchmarks.tables import markdown_table

SIZE = 10**9  # scale 1
TESTED_SCALE = 0.1
NUMBERS = range(1, 23)

# Hive keeps six decimal places of a quotient, and DuckDB gives a double.
_LAST_PLACE = 1e-6
_HIVE_TYPES = {"VARCHAR": "STRING", "INTEGER": "INT"}
_TOOLS = ("duckdb==1.5.5", "duckdb-extension-tpch==1.5.5", "tpchgen-cli==4.0.0")
_SPECIFY = """
import duckdb, glob, json
duckdb.load_extension(*glob.glob("./duckdb_extension_tpch/extensions/*/tpch.duckdb_extension"))
duckdb.execute("CALL dbgen(sf = 0)")
columns = "table_name, column_name, data_type FROM duckdb_columns WHERE NOT internal ORDER BY column_index"
parts = {"queries": "query FROM tpch_queries() ORDER BY query_nr", "columns": columns}
print(json.dumps({name: duckdb.execute("SELECT " + text).fetchall() for name, text in parts.items()}))
"""
_DUCKDB = """
import duckdb, sys
for row in duckdb.connect().execute("SET enable_progress_bar = false;" + sys.argv[1]).fetchall():
    print(*row, sep="\\t")
"""


def _tools(data: Path) -> Path:
    """The extension needs the DuckDB of its own version, so it is kept apart from the one that is timed."""
    folder = data / "tpch-tools"
    if not (folder / "specification.json").exists():
        subprocess.run(
            [sys.executable, "-m", "pip", "install", "-q", "--upgrade", "--target", folder, *_TOOLS],
            check=True,
        )
        found = subprocess.run([sys.executable, "-c", _SPECIFY], cwd=folder, check=True, capture_output=True)
        (folder / "specification.json").write_bytes(found.stdout)
    return folder


def query(data: Path, number: int) -> str:
    return str(json.loads((_tools(data) / "specification.json").read_bytes())["queries"][number - 1][0])


def schema(data: Path) -> dict[str, dict[str, str]]:
    tables: dict[str, dict[str, str]] = {}
    for table, column, type in json.loads((_tools(data) / "specification.json").read_bytes())["columns"]:
        tables.setdefault(table, {})[column] = type
    return tables


def generated(data: Path, scale: float) -> Path:
    """A folder with a folder for each table."""
    folder = data / f"tpch-{scale:g}"
    if not folder.exists():
        partial = folder.with_name(folder.name + ".partial")
        shutil.rmtree(partial, ignore_errors=True)
        program = _tools(data) / "bin" / "tpchgen-cli"
        subprocess.run([program, "-s", str(scale), "--output-dir", partial], check=True, capture_output=True)
        for file in list(partial.glob("*.tbl")):
            (partial / file.stem).mkdir()
            file.rename(partial / file.stem / file.name)
        partial.rename(folder)
    return folder


def hive_tables(folder: Path) -> str:
    statements = []
    for table, columns in schema(folder.parent).items():
        declared = ", ".join(f"{name} {_HIVE_TYPES.get(type, type)}" for name, type in columns.items())
        statements.append(
            f"CREATE EXTERNAL TABLE {table} ({declared})"
            f" ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' LOCATION '{folder / table}';"
        )
    return "".join(statements)


def duckdb_views(folder: Path) -> str:
    return "".join(
        f"CREATE VIEW {table} AS FROM read_csv('{folder / table / table}.tbl', columns = {columns},"
        " delim = '|', quote = '', header = false, auto_detect = false);"
        for table, columns in schema(folder.parent).items()
    )


def agree(expected: str, actual: str) -> bool:
    """Whether two results have the same rows in the same order."""
    first, second = ([line.split("\t") for line in text.splitlines()] for text in (expected, actual))
    return list(map(len, first)) == list(map(len, second)) and all(
        all(map(_same_field, *rows)) for rows in zip(first, second, strict=True)
    )


def _same_field(expected: str, actual: str) -> bool:
    try:
        return math.isclose(float(expected), float(actual), rel_tol=1e-15, abs_tol=_LAST_PLACE)
    except ValueError:
        return actual == ("NULL" if expected == "None" else expected)


def report(data: Path, size: int, repeat: int) -> tuple[str, bool]:
    """DuckDB and an empty code cache get one run each."""
    folder = generated(data, size / SIZE)
    rows, ratios, wrong = [], [], []
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)

        def hive(text: str, cache: str) -> Command:
            arguments: list[str | Path] = ["mapfold", "hive", "--warehouse", work / "warehouse", "-e", text]
            return Command(arguments, work / "nothing", {"MAPFOLD_CACHE": str(work / cache)})

        hive(hive_tables(folder), "tables").run()
        for number in NUMBERS:
            script: list[str | Path] = [_DUCKDB, duckdb_views(folder) + query(data, number)]
            peer, expected = Command(script, work / "nothing", program=(sys.executable, "-c")).run()
            first, actual = hive(query(data, number), f"cache-{number}").run()
            again = min(
                hive(query(data, number), f"cache-{number}").seconds() for _ in range(max(1, repeat - 2))
            )
            wrong += [] if agree(expected, actual) else [f"- Query {number} differs from DuckDB's answer."]
            ratios.append((again / peer, first / peer))
            rows.append(
                [
                    str(number),
                    *(f"{each:.2f} s" for each in (again, first, peer)),
                    *(f"{each:.2f}x" for each in ratios[-1]),
                ]
            )
    means = (f"{geometric_mean(column):.2f}x" for column in zip(*ratios, strict=True))
    header = ["Query", "mapfold", "First run", "DuckDB", "Of DuckDB's time", "On the first run"]
    table = markdown_table(header, [*rows, ["**Geometric mean**", "", "", "", *means]])
    return "\n\n".join([table, *wrong]), not wrong


if __name__ == "__main__":
    generated(Path(sys.argv[1]).resolve(), TESTED_SCALE)
