"""Programs on which native code once differed from CPython. Now each agrees with it, or bails out."""

import collections
import collections.abc
import heapq
import itertools
import json
import operator
import re
from functools import partial, reduce

import pytest
from native import Compiled, check


def large_constant(n):
    match n:
        case 0:
            return [n, 2**63]
        case 1:
            return {-1: "a", n: "b"}.get(2**64 - 1)
        case 2:
            return [n][2**64 - 1 :]
        case 3:
            return list(itertools.repeat(2**63, n))
    return json.dumps(2**63)


def test_a_constant_of_64_unsigned_bits_does_not_wrap():
    compiled = Compiled(large_constant, 0)
    assert not any(compiled.agrees(n) for n in range(5))


def generator_passed_down(n, generators=None):
    generators = generators or []
    generators.append(x for x in range(n, 9))
    return next(generators[0]) if n == 0 else generator_passed_down(n - 1, generators)


def generator_passed_up(n):
    def descend(n):
        own = (x for x in range(n, 9))
        return (own, 0) if n == 0 else (own, next(descend(n - 1)[0]))

    return descend(n)[1]


class Masked:
    def __init__(self):
        self.size = 1

    def __getattribute__(self, name):
        return 5 if name == "size" else object.__getattribute__(self, name)


MASKED = Masked()


def attribute_hook(n):
    return MASKED.size + n


class Forgiving:
    @property
    def size(self):
        return None.size

    def __getattr__(self, name):
        return 7


def property_that_falls_back(n):
    return Forgiving().size + n


class ByRank(collections.namedtuple("ByRank", "name rank")):
    def __lt__(self, other):
        return self.rank < other.rank

    def __eq__(self, other):
        return self.rank == other.rank

    def __hash__(self):
        return hash(self.rank)


def named_tuple_with_its_own_order(n):
    return [row.name for row in sorted([ByRank("a", n), ByRank("b", 0)])]


def named_tuple_with_its_own_equality(n):
    return len({ByRank("a", n), ByRank("b", n)})


def dropped_generator_catches_by_another_name(n):
    trace, anything = [], BaseException

    def numbers():
        try:
            yield n
        except anything:
            trace.append(n)

    next(numbers())
    return trace


def iterator_is_no_generator(n):
    return isinstance(iter([n]), collections.abc.Generator)


class Odd:
    def __init__(self):
        self.__repr__ = lambda: "the instance's"

    def __repr__(self):
        return "the class's"


def special_method_on_an_instance(n):
    return repr(Odd()) * n


class Absorbing:
    def __radd__(self, other):
        return 3

    def __iter__(self):
        return iter([1])


def reflected_addition_before_extending(n):
    items = [n]
    items += Absorbing()
    return items


class Incomparable:
    def __eq__(self, other):
        return False

    def __ne__(self, other):
        return False


def membership_by_identity(n):
    item = Incomparable()
    return item in [n, item]


class Clearing:
    def __init__(self, items):
        self.items = items

    def __eq__(self, other):
        self.items.clear()
        return True


def comparison_that_empties_the_list(n):
    items = []
    items.append(Clearing(items))
    items.remove(n)
    return len(items)


def json_object_changed_under_a_fresh_iterator(n):
    document = json.loads(f'{{"a": {n}, "b": 1}}')
    keys = iter(document)
    del document["a"]
    return list(keys)


def group_numbered_by_a_float(n):
    return re.match("3", str(n)).group(0.0)


class UnmakeableError(ValueError):
    __init__ = None


def exception_that_cannot_be_made(n):
    try:
        raise UnmakeableError(n)
    except ValueError:
        return n


@pytest.mark.parametrize(
    "program",
    [
        group_numbered_by_a_float,
        exception_that_cannot_be_made,
        generator_passed_down,
        generator_passed_up,
        attribute_hook,
        property_that_falls_back,
        named_tuple_with_its_own_order,
        named_tuple_with_its_own_equality,
        dropped_generator_catches_by_another_name,
        iterator_is_no_generator,
        special_method_on_an_instance,
        reflected_addition_before_extending,
        membership_by_identity,
        comparison_that_empties_the_list,
        json_object_changed_under_a_fresh_iterator,
    ],
)
def test_no_wrong_answer(program):
    Compiled(program, 3).agrees(3)  # which asserts CPython's answer, unless it bails out


@pytest.mark.parametrize(
    "program",
    [
        lambda n: sorted([n - 3, 1], key=partial(operator.floordiv, 5)),
        lambda n: heapq.nlargest(2, [2**62, n], key=partial(operator.mul, 4)),
        lambda n: operator.attrgetter("items")([n])[10**9],
        lambda n: "{0.items[99999999]}".format([n]),  # noqa: UP030, UP032
        lambda n: operator.methodcaller("put", 1)([n]),
        lambda n: reduce(getattr, ("length",), [n]),
        lambda n: next(map(type, [iter([n])])).__name__,
        lambda n: [1].__init__(n),
    ],
)
def test_a_builtin_that_the_runtime_calls_for_a_user_has_no_privileges(program):
    Compiled(program, 3).agrees(3)


def test_matches_of_different_patterns_can_meet():
    def either(text):
        found = re.match(r"(x)", text) or re.search(r"(?P<digit>\d) (x)", text)
        return found.groups(), found.groupdict(), found.span(1), found[1], found.lastindex

    assert check(either, "1 x").agrees("x")


def test_a_filter_sees_each_turn_of_a_loop_over_generators():
    def pieces(text):
        for piece in text.split("a"):
            if piece:
                yield piece

    def sizes(text):
        total = None
        for piece in pieces(text):
            if piece == "skip":
                continue
            total = (total or 0.5) + len(piece * 2)
        return total

    assert all(map(check(sizes, "ab a").agrees, ["", "aaa", "xaskipayy"]))
