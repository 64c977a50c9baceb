from mrjob.job import MRJob
from mrjob.protocol import BytesValueProtocol


class Separated:
    def __init__(self, mark):
        self.mark = mark

    def read(self, line):
        key, value = line.split(self.mark, 1)
        return key, value

    def write(self, key, value):
        return key + self.mark + value


class Commas(MRJob):
    INPUT_PROTOCOL = BytesValueProtocol

    def internal_protocol(self):
        return Separated(b":\t")

    def output_protocol(self):
        return Separated(b",")

    def mapper(self, _, line):
        for word in line.replace(b",", b" ").split():
            yield word[:1], word

    def reducer(self, initial, words):
        yield initial, b" ".join(words)


if __name__ == "__main__":
    Commas.run()
