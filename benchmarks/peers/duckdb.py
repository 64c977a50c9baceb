"""The headline jobs in DuckDB, each in the fastest of several wordings."""

import sys

import duckdb

from benchmarks.peers.common import Arguments, part_file

UNQUOTED = "header = false, auto_detect = false, quote = '', escape = ''"
LINES = f"read_csv($input, columns = {{line: 'VARCHAR'}}, delim = '\x01', {UNQUOTED})"
ORDERS = f"""read_csv($input, {UNQUOTED}, columns = {{id: 'BIGINT', day: 'VARCHAR', customer: 'VARCHAR',
    product: 'VARCHAR', quantity: 'BIGINT', price: 'DOUBLE'}})"""
REVIEWS = "read_ndjson($input, columns = {user: 'STRUCT(country VARCHAR)', stars: 'BIGINT'})"
SERVED = r'^[^ ]+ [^ ]+ [^ ]+ \[[^\]]+\] "[^ ]+ [^ ]+ [^"]*" 200 [0-9]+'

QUERIES = {
    "word_count": f"""
        SELECT word, count(*) FROM (SELECT unnest(string_split(line, ' ')) AS word FROM {LINES})
        GROUP BY word""",
    # Matching and then splitting is faster than capturing groups.
    "log_bytes": f"""
        SELECT fields[7], sum(fields[10]::BIGINT)
        FROM (SELECT string_split(line, ' ') AS fields FROM {LINES} WHERE regexp_matches(line, '{SERVED}'))
        GROUP BY 1""",
    "int_sum": f"SELECT customer, sum(quantity) FROM {ORDERS} GROUP BY customer",
    "float_sum": f"SELECT customer, sum(price) FROM {ORDERS} GROUP BY customer",
    "last_value": f"SELECT customer, last(product) FROM {ORDERS} GROUP BY customer",
    "json_sum": f'SELECT "user".country, sum(stars) FROM {REVIEWS} GROUP BY 1',
}
# `last` follows input order only on one thread, which still beats numbering the rows on two.
SETUP = {"last_value": "SET threads = 1"}


def main(arguments: Arguments) -> None:
    connection = duckdb.connect()
    connection.execute(SETUP.get(arguments.job, "SET preserve_insertion_order = false"))
    connection.execute(
        f"COPY ({QUERIES[arguments.job]}) TO $output (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '')",
        {"input": arguments.input, "output": part_file(arguments)},
    )


if __name__ == "__main__":
    main(Arguments(*sys.argv[1:]))
