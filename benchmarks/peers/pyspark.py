"""PySpark RDDs on every local core, listening on loopback only."""

import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from pyspark import SparkConf, SparkContext

from benchmarks.peers.common import Arguments, map_partition, reduce_to_lines

SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.memory": "4g",
    "spark.python.worker.memory": "4g",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}


def merge_in_order(
    pieces: Iterable[tuple[Any, tuple[int, list[Any]]]],
) -> Iterator[tuple[Any, Iterable[Any]]]:
    """Group in memory, which is faster than `groupByKey`."""
    groups = defaultdict(list)
    for key, piece in pieces:
        groups[key].append(piece)
    for key, numbered in groups.items():
        yield key, chain.from_iterable(values for _, values in sorted(numbered))


def main(arguments: Arguments) -> None:
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    # A reducing worker unpickles the job's classes before it loads the job.
    job_folder = os.path.dirname(arguments.job_file)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [job_folder, os.environ.get("PYTHONPATH")]))
    with SparkContext("local[*]", "benchmark", conf=SparkConf().setAll(list(SETTINGS.items()))) as spark:
        (
            spark.textFile(arguments.input)
            # Spark does not keep values in order, so each list carries its partition's number.
            .mapPartitionsWithIndex(
                lambda number, lines: (
                    (key, (number, values)) for key, values in map_partition(arguments, lines).items()
                )
            )
            .partitionBy(spark.defaultParallelism)
            .mapPartitions(lambda pieces: reduce_to_lines(arguments, merge_in_order(pieces)))
            .saveAsTextFile(arguments.output)
        )


if __name__ == "__main__":
    main(Arguments(*sys.argv[1:]))
