import os

from mrjob.compat import jobconf_from_env
from mrjob.job import MRJob


class Index(MRJob):
    def mapper_init(self):
        self.name = jobconf_from_env("mapreduce.map.input.file")

    def mapper(self, _, line):
        for word in line.split():
            yield word, (self.name, os.path.basename(os.environ["map_input_file"]))

    def reducer(self, word, places):
        yield word, sorted({tuple(place) for place in places})


if __name__ == "__main__":
    Index.run()
