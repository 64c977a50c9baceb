from mrjob.job import MRJob
from mrjob.step import MRStep


class Commonest(MRJob):
    def steps(self):
        return [
            MRStep(mapper=self.words, combiner=self.add, reducer=self.by_length),
            MRStep(reducer=self.best),
            MRStep(mapper=self.describe),
            MRStep(mapper=lambda key, value: [(key[0] % 3, value)]),
            MRStep(reducer=self.gather),
        ]

    def words(self, _, line):
        return [(word, 1) for word in line.split()]

    def add(self, word, counts):
        yield word, sum(counts)

    def by_length(self, word, counts):
        yield len(word), (sum(counts), word)

    def best(self, length, pairs):
        self.increment_counter("steps", "second")
        yield (length,), max(pairs)

    def describe(self, key, value):
        self.increment_counter("steps", "third")
        yield tuple(key), f"{key}: {value}"

    def gather(self, key, texts):
        yield key, sorted(texts)


if __name__ == "__main__":
    Commonest.run()
