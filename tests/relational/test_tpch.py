"""All 22 TPC-H queries against DuckDB, at scale 0.1."""

import os
from pathlib import Path

import pytest

from benchmarks import tpch
from mapfold.cli import hive
from mapfold.engines.driver import Driver

pytestmark = pytest.mark.oracle


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    if "TPCH_DATA" not in os.environ:
        pytest.skip("TPCH_DATA does not name a folder that `python -m benchmarks.tpch` has prepared")
    duckdb = pytest.importorskip("duckdb")
    data, warehouse = Path(os.environ["TPCH_DATA"]).resolve(), str(tmp_path_factory.mktemp("warehouse"))
    folder = tpch.generated(data, tpch.TESTED_SCALE)
    hive.main(["--warehouse", warehouse, "-e", tpch.hive_tables(folder)])
    queries = {number: tpch.query(data, number) for number in tpch.NUMBERS}
    # Its threads must be gone before the workers are forked.
    with duckdb.connect(config={"threads": 1}) as peer:
        peer.execute(tpch.duckdb_views(folder))
        return warehouse, {number: (text, peer.execute(text).fetchall()) for number, text in queries.items()}


@pytest.mark.parametrize("number", tpch.NUMBERS)
def test_a_query_gives_duckdbs_answer_natively(tables, number, capfd, monkeypatch):
    warehouse, (text, rows) = tables[0], tables[1][number]
    reports, report = [], Driver.report
    monkeypatch.setattr(Driver, "report", lambda self: reports.append(report(self)) or reports[-1])
    assert hive.main(["--warehouse", warehouse, "-e", text]) == 0
    assert rows
    assert tpch.agree("".join("\t".join(map(str, row)) + "\n" for row in rows), capfd.readouterr().out)
    # Only the small tables may be read in the calling process.
    assert reports[-1].native_records >= max(80_000, reports[-1].records - 50_000)
