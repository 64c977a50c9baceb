"""Word count on running Dask and Spark clusters, beside their own jobs, and planning a very large job."""

import json
import operator
import os
import resource
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mapfold
from benchmarks.clusters import HERE, dask_cluster, spark_cluster, spark_session
from benchmarks.compare import read_lines
from benchmarks.inputs import cached_input
from benchmarks.jobs.word_count import mapper, reducer
from benchmarks.processes import Command
from benchmarks.tables import markdown_table
from mapfold.api.configuration import override

SIZE = 10**9
CORES = os.cpu_count() or 1
SPLITS = 100_000
SPLIT_SIZE = 1000
LARGEST_BLOCK = 64_000_000
# A JVM compiles what it runs often, and a cluster that is in use has done so.
WARM_UP_LAPS = 3


def with_mapfold(engine: object, source: Path, output: Path) -> None:
    with mapfold.settings(engine=engine, native=True):
        report = mapfold.map_reduce(mapper, reducer)(source).save(output)
    assert report.native_records == report.records


def with_rdds(session: Any, source: Path, output: Path) -> None:
    words = session.sparkContext.textFile(str(source)).flatMap(str.split)
    counts = words.map(lambda word: (word, 1)).reduceByKey(operator.add)
    counts.map(lambda pair: f"{pair[0]}\t{pair[1]}").saveAsTextFile(str(output))


def with_a_bag(client: Any, source: Path, output: Path) -> None:
    import dask.bag

    block = min(LARGEST_BLOCK, source.stat().st_size // CORES + 1)
    lines = dask.bag.read_text(source, blocksize=block, encoding="utf-8")  # type: ignore[no-untyped-call]
    counts = lines.map(str.split).flatten().frequencies()
    counts.map(lambda pair: f"{pair[0]}\t{pair[1]}").to_textfiles(str(output / "part-*"), encoding="utf-8")


@contextmanager
def session_on(name: str, url: str) -> Iterator[Any]:
    if name == "Spark":
        with spark_session(url, CORES) as session:
            yield session
    else:
        from distributed import Client

        with Client(url) as client:  # type: ignore[no-untyped-call]
            yield client


def seconds(job: Callable[[Path, Path], None], source: Path, output: Path) -> float:
    shutil.rmtree(output, ignore_errors=True)
    started = time.perf_counter()
    job(source, output)
    return time.perf_counter() - started


def report(data: Path, size: int, repeat: int) -> tuple[str, bool]:
    source = cached_input(data, "words", size)
    races, plans, all_agree = [], [], True
    with TemporaryDirectory(dir=data, prefix="output-") as temporary:
        folder = Path(temporary).resolve()
        # Before any client's threads exist, so that the local engine forks, as it would for a user.
        local = min(
            seconds(partial(with_mapfold, "local"), source, folder / "local") for _ in range(1 + repeat)
        )
        expected = read_lines(folder / "local")
        splits = many_files(folder / "splits")
        for name, cluster, peer, its_job in (
            ("Dask", dask_cluster, "Dask bag", with_a_bag),
            ("Spark", spark_cluster, "PySpark RDD", with_rdds),
        ):
            with cluster(folder / name, [HERE] * CORES) as url:
                with session_on(name, url) as session:
                    job = partial(with_mapfold, session)
                    laps = [seconds(job, source, folder / "ours") for _ in range(WARM_UP_LAPS + repeat)]
                    theirs = seconds(partial(its_job, session), source, folder / "theirs")
                planning = Command(["benchmarks.cluster", name, url, splits], folder / "nothing")
                plans.append([name, *json.loads(planning.run()[1])])
            agrees = read_lines(folder / "ours") == expected == read_lines(folder / "theirs")
            all_agree &= agrees
            ours = min(laps[WARM_UP_LAPS:])
            times = [f"{laps[0]:.2f} s", f"{ours:.2f} s", f"{ours / local:.2f}x", f"{peer}, {theirs:.1f} s"]
            races.append([name, *times, f"{theirs / ours:.1f}x", "yes" if agrees else "**no**"])
    heading = [
        "Cluster",
        "First job",
        "Later jobs",
        f"Time against local ({local:.2f} s)",
        "Peer",
        "Speed-up",
    ]
    tables = [
        markdown_table([*heading, "Same answer"], races),
        markdown_table([f"Planning {SPLITS:,} splits", "Time", "Driver's peak", "Spark's JVM"], plans),
    ]
    return "\n\n".join(tables), all_agree


def many_files(folder: Path) -> Path:
    folder.mkdir()
    for number in range(SPLITS):
        (folder / f"{number:06}").write_bytes(b"one word\n".rjust(SPLIT_SIZE))
    return folder


class Planned(Exception):
    pass


def plan(name: str, url: str, splits: str) -> list[str]:
    """From a folder of files, each one task's input, until the cluster has been given its tasks."""
    import psutil  # type: ignore[import-untyped, unused-ignore]

    looks = []

    def stop_once_started(stages: object) -> None:
        looks.append(time.perf_counter())
        if len(looks) == 2:  # The first is as the stage begins, and the second as the driver first waits.
            raise Planned

    with session_on(name, url) as session, mapfold.settings(engine=session), suppress(Planned):
        started = time.perf_counter()
        try:
            with override(split_size=SPLIT_SIZE), mapfold.observing(stop_once_started):
                list(mapfold.map_reduce(mapper, reducer)(splits))
        finally:
            jvm = sum(child.memory_info().rss for child in psutil.Process().children(recursive=True))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return [f"{looks[1] - started:.1f} s", f"{peak / 1e6:.0f} MB", f"{jvm / 1e6:.0f} MB" if jvm else "-"]


if __name__ == "__main__":
    print(json.dumps(plan(*sys.argv[1:])))
