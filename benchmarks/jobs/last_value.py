"""The product on each customer's last line."""


def mapper(key, line):
    fields = line.split(",")
    yield fields[2], fields[3]


def reducer(customer, products):
    last = None
    for product in products:
        last = product
    yield customer, last
