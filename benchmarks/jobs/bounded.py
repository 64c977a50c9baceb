"""Jobs whose data is far larger than their memory. Run as: python bounded.py NAME INPUT OUTPUT [cpython]"""

import sys

import mapfold


def distinct_keys(path):
    def mapper(_, line):
        yield line, 1

    def reducer(key, counts):
        yield key, sum(counts)

    return mapfold.map_reduce(mapper, reducer)(path)


def one_key(path):
    def mapper(_, line):
        yield "all", float(line)

    # Floats are never combined early, so every value is shuffled.
    def reducer(key, values):
        yield key, sum(values)

    return mapfold.map_reduce(mapper, reducer)(path)


def sort(path):
    return mapfold.read_text(path).sort_by(lambda line: line)


def _sides(path):
    return (mapfold.read_text(name).map(lambda line: line.split(",")) for name in (path, f"{path}.users"))


def skewed_left(path):
    visits, users = _sides(path)
    return visits.join(users).map(lambda row: f"{row[0]},{row[1][0]},{row[1][1]}")


def skewed_right(path):
    visits, users = _sides(path)
    return users.join(visits).map(lambda row: f"{row[0]},{row[1][1]},{row[1][0]}")


if __name__ == "__main__":
    name, source, output, *tier = sys.argv[1:]
    with mapfold.settings(memory="256MB", native=False if tier else "auto"):
        report = globals()[name](source).save(output)
    print(report.spilled_bytes)
