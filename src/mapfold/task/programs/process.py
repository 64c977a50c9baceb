"""A running program. One loop serves its three pipes, so whatever it does with them, nothing deadlocks."""

import errno
import fcntl
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Protocol

from mapfold.task.programs.messages import Messages

_PIPE_SIZE = 1 << 20
# Programs read and write a few kilobytes at a time. A nap after so little lets a large pipe gather more.
_WORTH_A_TURN = 64 << 10
_NAP_SECONDS = 0.001
# How often to look for an exit that the pipes do not show, because the program's children hold them open.
_WATCH_MILLISECONDS = 1000


class StoppedReading(Exception):
    """The program closed its input or ended. Its exit status says whether that is a failure."""


class Hung(Exception):
    """The program has neither read nor written for too long."""


class Receiver(Protocol):
    """What takes a program's standard output."""

    def room(self) -> memoryview:
        """Where the next bytes go."""

    def received(self, size: int) -> None:
        """So many came."""


class Process:
    """It leads a process group, all of which is killed by `close`, or by the death of this process."""

    def __init__(
        self,
        command: Sequence[str],
        folder: str | None,
        environment: Mapping[str, str],
        output: Receiver | None,
        messages: Messages,
        timeout: float | None,
    ) -> None:
        # Whether it ended while its children still held its standard output.
        self.has_left_others = False
        self._output, self._messages, self._timeout = output, messages, timeout
        self._last_sign_of_life = time.monotonic()
        watched, self._lifeline = os.pipe()
        try:
            self._child = _start(command, cwd=folder, env={**os.environ, **environment}, pass_fds=[watched])
            _die_with_this_process(watched, self._child.pid)
        except BaseException:
            os.close(self._lifeline)
            raise
        finally:
            os.close(watched)
        assert self._child.stdin and self._child.stdout and self._child.stderr
        self._pipes = self._child.stdin, self._child.stdout, self._child.stderr
        self._stdin, self._stdout, self._stderr = (pipe.fileno() for pipe in self._pipes)
        self._naps = _enlarge(self._stdin) and _enlarge(self._stdout) and _enlarge(self._stderr)
        self._poller, self._open = select.poll(), {self._stdin, self._stdout, self._stderr}
        for descriptor in self._open:
            os.set_blocking(descriptor, False)
            self._poller.register(descriptor, select.POLLOUT if descriptor == self._stdin else select.POLLIN)

    def send(self, data: bytes | memoryview) -> None:
        rest = memoryview(data)
        while rest:
            if self._stdin not in self._open:
                raise StoppedReading
            rest = rest[self._turn(rest) :]

    def wait(self) -> int:
        """Close its input, take the rest of its output, and give its exit status."""
        self._forget(self._stdin)
        self._pipes[0].close()
        while self._open:
            self._turn(memoryview(b""))
        try:
            return self._child.wait(self._timeout)
        except subprocess.TimeoutExpired:
            raise Hung from None

    def close(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._child.pid, signal.SIGKILL)
        self._child.wait()
        for pipe in self._pipes:
            pipe.close()
        os.close(self._lifeline)

    def _turn(self, data: memoryview) -> int:
        """Wait for a pipe, and serve all that are ready. Gives how much of `data` was sent."""
        sent = received = 0
        ready = self._poller.poll(min(_WATCH_MILLISECONDS, 1000 * (self._timeout or _WATCH_MILLISECONDS)))
        for descriptor, _ in ready:
            with suppress(BlockingIOError):
                if descriptor == self._stdin:
                    sent = self._write(data)
                else:
                    received += self._read(descriptor)
        if ready:
            self._last_sign_of_life = time.monotonic()
        elif self._child.poll() is not None and not self._poller.poll(0):
            self.has_left_others = self._stdout in self._open
            self._open.clear()
        elif self._timeout and time.monotonic() - self._last_sign_of_life >= self._timeout:
            raise Hung
        if self._naps and 0 < sent + received < _WORTH_A_TURN and not 0 < len(data) == sent:
            time.sleep(_NAP_SECONDS)
        return sent

    def _write(self, data: memoryview) -> int:
        try:
            return os.write(self._stdin, data)
        except BrokenPipeError:
            self._forget(self._stdin)
            return 0

    def _read(self, descriptor: int) -> int:
        if descriptor == self._stdout and self._output:
            size = os.readv(descriptor, [self._output.room()])
            self._output.received(size)
        else:
            size = len(data := os.read(descriptor, _WORTH_A_TURN))
            if descriptor == self._stderr:
                self._messages.add(data)
        if not size:
            self._forget(descriptor)
        return size

    def _forget(self, descriptor: int) -> None:
        if descriptor in self._open:
            self._open.remove(descriptor)
            self._poller.unregister(descriptor)


def _start(command: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    options = {"bufsize": 0, "start_new_session": True, **pipes, **options}
    try:
        return subprocess.Popen(command, **options)
    except OSError as error:
        if error.errno != errno.ENOEXEC:
            raise
    # As a shell does for a script with no "#!".
    return subprocess.Popen(["/bin/sh", *command], **options)


def _die_with_this_process(watched: int, group: int) -> None:
    """The group holds one end of a pipe, and has the kernel kill it when the other end closes."""
    if sys.platform == "linux":
        with suppress(ProcessLookupError):
            fcntl.fcntl(watched, fcntl.F_SETOWN, -group)
            fcntl.fcntl(watched, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(watched, fcntl.F_SETFL, os.O_ASYNC)


def _enlarge(pipe: int) -> bool:
    if sys.platform == "linux":
        with suppress(OSError):
            return fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_SIZE) > 0
    return False
