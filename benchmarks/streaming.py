"""Word count through `mapfold streaming` and `mapfold jar`, against Hadoop's local mode and `sort`."""

import os
import subprocess
import sys
from pathlib import Path
from shlex import quote
from tempfile import TemporaryDirectory

from benchmarks.compare import read_lines
from benchmarks.inputs import cached_input, format_size
from benchmarks.processes import Command
from benchmarks.suites import ROOT
from benchmarks.tables import markdown_table

SIZE = 200 * 10**6

EXAMPLES = ROOT / "examples" / "hadoop"
HADOOP = "Hadoop's local mode"
PIPELINE = "`mapper \\| sort \\| reducer`"
# Python's scripts are several times as slow as awk's, under every runner.
SHARE_FOR_PYTHON = 4
BYTES = {"LC_ALL": "C"}

Race = tuple[str, int, Command, dict[str, Command]]


def streaming_race(language: str, suffix: str, source: Path, size: int, scratch: Path) -> Race:
    interpreter = sys.executable if language == "Python" else "awk -f"
    mapper, reducer = (f"{interpreter} {quote(str(EXAMPLES / name))}.{suffix}" for name in ("words", "sum"))
    options: list[str | Path] = ["-input", source, "-mapper", mapper, "-reducer", reducer, "-output"]
    ours, theirs, piped = (scratch / name for name in ("ours", "hadoop", "piped"))
    script = f'mkdir "$2" && {mapper} < "$1" | sort -S 1G | {reducer} > "$2/part-00000"'
    peers = {PIPELINE: Command(["sh", source, piped], piped, BYTES, ("sh", "-c", script))}
    if class_path := os.environ.get("HADOOP_CLASSPATH"):
        launcher = ("java", "-cp", class_path, "org.apache.hadoop.streaming.HadoopStreaming")
        peers[HADOOP] = Command([*options, theirs], theirs, BYTES, launcher)
    return (
        f"streaming, {language}",
        size,
        Command(["mapfold", "streaming", *options, ours], ours, BYTES),
        peers,
    )


def jar_race(class_path: str, source: Path, size: int, scratch: Path) -> Race:
    ours, theirs, classes, jar = (scratch / name for name in ("ours", "hadoop", "classes", "wc.jar"))
    subprocess.run(["javac", "-cp", class_path, "-d", classes, EXAMPLES / "WordCount.java"], check=True)
    subprocess.run(["jar", "cf", jar, "-C", classes, "."], check=True)
    launcher = ("java", "-cp", f"{class_path}{os.pathsep}{jar}", "WordCount")
    mine = Command(["mapfold", "jar", jar, "WordCount", source, ours], ours)
    return "jar", size, mine, {HADOOP: Command([source, theirs], theirs, program=launcher)}


def report(data: Path, size: int, repeat: int) -> tuple[str, bool]:
    """The figures, and whether the answers agreed. The peers are slow, and run once."""
    small = size // SHARE_FOR_PYTHON
    source, class_path = cached_input(data, "words", size), os.environ.get("HADOOP_CLASSPATH")
    rows, agreements = [], []
    with TemporaryDirectory(dir=data, prefix="output-") as name:
        scratch = Path(name)
        races = [
            streaming_race("awk", "awk", source, size, scratch),
            streaming_race("Python", "py", cached_input(data, "words", small), small, scratch),
            *([jar_race(class_path, source, size, scratch)] if class_path else []),
        ]
        for job, job_size, ours, peers in races:
            best = min(ours.seconds() for _ in range(min(repeat, 2)))
            for peer, command in peers.items():
                seconds = command.seconds()
                agreements.append(read_lines(ours.output) == read_lines(command.output))
                figures = [f"{best:.1f} s", f"{seconds:.1f} s", f"{seconds / best:.2f}x"]
                rows.append(
                    [job, peer, format_size(job_size), *figures, "yes" if agreements[-1] else "**no**"]
                )
    table = markdown_table(
        ["Word count", "Against", "Input", "mapfold", "The other", "Speed", "Same answer"], rows
    )
    return table if class_path else f"{table}\n\nLeft out Hadoop: HADOOP_CLASSPATH is not set.", all(
        agreements
    )
