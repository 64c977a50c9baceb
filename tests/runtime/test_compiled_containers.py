"""Ordinary Python over containers and iterators, compiled, against CPython."""

import bisect
import functools
import heapq
import itertools
import math
import operator
import random
import statistics
from collections import Counter, OrderedDict, defaultdict, deque
from datetime import date

import pytest
from native import BAILED, Compiled

WORDS = ["a", "of", "the", "café", "naïve", "Ωmega", "😀", "", "international", "internationalisation"]


def rows():
    """Ints, floats and words, in lists of one length."""
    generator = random.Random(0)
    for length in (5, 0, 1, 2, 9, 40, 300):
        yield (
            [generator.randint(-length, length) for _ in range(length)],
            [round(generator.uniform(-9, 99), 2) for _ in range(length)],
            [generator.choice(WORDS) + "s" * generator.randrange(1 + length // 9) for _ in range(length)],
        )


ROWS = list(rows())


def list_changes(ints, floats, words):
    items = [0, 1]
    items += ints
    items.insert(1, items.pop())
    items[1:3] = ints[::-2]
    del items[::3]
    items.reverse()
    return items, [None] * 2 + words[-2:], 3 in ints, ints.count(1), ints < [0]


def unpacking(ints, floats, words):
    first, *middle, last = ints
    left, right = (word for word in words[:2])
    return first, middle, last, left, right


def tuples(ints, floats, words):
    pair, many = (len(ints), "a"), tuple(ints)
    return pair < (5, "b"), many == (0,), (0,) < many, pair + many[1:] + pair, len(ints) in (1, 2.0), pair * 2


def sums(ints, floats, words):
    return sum(ints), sum(floats), sum(ints + floats + ints, 0.5), sum(len(word) > 2 for word in words)


def extremes(ints, floats, words):
    return min(ints, default=None), max(words, key=len), max(zip(ints, words)), min(len(ints), 2.0, 7)  # noqa: B905


def sorting(ints, floats, words):
    words.sort(key=len, reverse=True)
    return words, sorted(floats), sorted(zip(words, ints, strict=True))


def nested_sorting(ints, floats, words):
    return sorted([number, 1] for number in ints), sorted(f"2024-01-{number}" for number in ints)


def dates(ints, floats, words):
    return [day.day for day in sorted({date(2024, 1, 1 + number % 28) for number in ints})]


def top_words(ints, floats, words):
    counts = Counter(words)
    return counts.most_common(3), heapq.nsmallest(4, counts.items(), key=operator.itemgetter(1, 0))


def histogram(ints, floats, words):
    counts = {}
    for number in ints:
        counts[number] = counts.get(number, 0) + 1
        counts.pop(number + 1, None)
    return counts, list(reversed(counts.values())), 1.0 in counts, counts == {0: 1}, counts[0]


def grouping(ints, floats, words):
    groups = defaultdict(list)
    for number, word in zip(ints, words):  # noqa: B905
        groups[word, number > 0].append(number)
    return dict(groups), list(dict.fromkeys(words))


def recently_used(ints, floats, words):
    cache, window = OrderedDict(), deque(maxlen=3)
    for word in words:
        cache[word] = 1
        cache.move_to_end(word)
        window.append(word)
        if len(cache) > 4:
            cache.popitem(last=False)
    return list(cache), list(window)


def set_order(ints, floats, words):
    return list(set(words)), list({pair for pair in zip(ints, floats)})  # noqa: B905


def set_algebra(ints, floats, words):
    left, right = set(ints), {number + 1 for number in ints}
    return sorted(left & right), left - right, left <= right, max(left | right, default=0)


def adapters(ints, floats, words):
    numbered = [index * number for index, number in enumerate(filter(None, map(abs, ints)), 1)]
    return numbered, any(x > 90 for x in floats), list(reversed(range(1, len(ints), 3))), 2 in iter(ints)


def heaps(ints, floats, words):
    heapq.heapify(ints)
    heapq.heappush(ints, 0)
    return heapq.heappop(ints), ints, bisect.bisect(ints, 1)


def streams(ints, floats, words):
    running = itertools.accumulate(itertools.islice(itertools.chain(ints, [1]), 1, 30, 2))
    return list(itertools.pairwise(running)), list(itertools.zip_longest(words[:2], ints[:3]))


def runs(ints, floats, words):
    return [(key, len(list(group))) for key, group in itertools.groupby(ints, key=lambda x: x > 0)]


def combinatorics(ints, floats, words):
    return (
        list(itertools.combinations(words[:4], 2)),
        list(itertools.permutations(ints[:3])),
        list(itertools.product(ints[:2], repeat=2)),
    )


def folds(ints, floats, words):
    return functools.reduce(functools.partial(max, 3), ints, 0), math.fsum(floats)


def averages(ints, floats, words):
    return ints and (statistics.mean(ints), statistics.mean(floats), statistics.median(ints))


@pytest.mark.parametrize(
    "function",
    [
        *(
            list_changes,
            unpacking,
            tuples,
            sums,
            extremes,
            sorting,
            nested_sorting,
            top_words,
            histogram,
            grouping,
        ),
        *(
            recently_used,
            set_order,
            set_algebra,
            adapters,
            heaps,
            streams,
            runs,
            combinatorics,
            folds,
            averages,
        ),
    ],
)
@pytest.mark.thorough
def test_agrees_with_cpython(function):
    compiled = Compiled(function, *ROWS[0])
    for row in ROWS:
        assert compiled.agrees(*row), compiled.gaps


def test_what_would_differ_bails_out():
    def risky(case, floats):
        if case == 0:
            return len(sorted(floats))
        return sum(set(floats) ^ {1.0})

    compiled = Compiled(risky, 0, [1.0])
    assert compiled(0, [2.0, 1.0]) == 2
    assert compiled(0, [2.0, math.nan]) is BAILED
    assert compiled(1, [1.0, 2.0]) == 2.0
    assert compiled(1, [1.0, 2.0, 3.0]) is BAILED
