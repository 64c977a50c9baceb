"""Running a job, and keeping its output until the runner is closed."""

import ast
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Self

from mapfold.api.configuration import in_force, in_one_process, override, settings, to_ship
from mapfold.api.flags import SETTING_FLAGS
from mapfold.engines.driver import Report, driving, refusal_on_cluster
from mapfold.engines.options import Options
from mapfold.errors import UsageError, brief
from mapfold.languages.mrjob import inputs, rows, surroundings
from mapfold.languages.mrjob.compat import as_environment
from mapfold.languages.mrjob.job import Launch, MRJob
from mapfold.languages.mrjob.lowering import Lowering
from mapfold.storage.commit import output_folder
from mapfold.storage.locations import entries, open_bytes
from mapfold.storage.scratch import scratch_folder
from mapfold.task.sinks import TextSink

Counters = dict[str, dict[str, int]]

_COUNTER = re.compile(r"(\d+),([^,]*),([^,]*)")
_KEY_IN_NOTE = re.compile(r"(?<=, on the key )(['\"]).*\1$")
_CHUNK_SIZE = 1 << 20


class Runner:
    """What `MRJob.make_runner` gives. After `run`, `report` is mapfold's own account of the job."""

    def __init__(self, job: MRJob) -> None:
        self._job = job
        self._steps = 0
        self.report: Report | None = None
        given = job.options
        chosen = {name: getattr(given, f"mapfold_{name}") for name in SETTING_FLAGS}
        with settings(workers=given.num_cores, scratch=given.local_tmp_dir), settings(**chosen):
            self._settings = {**in_force(), "shows_progress": not given.quiet}
        self._temporary = ExitStack()
        self._folder = self._temporary.enter_context(scratch_folder(self._settings.get("scratch")))
        self._output = given.output_dir or os.path.join(self._folder, "output")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.cleanup()

    def cleanup(self) -> None:
        """Remove the temporary files, among which is the output unless the job has `-o`."""
        self._temporary.close()

    def run(self) -> None:
        if self.report is not None:
            raise UsageError("a runner runs its job only once")
        overwrite = bool(self._job.options.mapfold_overwrite)
        with _keys_as_written(), _vacated(self._output), output_folder(self._output, overwrite) as output:
            with self._prepared() as (lowering, options), driving(options) as driver:
                sink = TextSink(output.staging, keyed=False, style="raw")
                origins = inputs.opened(self._job, lowering.phases[0], self._folder)
                parts = driver.run(lowering.plan(origins), sink)
                while not parts and (idle := lowering.idle_phase(driver.report().counters)) is not None:
                    parts = driver.run(lowering.plan_without_input(idle), sink)
                report = driver.report()
            output.commit(parts)
        for part in lowering.parts:
            report.counters.pop(part.counter, None)
        self.report, self._steps = report, lowering.phases[-1].number + 1

    def explain(self) -> str:
        """The job's stages, and how each would run."""
        from mapfold.api.dataset import Dataset, explanation

        with self._prepared() as (lowering, options):
            if lowering.reason_to_stay:
                return f"The job runs in the calling process, in CPython, because {lowering.reason_to_stay}."
            with override(**options._asdict()):
                return explanation(Dataset(lowering.plan(inputs.named(self._job, lowering.phases[0]))))

    def get_output_dir(self) -> str:
        return self._output

    def cat_output(self) -> Iterator[bytes]:
        """The output's bytes, in chunks that need not end where lines do."""
        if self.report is None:
            raise UsageError("the job has no output until run() has finished")
        for path in sorted(entries(self._output), key=len):
            with open_bytes(path) as file:
                while chunk := file.read(_CHUNK_SIZE):
                    yield chunk

    def counters(self) -> list[Counters]:
        """For each step, counts by group and name."""
        steps: list[Counters] = [{} for _ in range(self._steps)]
        for name, count in self.report.counters.items() if self.report else ():
            if found := _COUNTER.fullmatch(name):
                steps[int(found[1])].setdefault(found[2], {})[found[3]] = count
        return steps

    @contextmanager
    def _prepared(self) -> Iterator[tuple[Lowering, Options]]:
        """The job's plan, inside the surroundings that its tasks expect."""
        job, given = self._job, self._job.options
        jobconf = {**_DEFAULT_JOBCONF, **job.jobconf(), **dict(given.jobconf)}
        linked = [*job.files(), *job.dirs(), *given.upload_files, *given.upload_dirs]
        archives = [*job.archives(), *given.upload_archives]
        for path in job._file_paths():
            surroundings.require_file(path)
        variables = {**as_environment(jobconf), **dict(given.cmdenv)}
        ship = [*self._settings.get("ship", ())]
        ship += ((Launch.name_of_copy(path), os.path.abspath(path)) for path in job._file_paths())
        with ExitStack() as stack:
            stack.enter_context(surroundings.environment(variables))
            if linked or archives:
                stack.enter_context(surroundings.working_folder(self._folder, linked, archives))
                ship += to_ship(os.listdir())
            stack.enter_context(override(**self._settings | {"environment": variables, "ship": tuple(ship)}))
            lowering = Lowering(job, jobconf)
            if lowering.reason_to_stay:
                if Options(**in_force()).is_on_cluster:
                    raise refusal_on_cluster(lowering.reason_to_stay)
                stack.enter_context(in_one_process())
            yield lowering, Options(**in_force())


# True of a job that asks, since that gives each of its phases one task.
_DEFAULT_JOBCONF = {
    "mapreduce.task.partition": 0,
    "mapreduce.task.id": "task_0",
    "mapreduce.task.attempt.id": "attempt_0",
}


@contextmanager
def _keys_as_written() -> Iterator[None]:
    """A failure's note names the key that was shuffled, which may only stand in for the job's own."""

    def as_written(found: re.Match[str]) -> str:
        with suppress(ValueError, SyntaxError):  # It was cut short.
            return brief(rows.original_key(ast.literal_eval(found[0])))
        return found[0]

    try:
        yield
    except Exception as error:
        if notes := getattr(error, "__notes__", None):
            notes[:] = [_KEY_IN_NOTE.sub(as_written, note) for note in notes]
        raise


@contextmanager
def _vacated(folder: str) -> Iterator[None]:
    """mrjob's output may go to an empty folder. It is put back if the job fails."""
    was_there = False
    with suppress(OSError):
        os.rmdir(folder)
        was_there = True
    try:
        yield
    finally:
        if was_there:
            os.makedirs(folder, exist_ok=True)
