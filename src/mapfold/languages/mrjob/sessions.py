"""One task of a phase that has state: its own instance of the job, its `_init` and its `_final`."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from mapfold.languages.mrjob import rows, wiring
from mapfold.languages.mrjob.compat import as_environment, set_environment
from mapfold.languages.mrjob.job import Launch, MRJob
from mapfold.languages.mrjob.phases import Phase, phases_of, protocol_of
from mapfold.languages.mrjob.wiring import Link
from mapfold.plan.nodes import Session
from mapfold.runtime.counters import increment
from mapfold.storage.allowance import allowance
from mapfold.storage.urls import is_url

Pairs = Iterator[rows.Pair]


class Part(NamedTuple):
    """The phase at `index` of a job. It holds no instance, so that a task can make its own."""

    launch: Launch
    index_: int
    number: int
    before: Link
    after: Link

    @property
    def counter(self) -> str:
        """The name under which the part counts its tasks."""
        return f"tasks of phase {self.index_}"

    def fresh(self) -> tuple[MRJob, Phase]:
        job = self.launch.instance_for(self.number)
        return job, phases_of(job)[self.index_]

    def start(self) -> Session:
        increment(self.counter)
        job, phase = self.fresh()
        environment = set_environment(as_environment(phase.step["jobconf"]))
        pack = wiring.packer(job, phase, self.after)

        def hook(suffix: str) -> Pairs:
            for key, value in (phase.part(suffix) or tuple)() or ():
                yield pack(key, value)

        opening, function, closing = (
            self._through_command(job, phase, hook)
            if phase.command
            else (hook("_init"), wiring.body(job, phase, self.before, self.after), lambda: hook("_final"))
        )

        def finish() -> Pairs:
            yield from closing()
            set_environment(environment)

        return Session(opening, function, finish)

    def _through_command(
        self, job: MRJob, phase: Phase, hook: Callable[[str], Pairs]
    ) -> tuple[None, rows.Method, Callable[[], Pairs]]:
        from mapfold.languages.mrjob.commands import Command

        command = Command(phase, self.before.sorts_values, allowance().scratch)

        def closing() -> Pairs:
            if phase.part("_cmd"):
                yield from map(self.after.place, command.output())
                return
            yield from hook("_init")
            read, pack = protocol_of(job, phase.reads).read, wiring.packer(job, phase, self.after)
            lines = (line.rstrip(b"\r") for line in command.output())
            if phase.role == "mapper":
                mapper = rows.mapping(rows.from_bytes(read), phase.part() or rows.same_pair, pack)
                yield from (pair for line in lines for pair in mapper(None, line))
            else:
                yield from rows.reducing_lines(read, phase.part() or rows.same_pairs, pack)(b"", lines)
            yield from hook("_final")

        return None, command.take, closing

    def start_without_input(self) -> Session:
        """For one record, which is ignored."""
        return self.start()._replace(function=lambda key, value: None)

    def start_for_each_file(self) -> Session:
        """mrjob's tasks read one file each, which a job can ask the name of. Ours may read several."""
        files = _FileByFile(self)
        return Session(None, files.take, files.close)


class _FileByFile:
    def __init__(self, part: Part) -> None:
        self._part = part
        self._path: str | None = None
        self._session: Any = None

    def take(self, path: str, line: str) -> Pairs:
        if path != self._path:
            yield from self.close()
            uri = path if is_url(path) else f"file://{self._part.launch.as_typed(path)}"
            set_environment(as_environment({"mapreduce.map.input.file": uri}))
            self._path, self._session = path, self._part.start()
            yield from self._session.opening or ()
        yield from self._session.function(path, line) or ()

    def close(self) -> Pairs:
        if self._session:
            yield from self._session.closing()
