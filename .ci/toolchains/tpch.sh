# TPC-H's queries and its tables at scale 0.1, and the DuckDB whose answers count.
.venv/bin/pip install -q duckdb
.venv/bin/python -m benchmarks.tpch "$TOOLS/tpch"
export TPCH_DATA="$TOOLS/tpch"
