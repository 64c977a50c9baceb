"""Pipelines through the builder. Run as: python builder.py NAME INPUT OUTPUT [MEMORY]"""

import sys

import mapfold


def word_count(path):
    words = mapfold.read_text(path).flat_map(lambda line: line.split())
    return words.map(lambda word: (word, 1)).reduce_by_key(lambda a, b: a + b)


def sort(path):
    return mapfold.read_text(path).sort_by(lambda line: line)


def distinct(path):
    return mapfold.read_text(path).distinct()


def join(path, column, side, order="input"):
    orders = mapfold.read_text(path).map(lambda line: (line.split(",")[column], line))
    others = mapfold.read_text(f"{path}.{side}").map(lambda line: line.split(",", 1))
    return orders.join(others, order=order).map(lambda pair: f"{pair[1][0]},{pair[1][1]}")


PIPELINES = {
    "word_count": word_count,
    "sort": sort,
    "distinct": distinct,
    "join_customers": lambda path: join(path, 2, "customers"),
    "join_returns": lambda path: join(path, 0, "returns"),
    "join_returns_by_key": lambda path: join(path, 0, "returns", order="key"),
    "join_shipments": lambda path: join(path, 0, "shipments"),
}

if __name__ == "__main__":
    name, source, output, *memory = sys.argv[1:]
    with mapfold.settings(memory=memory[0] if memory else None):
        report = PIPELINES[name](source).save(output)
    print(report.native_records / report.records)
