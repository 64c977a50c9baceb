import gzip
import sqlite3
from contextlib import closing

import pytest
from plain import ROOT, python

JOB = """
def mapper(path, row):
    yield row["city"], row["n"]

def reducer(city, counts):
    yield city, sum(counts)
"""
CSV = ["--input-format=csv", "--types=n=int"]


@pytest.fixture
def run(tmp_path):
    (tmp_path / "job.py").write_text(JOB)
    return lambda *flags, stdin=b"", job="job.py": python(
        "-m", "mapfold", "run", job, *flags, cwd=tmp_path, stdin=stdin
    )


def test_csv_in_and_out_under_one_header(run):
    packed = gzip.compress("Title\nÅs!1\nRome!2\nÅs!3\n".encode("cp1252"))
    reading = [
        "--input-compression=gzip",
        "--encoding=cp1252",
        "--skip-rows=1",
        "--delimiter=!",
        "--names=city,n",
    ]
    writing = ["--format=csv", "--output-columns=city,sum", "--compression=gzip"]
    done = run(*CSV, *reading, *writing, "--native=true", "--workers=2", stdin=packed)
    assert gzip.decompress(done.stdout).decode() == "city,sum\nRome,2\nÅs,4\n"


@pytest.mark.thorough
def test_from_sqlite_through_parquet(run, tmp_path):
    with closing(sqlite3.connect(tmp_path / "db")) as database:
        database.executescript("CREATE TABLE t (city, n); INSERT INTO t VALUES ('Oslo', 1), ('Oslo', 2);")
    run("db", "--input-format=sqlite", "--format=parquet", "--output-columns=city,n", "-o", "out")
    assert run("out", "--input-format=parquet", "--format=jsonl").stdout == b'["Oslo", 3]\n'
    explained = run("out", "--input-format=parquet", "--explain").stdout.decode()
    assert "out (only the columns city, n)" in explained and "CPython" not in explained


def test_top(run):
    done = run("--top=1", job=ROOT / "examples" / "word_count.py", stdin=b"a b b\n")
    assert done.stdout.split()[:2] == [b"b", b"2"] and len(done.stdout.splitlines()) == 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--delimiter=;"], "--delimiter needs --input-format csv"),
        (["--input-format=csv", "--types=n=long"], "--types takes COLUMN=TYPE"),
        (["--format=parquet"], "must be saved in a folder"),
        (CSV, "-, line 2: 'x' in the column 'n'"),
    ],
)
def test_one_clear_message(run, flags, message):
    done = run(*flags, stdin=b"city,n\nOslo,x\n")
    assert done.returncode == 1 and done.stderr.startswith(b"mapfold: ") and message in done.stderr.decode()
