# ruff: noqa: F821
import re

STOP_WORDS = set(["the", "and", "in", "to"])


@outputSchema("name:chararray")
def shout(text):
    return None if text is None else text.upper() + "!"


@outputSchema("n:int")
def square(n):
    if n is None:
        return None
    return n * n


@outputSchema("words:bag{t:tuple(word:chararray)}")
def words(line):
    return [word for word in re.findall("[a-z]+", (line or "").lower()) if word not in STOP_WORDS]


@outputSchema("pairs:{(first:chararray,second:chararray)}")
def bigrams(line):
    found = (line or "").split()
    return [(found[i], found[i + 1]) for i in range(len(found) - 1)]


@outputSchema("median:double")
def median(bag):
    values = sorted(row[0] for row in bag if row[0] is not None)
    if not values:
        return None
    middle = len(values) // 2
    return float(values[middle]) if len(values) % 2 else (values[middle - 1] + values[middle]) / 2.0


@outputSchema("t:(title:chararray,year:int)")
def title_and_year(text):
    match = re.match(r"(.*) \((\d+)\)", text)
    return (match.group(1), int(match.group(2))) if match else (text, None)


@outputSchema("counts:map[int]")
def tally(bag):
    counts = {}
    for (item,) in bag:
        counts[item] = counts.get(item, 0) + 1
    return counts


@outputSchema("keep:boolean")
def is_even(n):
    return n is not None and n % 2 == 0


@outputSchema("n:long")
def how_many(things):
    return -1 if things is None else len(things)


def undeclared(text):
    return "<" + text + ">"


@outputSchemaFunction("same_type")
def doubled(x):
    return None if x is None else x * 2


@schemaFunction("same_type")
def same_type(schema):
    return schema
