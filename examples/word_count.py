"""Count words: mapfold run examples/word_count.py README.md"""


def mapper(path, line):
    for word in line.split():
        yield word, 1


def reducer(word, counts):
    yield word, sum(counts)
