"""`mapfold pig`, which takes Pig's own flags."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from mapfold.cli.flags import add_overwrite, add_settings, settings_of
from mapfold.cli.main import command_parser
from mapfold.cli.printing import ReaderLeft, write_out
from mapfold.errors import UsageError
from mapfold.languages.pig import parameters
from mapfold.languages.pig.commands import Quit
from mapfold.languages.pig.session import Session
from mapfold.languages.pig.statements import is_complete
from mapfold.languages.pig.storage import storing
from mapfold.languages.pig.terms import Table
from mapfold.languages.scripts import Source, read_source

_MODES = ("local", "mapreduce", "mr", "tez", "tez_local", "spark", "spark_local")


def main(arguments: list[str]) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    path = options.script or options.file
    if sum(each is not None for each in (options.script, options.file, options.execute)) > 1:
        parser.error("give one script, or -e")
    given = parameters.given(options.param, options.param_file)
    if options.dryrun:
        return _write_substituted(path, given)
    session = Session(given, dump=_dump, overwrites=options.overwrite, only_checks=options.check)
    _set_properties(session, options)
    with settings_of(options), suppress(Quit):
        if path is None and options.execute is None:
            from mapfold.cli.prompt import interact

            return interact(
                "pig", ("grunt> ", ">> "), is_complete, lambda text: session.run(Source(text, "<input>"))
            )
        session.run(Source(" ".join(options.execute), "-e") if path is None else read_source(path))
    if options.check:
        print(f"{path or '-e'} syntax OK", file=sys.stderr)
    return 0


def _dump(table: Table) -> None:
    """If the reader leaves, as `head` does, the script's later STOREs still run."""
    with suppress(ReaderLeft):
        storing.dump(table, write_out)


def _write_substituted(path: str | None, given: dict[str, str]) -> int:
    if path is None:
        raise UsageError("-dryrun needs a script")
    text = parameters.substituted(read_source(path), given).text
    with open(f"{path}.substituted", "w", encoding="utf-8") as file:
        file.write(text)
    print(f"wrote {file.name}", file=sys.stderr)
    return 0


def _set_properties(session: Session, options: Namespace) -> None:
    lines = [line.strip() for path in options.propertyFile for line in read_source(path).text.splitlines()]
    decoding = f"mapfold.encoding={options.encoding}", f"mapfold.errors={options.errors}"
    for line in [*decoding, *lines, *options.D]:
        name, _, value = line.partition("=")
        session.commands.set_property(name.strip(), value.strip())


def _parser() -> ArgumentParser:
    parser = command_parser("pig")
    add = parser.add_argument
    add("script", nargs="?", metavar="SCRIPT", help="without one, statements come from a prompt or a pipe")
    add("-f", "-file", dest="file", metavar="SCRIPT", help="the same")
    add("-e", "-execute", dest="execute", nargs="+", metavar="TEXT", help="statements to run")
    add(
        "-p",
        "-param",
        "--param",
        dest="param",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a parameter",
    )
    add(
        "-m",
        "-param_file",
        dest="param_file",
        action="append",
        default=[],
        metavar="FILE",
        help="one on each line",
    )
    add("-D", action="append", default=[], metavar="NAME=VALUE", help="a property, as SET gives")
    add(
        "-P",
        "-propertyFile",
        dest="propertyFile",
        action="append",
        default=[],
        metavar="FILE",
        help="properties",
    )
    add("-c", "-check", dest="check", action="store_true", help="check the script, and run nothing")
    add("-r", "-dryrun", dest="dryrun", action="store_true", help="only write SCRIPT.substituted")
    add("--encoding", default="utf-8", metavar="NAME", help="of the files that LOAD reads (default: utf-8)")
    add("--errors", default="strict", metavar="HANDLER", help="as in Python's open, such as replace")
    add_overwrite(parser)
    add = parser.add_argument_group("accepted from Pig's command line, to no effect").add_argument
    add("-x", "-exectype", choices=_MODES, type=str.lower, metavar="MODE")
    for flags in ("-4", "-log4jconf"), ("-d", "-debug"), ("-l", "-logfile"), ("-t", "-optimizer_off"):
        add(*flags, metavar="X")
    for flags in (
        ("-b", "-brief"),
        ("-F", "-stop_on_failure"),
        ("-M", "-no_multiquery"),
        ("-N", "-no_fetch"),
        ("-v", "-verbose"),
        ("-w", "-warning"),
    ):
        add(*flags, action="store_true")
    add_settings(parser)
    return parser
