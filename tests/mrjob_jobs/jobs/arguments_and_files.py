import os

from mrjob.compat import jobconf_from_env
from mrjob.job import MRJob


class Filtered(MRJob):
    FILES = ["stop_words.txt"]
    JOBCONF = {"my.mark": "job", "my.flag": True, "mapred.job.name": "filtered"}

    def configure_args(self):
        super().configure_args()
        self.add_passthru_arg("--shortest", type=int, default=1)
        self.add_passthru_arg("--top", default="", help="a flag that mapfold has too")
        self.add_file_arg("--more-stops")

    def mapper_init(self):
        self.stops = set()
        for path in ("stop_words.txt", self.options.more_stops, "shipped"):
            with open(path, encoding="utf-8") as file:
                self.stops.update(file.read().split())
        names = ("my.mark", "my.flag", "mapreduce.job.name", "my.absent")
        self.tail = " ".join([*(jobconf_from_env(name, "-") for name in names), os.environ["EXTRA"]])

    def mapper(self, _, line):
        for word in line.split():
            if len(word) >= self.options.shortest and word not in self.stops:
                yield f"{self.options.top}{word} {self.tail}", 1

    def reducer(self, word, counts):
        yield word, sum(counts)


if __name__ == "__main__":
    Filtered.run()
