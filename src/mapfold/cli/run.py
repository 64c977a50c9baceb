"""`mapfold run`."""

import os
import sys
from argparse import ArgumentParser, Namespace
from types import ModuleType
from typing import Any

from mapfold.api.dataset import Dataset, explanation
from mapfold.api.job import Job, map_reduce
from mapfold.cli import flags, formats, mrjob_script
from mapfold.cli.main import command_parser
from mapfold.cli.printing import print_result
from mapfold.engines.driver import Report, driving
from mapfold.errors import MissingInputError, UsageError
from mapfold.storage.paths import STANDARD_INPUT
from mapfold.task.sinks import RecordSink


def main(arguments: list[str]) -> None:
    # An mrjob script has options of its own, so it parses its command line itself.
    if script := mrjob_script.split_arguments(arguments):
        mrjob_script.run_script(*script)
    else:
        run(_parser().parse_intermixed_args(arguments))


def _parser() -> ArgumentParser:
    parser = command_parser("run")
    add = parser.add_argument
    add("job", metavar="JOB", help="a .py file with a mapper or an MRJob, or a .go file with Map and Reduce")
    add(
        "inputs",
        metavar="INPUT",
        nargs="*",
        default=[],
        help="a file, folder or glob; - or none is standard input",
    )
    target = parser.add_mutually_exclusive_group().add_argument
    target("-o", "--output", metavar="DIR", help="a new folder for the result (default: standard output)")
    target("--top", type=int, metavar="N", help="chart the N pairs with the largest values")
    add("--explain", action="store_true", help="show how the job would run, instead of running it")
    add("--reducers", type=int, metavar="N", help="partitions of a Go job (default: 10)")
    flags.add_settings(parser)
    formats.add_flags(parser)
    return parser


def run(options: Namespace) -> None:
    if options.job.endswith(".go"):
        from mapfold.cli import go_job

        go_job.run(options)
        return
    if options.reducers is not None:
        raise UsageError("--reducers is only for Go jobs")
    with flags.settings_of(options):
        records = formats.input_of(options, options.inputs or [STANDARD_INPUT])
        result, formatting = load_job(options.job)(records), formats.formatting_of(options)
        if options.input_format == "parquet":
            # pyarrow imports NumPy, whose idle threads would stop this process from forking its workers.
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        if options.explain:
            print(explanation(result))
            return
        if options.output is not None:
            report: Report | None = result.save(options.output, **formatting)
        elif options.top is not None:
            report = _chart(result, options.top)
        else:
            report = print_result(result, **formatting)
    for name, count in report.counters.items() if report else ():
        print(f"{name}: {count}", file=sys.stderr)


def load_job(path: str) -> Job:
    """Run a job file as Python would run a script, but under a name that keeps its `__main__` block idle."""
    if not os.path.isfile(path):
        raise MissingInputError(f"no such job file: {path!r}")
    if not path.endswith(".py"):
        raise UsageError(
            f"the job must be a .py file or a .go file, and comes before the inputs: got {path!r}"
        )
    module = sys.modules["__job__"] = ModuleType("__job__")
    module.__file__ = os.path.abspath(path)
    sys.path.insert(0, os.path.dirname(module.__file__))
    with open(path, "rb") as file:
        source = file.read()
    names = vars(module)
    exec(compile(source, module.__file__, "exec"), names)
    if "mapper" not in names:
        raise UsageError(f"{path} must define a function mapper(key, line)")
    return map_reduce(names["mapper"], names.get("reducer"), combiner=names.get("combiner"))


def _chart(result: Dataset[Any], count: int) -> Report:
    from mapfold.api.charts import print_top

    if count < 1:
        raise UsageError(f"--top must be at least 1, not {count}")
    with driving(result._options()) as driver:
        pages = driver.run(result._plan, RecordSink(driver.scratch))
        print_top((pair for page in pages for pair in page.load()), count)
        return driver.report()
