from mrjob.job import MRJob
from mrjob.protocol import JSONProtocol, RawProtocol


class Pairs(MRJob):
    INPUT_PROTOCOL = JSONProtocol
    OUTPUT_PROTOCOL = RawProtocol

    def reducer(self, key, values):
        yield str(key), str(list(values))
        yield "only a key", None


if __name__ == "__main__":
    Pairs.run()
