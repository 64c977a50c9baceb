"""Writing a plan's result as files."""

import os
from collections.abc import Callable

from mapfold.engines.driver import Report, driving
from mapfold.engines.options import Options
from mapfold.plan.nodes import Node
from mapfold.plan.stages import final_stage
from mapfold.storage.commit import commit, staging_folder
from mapfold.task.sinks import TextSink


def save(plan: Node, options: Options, folder: str | os.PathLike[str]) -> Report:
    output = os.fspath(folder)
    with staging_folder(output) as staging, driving(options) as driver:
        commit(staging, driver.run(final_stage(plan), TextSink(staging)), output)
        return driver.report()


def write_lines(plan: Node, options: Options, write: Callable[[bytes], object]) -> Report:
    """Run the job, and then pass to `write` the lines that `save` would write."""
    with driving(options) as driver:
        for part in driver.run(final_stage(plan), TextSink(driver.scratch)):
            with open(part, "rb") as file:
                while data := file.read(1 << 20):
                    write(data)
        return driver.report()
