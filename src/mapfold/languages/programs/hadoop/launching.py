"""Running a jar's main class, and the jobs that it submits. `shims/Engine.java` is the other side."""

import os
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from urllib.parse import parse_qs, urlencode

from mapfold.errors import UsageError
from mapfold.languages.programs.hadoop import java
from mapfold.languages.programs.hadoop.class_path import hadoop_class_path
from mapfold.languages.programs.hadoop.jobs import Submission

# Runs a job, and gives its counters, or None if it failed.
Runner = Callable[[Submission], dict[str, int] | None]


def launch(jar: java.JobJar, arguments: Sequence[str], scratch: str, run: Runner) -> int:
    """`arguments` begin with the class, unless the jar names its own. Gives the exit status."""
    if jar.main_class and jar.main_class not in arguments[:1]:
        arguments = [jar.main_class, *arguments]
    if not arguments:
        raise UsageError("name the main class after the jar, whose manifest names none")
    executable, hadoop = java.jdk_tool("java"), hadoop_class_path(jar.class_path)
    class_path = [java.built_shims(hadoop), *hadoop, *jar.class_path]
    (requests, their_requests), (their_replies, replies) = os.pipe(), os.pipe()
    settings = {
        "requests": f"/dev/fd/{their_requests}",
        "replies": f"/dev/fd/{their_replies}",
        "staging": os.path.join(scratch, "staging"),
    }
    flags = [
        *java.QUIET_JVM,
        java.QUICK_START,
        *(f"-Dmapfold.{name}={value}" for name, value in settings.items()),
    ]
    command = [executable, *flags, "-cp", os.pathsep.join(class_path), "mapfold.Launcher", *arguments]
    with open(requests, encoding="ascii") as incoming, open(replies, "wb", buffering=0) as outgoing:
        try:
            client = subprocess.Popen(command, pass_fds=[their_requests, their_replies])
        finally:
            os.close(their_requests)
            os.close(their_replies)
        try:
            for line in incoming:
                counters = run(Submission(parse_qs(line.rstrip("\n")), executable, class_path))
                reply = {"failed": 1} if counters is None else {"succeeded": 1, **counters}
                with suppress(BrokenPipeError):
                    outgoing.write(f"{urlencode(reply)}\n".encode())
            status = client.wait()
        finally:
            client.kill()
            client.wait()
    return status if status >= 0 else 128 - status
