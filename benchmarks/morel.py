"""Word count in Morel, against `map_reduce` and against Morel on the JVM; and how long recursion takes.

Morel needs Java, and its jars in the folder that the variable MOREL_JARS names. Without that, Maven fetches
the newest release that it serves.
"""

import os
import shutil
import subprocess
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.compare import read_lines
from benchmarks.inputs import cached_input, format_size
from benchmarks.pig import best_seconds
from benchmarks.processes import Command, mapfold_run_command
from benchmarks.race import warm_page_cache
from benchmarks.suites import HEADLINE_JOBS
from benchmarks.tables import markdown_table

SIZE = 10**9
WORD_COUNT = HEADLINE_JOBS[0]
# Morel holds its input, so it gets this share of it, as does the recursive function.
SHARE = 10

TOKENS = "String.tokens Char.isSpace line"
SPLIT = """fun split line =
  let
    fun scan [] word words = word :: words
      | scan (#" " :: rest) word words = scan rest "" (word :: words)
      | scan (c :: rest) word words = scan rest (word ^ String.str c) words
  in List.rev (scan (String.explode line) "" []) end;
"""
RECURSIONS = {
    "Start, and `1 + 2`": ("1 + 2;", 3),
    "Recursion a million deep": ("fun f 0 = 0 | f n = 1 + f (n - 1); f 1000000;", 10**6),
    "A tail loop of ten million steps": ("fun f 0 t = t | f n t = f (n - 1) (t + 1); f 10000000 0;", 10**7),
}
POM = """<project><modelVersion>4.0.0</modelVersion><groupId>x</groupId><artifactId>x</artifactId>
<version>1</version><dependencies><dependency><groupId>net.hydromatic</groupId><artifactId>morel</artifactId>
<version>[0.8.0,0.9.0]</version></dependency></dependencies></project>"""


def counting(source: Path, output: Path, words: str = TOKENS) -> Command:
    query = f'from line in Mapfold.lines "{source}", word in {words} group word compute count'
    script = f'{SPLIT * (words != TOKENS)}{query} yield (word, count) into Mapfold.save "{output}";'
    return Command(["mapfold", "morel", "-e", script], output)


def morel_jars(data: Path) -> Path | None:
    jars = Path(os.environ.get("MOREL_JARS") or data / "morel-jars").resolve()
    if not jars.is_dir() and shutil.which("mvn"):
        with TemporaryDirectory() as folder:
            Path(folder, "pom.xml").write_text(POM)
            subprocess.run(
                ["mvn", "-q", "dependency:copy-dependencies", f"-DoutputDirectory={jars}"], cwd=folder
            )
    return jars if any(jars.glob("morel-*.jar")) and shutil.which("java") else None


def on_the_jvm(jars: Path, source: Path, scratch: Path) -> tuple[float, str]:
    """Morel reads only CSV files. It is spared the output, and prints how many words there are."""
    with open(source, "rb") as lines, open(scratch / "text.csv", "wb") as table:
        table.write(b"line:string\n")
        table.writelines(lines)
    script = """from r in file.text, word in String.tokens Char.isSpace r.line
      group word compute {n = count over ()} compute {distinctWords = count over (), words = sum over n};"""
    command = ["java", "-Xmx8g", "-cp", f"{jars}/*", "net.hydromatic.morel.Main", f"--directory={scratch}"]
    start = time.perf_counter()
    done = subprocess.run(command, input=script, capture_output=True, text=True, cwd=scratch)
    return time.perf_counter() - start, done.stdout


def report(data: Path, size: int, repeat: int) -> tuple[str, bool]:
    rows, agreements = [], []

    def add(job: str, size: int, ours: float, peer: str, theirs: float, agrees: bool) -> None:
        agreements.append(agrees)
        ratio = (
            f"{ours / theirs:.2f}x the time" if "map_reduce" in peer else f"{theirs / ours:.1f}x the speed"
        )
        rows.append(
            [
                job,
                format_size(size),
                f"{ours:.2f} s",
                peer,
                f"{theirs:.2f} s",
                ratio,
                "yes" if agrees else "**no**",
            ]
        )

    with TemporaryDirectory(dir=data, prefix="output-") as name:
        scratch = Path(name).resolve()
        for job, words, amount in (
            ("`String.tokens`", TOKENS, size),
            ("A recursive `split`", "split line", size // SHARE),
        ):
            source = cached_input(data, WORD_COUNT.kind, amount).resolve()
            warm_page_cache(source)
            script, plain = (
                counting(source, scratch / "script", words),
                mapfold_run_command(WORD_COUNT, source, scratch / "plain"),
            )
            ours, theirs = best_seconds([script, plain], repeat)
            add(
                job,
                amount,
                ours,
                "`map_reduce`",
                theirs,
                read_lines(script.output) == read_lines(plain.output),
            )
        if jars := morel_jars(data):
            (ours,) = best_seconds([script := counting(source, scratch / "script")], repeat)
            counts = Counter(
                {word: int(n) for word, n in (line.split("\t") for line in read_lines(script.output))}
            )
            theirs, printed = on_the_jvm(jars, source, scratch)
            release = next(jars.glob("morel-*.jar")).stem.replace("morel-", "Morel ")
            agrees = f"{{distinctWords={len(counts)},words={counts.total()}}}" in printed
            add("`String.tokens`", amount, ours, release, theirs, agrees)
        times = []
        for label, (text, value) in RECURSIONS.items():
            command = Command(["mapfold", "morel", "-e", text], scratch / "none")
            times.append([label, f"{best_seconds([command], repeat)[0]:.2f} s"])
            agreements.append(f"val it = {value} : int" in command.run()[1])
    header = ["Word count with", "Input", "`mapfold morel`", "Against", "Its time", "Ratio", "Same answer"]
    parts = [markdown_table(header, rows), markdown_table(["`mapfold morel`", "Whole process"], times)]
    return "\n\n".join(parts + ["Left out Morel on the JVM: it needs Java and Maven."] * (not jars)), all(
        agreements
    )
