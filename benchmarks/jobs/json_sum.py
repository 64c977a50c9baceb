"""Stars given per country, from JSON Lines."""

import json


def mapper(key, line):
    review = json.loads(line)
    yield review["user"]["country"], review["stars"]


def reducer(country, stars):
    yield country, sum(stars)
