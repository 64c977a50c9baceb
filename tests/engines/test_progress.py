import os
import re
import subprocess
import sys

import pytest
from plain import python

pty = pytest.importorskip("pty")

# Each worker gets four blocks, which take it a second and a half.
SLOW_JOB = """
import os, sys, time, mapfold
from mapfold.api.configuration import override

def mapper(path, line):
    time.sleep(0.004)
    yield os.getppid() == driver, 1

driver, workers = os.getpid(), int(sys.argv[1])
with open("input", "w") as file:
    file.write(("x" * 2999 + "\\n") * 350 * workers)
may_fork = sys.argv[2] == "fork"
with override(workers=workers, native=False, patience=60 if workers == 1 else 0, may_fork=may_fork):
    print(dict(mapfold.map_reduce(mapper, lambda key, ones: [(key, sum(ones))])("input")))
print("rich" in sys.modules, "loky" in sys.modules)
"""


def on_terminal(*arguments, cwd):
    """What the command writes to its pipe, and to its standard error, which is a terminal."""
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    command = [sys.executable, *arguments]
    with subprocess.Popen(
        command, cwd=cwd, env=environment, stdout=subprocess.PIPE, stderr=terminal
    ) as process:
        os.close(terminal)
        shown = b""
        try:
            while data := os.read(screen, 1 << 16):
                shown += data
        except OSError:  # how Linux says that the other side has closed
            pass
        os.close(screen)
        return process.stdout.read().decode(), shown.decode()


@pytest.mark.parametrize(("workers", "start"), [(1, "fork"), (2, "fork"), (2, "spawn")])
@pytest.mark.thorough
def test_a_long_job_shows_its_progress_and_erases_it(tmp_path, workers, start):
    printed, shown = on_terminal("-c", SLOW_JOB, str(workers), start, cwd=tmp_path)
    is_spawned = workers > 1 and (start == "spawn" or sys.platform != "linux")
    assert printed == f"{{{workers > 1}: {350 * workers}}}\nTrue {is_spawned}\n"
    lines = re.sub(r"\x1b\[[\d;]*\w", "", shown).split("\r")
    figures = r"stage 1: mapper mapper .* [\d.]+ [kM]B of [12]\.\d MB, [\d.]+ [kM]B/s, 0:\d\d left"
    assert any(re.fullmatch(figures, line) for line in lines)
    assert max(map(len, lines)) < 100 and "\n" not in shown and shown.endswith("\r\x1b[K")


@pytest.mark.thorough
def test_a_pipe_gets_nothing(tmp_path):
    done = python("-c", SLOW_JOB, 1, "fork", cwd=tmp_path, FORCE_COLOR="1")
    assert (done.stdout.split()[-2], done.stderr) == (b"False", b"")


def test_a_quick_job_shows_nothing(tmp_path):
    script = "import sys, mapfold; list(mapfold.map_reduce(lambda *p: [p])([1]))"
    script += "; print('rich' in sys.modules)"
    assert on_terminal("-c", script, cwd=tmp_path) == ("False\n", "")
