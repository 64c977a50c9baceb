"""The builder's operations give the elements that real PySpark's do."""

import operator
import random
import shutil
import subprocess
import sys
from ast import literal_eval
from importlib.util import find_spec

import pytest

rng = random.Random(8)
LINES = [" ".join(rng.choices(["a", "bb", "é", "dd", ""], k=rng.randrange(6))) for _ in range(60)]
LEFT = [(rng.randrange(12), rng.randrange(100)) for _ in range(60)]
RIGHT = [(rng.randrange(6, 18), rng.choice("xyz")) for _ in range(20)]


def second(pair):
    return pair[1]


def words(line):
    return line.split(" ")


def doubled(items):
    return (2 * item for item in items)


def add_to_mean(mean, value):
    return mean[0] + value, mean[1] + 1


def merge_means(first, second):
    return first[0] + second[0], first[1] + second[1]


def in_any_order(elements):
    return sorted(elements, key=repr)


def our_answers():
    from mapfold import from_records

    lines, left, right, empty = map(from_records, (LINES, LEFT, RIGHT, []))
    return {
        "chain": list(lines.flat_map(words).filter(bool).map(len).map_partitions(doubled)),
        "map_values and union": list(left.map_values(str).union(right)),
        "word count": list(lines.flat_map(words).map(lambda word: (word, 1)).reduce_by_key(operator.add)),
        "aggregate_by_key": list(left.aggregate_by_key((0, 0), add_to_mean, merge_means)),
        "group_by_key": list(left.group_by_key().map_values(sorted)),
        "count_by_value": dict(lines.count_by_value()),
        "distinct": list(right.distinct()),
        **{how: in_any_order(left.join(right, how)) for how in ("inner", "left", "right", "full")},
        "cogroup": list(left.cogroup(right).map_values(lambda sides: tuple(map(sorted, sides)))),
        "sort_by": list(left.sort_by(lambda pair: pair[::-1], reverse=True)),
        "actions": [left.top(5), left.take(7), left.count(), left.map(second).reduce(max)],
        "extreme samples": [list(left.sample(0)), list(left.sample(1))],
        "empty": [empty.count(), empty.take(1), empty.top(1)],
    }


def spark_answers(spark):
    lines, left, right, empty = (spark.parallelize(each, 2) for each in (LINES, LEFT, RIGHT, []))
    joins = {
        "inner": left.join,
        "left": left.leftOuterJoin,
        "right": left.rightOuterJoin,
        "full": left.fullOuterJoin,
    }
    return {
        "chain": lines.flatMap(words).filter(bool).map(len).mapPartitions(doubled).collect(),
        "map_values and union": left.mapValues(str).union(right).collect(),
        "word count": sorted(
            lines.flatMap(words).map(lambda word: (word, 1)).reduceByKey(operator.add).collect()
        ),
        "aggregate_by_key": sorted(left.aggregateByKey((0, 0), add_to_mean, merge_means).collect()),
        "group_by_key": sorted(left.groupByKey().mapValues(sorted).collect()),
        "count_by_value": dict(lines.countByValue()),
        "distinct": sorted(right.distinct().collect()),
        **{how: in_any_order(join(right, 1).collect()) for how, join in joins.items()},
        "cogroup": sorted(
            left.cogroup(right, 1).mapValues(lambda sides: tuple(map(sorted, sides))).collect()
        ),
        "sort_by": left.sortBy(lambda pair: pair[::-1], ascending=False).collect(),
        "actions": [left.top(5), left.take(7), left.count(), left.map(second).reduce(max)],
        "extreme samples": [left.sample(False, 0.0).collect(), left.sample(False, 1.0).collect()],
        "empty": [empty.count(), empty.take(1), empty.top(1) if not empty.isEmpty() else []],
    }


@pytest.mark.oracle
@pytest.mark.skipif(not (find_spec("pyspark") and shutil.which("java")), reason="needs pyspark and Java")
def test_the_answers_are_pyspark_s(tmp_path):
    # In a process of its own, since its threads would stop later tests from forking.
    spark = subprocess.run(
        [sys.executable, __file__], cwd=tmp_path, capture_output=True, text=True, timeout=300
    )
    assert spark.returncode == 0, spark.stderr
    assert our_answers() == literal_eval(spark.stdout.splitlines()[-1])


if __name__ == "__main__":
    import os

    from pyspark import SparkConf, SparkContext

    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    on_loopback = [("spark.driver.host", "127.0.0.1"), ("spark.driver.bindAddress", "127.0.0.1")]
    settings = SparkConf().setAll(
        [*on_loopback, ("spark.ui.enabled", "false"), ("spark.local.dir", os.getcwd())]
    )
    with SparkContext("local[2]", "oracle", conf=settings) as context:
        print(ascii(spark_answers(context)))
