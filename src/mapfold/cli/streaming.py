"""`mapfold streaming`: Hadoop Streaming's command line."""

import argparse
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any, NoReturn

from mapfold.api.configuration import in_force
from mapfold.cli import flags
from mapfold.cli.main import command_parser
from mapfold.engines.driver import Report, driving
from mapfold.engines.input_checks import holding_still
from mapfold.engines.options import Options
from mapfold.errors import MissingInputError, OutputExistsError, UsageError
from mapfold.languages.programs.hadoop.properties import (
    Properties,
    assignment,
    counters_text,
    read_configuration,
)
from mapfold.languages.programs.hadoop.shipping import shipped
from mapfold.languages.programs.hadoop.splitting import location
from mapfold.languages.programs.hadoop.streaming import StreamingJob, known_class, plan_of
from mapfold.plan.nodes import Node
from mapfold.plan.programs import Splits
from mapfold.plan.walking import nodes_of
from mapfold.storage.commit import PART_NAME, output_folder
from mapfold.storage.formats.compression import SUFFIXES
from mapfold.storage.locations import size_of
from mapfold.storage.paths import File
from mapfold.storage.scratch import scratch_folder
from mapfold.task.sinks import TextSink

# Hadoop's exit statuses.
_OUTPUT_EXISTS, _BAD_INPUT_PATH = 4, 5


def main(arguments: Sequence[str]) -> int:
    options = _parser().parse_args(arguments)
    _refuse_unsupported(options)
    properties = _properties(options)
    options.attempts = options.attempts or properties.attempts
    with flags.settings_of(options), ExitStack() as stack:
        settings = Options(**in_force())
        scratch = stack.enter_context(scratch_folder(settings.scratch))
        job = _job(options, properties, scratch)
        try:
            done = _run(job, settings, options.overwrite, options.lazyOutput)
        except (OutputExistsError, MissingInputError) as error:
            print(f"mapfold: {error}", file=sys.stderr)
            return _OUTPUT_EXISTS if isinstance(error, OutputExistsError) else _BAD_INPUT_PATH
    lines = [] if options.quiet else [done.summary()]
    counters = {name.partition(",")[::2]: count for name, count in done.counters.items()}
    print(*lines, counters_text(counters), sep="\n", file=sys.stderr)
    return 0


def _run(job: StreamingJob, settings: Options, overwrite: bool, is_lazy: bool) -> Report:
    if is_lazy and job.compression:
        raise UsageError("-lazyOutput is not supported with compressed output")
    name = PART_NAME + SUFFIXES.get(job.compression or "", "")
    with output_folder(job.output, overwrite) as output, driving(settings) as driver:
        plan = plan_of(job)
        with holding_still(_files_read(plan)):
            parts = driver.run(plan, TextSink(output.staging, style="raw", compression=job.compression))
        named = {part: name.format(number) for number, part in enumerate(parts)}
        output.publish({part: name for part, name in named.items() if not is_lazy or size_of(part)})
        return driver.report()


def _files_read(plan: Node) -> list[File]:
    files = {split.file for node in nodes_of(plan) if isinstance(node, Splits) for split in node.splits}
    return [File(file.name, file.path, size_of(file.path)) for file in files]


def _properties(options: argparse.Namespace) -> Properties:
    pairs = [pair for path in options.conf for pair in read_configuration(path)]
    pairs += (assignment(text, "-D") for text in options.D + options.jobconf)
    pairs += [("fs.defaultFS", options.fs)] if options.fs else []
    pairs += [("mapreduce.job.reduces", options.numReduceTasks)] if options.numReduceTasks else []
    return Properties.of(pairs)


def _job(options: argparse.Namespace, properties: Properties, scratch: str) -> StreamingJob:
    def listed(lists: list[str]) -> list[str]:
        return [entry for each in lists for entry in each.split(",") if entry]

    return StreamingJob(
        options.input,
        location(options.output),
        properties,
        shipped(options.file + listed(options.files), listed(options.archives), scratch),
        dict(assignment(text, "-cmdenv") for text in options.cmdenv),
        options.mapper,
        options.combiner,
        options.reducer,
        options.partitioner,
        options.inputformat,
    )


def _refuse_unsupported(options: argparse.Namespace) -> None:
    known_class(options.outputformat, "-outputformat", "TextOutputFormat")
    if options.io != "text":
        raise UsageError(f"-io {options.io} is not supported: programs must read and write text")
    if options.inputreader:
        raise UsageError("-inputreader is not supported: records must be lines")


def _parser() -> argparse.ArgumentParser:
    parser = command_parser("streaming")
    parser.allow_abbrev = False
    parser.error = _refuse  # type: ignore[method-assign]

    def add(names: str, value: str, text: str = argparse.SUPPRESS, **details: Any) -> None:
        # Hadoop takes its flags with one dash or two.
        spellings = [dashes + name for name in names.split() for dashes in ("-", "--")]
        shown: dict[str, Any] = {"metavar": value} if value else {"action": "store_true"}
        parser.add_argument(*spellings, help=text, **shown, **details)

    many: dict[str, Any] = {"action": "extend", "nargs": "+", "default": []}
    repeated: dict[str, Any] = {"action": "append", "default": []}
    add("input", "PATH", "files, folders or globs, with commas between them", required=True, **many)
    add("output", "DIR", "a folder that does not exist yet", required=True)
    add("mapper", "COMMAND", "run without a shell")
    add("combiner", "COMMAND", "run over each map task's sorted output")
    add("reducer", "COMMAND", "or NONE, or aggregate")
    add("numReduceTasks", "N", "reducers, and so part files (default: 1)")
    add("partitioner", "CLASS", "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner")
    add("D", "NAME=VALUE", "set a property", **repeated)
    add("conf additionalconfspec", "XML", "set the properties in a file", **repeated)
    add("cmdenv", "NAME=VALUE", "set a variable for the commands", **many)
    add("file", "PATH", "put a file in each task's folder", **many)
    add("files cacheFile", "PATH[#NAME],...", "put files in each task's folder", **many)
    add("archives cacheArchive", "PATH[#NAME],...", "unpack archives there", **many)
    add("inputformat", "CLASS", "TextInputFormat, KeyValueTextInputFormat or NLineInputFormat")
    add("lazyOutput", "", "leave out empty part files")
    add("jobconf", "NAME=VALUE", **many)
    add("fs dfs", "URL")
    add("outputformat", "CLASS", default="TextOutputFormat")
    add("io", "NAME", default="text")
    add("inputreader", "CLASS")
    # These change no result.
    add("jt libjars mapdebug reducedebug tokenCacheFile", "VALUE")
    add("verbose debug background", "")
    parser.add_argument("-help", "-info", action="help", help=argparse.SUPPRESS)
    flags.add_overwrite(parser)
    flags.add_quiet(parser)
    flags.add_settings(parser)
    return parser


def _refuse(message: str) -> NoReturn:
    raise UsageError(f"{message} (see `mapfold streaming -help`)")
