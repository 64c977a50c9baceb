"""Jobs in rough surroundings. Each must give the whole answer, or one clear error and no output."""

import gzip
import os
import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from benchmarks.inputs import cached_input, format_size
from benchmarks.suites import HEADLINE_JOBS, ROOT
from benchmarks.tables import markdown_table

SIZE = 200_000_000

_THREADED = """
import sys, mapfold
from concurrent.futures import ThreadPoolExecutor
from mapfold.languages.job_files import load_job
job, source, *outputs = sys.argv[1:]
with mapfold.settings(native=True):
    result = load_job(job)(source)
with ThreadPoolExecutor() as threads:
    assert all(report.native_records for report in threads.map(result.save, outputs))
"""


class Finding(NamedTuple):
    name: str
    outcome: str
    is_right: bool


def digest(folder: Path) -> str | None:
    """Of a folder's lines, if it is there at all."""
    if not folder.exists():
        return None
    hasher = blake2b(b"finished" if (folder / "_SUCCESS").exists() else b"")
    for part in sorted(folder.glob("part-*")):
        hasher.update(part.read_bytes())
    return hasher.hexdigest()


class Trial:
    """A job, its undisturbed answer and time, and one folder for both its output and its scratch files."""

    def __init__(self, job: Path, source: Path, home: Path, flags: Sequence[str] = ()) -> None:
        self.job, self.source, self.home, self._flags = job, source, home, flags
        self.arena = home / "arena"
        self.output = self.arena / "output"
        for _ in range(2):  # The first fills the code cache.
            self.clear()
            started = time.perf_counter()
            self.run()
            self.seconds = time.perf_counter() - started
        self.answer = digest(self.output)
        assert self.answer is not None

    def clear(self) -> None:
        shutil.rmtree(self.arena, ignore_errors=True)
        self.arena.mkdir()

    def start(self, *flags: str | Path, source: Path | None = None, **how: Any) -> "subprocess.Popen[str]":
        command: list[str | Path] = [sys.executable, "-m", "mapfold", "run", self.job, source or self.source]
        command += ["-q", "-o", self.output, "--scratch", self.arena, *self._flags, *flags]
        return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **how)

    def run(self, *flags: str | Path, **how: Any) -> str:
        """Gives its standard error."""
        return self.start(*flags, **how).communicate()[1]

    def is_done_and_tidy(self) -> bool:
        return digest(self.output) == self.answer and os.listdir(self.arena) == ["output"]


def killed_drivers(trial: Trial, count: int) -> Finding:
    """Every other run is replacing an earlier output."""
    chance, seen, is_right = random.Random(0), Counter[str](), True
    trial.clear()
    for number in range(count):
        if number % 2 == 0:
            trial.clear()
        before = digest(trial.output)
        process = trial.start("--overwrite")
        time.sleep(chance.uniform(0, 1.1 * trial.seconds))
        process.kill()
        process.communicate()  # The pipe closes only when every worker has gone too.
        left = digest(trial.output)
        seen["the whole output" if left else "no output"] += 1
        trial.run("--overwrite")
        is_right &= left in (before, trial.answer) and trial.is_done_and_tidy()
    outcome = ", ".join(f"{times} left {what}" for what, times in seen.items())
    return Finding(f"`kill -9` of the driver at {count} moments, then a rerun", outcome, is_right)


def killed_workers(trial: Trial, count: int) -> Finding:
    import psutil  # type: ignore[import-untyped, unused-ignore]

    chance, retries, is_right = random.Random(0), 0, True
    for _ in range(count):
        trial.clear()
        process = trial.start()
        time.sleep(chance.uniform(0, 0.8 * trial.seconds))
        with suppress(psutil.Error):
            while process.poll() is None and not (workers := psutil.Process(process.pid).children()):
                time.sleep(0.002)
            if process.returncode is None:
                chance.choice(workers).kill()
        retries += process.communicate()[1].count("a worker died")
        is_right &= trial.is_done_and_tidy()
    return Finding(f"`kill -9` of a worker in {count} runs", f"{retries} retries", is_right)


def races(trial: Trial, count: int) -> Finding:
    is_right = True
    for _ in range(count):
        trial.clear()
        errors = sorted(process.communicate()[1] for process in [trial.start(), trial.start()])
        is_right &= not errors[0] and "already exists" in errors[1] and trial.is_done_and_tidy()
    return Finding(f"Two jobs racing for one folder, {count} times", "one error each time", is_right)


