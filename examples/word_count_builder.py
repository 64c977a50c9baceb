"""Word count as a pipeline: python examples/word_count_builder.py README.md"""

import sys

import mapfold

words = mapfold.read_text(*sys.argv[1:]).flat_map(lambda line: line.split())
for word, count in words.map(lambda word: (word, 1)).reduce_by_key(lambda a, b: a + b):
    print(word, count, sep="\t")
