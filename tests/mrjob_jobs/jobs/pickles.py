from datetime import date

from mrjob.job import MRJob
from mrjob.protocol import PickleProtocol, ReprProtocol


class Sets(MRJob):
    INTERNAL_PROTOCOL = PickleProtocol
    OUTPUT_PROTOCOL = ReprProtocol

    def mapper(self, _, line):
        shop, item, count, _ = line.split(",")
        yield (shop, date(2020, 1, int(count) % 2 + 1)), {item}

    def reducer(self, key, sets):
        yield (key[0], key[1].day), tuple(sorted(set().union(*sets)))


if __name__ == "__main__":
    Sets.run()
