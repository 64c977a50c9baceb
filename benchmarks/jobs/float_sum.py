"""Prices summed per customer. Float addition depends on order, so every value is shuffled."""


def mapper(key, line):
    fields = line.split(",")
    yield fields[2], float(fields[5])


def reducer(customer, prices):
    yield customer, sum(prices)
