"""The class that jobs derive from."""

import os
import sys
from argparse import Action, ArgumentParser, Namespace
from binascii import crc32
from collections.abc import Iterable, Iterator, Mapping, Sequence
from io import BytesIO
from typing import IO, TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from mapfold.errors import MapfoldError, UsageError
from mapfold.languages.mrjob import rows
from mapfold.languages.mrjob.arguments import add_mapfold_arguments, add_mrjob_arguments
from mapfold.languages.mrjob.protocol import JSONProtocol, LineProtocol, RawValueProtocol
from mapfold.languages.mrjob.step import COMMANDS, PARTS, MRStep
from mapfold.languages.mrjob.util import to_lines

if TYPE_CHECKING:
    from mapfold.languages.mrjob.runner import Runner

Pairs = Iterable[Any] | None


class Launch(NamedTuple):
    """How a job was started, from which each task makes an instance of its own."""

    cls: type["MRJob"]
    args: tuple[str, ...]
    folder: str

    def from_anywhere(self, path: str) -> str:
        """A path as it was typed, made to hold in the tasks' working folder."""
        return path if os.getcwd() == self.folder else os.path.join(self.folder, os.curdir, path)

    def file_argument(self, path: str) -> str:
        """As `from_anywhere`, or the copy that a cluster's worker was sent."""
        copy = self.name_of_copy(path)
        return os.path.abspath(copy) if os.path.exists(copy) else self.from_anywhere(path)

    @staticmethod
    def name_of_copy(path: str) -> str:
        return os.path.join(f".argument-{crc32(os.fsencode(path)):08x}", os.path.basename(path.rstrip("/")))

    def as_typed(self, path: str) -> str:
        return path.removeprefix(os.path.join(self.folder, os.curdir, ""))

    def instance_for(self, step: int) -> "MRJob":
        job = self.cls.__new__(self.cls)
        job._counter_prefix, job._task = f"{step},", (step, self)
        job.__init__(list(self.args))  # type: ignore[misc]
        # The compiler looks for a method in the instance and in the user's classes, but not in ours.
        vars(job).update(increment_counter=job.increment_counter, set_status=job.set_status)
        return job


