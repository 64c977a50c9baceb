"""Units ordered per customer."""


def mapper(key, line):
    fields = line.split(",")
    yield fields[2], int(fields[4])


def reducer(customer, quantities):
    yield customer, sum(quantities)
