"""Running one contestant as a whole process, for its time or for its memory."""

import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.suites import ROOT, Job

SAMPLE_SECONDS = 0.01


class RunFailed(Exception):
    pass


@dataclass(frozen=True)
class Command:
    arguments: list[str | Path]  # what follows the program
    output: Path
    environment: dict[str, str] = field(default_factory=dict)
    program: tuple[str, ...] = (sys.executable, "-m")

    def run(self) -> tuple[float, str]:
        """The seconds from start to exit, and what the process printed."""
        shutil.rmtree(self.output, ignore_errors=True)
        start = time.perf_counter()
        process = subprocess.run(
            [*self.program, *self.arguments],
            cwd=ROOT,
            # Peers were installed with their bytecode, and a checkout must be free to write its own.
            env=os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        seconds = time.perf_counter() - start
        if process.returncode:
            print(process.stderr[-4000:], file=sys.stderr)
            last_line = process.stderr.strip().rpartition("\n")[2]
            raise RunFailed(f"exit status {process.returncode}: {last_line}")
        return seconds, process.stdout

    def seconds(self) -> float:
        return self.run()[0]

    def peak_memory(self) -> int:
        """The most bytes resident at once, summed over the command's processes."""
        import psutil  # type: ignore[import-untyped, unused-ignore]

        peak = 0
        with ThreadPoolExecutor(1) as executor:
            running = executor.submit(self.run)
            while not running.done():
                resident = 0
                for process in psutil.Process().children(recursive=True):
                    with suppress(psutil.Error):  # it has just ended
                        resident += process.memory_info().rss
                peak = max(peak, resident)
                time.sleep(SAMPLE_SECONDS)
        running.result()
        return peak


def program_command(contestant: str, job: Job, source: Path, output: Path) -> Command:
    return Command([f"benchmarks.peers.{contestant}", job.file, job.name, source, output], output)


def mapfold_run_command(job: Job, source: Path, output: Path, cache: Path | None = None) -> Command:
    environment = {"MAPFOLD_CACHE": str(cache)} if cache else {}
    return Command(["mapfold", "run", job.file, source, "-o", output], output, environment)
