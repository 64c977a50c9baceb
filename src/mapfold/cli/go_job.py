"""`mapfold run JOB.go`."""

from argparse import ArgumentParser, Namespace

from mapfold.api.dataset import explanation
from mapfold.cli import flags, formats
from mapfold.cli.printing import print_result, summarise
from mapfold.errors import UsageError
from mapfold.languages.programs.go import GoJob
from mapfold.storage.paths import STANDARD_INPUT


def run(options: Namespace) -> None:
    _refuse_formats(options)
    inputs = options.inputs or [STANDARD_INPUT]
    given = {name: value for name in ("reducers", "timeout") if (value := getattr(options, name)) is not None}
    with flags.settings_of(options):
        job = GoJob(options.job, **given)
        if options.explain:
            print(explanation(job(*inputs)))
        elif options.output is not None:
            summarise(job.save(options.output, *inputs, overwrite=options.overwrite), options.quiet)
        else:
            summarise(print_result(job(*inputs)), options.quiet)


def _refuse_formats(options: Namespace) -> None:
    """`Map` gets each file's bytes, and the output is the course's."""
    parser = ArgumentParser()
    formats.add_flags(parser)
    for name, default in {**vars(parser.parse_args([])), "top": None}.items():
        if getattr(options, name) != default:
            raise UsageError(f"--{name.replace('_', '-')} is only for Python jobs")
