"""A Dask bag on its default scheduler, one process a core."""

import os
import sys
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import Any

import dask.bag

from benchmarks.peers.common import Arguments, load_job, map_partition, reduce_to_lines

LARGEST_BLOCK = 32_000_000


def merge_and_reduce(arguments: Arguments, partitions: Iterable[dict[Any, list[Any]]]) -> list[str]:
    groups = defaultdict(list)
    for partition in partitions:
        for key, values in partition.items():
            groups[key] += values
    return list(reduce_to_lines(arguments, groups.items()))


def main(arguments: Arguments) -> None:
    load_job(arguments)  # results pass through this process, which needs the job's classes
    block = min(LARGEST_BLOCK, os.path.getsize(arguments.input) // (os.cpu_count() or 1) + 1)
    # The shape of `foldby`, which Dask recommends over `groupby`, without its calls for each pair.
    lines = dask.bag.read_text(arguments.input, blocksize=block, encoding="utf-8").reduction(
        partial(map_partition, arguments),
        partial(merge_and_reduce, arguments),
        split_every=False,
        out_type=dask.bag.Bag,
    )
    with dask.config.set({"multiprocessing.chunksize": 1}):  # the default hands one worker six blocks
        lines.to_textfiles(os.path.join(arguments.output, "part-*"), encoding="utf-8")


if __name__ == "__main__":
    main(Arguments(*sys.argv[1:]))
