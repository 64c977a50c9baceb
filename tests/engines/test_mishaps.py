"""Full disks, inputs that change, signals, and jobs that run at once."""

import gzip
import os
import signal
import subprocess
import sys
import time

import pytest
from plain import ROOT, each_tier, python, saved_text, total, words

import mapfold
from benchmarks import failures
from mapfold.api.configuration import observing, override

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits and signals")


@each_tier
@pytest.mark.parametrize("reducer", [None, total])
@pytest.mark.parametrize("may_fork", [True, pytest.param(False, marks=pytest.mark.thorough)])
def test_a_full_disk(tmp_path, scratch, native, reducer, may_fork):
    import resource

    job = mapfold.map_reduce(words, reducer)([f"word{number}" for number in range(60_000)])
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    place = f"temporary files in {scratch}" if reducer else f"the output in {tmp_path}"
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        with (
            override(workers=2, patience=0, native=native, may_fork=may_fork),
            pytest.raises(OSError) as caught,
        ):
            job.save(tmp_path / "out")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert isinstance(caught.value, mapfold.MapfoldError) and not hasattr(caught.value, "__notes__")
    assert str(caught.value).startswith(f"cannot write {place}") and os.listdir(tmp_path) == []


@pytest.mark.parametrize("closed", ["output", "scratch"])
def test_an_unwritable_folder(tmp_path, closed):
    (tmp_path / "closed").mkdir(0o555)
    script = f"""
import os, mapfold
job = mapfold.from_records([1]).map(str)
list(job)
if os.geteuid() == 0:
    os.setuid(65534)
try:
    with mapfold.settings(scratch="closed"):
        job.save("closed/out") if {closed == "output"} else list(job)
except PermissionError as error:
    print(error)
"""
    message = python("-c", script, cwd=tmp_path).stdout.decode()
    assert message.startswith("cannot write") and f"in {tmp_path / 'closed'}" in message
    assert ("--scratch" in message) == (closed == "scratch") and os.listdir(tmp_path / "closed") == []


def test_a_truncated_archive(tmp_path, on_any_tier):
    (tmp_path / "in.gz").write_bytes(gzip.compress(os.urandom(9000).hex("\n", 4).encode())[:-99])
    with mapfold.settings(skip_bad_records=9), pytest.raises(mapfold.MapfoldError, match="gz is truncated"):
        mapfold.map_reduce(words, total)(tmp_path / "in.gz").save(tmp_path / "out")
    assert os.listdir(tmp_path) == ["in.gz"]


def replace(path):
    path.with_name("new").write_bytes(path.read_bytes() * 2)
    os.utime(path.with_name("new"), (1, 1))
    path.with_name("new").replace(path)


CHANGES = {
    "vanished": os.unlink,
    "became shorter": lambda path: os.truncate(path, 0),
    "was replaced": replace,
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("name", ["in", "in.gz"])
def test_an_input_that_changes(tmp_path, on_any_tier, change, name):
    text = b"a b\n" * 1000
    (tmp_path / name).write_bytes(gzip.compress(text) if name == "in.gz" else text)
    calls = []

    def meddle(_):
        calls.append(None)
        if len(calls) == 2:  # The stage has begun.
            CHANGES[change](tmp_path / name)

    with observing(meddle), pytest.raises(mapfold.MapfoldError, match=f"{name} {change}"):
        mapfold.map_reduce(words, total)(tmp_path / name).save(tmp_path / "out")
    assert set(os.listdir(tmp_path)) <= {name}


@pytest.mark.parametrize("mode", ["w", "a"])
def test_an_input_may_grow_but_not_be_rewritten(tmp_path, scratch, mode):
    path = tmp_path / "in"
    path.write_text(f"{'old':999}\n" * 600)

    def first_word(line):
        if path.stat().st_size == 600_000:
            with path.open(mode) as file:
                file.write(f"{'new':999}\n" * 700)
        return line.split()[0]

    with mapfold.settings(native=False, workers=1):
        if mode == "a":
            assert list(mapfold.read_text(path).map(first_word)) == ["old"] * 600
        else:
            with pytest.raises(mapfold.MapfoldError, match="in was rewritten"):
                list(mapfold.read_text(path).map(first_word))


WAITING_JOB = """
import os, time, mapfold
def mapper(key, value):
    print("started", flush=True)
    while not os.path.exists("../go"):
        time.sleep(0.01)
    yield value, 1
with mapfold.settings(scratch=".", attempts=2, native=False):
    mapfold.map_reduce(mapper)([1]).save("out", overwrite=True)
"""


def waiting_job(folder):
    folder.mkdir(exist_ok=True)
    process = subprocess.Popen([sys.executable, "-c", WAITING_JOB], cwd=folder, stdout=subprocess.PIPE)
    process.stdout.readline()
    return process


def test_sigterm_leaves_nothing_and_still_kills(tmp_path):
    with waiting_job(tmp_path / "job") as process:
        process.terminate()
    assert process.returncode == -signal.SIGTERM and os.listdir(tmp_path / "job") == []


def test_a_job_gives_the_signal_handlers_back():
    script = "import mapfold, signal; list(mapfold.from_records([1]).map(str))"
    assert (
        python("-c", f"{script}; assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL").returncode == 0
    )


def test_the_next_run_removes_a_killed_runs_folders_but_not_a_live_ones(tmp_path):
    folder = tmp_path / "job"
    with waiting_job(folder):
        try:
            lives = set(os.listdir(folder))
            with waiting_job(folder) as killed:
                killed.kill()
                killed.stdout.read()  # Its worker has gone too.
            assert len(os.listdir(folder)) == 4
            time.sleep(0.1)
            with mapfold.settings(scratch=folder):
                mapfold.from_records([1]).save(folder / "other")
            assert set(os.listdir(folder)) == lives | {"other"}
        finally:
            (tmp_path / "go").touch()
    assert saved_text(folder / "out") == "1\t1\n" and sorted(os.listdir(folder)) == ["other", "out"]


@pytest.fixture
def trial(tmp_path):
    (tmp_path / "in").write_text("".join(f"w{number % 5000} and more\n" for number in range(30_000)))
    return failures.Trial(ROOT / "examples" / "word_count.py", tmp_path / "in", tmp_path, ["--native=true"])


@pytest.mark.thorough
@pytest.mark.parametrize("check", [failures.killed_drivers, failures.killed_workers, failures.races])
def test_a_rough_time(trial, check):
    finding = check(trial, 6)
    assert finding.is_right, finding.outcome


@pytest.mark.thorough
def test_jobs_at_once_on_a_cold_and_then_a_corrupt_cache(trial):
    finding = failures.shared_cache(trial, 2)
    assert finding.is_right, finding.outcome
