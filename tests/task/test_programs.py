"""Outside programs as the functions of a plan."""

import random
import signal
import struct
import subprocess
import sys
import time
from decimal import Decimal
from pathlib import Path

import pytest
from plain import collect

from mapfold.api.configuration import in_force, override
from mapfold.api.dataset import Dataset
from mapfold.api.saving import save
from mapfold.engines.options import Options
from mapfold.errors import AttemptFailedError, BadPairError
from mapfold.plan.inputs import Records, Text, WholeFiles
from mapfold.plan.nodes import Map, Reduce
from mapfold.plan.programs import Arrangement, KeyPart, Program, Reads, Writes
from mapfold.storage.formats.streams import Decoding

pytestmark = pytest.mark.usefixtures("scratch")


def shell(script, **fields):
    return Program("script", ("sh", "-c", script), **fields)


def through(program, records):
    return list(Dataset(Map((Records(records),), program._replace(writes=Writes("values")), keyed=False)))


def saved(plan, folder):
    report = save(plan, Options(**in_force()), folder, format="raw")
    return [part.read_bytes() for part in sorted(folder.glob("part-*"))], report


def frames(*items):
    return b"".join(struct.pack("<I", len(item)) + item for item in items)


def test_much_more_than_a_pipe_holds_goes_both_ways_in_order(on_workers):
    lines = [f"é{number}" for number in range(200_000)] + ["x" * 3_000_000, ""]
    assert through(shell("cat"), lines) == lines


def test_programs_and_python_functions_share_a_shuffle():
    pairs = Map((Records(["b\t1", "a\t2\t3", "b"]),), shell("cat"))
    assert list(Dataset(Reduce((pairs,), collect))) == [("a", ["2\t3"]), ("b", ["1", ""])]
    pairs = Map((Records([3, 10, 3]),), lambda _, number: [(str(number), number * 2)])
    reducer = shell("cat", reads=Reads("pairs"))
    assert list(Dataset(Reduce((pairs,), reducer))) == [("10", "20"), ("3", "6"), ("3", "6")]


def test_any_bytes_survive_in_frames_and_every_partition_has_a_part(tmp_path):
    contents = {"one": b"\xff\0\n\r\t", "two": b"\xef\xbb\xbf"}
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    files = WholeFiles([str(tmp_path / name) for name in contents], Decoding())
    mapper = shell("cat", reads=Reads("frames"), writes=Writes("frames"), tasks="each")
    reducer = shell("cat", reads=Reads("frames"), writes=Writes("bytes"), arrangement=Arrangement(5, "fnv"))
    expected = [b""] * 5
    for name, content in contents.items():
        digest = 0x811C9DC5
        for byte in (key := bytes(tmp_path / name)):
            digest = (digest ^ byte) * 0x01000193 % 2**32
        expected[digest % 2**31 % 5] += frames(key, content) + b"\xff" * 4
    assert saved(Reduce((Map((files,), mapper),), reducer), tmp_path / "out")[0] == expected


def test_numeric_order_is_that_of_decimals_across_key_ranges(tmp_path):
    chance = random.Random(1)

    def digits():
        return "".join(chance.choices("0019", k=chance.choice([1, 2, 3, 300])))

    keys = [chance.choice(["", "-"]) + digits() + chance.choice(["", f".{digits()}"]) for _ in range(3000)]
    order = Arrangement(order_parts=(KeyPart(is_numeric=True),))
    plan = Reduce(
        (Map((Records(keys),), shell("cat")),), shell("cat", reads=Reads("pairs"), arrangement=order)
    )
    with override(workers=2):
        parts, _ = saved(plan, tmp_path / "out")
    assert len(parts) == 2
    assert b"".join(parts).decode().split() == sorted(keys, key=lambda key: (Decimal(key), key))


def test_only_python_functions_need_utf_8():
    with pytest.raises(BadPairError, match=r"is not UTF-8: b'a\\xff'"):
        through(shell(r"printf 'fine\na\377\n'"), ["x"])


def test_a_failed_attempt_is_retried_and_its_output_and_counters_are_dropped(tmp_path, capfd):
    (tmp_path / "in").write_text("a\n")
    messages = r"reporter:counter:g,n,2\nreporter:status:x\nnote\n"
    script = f"cat; printf '{messages}' >&2; ! mkdir {tmp_path}/once 2>&-"
    parts, report = saved(Map((Text(str(tmp_path / "in")),), shell(script)), tmp_path / "out")
    assert (parts, report.counters, report.retries) == ([b"a\t\n"], {"g,n": 2}, 1)
    said = capfd.readouterr().err
    assert said.count("note\n") == 1 and "reporter" not in said


def test_a_flood_of_errors_keeps_its_start_and_end():
    with override(attempts=1), pytest.raises(AttemptFailedError) as failure:
        through(shell("seq 500000 >&2; kill -SEGV $$"), ["x" * 100] * 30_000)
    message = str(failure.value)
    assert "signal 11" in message and "    1\n" in message and "    500000" in message
    assert len(message) < 2000


def test_a_program_may_stop_reading():
    assert through(shell("head -n 1", tasks=1), ["x" * 100] * 50_000) == ["x" * 100]


def test_a_program_that_hangs_is_stopped():
    with (
        override(attempts=1),
        pytest.raises(AttemptFailedError, match="neither read nor wrote"),
    ):
        through(shell("sleep 600", timeout=0.1), ["x" * 100] * 30_000)


def has_ended(pid):
    for _ in range(1000):
        try:
            if Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z":
                return True
        except OSError:
            return True
        time.sleep(0.01)
    return False


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_programs_children_end_with_its_task(capfd):
    (pid,) = through(shell("sleep 600 & echo $!"), ["x"])
    assert has_ended(pid)
    assert "left processes running" in capfd.readouterr().err


@pytest.mark.thorough
@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_nothing_outlives_a_job_that_is_killed(ending, tmp_path):
    (tmp_path / "in").write_text("a\n")
    pids = tmp_path / "pids"
    mapper = f"sh -c 'read line; sleep 600 & echo $$ $! > {pids}.new; mv {pids}.new {pids}; wait'"
    options = ["-input", "in", "-output", "out", "-mapper", mapper, "--scratch", "."]
    with subprocess.Popen([sys.executable, "-m", "mapfold", "streaming", *options], cwd=tmp_path) as job:
        while not pids.exists() and job.poll() is None:
            time.sleep(0.01)
        job.send_signal(ending)
    assert all(map(has_ended, pids.read_text().split()))
    assert not (tmp_path / "out").exists()
