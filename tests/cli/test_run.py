import doctest
import importlib
import os
import subprocess
import sys

import pytest
from plain import ROOT, each_tier, python, saved_text

WORD_COUNT = ROOT / "examples" / "word_count.py"


def run(*arguments, **options):
    return python("-m", "mapfold", "run", *arguments, **options)


@each_tier
@pytest.mark.thorough
def test_standard_input_to_standard_output(native):
    done = run(
        WORD_COUNT, "-q", f"--native={native}".lower(), stdin="b é\\\r\nb".encode(), PYTHONIOENCODING="ascii"
    )
    assert (done.returncode, done.stdout.decode(), done.stderr) == (0, "b\t2\né\\\\\t1\n", b"")


def test_large_standard_input():
    assert run(WORD_COUNT, "-", stdin=(b"x" * 999 + b"\n") * 10_000).stdout == b"x" * 999 + b"\t10000\n"


def test_an_output_folder_and_counters(tmp_path):
    (tmp_path / "log").write_text('h - - [t] "GET /a HTTP/1.1" 200 5\nnoise\n')
    done = run(ROOT / "examples" / "bytes_per_path.py", "log", "-o", "out", "log", "-q", cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.strip()) == (0, b"", b"malformed lines: 2")
    assert saved_text(tmp_path / "out") == "/a\t10\n" and (tmp_path / "out" / "_SUCCESS").exists()


def test_explain_runs_nothing(tmp_path):
    done = run(WORD_COUNT, "unread", "-o", "out", "--explain", "--native=false", cwd=tmp_path)
    assert done.stdout.startswith(b"stage 1: mapper mapper") and os.listdir(tmp_path) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([WORD_COUNT, "latin", "-o", "out"], "latin, line 2: invalid UTF-8"),
        ([WORD_COUNT, "gone", "-o", "out"], "no such file or folder: 'gone'"),
        ([WORD_COUNT, "*.csv", "-o", "out"], "no file matches '*.csv'"),
        ([WORD_COUNT, "empty.py", "-o", "."], "already exists"),
        (["bare.py", "bare.py", "-o", "out"], "the mapper yielded 'ab', which is not a pair"),
        (["empty.py", "latin"], "must define a function mapper"),
    ],
)
@each_tier
@pytest.mark.thorough
def test_one_clear_message(tmp_path, arguments, message, native):
    files = {"bare.py": b"def mapper(key, line): yield 'ab'", "empty.py": b"", "latin": b"a\n\xe9\n"}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    done = run(*arguments, f"--native={native}".lower(), cwd=tmp_path)
    assert done.returncode == 1 and done.stderr.startswith(b"mapfold: ") and message in done.stderr.decode()
    assert sorted(os.listdir(tmp_path)) == list(files)


@each_tier
def test_a_traceback_shows_only_the_users_frames(tmp_path, native):
    (tmp_path / "job.py").write_text("def mapper(key, line):\n    yield int(line), 1\n")
    shown = run(tmp_path / "job.py", f"--native={native}".lower(), stdin=b"1\nx\n").stderr.decode()
    assert shown.count("File ") == 1 and "ValueError" in shown and "line 2: 'x'" in shown


def test_a_closed_pipe_is_not_an_error(tmp_path):
    (tmp_path / "in").write_text(" ".join(map(str, range(30_000))))
    command = [sys.executable, "-m", "mapfold", "run", WORD_COUNT, tmp_path / "in"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_small_job_imports_nothing_heavy():
    done = python("-X", "importtime", "-m", "mapfold", "run", WORD_COUNT, stdin=b"a")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert done.stdout == b"a\t1\n"
    assert imported.isdisjoint({"llvmlite", "cloudpickle", "loky", "multiprocessing", "mapfold.compiler"})


def test_the_chained_example(tmp_path):
    (tmp_path / "in").write_text("The cat, the end")
    assert python(ROOT / "examples" / "top_words.py", tmp_path / "in").stdout.split()[:2] == [b"2", b"the"]


@pytest.mark.parametrize(
    "name", ["api.job", "api.dataset", "storage.keys", "storage.values", "storage.formatting"]
)
def test_docstring_examples(name):
    failed, attempted = doctest.testmod(importlib.import_module(f"mapfold.{name}"))
    assert attempted and not failed


def test_a_job_file_reaches_spawned_workers(tmp_path):
    (tmp_path / "shapes.py").write_text("SIDES = 4\n")
    (tmp_path / "job.py").write_text("""
import dataclasses, os, threading, shapes
threading.Thread(target=threading.Event().wait, daemon=True).start()  # Forking is now unsafe.
DRIVER = os.getpid()

@dataclasses.dataclass(frozen=True)
class Shape:
    sides: int

def mapper(key, line):
    yield Shape(shapes.SIDES), os.getpid() != DRIVER

def reducer(shape, elsewhere):
    yield shape, all(elsewhere)
""")
    done = run(tmp_path / "job.py", "-q", "--native=false", stdin=(b"x" * 999 + b"\n") * 9000)
    assert (done.stdout, done.stderr) == (b'{"sides": 4}\tTrue\n', b"")
