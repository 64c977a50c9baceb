"""A join: python examples/revenue_by_country.py orders.csv customers.csv

Orders have the columns `customer` and `amount`, and customers have `id` and `country`.
"""

import operator
import sys

import mapfold

orders = mapfold.read_csv(sys.argv[1]).map(lambda row: (row["customer"], float(row["amount"])))
countries = mapfold.read_csv(sys.argv[2]).map(lambda row: (row["id"], row["country"]))


def by_country(match):
    _customer, (amount, country) = match
    return country or "unknown", amount


revenue = orders.join(countries, how="left").map(by_country).reduce_by_key(operator.add)

for country, amount in revenue.sort_by(lambda pair: pair[1], reverse=True):
    print(f"{amount:12.2f} {country}")
