import os

from mrjob.job import MRJob


class Sizes(MRJob):
    def mapper_raw(self, path, uri):
        with open(path, "rb") as file:
            yield os.path.basename(uri), len(file.read())

    def reducer(self, name, sizes):
        yield name, max(sizes)


if __name__ == "__main__":
    Sizes.run()
