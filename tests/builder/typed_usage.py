"""What a user's editor infers. `mypy` checks this file, and nothing runs it."""

from typing import assert_type

from mapfold import Dataset, from_records, read_text

words = read_text("books").flat_map(str.split)
counts = words.map(lambda word: (word, 1)).reduce_by_key(lambda a, b: a + b)
prices = from_records([("a", 1.5)])

assert_type(words, Dataset[str])
assert_type(counts, Dataset[tuple[str, int]])
assert_type(counts.map_values(str).group_by_key(), Dataset[tuple[str, list[str]]])
assert_type(counts.join(prices), Dataset[tuple[str, tuple[int, float]]])
assert_type(counts.join(prices, "left"), Dataset[tuple[str, tuple[int, float | None]]])
assert_type(counts.cogroup(prices), Dataset[tuple[str, tuple[list[int], list[float]]]])
assert_type(counts.top(3, key=lambda pair: pair[1]), list[tuple[str, int]])
assert_type(words.map(len).reduce(lambda a, b: a + b), int | None)
assert_type(dict(words.count_by_value()), dict[str, int])

# Strict mode reports an ignore that silences nothing, so these must be errors.
words.group_by_key()  # type: ignore[misc]
words.map(lambda word: word + 1)  # type: ignore[operator]
