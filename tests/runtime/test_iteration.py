"""The functions over iterators, interpreted, against CPython's."""

import functools
import itertools
import math
import operator
import random
import statistics

import pytest

import mapfold.runtime.iteration  # noqa: F401
from mapfold.runtime.intrinsics import Bailout
from mapfold.runtime.markers import REPLACEMENTS

ITEMS = [[], [3], [0, 1, 1, 2.0, 2, 0, 5], [1, True, 1.0]]


def is_odd(number):
    return number % 2 == 1


def use_real(function):
    return function


def use_replacement(function):
    return REPLACEMENTS[function]


def groups(use, items, read):
    return [(key, read(group)) for key, group in use(itertools.groupby)(items, is_odd)]


CASES = [
    lambda use, it: list(use(enumerate)(it, 5)),
    lambda use, it: list(use(zip)(it, "ab")),
    lambda use, it: list(use(zip)(it, it)),
    lambda use, it: list(use(zip)(*itertools.tee(it), strict=True)),
    lambda use, it: list(use(map)(operator.add, it, range(3))),
    lambda use, it: list(use(filter)(None, it)),
    lambda use, it: 2 in use(filter)(is_odd, it),
    lambda use, it: list(use(reversed)(list(it))),
    lambda use, it: (use(any)(it), use(all)(it)),
    lambda use, it: use(min)(it),
    lambda use, it: use(max)(it, key=is_odd, default=None),
    lambda use, it: (use(max)(1, 1.0, *it), use(min)(math.nan, 1), use(max)(1, math.nan, 0, key=abs)),
    lambda use, it: use(sum)(([item] for item in it), []),
    lambda use, it: use(functools.reduce)(operator.sub, itertools.chain([1], it)),
    lambda use, it: use(functools.reduce)(functools.partial(max, 2), it, 0),
    lambda use, it: (use(operator.itemgetter)(1, 0)("ab"), use(operator.attrgetter)("imag.real")(2j)),
    lambda use, it: list(use(itertools.chain)("ab", it, [])),
    lambda use, it: list(use(itertools.chain.from_iterable)([item] * 2 for item in it)),
    *(
        lambda use, it, bounds=bounds: list(use(itertools.islice)(it, *bounds))
        for bounds in [(0,), (2,), (None,), (3, 1), (2, 0), (1, None, 2), (1, 5, 3), (0, 3, 9)]
    ),
    lambda use, it: list(zip(it, use(itertools.count)(1, 0.1), use(itertools.repeat)(0), strict=False)),
    lambda use, it: list(use(itertools.repeat)("a", 2)),
    lambda use, it: list(itertools.islice(use(itertools.cycle)(it), 9)),
    lambda use, it: list(use(itertools.accumulate)(it)),
    lambda use, it: list(use(itertools.accumulate)(it, max, initial=1)),
    lambda use, it: list(use(itertools.pairwise)(it)),
    lambda use, it: list(use(itertools.takewhile)(is_odd, it)),
    lambda use, it: list(use(itertools.dropwhile)(is_odd, it)),
    lambda use, it: list(use(itertools.filterfalse)(is_odd, it)),
    lambda use, it: list(use(itertools.compress)(it, [1, 0, 1])),
    lambda use, it: list(use(itertools.starmap)(operator.mul, enumerate(it))),
    lambda use, it: list(use(itertools.zip_longest)(it, "ab", fillvalue="-")),
    lambda use, it: groups(use, it, list),
    lambda use, it: groups(use, it, next),
    lambda use, it: [list(group) for _, group in list(use(itertools.groupby)(it))],
    lambda use, it: list(use(itertools.product)(it, "ab")),
    lambda use, it: list(use(itertools.product)(it, repeat=2)),
    *(
        lambda use, it, function=function, size=size: list(use(function)(it, size))
        for function in (
            itertools.combinations,
            itertools.combinations_with_replacement,
            itertools.permutations,
        )
        for size in (0, 1, 3)
    ),
    lambda use, it: list(use(itertools.permutations)(itertools.islice(it, 4))),
]


@pytest.mark.parametrize("case", CASES)
def test_result_and_unread_items(case):
    def outcome(use, items):
        iterator = iter(items)
        try:
            return repr((case(use, iterator), list(iterator)))
        except ValueError:
            return ValueError

    for items in ITEMS:
        assert outcome(use_replacement, items) == outcome(use_real, items)


def test_adapters_outlive_an_exception():
    numbered = use_replacement(enumerate)(use_replacement(map)(int, ["x", "7"]))
    with pytest.raises(ValueError, match="invalid literal"):
        next(numbered)
    assert next(numbered) == (0, 7)
    with pytest.raises(Bailout):
        next(use_replacement(itertools.chain)(map(int, ["x", "7"])))


def test_range():
    def facts(steps):
        return list(steps), list(reversed(steps)), len(steps), [n in steps for n in (-2, 1, 2.0, 3)]

    for bounds in itertools.product((-4, 0, 3), (-3, 0, 5), (-2, -1, 1, 3)):
        model, real = use_replacement(range)(*bounds), range(*bounds)
        assert facts(model) == facts(real)
        assert facts(model[-2::-2]) == facts(real[-2::-2])


def samples():
    generator = random.Random(0)
    makers = [
        lambda: generator.randint(-(10**12), 10**12),
        lambda: round(generator.uniform(0, 100), 2),
        lambda: generator.uniform(-1, 1) * 2.0 ** generator.randint(-70, 70),
        lambda: generator.choice([1, -1, 0.5, 3]) * 2.0 ** generator.choice([0, 1, 52, 53, 54, 106]),
    ]
    for _ in range(600):
        chosen = generator.sample(makers, generator.randint(1, 2))
        yield [generator.choice(chosen)() for _ in range(generator.randint(1, 9))]


@pytest.mark.parametrize("start", [0, 7, 0.1, -0.0])
def test_sum_is_bit_exact(start):
    special = [[], [-0.0], [math.inf, 1.0], [1e308, 1e308, -1e308], [0.1, True], [2**62, 0.1, 2**53 + 1, 0.3]]
    for items in (*special, *samples()):
        assert repr(use_replacement(sum)(items, start)) == repr(sum(items, start))


@pytest.mark.parametrize(
    "function", [math.fsum, statistics.fmean, statistics.mean, statistics.median, statistics.median_low]
)
def test_averages_are_bit_exact(function):
    bailed = 0
    for items in ([0.0], [-0.0], [-0.0, -0.0], [1.0, -1.0], *samples()):
        try:
            assert repr(use_replacement(function)(items)) == repr(function(items))
        except Bailout:
            bailed += 1
    assert bailed <= (12 if function is statistics.mean else 0)  # a mean may be too near a tie
