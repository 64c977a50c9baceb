from mrjob.job import MRJob


class Items(MRJob):
    SORT_VALUES = True

    def mapper(self, _, line):
        shop, item, _, _ = line.split(",")
        yield shop, item

    def combiner(self, shop, items):
        for item in items:
            yield shop, item.upper()

    def reducer(self, shop, items):
        yield shop, " ".join(items)


if __name__ == "__main__":
    Items.run()
