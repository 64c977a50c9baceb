from collections import Counter

from mrjob.job import MRJob


class Totals(MRJob):
    def mapper_init(self):
        self.seen = Counter()
        yield "started", 0

    def mapper(self, _, line):
        self.seen["lines"] += 1
        self.seen["words"] += len(line.split())

    def mapper_final(self):
        yield "lines", self.seen["lines"]
        yield "words", self.seen["words"]

    def combiner_init(self):
        self.scale = 10

    def combiner(self, name, counts):
        yield name, self.scale * sum(counts)

    def reducer_init(self):
        self.saw_mapper = hasattr(self, "seen")

    def reducer(self, name, counts):
        yield name, (sum(counts), self.saw_mapper)


if __name__ == "__main__":
    Totals.run()
