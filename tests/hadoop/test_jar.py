"""Compiled jobs, against the same jobs on real Hadoop."""

import glob
import os
import random
import shlex
import subprocess
import zipfile
from collections import Counter

import pytest
from plain import ROOT, saved_text, shared_data
from real_hadoop import CLASS_PATH, JAVA, files_of, needs_hadoop, run_on_hadoop

from mapfold.cli.main import main

JOBS = {
    "older_api": "Jobs -D middle=20 -D mapreduce.job.reduces=3 -D fs.local.block.size=900 older text {}",
    "secondary_sort": "Jobs -files unwanted.txt#unwanted -D mapreduce.job.reduces=5 newer text/a.txt {}",
    "map_only": "WordCount -D mapreduce.job.reduces=0 text {}",
    # Two jobs, with a sequence file between them, and a comparator for decreasing order.
    "chained": "org.apache.hadoop.examples.Grep text {} [a-z]+",
}


def real_jobs(test):
    return pytest.mark.oracle(needs_hadoop(test))


def compiled(folder, *sources):
    command = ["javac", "-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8", "-cp", CLASS_PATH, "-d", "classes"]
    subprocess.run([*command, *sources], cwd=folder, check=True, capture_output=True)
    with zipfile.ZipFile(folder / "jobs.jar", "w") as jar:
        for path in (folder / "classes").rglob("*.class"):
            jar.write(path, path.relative_to(folder / "classes"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jar")
    chance = random.Random(3)
    words = ["the", "a", "of", "zebra", "café", "日本語", "x" * 140, "", "and"]
    (folder / "text").mkdir()
    for name, count in ("a.txt", 70), ("bb.txt", 30):
        lines = (" ".join(chance.choices(words, range(1, 10), k=chance.randrange(7))) for _ in range(count))
        (folder / "text" / name).write_text("\n".join(lines), encoding="utf-8")
    (folder / "unwanted.txt").write_text("of\n")
    compiled(folder, JAVA / "Jobs.java", ROOT / "examples/hadoop/WordCount.java")
    run_on_hadoop((shlex.split(job.format(f"real/{name}")) for name, job in JOBS.items()), folder, "jobs.jar")
    return folder


@real_jobs
@pytest.mark.parametrize("name", JOBS)
def test_output_is_byte_for_byte_hadoops(name, folder, monkeypatch, scratch):
    monkeypatch.chdir(folder)
    assert main(["jar", "--workers", "2", "jobs.jar", *shlex.split(JOBS[name].format(f"ours/{name}"))]) == 0
    real = files_of(folder / "real" / name)
    assert any(real.values())
    assert files_of(folder / "ours" / name) == real


@real_jobs
def test_a_failure_shows_the_jobs_own_line_and_leaves_no_output(folder, monkeypatch, capfd, scratch):
    monkeypatch.chdir(folder)
    (folder / "bad.txt").write_text("fine\npoison\n")
    assert (
        main(["jar", "jobs.jar", "Jobs", "-Dmapreduce.map.maxattempts=1", "older", "bad.txt", "failed"]) == 1
    )
    said = capfd.readouterr().err
    assert "cannot digest poison" in said and "Jobs$Balance.map(Jobs.java:" in said
    assert "at mapfold." not in said
    assert not glob.glob("failed") + glob.glob(".mapfold*")


@real_jobs
def test_what_cannot_be_done_exactly_is_refused_by_name(folder, monkeypatch, capfd):
    monkeypatch.chdir(folder)
    assert (
        main(["jar", "jobs.jar", "WordCount", "-Dmapred.max.map.failures.percent=5", "text", "refused"]) == 1
    )
    assert "mapreduce.map.failures.maxpercent is not supported" in capfd.readouterr().err


@real_jobs
def test_the_printed_word_count_runs_with_its_generics_restored(tmp_path, monkeypatch):
    books = shared_data("books")
    source = (books.parent.parent / "seeds/listings/WordCount.java").read_text()
    for raw, types in {
        "implements Mapper": "<LongWritable, Text, Text, IntWritable>",
        "implements Reducer": "<Text, IntWritable, Text, IntWritable>",
        "OutputCollector": "<Text, IntWritable>",
        "Iterator": "<IntWritable>",
    }.items():
        source = source.replace(raw, raw + types)
    (tmp_path / "WordCount.java").write_text(source)
    compiled(tmp_path, "WordCount.java")
    monkeypatch.chdir(tmp_path)
    assert main(["jar", "jobs.jar", "wc.WordCount", str(books), "counts"]) == 0
    texts = (path.read_bytes().removeprefix(b"\xef\xbb\xbf") for path in books.iterdir())
    counts = Counter(word for text in texts for word in text.split())
    assert saved_text("counts") == "".join(
        f"{word.decode()}\t{count}\n" for word, count in sorted(counts.items())
    )


def test_missing_hadoop_gives_one_line_that_says_where_to_get_it(tmp_path, monkeypatch, capfd):
    zipfile.ZipFile(tmp_path / "job.jar", "w").close()
    (tmp_path / "java").touch(0o755)
    monkeypatch.setattr(os, "environ", {"PATH": str(tmp_path)})
    assert main(["jar", str(tmp_path / "job.jar"), "Main"]) == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert "HADOOP_CLASSPATH" in line and "Maven Central" in line


def test_a_file_that_is_no_jar_is_refused(capfd):
    assert main(["jar", __file__, "Main"]) == 1
    assert "is not a jar" in capfd.readouterr().err
