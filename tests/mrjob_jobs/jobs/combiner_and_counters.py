import re

from mrjob.job import MRJob

WORD = re.compile(r"[\w']+")


class Frequencies(MRJob):
    def mapper(self, _, line):
        self.increment_counter("lines", "blank" if not line.strip() else "full, or partly")
        self.set_status("mapping")
        for word in WORD.findall(line):
            self.increment_counter("words", len(word), len(word))
            yield word.lower(), 1

    def combiner(self, word, counts):
        yield word, sum(counts)

    def reducer(self, word, counts):
        self.increment_counter("words", "distinct")
        yield word, sum(counts)


if __name__ == "__main__":
    Frequencies.run()
