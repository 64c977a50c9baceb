import io
from collections import Counter
from pathlib import Path

import pytest
from plain import ROOT, python, shared_data

from mapfold.cli.main import main
from mapfold.languages.hive.syntax.scripts import is_complete


@pytest.fixture
def command(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: (main(["hive", *map(str, arguments)]), *capfd.readouterr())


def test_the_published_word_count_runs_as_printed(command):
    book = min(shared_data("books").glob("*.txt"))
    lines = book.read_text(encoding="utf-8-sig").split("\n")[:300]
    Path("lines.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    command("-e", "CREATE TABLE input (text STRING); LOAD DATA LOCAL INPATH 'lines.txt' INTO TABLE input")
    status, output, _ = command("-f", book.parents[2] / "seeds/listings/wordcount.hql")
    counts = Counter(word for line in lines for word in line.split(" "))
    assert (status, output) == (0, "".join(f"{word}\t{count}\n" for word, count in sorted(counts.items())))


def test_the_example(command):
    example = ROOT / "examples" / "hive"
    status, output, _ = command(
        "--udfs", example / "udfs.py", "-d", f"visits={example / 'visits.csv'}", example / "visits.hql"
    )
    assert (status, output) == (0, (example / "visits.out").read_text())


def test_variables_and_settings(command, monkeypatch):
    monkeypatch.setenv("WHO", "ann")
    Path("first.hql").write_text("CREATE DATABASE d; CREATE TABLE d.t AS SELECT ${a} AS n")
    assert command("--hivevar", "a=1", "-i", "first.hql", "-e", "") == (0, "", "")
    script = "SET b; SELECT *, '${env:WHO}' AS who, ${hiveconf:b} FROM t; quit; SELECT 0"
    flags = ["--database", "d", "-hiveconf", "b=2", "--hiveconf", "hive.cli.print.header=true"]
    assert command(*flags, "-S", "-e", script) == (0, "b=2\nt.n\twho\t_c2\n1\tann\t2\n", "")


def test_a_script_stops_at_its_first_failure(command):
    Path("inner.hql").write_text("SELECT 1;\nSELECT\tnope;\n")
    assert command("-e", "SOURCE inner.hql; SELECT 3") == (
        1,
        "1\n",
        f"mapfold: {Path.cwd()}/inner.hql, line 2, column 8: there is no column nope\n"
        "  SELECT\tnope;\n        \t^\n",
    )


@pytest.mark.parametrize(("encoding", "result"), [("utf-8-sig", "é\n2\n"), ("utf-16", "")])
def test_a_script_as_windows_saves_it(command, encoding, result):
    Path("s.hql").write_text(
        "-- note\r\nSELECT 'é';\r\nSET x=2\r\n;SELECT ${x}", encoding=encoding, newline=""
    )
    status, output, errors = command("s.hql")
    assert output == result
    assert status == 0 if result else "UTF-8" in errors


def test_piped_statements_go_on_after_a_failure(tmp_path):
    run = python(
        "-m", "mapfold", "hive", cwd=tmp_path, stdin=b"SELECT\n 1; SELECT ';\n';\nSELECT x;\nSELECT 2"
    )
    assert (run.returncode, run.stdout) == (1, b"1\n;\n\n2\n")
    assert b"no column x" in run.stderr


def test_the_prompt_waits_for_a_semicolon():
    assert all(map(is_complete, ["SELECT 1;\n", "SELECT 1; -- done\n", "-- only a comment\n"]))
    assert not any(map(is_complete, ["SELECT 1\n", "SELECT ';\n", "SELECT 1 -- ;\n", "SELECT 1; /* ;\n"]))


def test_quit_ends_a_prompt(command, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("SELECT 1;\nquit;\nSELECT 2;\n"))
    assert command() == (0, "1\n", "")
