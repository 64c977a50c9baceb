"""A Dask bag on its default scheduler, one process a core."""

import os
import sys
from functools import partial

import dask.bag

from benchmarks.peers.common import Arguments, load_job, map_partition, merge_and_reduce

LARGEST_BLOCK = 32_000_000


def main(arguments: Arguments) -> None:
    load_job(arguments)  # results pass through this process, which needs the job's classes
    block = min(LARGEST_BLOCK, os.path.getsize(arguments.input) // (os.cpu_count() or 1) + 1)
    text = dask.bag.read_text(arguments.input, blocksize=block, encoding="utf-8")  # type: ignore[no-untyped-call]
    # The shape of `foldby`, which Dask recommends over `groupby`, without its calls for each pair.
    lines = text.reduction(
        partial(map_partition, arguments),
        lambda partitions: list(merge_and_reduce(arguments, partitions)),
        split_every=False,
        out_type=dask.bag.Bag,
    )
    with dask.config.set({"multiprocessing.chunksize": 1}):  # the default hands one worker six blocks
        lines.to_textfiles(os.path.join(arguments.output, "part-*"), encoding="utf-8")


if __name__ == "__main__":
    main(Arguments(*sys.argv[1:]))
