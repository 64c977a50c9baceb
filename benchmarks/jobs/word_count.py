"""How often each word occurs."""


def mapper(key, line):
    for word in line.split():
        yield word, 1


def reducer(word, counts):
    yield word, sum(counts)
