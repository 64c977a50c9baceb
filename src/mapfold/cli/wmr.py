"""`mapfold wmr`."""

from argparse import ArgumentParser

from mapfold.api.dataset import explanation
from mapfold.api.reading import read_text
from mapfold.cli import flags
from mapfold.cli.main import command_parser
from mapfold.cli.printing import print_result, summarise
from mapfold.errors import UsageError
from mapfold.languages.programs.sources import DEFAULT_TIMEOUT
from mapfold.languages.programs.wmr import SORTS, WmrJob
from mapfold.storage.paths import STANDARD_INPUT


def main(arguments: list[str]) -> None:
    options = _parser().parse_intermixed_args(arguments)
    if options.overwrite and options.output is None:
        raise UsageError("--overwrite needs an output folder (-o)")
    with flags.settings_of(options):
        lines = read_text(
            options.inputs or [STANDARD_INPUT], encoding=options.encoding, errors=options.errors
        )
        job = WmrJob(
            options.mapper,
            options.reducer,
            sort=options.sort,
            one_reducer=options.one_reducer,
            timeout=options.timeout,
        )
        if options.explain:
            print(explanation(job.lines(lines)))
        elif options.output is not None:
            summarise(job.save(options.output, lines, overwrite=options.overwrite), options.quiet)
        else:
            summarise(print_result(job.lines(lines), format="raw"), options.quiet)


def _parser() -> ArgumentParser:
    parser = command_parser("wmr")
    add = parser.add_argument
    add("mapper", metavar="MAPPER", help="a .py, .scm, .cpp, .c or .java file")
    add("reducer", metavar="REDUCER", help="another, in any of those languages")
    flags.add_inputs(parser)
    add("-o", "--output", metavar="DIR", help="a new folder for the result (default: standard output)")
    flags.add_overwrite(parser)
    add("--encoding", metavar="NAME", default="utf-8", help="of the input, as in Python's open")
    add("--errors", metavar="HANDLER", default="strict", help="as in Python's open, such as replace")
    add("--sort", type=str.lower, choices=SORTS, default=SORTS[0], help="the order of keys")
    add("--one-reducer", action="store_true", help="give every key to one instance of the reducer")
    add("--timeout", type=float, default=DEFAULT_TIMEOUT, metavar="SECONDS", help="for a program that hangs")
    add("--explain", action="store_true", help="show how the job would run, instead of running it")
    flags.add_quiet(parser)
    flags.add_settings(parser)
    return parser
