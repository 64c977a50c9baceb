"""The containers, interpreted, against CPython's."""

import bisect
import heapq
import operator
import random
from collections import Counter, OrderedDict, defaultdict, deque

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mapfold.runtime import syntax
from mapfold.runtime.containers import deques, dict_variants, dicts, lists, ranking, sets, tuples, unpacking
from mapfold.runtime.containers.hashing import hash_of
from mapfold.runtime.containers.sequences import Sequence
from mapfold.runtime.containers.set_order import python_hash
from mapfold.runtime.intrinsics import Bailout, release_all
from mapfold.runtime.markers import REPLACEMENTS

quick = settings(derandomize=True, max_examples=40, deadline=None, database=None)

ints = st.integers(-3, 3) | st.integers(-(2**63) + 1, 2**63 - 1)
floats = st.floats(allow_nan=False)
numbers = ints | floats | st.booleans()
texts = st.text("a\0é", max_size=10) | st.text(max_size=20)


@pytest.fixture(autouse=True)
def _release_arena():
    yield
    release_all()


def plain(value):
    """A model or a real container, in a form whose `repr` shows its order and its items' types."""
    if isinstance(value, sets.AnySet):
        return sorted(map(repr, value.stored()))
    if isinstance(value, (set, frozenset)):
        return sorted(map(repr, value))
    if isinstance(value, (dict, dicts.Dict)):
        return [(key, plain(item)) for key, item in value.items()]
    if isinstance(value, (list, tuple, deque, Sequence, deques.Deque)):
        return [plain(item) for item in value]
    return value


def outcome(function, *arguments, **keywords):
    try:
        return repr(plain(function(*arguments, **keywords)))
    except (LookupError, ValueError) as error:
        return type(error)


def check_history(real, model, steps, count=1500):
    """Apply the same random steps to both. A step gets the container, its constructor and three ints."""
    generator = random.Random(0)
    containers = real(()), model(())
    for _ in range(count):
        step = generator.choice(steps)
        arguments = [generator.randint(-20, 20) for _ in range(3)]
        expected = outcome(step, containers[0], real, *arguments)
        assert outcome(step, containers[1], model, *arguments) == expected
        assert repr(plain(containers[1])) == repr(plain(containers[0]))


COMPARISONS = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)


