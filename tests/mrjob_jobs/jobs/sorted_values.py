from mrjob.job import MRJob


class Sales(MRJob):
    SORT_VALUES = True

    def mapper(self, _, line):
        shop, item, count, _ = line.split(",")
        yield shop, int(count)
        yield shop, (item, int(count))
        yield shop, item

    def reducer(self, shop, values):
        yield shop, list(values)


if __name__ == "__main__":
    Sales.run()
