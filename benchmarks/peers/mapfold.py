"""Mapfold through its Python API. It prints the share of records that ran natively."""

import sys
from pathlib import Path

import mapfold
from benchmarks.peers.common import Arguments, load_job


def main(arguments: Arguments) -> None:
    job = mapfold.map_reduce(*load_job(arguments))
    report = job(Path(arguments.input)).save(arguments.output)
    print(report.native_records / report.records)


if __name__ == "__main__":
    main(Arguments(*sys.argv[1:]))
