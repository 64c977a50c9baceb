from mrjob.job import MRJob
from mrjob.protocol import JSONValueProtocol


class Averages(MRJob):
    INPUT_PROTOCOL = JSONValueProtocol
    OUTPUT_PROTOCOL = JSONValueProtocol

    def mapper(self, _, event):
        for tag in event.get("tags", []):
            yield (event["user"], tag), event["score"]

    def reducer(self, key, scores):
        user, tag = key
        scores = list(scores)
        yield None, {"user": user, "tag": tag, "mean": sum(scores) / len(scores)}


if __name__ == "__main__":
    Averages.run()
