from mrjob.job import MRJob


class OddKeys(MRJob):
    def mapper(self, _, line):
        words = line.split()
        yield line, (len(line), words[:1])
        yield len(words), {len(line): (True, None)}
        yield tuple(words[:2]), 0.5
        yield {"long": len(line) > 20}, (1, "x", 2.5)
        yield None if words else False, []

    def reducer(self, key, values):
        yield [type(key).__name__, key], [(type(value).__name__, value) for value in values]


if __name__ == "__main__":
    OddKeys.run()
