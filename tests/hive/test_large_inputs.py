"""On a large input no group holds its distinct values, and no ranking holds its partition."""

import math

import pytest

from mapfold.api.configuration import override
from mapfold.languages.relational import sizes
from mapfold.languages.relational.lowering import aggregates, windows

pytestmark = pytest.mark.thorough

COUNTS = "count(DISTINCT customer), sum(amount), count(DISTINCT qty, seller), sum(DISTINCT qty), count(*)"


@pytest.mark.parametrize(
    "query",
    [
        "SELECT {} FROM orders",
        "SELECT {} FROM orders WHERE id < 0",
        "SELECT status, if(qty > 2, double('NaN'), -0.0D), {} FROM orders GROUP BY 1, 2",
        "SELECT status, year(placed), GROUPING__ID, {} FROM orders GROUP BY CUBE (status, year(placed))",
        "SELECT status, GROUPING__ID, {} FROM orders GROUP BY status, qty GROUPING SETS (qty, (), status)",
        "SELECT status, {} FROM orders WHERE id < 0 GROUP BY status WITH ROLLUP",
    ],
)
def test_distinct_values_that_are_shuffled_give_the_same_rows(company, monkeypatch, query):
    accumulator = aggregates.Accumulator

    def holding_nothing(aggregations):
        assert not any(each.distinct for each in aggregations)
        return accumulator(aggregations)

    with override(patience=60):
        held = company(query.format(COUNTS))
        monkeypatch.setattr(sizes, "_HELD_AT_EASE", 0)
        monkeypatch.setattr(aggregates, "Accumulator", holding_nothing)
        assert company(query.format(COUNTS)) == held != []


@pytest.mark.parametrize("over", ["ORDER BY qty", "PARTITION BY customer ORDER BY amount DESC"])
def test_rankings_that_are_told_their_partitions_size_give_the_same_rows(company, monkeypatch, over):
    query = f"""SELECT id, ntile(5) OVER w, percent_rank() OVER w, cume_dist() OVER w, lag(id) OVER w
        FROM orders WINDOW w AS ({over})"""
    open_loop = windows._open_loop

    def reaching_little(code, functions):
        assert all(each.reach.ahead < math.inf for each in functions)
        return open_loop(code, functions)

    with override(patience=60):
        held = company(query)
        monkeypatch.setattr(sizes, "_HELD_AT_EASE", 0)
        monkeypatch.setattr(windows, "_open_loop", reaching_little)
        assert company(query) == held != []
