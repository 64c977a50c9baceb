"""A job whose workers keep dying, and whose output is the same all the same.

python examples/crashing.py BOOKS OUTPUT 0.33
"""

import os
import random
import sys
import time

import mapfold


def maybe_crash():
    draw = random.random()
    if draw < CHANCE:
        os._exit(1)
    if draw < 2 * CHANCE:
        time.sleep(random.random())


def mapper(path, text):
    maybe_crash()
    yield "books", os.path.basename(path)
    yield "lines", text.count("\n")
    yield "words", len(text.split())


def reducer(key, values):
    maybe_crash()
    yield key, sorted(values)


if __name__ == "__main__":
    books, output, CHANCE = sys.argv[1], sys.argv[2], float(sys.argv[3])
    with mapfold.settings(attempts=20):
        report = mapfold.map_reduce(mapper, reducer)(mapfold.read_text(books, whole_files=True)).save(output)
    print(f"{report.retries} retries")