def shared_cache(trial: Trial, count: int) -> Finding:
    """`count` processes, of two threads each."""
    cache, is_right = trial.home / "cache", True
    for state in ("cold", "corrupt"):
        trial.clear()
        outputs = [trial.arena / f"{state}-{number}" for number in range(2 * count)]
        command: list[str | Path] = [sys.executable, "-c", _THREADED, trial.job, trial.source]
        environment = os.environ | {"MAPFOLD_CACHE": str(cache)}
        jobs = [subprocess.Popen([*command, *outputs[n::count]], env=environment) for n in range(count)]
        is_right &= {job.wait() for job in jobs} == {0} and set(map(digest, outputs)) == {trial.answer}
        entries = {entry: entry.read_bytes() for entry in cache.iterdir()}
        is_right &= bool(entries) and not any(data.endswith(b"damage") for data in entries.values())
        for entry, data in entries.items():
            entry.write_bytes(data[: len(data) // 2] + b"damage")
    name = f"{count} processes of two threads, on a cold code cache and then a corrupt one"
    return Finding(name, "all compiled, and every entry was rebuilt", is_right)


def crash_test(home: Path) -> Finding:
    """That of MIT's 6.824, with pauses of a tenth of the length."""
    books = home / "books"
    books.mkdir()
    for number in range(8):
        (books / f"{number}.txt").write_text("some words\n" * 1000 * (number + 1))
    command: list[str | Path] = [sys.executable, ROOT / "examples" / "crashing.py", books]
    subprocess.run([*command, home / "calm", "0"], check=True, capture_output=True)
    done = subprocess.run([*command, home / "crashed", "0.33"], capture_output=True, text=True)
    is_right = digest(home / "calm") == digest(home / "crashed")
    return Finding("A third of all calls exit, and a third stall", done.stdout.strip(), is_right)


def mishaps(trial: Trial) -> Iterator[Finding]:
    import resource

    def refused(name: str, expected: str, run: Callable[[], str]) -> Finding:
        trial.clear()
        error = run().strip().replace(str(trial.home), "…")
        return Finding(
            name, f"`{error}`", expected in error and "\n" not in error and not os.listdir(trial.arena)
        )

    def meddled(change: Callable[[Path], object]) -> str:
        copy = shutil.copyfile(trial.source, trial.home / "input")
        process = trial.start("--native=false", source=copy)
        while process.poll() is None and len(os.listdir(trial.arena)) < 2:
            time.sleep(0.002)
        time.sleep(0.1)
        change(copy)
        return process.communicate()[1]

    def limit_files() -> None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    archive = trial.home / "input.gz"
    with open(trial.source, "rb") as file:
        archive.write_bytes(gzip.compress(file.read(SIZE // 4), 1)[:-1000])
    yield refused("No room for files", "cannot write", lambda: trial.run(preexec_fn=limit_files))
    yield refused("A folder that cannot be made", "cannot write", lambda: trial.run("-o", archive / "output"))
    yield refused("A truncated `.gz`", "truncated", lambda: trial.run(source=archive))
    yield refused("An input that shrinks", "shorter", lambda: meddled(lambda path: os.truncate(path, 1000)))
    yield refused("An input that vanishes", "vanished", lambda: meddled(os.unlink))


def report(data: Path, size: int, repeat: int) -> tuple[str, bool]:
    job = HEADLINE_JOBS[0]
    with TemporaryDirectory(dir=data, prefix="output-") as name:
        trial = Trial(job.file, cached_input(data, job.kind, size), Path(name))
        findings = [crash_test(trial.home), killed_drivers(trial, 50), killed_workers(trial, 10)]
        findings += [races(trial, 5), shared_cache(trial, 2), *mishaps(trial)]
    rows = [[name, outcome, "yes" if is_right else "**no**"] for name, outcome, is_right in findings]
    heading = f"{job.name} on {format_size(size)}, which takes {trial.seconds:.2f} s undisturbed"
    table = markdown_table(["Trial", "Outcome", "Right"], rows)
    return f"{heading}\n\n{table}", all(finding.is_right for finding in findings)
