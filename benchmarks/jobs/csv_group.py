"""Units ordered per customer, through `read_csv`. Run as: python csv_group.py INPUT OUTPUT"""

import sys

import mapfold

COLUMNS = ["id", "day", "customer", "product", "quantity", "price"]

if __name__ == "__main__":
    orders = mapfold.read_csv(sys.argv[1], header=COLUMNS)
    units = orders.map(lambda row: (row["customer"], int(row["quantity"])))
    report = units.reduce_by_key(lambda a, b: a + b).save(sys.argv[2])
    print(report.native_records / report.records)