class MRJob:
    """Define any of `mapper`, `combiner` and `reducer`, with their `_init` and `_final`, or else `steps`.

    >>> class Lengths(MRJob):
    ...     def mapper(self, _, line):
    ...         yield len(line), 1
    ...     def reducer(self, length, ones):
    ...         yield length, sum(ones)
    >>> job = Lengths([]).sandbox(stdin=BytesIO(b"to\\nbe\\nnot\\n"))
    >>> with job.make_runner() as runner:
    ...     runner.run()
    ...     list(job.parse_output(runner.cat_output()))
    [(2, 2), (3, 1)]
    """

    INPUT_PROTOCOL: ClassVar[Any] = RawValueProtocol
    INTERNAL_PROTOCOL: ClassVar[Any] = JSONProtocol
    OUTPUT_PROTOCOL: ClassVar[Any] = JSONProtocol
    SORT_VALUES: ClassVar[bool | None] = None
    JOBCONF: ClassVar[Mapping[str, Any]] = {}
    FILES: ClassVar[Sequence[str]] = []
    DIRS: ClassVar[Sequence[str]] = []
    ARCHIVES: ClassVar[Sequence[str]] = []
    HADOOP_INPUT_FORMAT: ClassVar[str | None] = None
    HADOOP_OUTPUT_FORMAT: ClassVar[str | None] = None

    # Set in a task's instance: what its counters' names begin with, and its step and how it was launched.
    _counter_prefix = ""
    _task: tuple[int, Launch] | None = None

    options: Namespace

    def __init__(self, args: Sequence[str] | None = None) -> None:
        self._launch = Launch(type(self), tuple(sys.argv[1:] if args is None else args), os.getcwd())
        self._file_arguments: list[str] = []
        self._streams: dict[str, Any] = {}
        self.arg_parser = ArgumentParser(usage="%(prog)s [options] [INPUT ...]")
        self.configure_args()
        add_mapfold_arguments(self.arg_parser)
        self.load_args(list(self._launch.args))

    # Task methods. Each yields pairs or returns None.

    def mapper(self, key: Any, value: Any) -> Pairs:
        return rows.same_pair(key, value)

    def combiner(self, key: Any, values: Iterator[Any]) -> Pairs:
        return rows.same_pairs(key, values)

    def reducer(self, key: Any, values: Iterator[Any]) -> Pairs:
        return rows.same_pairs(key, values)

    def _nothing(self, *arguments: str) -> Any:
        """What a method that the job does not define gives to `super()`."""

    mapper_raw = mapper_init = mapper_final = _nothing
    combiner_init = combiner_final = reducer_init = reducer_final = _nothing
    mapper_cmd = combiner_cmd = reducer_cmd = _nothing
    mapper_pre_filter = combiner_pre_filter = reducer_pre_filter = _nothing

    def steps(self) -> list[MRStep]:
        """By default one step, of the methods that the job defines."""
        if hasattr(self, "spark"):
            raise UsageError("spark() is not supported: a job's steps must be MRSteps")
        defined = (name for name in PARTS if getattr(type(self), name) is not getattr(MRJob, name))
        parts = {name: getattr(self, name)() if name in COMMANDS else getattr(self, name) for name in defined}
        return [MRStep(**parts)] if parts else []

    increment_counter = rows.increment_counter
    set_status = rows.set_status

    def is_task(self) -> bool:
        return self._task is not None

    def _tell_hadoop(self, message: str) -> None:
        self.stderr.write(f"reporter:{message}\n".encode())
        self.stderr.flush()

    # Settings. Each method gives its upper-case attribute, unless the job overrides it.

    def input_protocol(self) -> LineProtocol:
        return self.INPUT_PROTOCOL()  # type: ignore[no-any-return]

    def internal_protocol(self) -> LineProtocol:
        return self.INTERNAL_PROTOCOL()  # type: ignore[no-any-return]

    def output_protocol(self) -> LineProtocol:
        return self.OUTPUT_PROTOCOL()  # type: ignore[no-any-return]

    def sort_values(self) -> bool | None:
        return self.SORT_VALUES

    def jobconf(self) -> dict[str, Any]:
        return dict(self.JOBCONF)

    def hadoop_input_format(self) -> str | None:
        return self.HADOOP_INPUT_FORMAT

    def hadoop_output_format(self) -> str | None:
        return self.HADOOP_OUTPUT_FORMAT

    def files(self) -> list[str]:
        return self._beside_script("FILES")

    def dirs(self) -> list[str]:
        return self._beside_script("DIRS")

    def archives(self) -> list[str]:
        return self._beside_script("ARCHIVES")

    @classmethod
    def mr_job_script(cls) -> str | None:
        return getattr(sys.modules.get(cls.__module__), "__file__", None)

    def _beside_script(self, attribute: str) -> list[str]:
        if isinstance(paths := getattr(self, attribute), str):
            raise UsageError(f"{attribute} must be a list of paths, not one string")
        folder = os.path.dirname(self.mr_job_script() or "")
        return [os.path.join(folder, os.path.expanduser(os.path.expandvars(path))) for path in paths]

    # Arguments

    def configure_args(self) -> None:
        """Override this, call it through `super`, and then `add_passthru_arg` or `add_file_arg`."""
        add_mrjob_arguments(self.arg_parser)

    def add_passthru_arg(self, *names: str, **details: Any) -> Action:
        """As argparse's `add_argument`. The value appears on `self.options`."""
        return self.arg_parser.add_argument(*names, **details)

    def add_file_arg(self, *names: str, **details: Any) -> Action:
        """As `add_passthru_arg`, for the path of a file that tasks open."""
        action = self.add_passthru_arg(*names, **details)
        self._file_arguments.append(action.dest)
        return action

    def pass_arg_through(self, name: str) -> None:
        """Tasks see every option already."""

    def load_args(self, args: Sequence[str]) -> None:
        self.options = self.arg_parser.parse_intermixed_args(args)
        self.options.step_num, launch = self._task or (0, self._launch)
        for name in self._file_arguments:
            if isinstance(given := getattr(self.options, name), list):
                setattr(self.options, name, list(map(launch.file_argument, given)))
            elif given:
                setattr(self.options, name, launch.file_argument(given))

    def _file_paths(self) -> Iterator[str]:
        for name in self._file_arguments:
            given = getattr(self.options, name) or []
            yield from given if isinstance(given, list) else [given]

    # Running

    @classmethod
    def run(cls) -> None:
        """Run the job as the command line says."""
        try:
            cls().execute()
        except MapfoldError as error:
            sys.exit("\n  ".join([f"mapfold: {error}", *getattr(error, "__notes__", ())]))

    def execute(self) -> None:
        self.run_job()

    def run_job(self) -> None:
        from mapfold.languages.mrjob.launching import launch

        launch(self)

    def make_runner(self) -> "Runner":
        from mapfold.languages.mrjob.runner import Runner

        return Runner(self)

    @classmethod
    def set_up_logging(cls, quiet: bool = False, verbose: bool = False, stream: object = None) -> None:
        """Called before the job runs. mapfold itself logs nothing."""

    def parse_output(self, chunks: Iterable[bytes]) -> Iterator[tuple[Any, Any]]:
        """The pairs in a runner's `cat_output()`."""
        read = self.output_protocol().read
        return (read(line.rstrip(b"\r\n")) for line in to_lines(chunks))

    def sandbox(
        self,
        stdin: Iterable[bytes] | None = None,
        stdout: IO[bytes] | None = None,
        stderr: IO[bytes] | None = None,
    ) -> Self:
        """Replace the standard streams, by default with empty `BytesIO`s."""
        given = {"stdin": stdin, "stdout": stdout, "stderr": stderr}
        self._streams = {name: BytesIO() if stream is None else stream for name, stream in given.items()}
        return self

    def _stream(self, name: str) -> IO[bytes]:
        stream = self._streams.get(name, getattr(sys, name))
        return getattr(stream, "buffer", stream)  # type: ignore[no-any-return]

    @property
    def stdin(self) -> IO[bytes]:
        return self._stream("stdin")

    @property
    def stdout(self) -> IO[bytes]:
        return self._stream("stdout")

    @property
    def stderr(self) -> IO[bytes]:
        return self._stream("stderr")