def test_list_history():
    steps = [
        lambda s, new, a, b, c: s.append(a),
        lambda s, new, a, b, c: s.extend(range(c)),
        lambda s, new, a, b, c: s.extend(s) if len(s) < 9 else s.clear() if a > 15 else None,
        lambda s, new, a, b, c: s.insert(a, b),
        lambda s, new, a, b, c: (s.pop(), s.pop(a)),
        lambda s, new, a, b, c: s.remove(a),
        lambda s, new, a, b, c: s.reverse(),
        lambda s, new, a, b, c: s.sort(key=lambda x: x % 3 + len(s), reverse=a > 0),
        lambda s, new, a, b, c: s.sort(key=lambda x: [0, 1][x]),
        lambda s, new, a, b, c: (s[a:b], s[a::-1], s[:b:2], s[a : b : c or 1], s[a]),
        lambda s, new, a, b, c: (a in s, s.count(a), s.index(a, b, c)),
        lambda s, new, a, b, c: (s + new([a]), [a, b] + s, s * (a // 8), 3 * new([b]), s.copy()),  # noqa: RUF005
        lambda s, new, a, b, c: [compare(s[:a], s[:b]) for compare in COMPARISONS],
        lambda s, new, a, b, c: [compare(s, new([a])) for compare in COMPARISONS],
        lambda s, new, a, b, c: operator.imul(s, 2) if len(s) < 9 else None,
        lambda s, new, a, b, c: operator.setitem(s, a, b),
        lambda s, new, a, b, c: operator.setitem(s, slice(a, b), range(c)),
        lambda s, new, a, b, c: operator.setitem(s, slice(a, b, -2), sorted(s[a:b:-2])),
        lambda s, new, a, b, c: operator.delitem(s, slice(a, b, c // 6 or 1)),
    ]
    check_history(list, lists.list_of, steps)


def test_deque_history():
    steps = [
        lambda s, new, a, b, c: (s.append(a), s.appendleft(b)),
        lambda s, new, a, b, c: (s.extend(range(a // 4)), s.extendleft(range(b // 4))),
        lambda s, new, a, b, c: (s.pop(), s.popleft(), s.pop()),
        lambda s, new, a, b, c: (s.rotate(a), list(reversed(s)), s == s.copy(), s != new([a])),
        lambda s, new, a, b, c: (a in s, s.count(a), s[b], s.index(a), s.remove(a)),
    ]
    for maxlen in (None, 0, 16):
        check_history(lambda s, n=maxlen: deque(s, n), lambda s, n=maxlen: deques.deque_of(s, n), steps, 200)


DICT_STEPS = [
    lambda s, new, a, b, c: operator.setitem(s, a, b),
    lambda s, new, a, b, c: operator.setitem(s, float(a), b),
    lambda s, new, a, b, c: s.update({f"key {a}": b, (b, None): c}),
    lambda s, new, a, b, c: (s.get(a), s.get(b, c), a in s, len(s), s[a]),
    lambda s, new, a, b, c: s.setdefault(a, b),
    lambda s, new, a, b, c: (s.pop(a, None), s.pop((c, None), 0), s.pop(b)),
    lambda s, new, a, b, c: operator.delitem(s, f"key {a}"),
    lambda s, new, a, b, c: s.popitem() if a < 19 else s.clear(),
    lambda s, new, a, b, c: (list(reversed(s)), list(s.values()), (a, b) in s.items(), b in s.values()),
    lambda s, new, a, b, c: (s == s.copy(), s != new({a: b}), s | new({a: b})),
]


@pytest.mark.parametrize(
    ("real", "model", "own_steps"),
    [
        (
            dict,
            dicts.dict_of,
            [
                lambda s, new, a, b, c: (s.keys() & [a, b], s.keys() - [a], s.keys() | [a], s.keys() ^ [b]),
                lambda s, new, a, b, c: (s.keys() & new({a: 0}).keys(), s.keys() >= new({a: 0}).keys()),
            ],
        ),
        (lambda s: defaultdict(int, s), lambda s: dict_variants.defaultdict_of(int, s), []),
        (
            OrderedDict,
            dict_variants.ordered_dict_of,
            [lambda s, new, a, b, c: s.move_to_end(a), lambda s, new, a, b, c: s.popitem(last=False)],
        ),
        (
            Counter,
            dict_variants.counter_of,
            [
                lambda s, new, a, b, c: (s.update([a, b, a]), s.subtract([c]), s.subtract({a: b})),
                lambda s, new, a, b, c: (s.most_common(), s.most_common(3), s.total(), list(s.elements())),
                lambda s, new, a, b, c: (
                    s + new({a: b}),
                    s - new({a: b}),
                    s & new({a: b}),
                    +s,
                    s >= new([a]),
                ),
                lambda s, new, a, b, c: (operator.iadd, operator.isub, operator.ior, operator.iand)[c % 4](
                    s, new({a: b})
                ),
            ],
        ),
    ],
)
def test_dict_history(real, model, own_steps):
    check_history(real, model, DICT_STEPS + own_steps, 400)


def test_a_sliding_window_keeps_the_table_small():
    table = dicts.Dict()
    for number in range(500):
        table[number] = number
        table.pop(number - 5, None)
    assert list(table.items()) == [(number, number) for number in range(495, 500)]
    assert table.capacity <= 32


def test_set_history():
    algebra = (operator.or_, operator.and_, operator.sub, operator.xor)
    in_place = (operator.ior, operator.iand, operator.isub, operator.ixor)
    steps = [
        lambda s, new, a, b, c: (s.add(a), s.add(float(b)), s.update(range(c))),
        lambda s, new, a, b, c: (s.discard(a), s.remove(b)),
        lambda s, new, a, b, c: [f(s, new(map(float, range(a, b)))) for f in algebra + COMPARISONS],
        lambda s, new, a, b, c: in_place[c % 4](s, new(range(a, b))),
        lambda s, new, a, b, c: (s.union([a], [b]), s.intersection([a, b], [b]), s.difference([a], [b])),
        lambda s, new, a, b, c: (s.isdisjoint([a]), s.issubset(range(a, b)), s.issuperset([a]), a in s),
    ]
    check_history(set, sets.set_of, steps, 300)


@quick
@given(st.lists(numbers | texts | st.tuples(texts, numbers), max_size=60))
def test_sets_iterate_in_cpythons_order(members):
    assert [python_hash(member) for member in members] == [hash(member) for member in members]
    assert list(sets.set_of(members)) == list(set(members))
    assert list(sets.frozenset_of(iter(members))) == list(frozenset(iter(members)))


def test_large_sets_iterate_in_cpythons_order():
    members = [number * 4096 for number in range(1300)]
    assert list(sets.set_of(members)) == list(set(members))
    table = dict.fromkeys(members[:70])
    assert list(sets.set_of(table.keys())) == list(set(table.keys()))


def test_a_set_with_another_history_hides_its_order():
    shrunk = sets.set_of([1, 2, 3])
    shrunk.discard(2)
    for members in (shrunk, shrunk.copy(), shrunk | shrunk, sets.set_of({1: 1, 3: 3})):
        assert list(ranking.sorted_list(members)) == [1, 3]
        with pytest.raises(Bailout):
            iter(members)


@pytest.mark.parametrize(
    ("container", "change"),
    [
        (dicts.from_keys, lambda s: s.setdefault(9)),
        (sets.set_of, lambda s: s.add(9)),
        (deques.deque_of, lambda s: s.append(9)),
    ],
)
def test_a_change_during_iteration_bails_out(container, change):
    items = container([1, 2])
    iterator = iter(items)
    change(items)
    with pytest.raises(Bailout):
        next(iterator)


def test_equal_values_hash_alike():
    assert hash_of(1) == hash_of(1.0) == hash_of(True)
    assert hash_of((0, "a")) == hash_of((-0.0, "a"))
    assert hash_of(sets.frozenset_of([1, 2])) == hash_of(sets.frozenset_of([2.0, 1]))
    assert len({hash_of("x" * size + end) for size in range(40) for end in "ab\0"}) == 120
    for unhashable in (float("nan"), [], (1, {}), sets.Set()):
        with pytest.raises(Bailout):
            hash_of(unhashable)


@quick
@given(
    st.one_of(st.lists(keys) for keys in (ints, numbers, texts, st.tuples(texts, numbers))),
    st.booleans(),
    st.sampled_from([1, 3, 200]),
)
def test_sorting(keys, reverse, n):
    positions, key = range(len(keys)), keys.__getitem__
    assert outcome(ranking.sorted_list, keys, reverse=reverse) == outcome(sorted, keys, reverse=reverse)
    assert list(ranking.sorted_list(positions, key=key, reverse=reverse)) == sorted(
        positions, key=key, reverse=reverse
    )
    for function in (heapq.nlargest, heapq.nsmallest):
        assert outcome(REPLACEMENTS[function], n, keys) == outcome(function, n, keys)
        assert list(REPLACEMENTS[function](n, positions, key)) == function(n, positions, key)


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize(
    "spell",
    [int, lambda n: n / 7, lambda n: n + 2**60, "2024-{}".format, "{:>12}".format, lambda n: (n % 3, str(n))],
)
def test_sorting_many_keys(spell, reverse):
    generator = random.Random(0)
    keys = [spell(generator.randint(-120, 120)) for _ in range(150)]
    options = {"key": keys.__getitem__, "reverse": reverse}
    assert list(ranking.sorted_list(range(150), **options)) == sorted(range(150), **options)


@pytest.mark.parametrize(
    "keys",
    [[1, "a"], [1.0, float("nan")], [(1, 2.0), (1, float("nan"))], [(1,), 2], [None, None], [{1}, {2}]],
)
def test_sorting_without_a_total_order_bails_out(keys):
    with pytest.raises(Bailout):
        ranking.sorted_list(keys)


def test_heaps_and_bisection_break_ties_as_cpython_does():
    def call(function, items, *arguments):
        return (function if isinstance(items, list) else REPLACEMENTS[function])(items, *arguments)

    steps = [
        lambda s, new, a, b, c: call(heapq.heappush, s, a // 4 if b > 0 else float(a // 4)),
        lambda s, new, a, b, c: (call(heapq.heappushpop, s, a), call(heapq.heapreplace, s, b / 1)),
        lambda s, new, a, b, c: (call(heapq.heappop, s), call(heapq.heappop, s)),
        lambda s, new, a, b, c: (s.reverse(), call(heapq.heapify, s)),
        lambda s, new, a, b, c: (call(bisect.bisect, s, a), call(bisect.bisect_left, s, a, 1, abs(b))),
        lambda s, new, a, b, c: call(bisect.insort if b > 0 else bisect.insort_left, s, a),
    ]
    check_history(list, lists.list_of, steps, 500)


@quick
@given(st.lists(st.integers(0, 2), max_size=4).map(tuple), st.lists(st.integers(0, 2), max_size=4).map(tuple))
def test_tuples(left, right):
    for name in ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__"):
        method = getattr(tuple, name)
        assert REPLACEMENTS[method](left, right) == method(left, right)
        assert getattr(tuples.get_item(left, slice(None)), name)(right) == method(left, right)
    for method in (tuple.__contains__, tuple.count, tuple.index, tuple.__mul__, tuple.__getitem__):
        assert outcome(REPLACEMENTS[method], left, len(right)) == outcome(method, left, len(right))


@pytest.mark.parametrize("kind", [tuple, iter, lists.list_of])
@pytest.mark.parametrize("length", range(5))
def test_unpacking(kind, length):
    items = range(length)
    assert outcome(unpacking.unpack, kind(items), 2) == outcome(syntax.unpack, items, 2)
    assert outcome(unpacking.unpack_starred, kind(items), 1, 2) == outcome(syntax.unpack_starred, items, 1, 2)
