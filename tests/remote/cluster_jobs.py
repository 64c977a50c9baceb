"""Jobs for `cluster/driving.py` to run, between the URLs that the environment names."""

import os

import mapfold


def prepare(folder):
    pass


def spark_listing(root):
    text_file = mapfold.read_text(f"{root}/in")
    counts = (
        text_file.flat_map(lambda line: line.split(" "))
        .map(lambda word: (word, 1))
        .reduce_by_key(lambda a, b: a + b)
    )
    report = counts.save(f"{root}/out")
    return report.records, report.native_records


def through_parquet(root):
    mapfold.read_text(f"{root}/in").map(lambda line: {"line": line}).save(f"{root}/rows", format="parquet")
    return list(mapfold.read_parquet(f"{root}/rows").map(lambda row: row["line"]))


JOBS = {
    **{root: lambda root=root: spark_listing(root) for root in os.environ["ROOTS"].split()},
    "parquet": lambda: through_parquet(os.environ["ROOTS"].split()[0]),
}
