"""Which files each word is in: python examples/inverted_index.py README.md docs"""

import re
import sys

import mapfold


def words_in(document):
    path, text = document
    return [(word, path) for word in re.findall(r"[a-z]+", text.lower())]


index = mapfold.read_text(*sys.argv[1:], whole_files=True).flat_map(words_in).distinct().group_by_key()

for word, paths in index:
    print(word, *paths)
