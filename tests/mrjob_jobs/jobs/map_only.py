from mrjob.job import MRJob
from mrjob.protocol import RawValueProtocol


class Grep(MRJob):
    OUTPUT_PROTOCOL = RawValueProtocol

    def mapper(self, _, line):
        if "a" in line:
            yield None, f"{line}\t\\{len(line)}"


if __name__ == "__main__":
    Grep.run()
