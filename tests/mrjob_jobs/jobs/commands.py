from mrjob.compat import jobconf_from_env
from mrjob.job import MRJob
from mrjob.step import MRStep


class Shell(MRJob):
    def steps(self):
        return [
            MRStep(mapper_cmd="tr a-z| A-Z$"),
            MRStep(mapper_pre_filter="grep -v NORTH | cat", mapper=self.items, reducer_cmd="uniq"),
            MRStep(reducer_pre_filter="grep -v PEAR", reducer=self.count, jobconf={"my.unit": "kinds"}),
        ]

    def items(self, _, line):
        yield line.split(",")[1], 1

    def count(self, item, ones):
        yield item, f"{sum(ones)} {jobconf_from_env('my.unit')}"


if __name__ == "__main__":
    Shell.run()
