"""Queries that Hive refuses, and whose meaning is plain in standard SQL. SQLite gives the answers."""

import sqlite3
from contextlib import closing

import pytest

TABLES = {"emp": "id, name, dept_id, manager", "dept": "id, name, city", "orders": "id, qty, status, seller"}
QUERIES = [
    "SELECT dept_id, count(*) FROM emp GROUP BY 1",
    "SELECT id % 3 AS k, count(*) FROM emp GROUP BY k",
    "SELECT status, count(*) FILTER (WHERE qty > 2) FROM orders GROUP BY status",
    """SELECT id, city, n FROM dept LEFT JOIN (SELECT dept_id AS id, count(*) n FROM emp GROUP BY 1) m
    USING (id)""",
    "SELECT d.id, o.id FROM dept d LEFT JOIN (emp e JOIN orders o ON o.seller = e.id) ON e.dept_id = d.id",
    "SELECT dept_id FROM emp GROUP BY dept_id HAVING max(id) IN (SELECT seller FROM orders)",
    "SELECT dept_id, (SELECT city FROM dept d WHERE d.id = dept_id) FROM emp GROUP BY dept_id",
    """SELECT id FROM dept d WHERE EXISTS (SELECT 1 FROM emp WHERE dept_id = d.id AND id IN (SELECT
    seller FROM orders))""",
    "SELECT id FROM dept d WHERE EXISTS (SELECT count(*) FROM emp WHERE dept_id = d.id)",
    "SELECT id FROM dept d WHERE 0 IN (SELECT count(*) FROM emp WHERE dept_id = d.id)",
    """SELECT id FROM dept d WHERE EXISTS (SELECT 1 FROM emp WHERE dept_id = d.id GROUP BY manager
    HAVING count(*) > 0)""",
    """SELECT id, (SELECT e.id + count(*) FROM emp x WHERE x.manager = e.id OR x.dept_id < e.dept_id)
    FROM emp e""",
    "SELECT id, (SELECT max(qty) FROM orders WHERE seller = e.id HAVING count(*) > 2) FROM emp e",
    "SELECT id FROM emp WHERE (dept_id, manager) NOT IN (SELECT dept_id, id FROM emp)",
    "SELECT id FROM emp e WHERE manager NOT IN (SELECT seller FROM orders WHERE qty = e.id)",
    "SELECT e.id FROM emp e JOIN dept d ON d.id = e.dept_id AND e.id IN (SELECT seller FROM orders)",
    """SELECT id, (SELECT sum(o.qty) FROM orders o JOIN emp e ON e.id = o.seller AND e.dept_id = d.id)
    FROM dept d""",
]


def test_answers_are_sqlites(company):
    with closing(sqlite3.connect(":memory:")) as database:
        for table, columns in TABLES.items():
            rows = [line.split("\t") for line in company(f"SELECT {columns} FROM {table}")]
            held = [
                [None if cell == "NULL" else int(cell) if cell.isdigit() else cell for cell in row]
                for row in rows
            ]
            database.execute(f"CREATE TABLE {table} ({columns})")
            database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(held[0]))})", held)
        for query in QUERIES:
            rows = (
                "\t".join("NULL" if cell is None else str(cell) for cell in row)
                for row in database.execute(query)
            )
            assert sorted(company(query)) == sorted(rows), query


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT e.id FROM emp e LEFT ANTI JOIN dept d ON d.id = e.dept_id", ["6", "10"]),
        ("SELECT id FROM dept FULL JOIN (SELECT 50 AS id) m USING (id) WHERE id > 30", ["40", "50"]),
        (
            "SELECT d.id FROM people LATERAL VIEW explode(nums) t AS n JOIN dept d ON d.id = n * 20",
            ["20", "40"],
        ),
        (
            "SELECT s, default.dept.city FROM (VALUES (10, 'a')) AS t (n, s) JOIN default.dept ON id = n",
            ["a\tOslo"],
        ),
        (
            "SELECT substring('abcdef' FROM 2 FOR 3), DATE '2020-01-01' - INTERVAL '1' DAY (3)",
            ["bcd\t2019-12-31 00:00:00"],
        ),
        (
            "SELECT city, count(*) FROM dept WHERE id < 20 GROUP BY GROUPING SETS (city, ())",
            ["Oslo\t1", "NULL\t1"],
        ),
    ],
)
def test_other_standard_forms(company, query, expected):
    assert sorted(company(query)) == sorted(expected)
