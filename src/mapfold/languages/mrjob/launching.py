"""Running a job from its command line."""

import os
import sys
from collections.abc import Iterable
from contextlib import nullcontext

from mapfold.api.debugging import debugging
from mapfold.languages.mrjob.job import MRJob


def launch(job: MRJob) -> None:
    options = job.options
    job.set_up_logging(quiet=options.quiet, verbose=options.verbose, stream=sys.stderr)
    with debugging() if options.mapfold_debug else nullcontext(), job.make_runner() as runner:
        if options.mapfold_explain:
            job.stdout.write(f"{runner.explain()}\n".encode())
            return
        runner.run()
        if options.mapfold_top is not None:
            from mapfold.api.charts import print_top

            print_top(job.parse_output(runner.cat_output()), options.mapfold_top)
        elif options.cat_output or (options.cat_output is None and not options.output_dir):
            _print(job, runner.cat_output())
        if not options.quiet and runner.report:
            job.stderr.write(f"{runner.report.summary()}\n".encode(errors="replace"))
            for step, groups in enumerate(runner.counters(), 1):
                for group, counters in groups.items():
                    for name, count in counters.items():
                        job.stderr.write(f"step {step}, {group}, {name}: {count}\n".encode(errors="replace"))
            job.stderr.flush()


def _print(job: MRJob, chunks: Iterable[bytes]) -> None:
    try:
        sys.stdout.flush()
        job.stdout.writelines(chunks)
        job.stdout.flush()
    except BrokenPipeError:
        # As with `| head`. Python would otherwise complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), job.stdout.fileno())
