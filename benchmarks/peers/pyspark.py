"""PySpark RDDs on every local core, listening on loopback only."""

import os
import sys
from collections.abc import Iterable

from pyspark import SparkConf, SparkContext
from pyspark.core.rdd import portable_hash

from benchmarks.peers.common import Arguments, Groups, map_partition, merge_and_reduce

SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.memory": "4g",
    "spark.python.worker.memory": "4g",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}


Piece = tuple[int, tuple[int, Groups]]  # the reducer's number, then the mapper's and its groups


def split_groups(groups: Groups, mapper: int, reducers: int) -> list[Piece]:
    """One piece for each reducer, because PySpark's shuffle charges by the record."""
    shares: list[Groups] = [{} for _ in range(reducers)]
    for key, values in groups.items():
        shares[portable_hash(key) % reducers][key] = values
    return [(reducer, (mapper, share)) for reducer, share in enumerate(shares)]


def in_input_order(pieces: Iterable[Piece]) -> list[Groups]:
    return [groups for _reducer, (_mapper, groups) in sorted(pieces)]


def main(arguments: Arguments) -> None:
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    # A reducing worker unpickles the job's classes before it loads the job.
    job_folder = os.path.dirname(arguments.job_file)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [job_folder, os.environ.get("PYTHONPATH")]))
    with SparkContext("local[*]", "benchmark", conf=SparkConf().setAll(list(SETTINGS.items()))) as spark:
        reducers = spark.defaultParallelism
        (
            spark.textFile(arguments.input)
            .mapPartitionsWithIndex(
                lambda n, lines: split_groups(map_partition(arguments, lines), n, reducers)
            )
            .partitionBy(reducers)
            .mapPartitions(lambda pieces: merge_and_reduce(arguments, in_input_order(pieces)))
            .glom()
            .filter(bool)
            .map("\n".join)  # each record handed to the JVM has a price too
            .saveAsTextFile(arguments.output)
        )


if __name__ == "__main__":
    main(Arguments(*sys.argv[1:]))
