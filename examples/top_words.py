"""One job reads another's output: python examples/top_words.py README.md docs"""

import heapq
import re
import sys

import mapfold


def words(path, line):
    for word in re.findall(r"[a-z]+", line.lower()):
        yield word, 1


def total(word, counts):
    yield word, sum(counts)


def gather(word, count):
    yield None, (count, word)


def best(_, counted):
    for count, word in heapq.nlargest(10, counted):
        yield word, count


word_count = mapfold.map_reduce(words, total)
top_ten = mapfold.map_reduce(gather, best)

for word, count in top_ten(word_count(*sys.argv[1:])):
    print(f"{count:8} {word}")
