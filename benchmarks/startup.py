"""What a user waits for before the work starts: the process itself, and the compiler."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.inputs import cached_input, format_size
from benchmarks.processes import mapfold_run_command
from benchmarks.suites import HEADLINE_JOBS, Job, Suite
from benchmarks.tables import markdown_table

THREE_LINES = "one fish\ntwo fish\nred fish\n"


def compile_costs(job: Job, sources: dict[str, Path], repeat: int, scratch: Path) -> list[float]:
    """Seconds when warm, and the seconds added by an empty cache and by one that lacks only this job."""
    primed, cache = scratch / f"primed-{job.name}", scratch / "cache"

    def seconds(job: Job, cache: Path) -> float:
        return mapfold_run_command(job, sources[job.kind], scratch / "output", cache).seconds()

    # The runtime is built lazily, so it takes several other jobs to build it.
    primed.mkdir(mode=0o700)
    for other in HEADLINE_JOBS:
        if other != job:
            seconds(other, primed)
    laps = []
    for _ in range(repeat):
        shutil.rmtree(cache, ignore_errors=True)
        empty, warm = seconds(job, cache), seconds(job, cache)
        shutil.rmtree(cache, ignore_errors=True)
        shutil.copytree(primed, cache)
        laps.append((warm, empty, seconds(job, cache)))
    warm, empty, new_job = map(min, zip(*laps, strict=True))
    return [warm, empty - warm, new_job - warm]


def startup_report(suite: Suite, data: Path, repeat: int) -> str:
    sources = {job.kind: cached_input(data, job.kind, suite.size) for job in HEADLINE_JOBS}
    with TemporaryDirectory(dir=data, prefix="output-") as name:
        scratch = Path(name)
        tiny = scratch / "three-lines.txt"
        tiny.write_text(THREE_LINES)
        command = mapfold_run_command(HEADLINE_JOBS[0], tiny, scratch / "output")
        tiny_seconds = min(command.seconds() for _ in range(repeat + 1))
        rows = [
            [job.name, *(f"{cost:.2f} s" for cost in compile_costs(job, sources, repeat, scratch))]
            for job in suite.jobs
        ]
    header = ["Job", f"Warm, {format_size(suite.size)}", "Empty cache adds", "New job adds"]
    return f"`mapfold run` on three lines: {tiny_seconds:.3f} s\n\n{markdown_table(header, rows)}"
