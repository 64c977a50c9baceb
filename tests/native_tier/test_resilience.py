"""The native tier explains itself, stops when told to, leaks nothing, and never costs a job its answer."""

import gc
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from native_tier.harness import run
from plain import collect, python, total, words

import mapfold
from mapfold.compiler import program

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, or limits address space")


def test_explain_names_the_line_and_the_reason():
    def sometimes(_, line):
        if line == "rare":
            os.getpid()
        yield line, 1

    def always(key, values):
        yield key, os.getpid()

    text = mapfold.map_reduce(sometimes, always)("unread").explain()
    native, gap, interpreted = (line for line in text.splitlines() if "tier:" in line or "CPython" in line)
    assert native == "  tier: native" and "tier: CPython, because" in interpreted
    for line, function, offset in ((gap, sometimes, 2), (interpreted, always, 1)):
        assert "getpid" in line and f"({__file__}, line {function.__code__.co_firstlineno + offset})" in line


def test_a_fault_in_the_compiler_leaves_the_job_to_cpython(monkeypatch):
    result = mapfold.map_reduce(lambda _, n: [("fault", n)])([1])
    with monkeypatch.context() as damage:
        damage.delattr(program, "Facts")
        with pytest.raises(NameError):
            run(result)
        monkeypatch.delenv("MAPFOLD_DEBUG")
        assert run(result)[:3] == ([("fault", 1)], {}, {})
        assert "an internal error in the compiler, NameError" in result.explain()
    assert run(result).native == {"mapper": 1}


def test_records_that_share_their_parts_are_not_copied():
    job = mapfold.map_reduce(lambda _, record: [(record[0], len(record[1]))])
    table, knot = list(range(200_000)), []
    knot += [knot, knot]
    for shared in (table, knot):
        ran = run(job([(0, [1]), *((number, shared) for number in range(5000))]))
        assert (ran.output[-1], ran.native) == ((4999, len(shared)), {})
    assert not run(job([(number, table[:1000]) for number in range(600)])).interpreted


ENDLESS = """
import sys, mapfold
from mapfold.api.configuration import override
def mapper(_, n):
    if n == 0:
        print(__import__("os").getpid(), flush=True)
    while n == 1:
        pass
    yield n, n
# Tests that were started in the background inherit a SIGINT that is ignored.
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
with override(native=True, workers=1, may_fork=sys.argv[1] == "forked", scratch="."):
    mapfold.map_reduce(mapper)([0, 1]).save("out")
"""


def _stat(pid):
    """A process's state, and the clock ticks that it has run for."""
    with suppress(OSError):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return fields[0], int(fields[11])
    return "Z", 0


def _wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@linux_only
@pytest.mark.parametrize("start", ["forked", "spawned"])
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
@pytest.mark.thorough
def test_an_endless_native_loop_ends_with_its_job(tmp_path, start, stop):
    command = [sys.executable, "-c", ENDLESS, start]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as driver:
        worker = int(driver.stdout.readline())
        try:
            ticks = _stat(worker)[1]
            _wait_until(lambda: _stat(worker)[1] > ticks + 3)
            driver.send_signal(getattr(signal, stop))
            assert driver.wait(30) == -getattr(signal, stop)
            _wait_until(lambda: _stat(worker)[0] == "Z")
        finally:
            driver.kill()
            if _stat(worker)[0] != "Z":
                os.kill(worker, signal.SIGKILL)
    assert stop == "SIGKILL" or os.listdir(tmp_path) == []


def counting(_, line):
    mapfold.increment("lines")
    return words(_, line)


@linux_only
def test_tasks_free_their_files_and_mappings_without_a_collection():
    def held():
        pages = int(Path("/proc/self/statm").read_text().split()[0])
        return len(os.listdir("/proc/self/fd")), pages * os.sysconf("SC_PAGE_SIZE") >> 20

    result = mapfold.map_reduce(counting, collect)(["a b", "b c"])
    assert not run(result).interpreted
    gc.collect()
    gc.disable()
    try:
        files, megabytes = held()
        for _ in range(30):
            run(result)
        assert held()[0] == files and held()[1] < megabytes + 16
    finally:
        gc.enable()


LIMITED = """
import resource, sys, mapfold
from plain import saved_text, total, words
resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[1]) << 20,) * 2)
with mapfold.settings(native=True, workers=1):
    print(mapfold.map_reduce(words, total)(["a b", "b"]).save("out").native_records)
print(saved_text("out"))
"""


@linux_only
@pytest.mark.parametrize(("megabytes", "native_records"), [(150, 0), (700, 0), (1400, 2)])
@pytest.mark.thorough
def test_a_limit_on_address_space(tmp_path, megabytes, native_records):
    assert not run(mapfold.map_reduce(words, total)(["a"])).interpreted
    done = python("-c", LIMITED, megabytes, cwd=tmp_path, PYTHONPATH=os.pathsep.join(sys.path))
    assert (done.stderr, done.stdout) == (b"", b"%d\na\t1\nb\t2\n\n" % native_records)


@linux_only
def test_more_runs_than_file_descriptors(tmp_path):
    script = """
import resource, mapfold
from mapfold.api.configuration import override
from plain import total, words
resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))
with override(native=True, workers=1, split_size=4):
    print(list(mapfold.map_reduce(words, total)(["a b"] * 40)))
"""
    done = python("-c", script, cwd=tmp_path, PYTHONPATH=os.pathsep.join(sys.path))
    assert (done.stderr, done.stdout) == (b"", b"[('a', 40), ('b', 40)]\n")


def test_a_system_without_the_posix_calls(tmp_path):
    script = """
import mmap, os, llvmlite.binding
for module, names in {os: "register_at_fork geteuid sched_getaffinity pread preadv",
                      mmap: "MAP_PRIVATE MAP_ANON MADV_DONTNEED MADV_HUGEPAGE"}.items():
    for name in names.split():
        vars(module).pop(name, None)
import mapfold, plain
from native_tier.harness import run
ran = run(mapfold.map_reduce(plain.words, plain.total)(["a b", "b"]))
print(ran.output, sum(ran.native.values()))
"""
    done = python("-c", script, cwd=tmp_path, PYTHONPATH=os.pathsep.join(sys.path))
    assert (done.stderr, done.stdout.strip()) == (b"", b"[('a', 1), ('b', 2)] 4")
