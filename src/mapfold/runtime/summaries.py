"""Exact early combining of ints.

A reducer that sees its values only through their count, sum, minimum and maximum cannot tell them from
any other ints that agree on those. So a map task keeps that summary, and ships a few stand-in values
that have it. The reducer runs unchanged, in either tier.
"""

COUNT = 1
SUM = 2
MIN = 4
MAX = 8

Repeated = tuple[int, int]


def stand_ins(
    observed: int, count: int, total: int, low: int, high: int
) -> tuple[Repeated, Repeated, Repeated, Repeated]:
    """Four (value, times) pairs with the `observed` parts of this summary. Some occur zero times.

    `count` matters if it is observed, or if the sum and an extreme both are, and then so do both extremes.
    """
    unused = (0, 0)
    if observed & SUM and observed & (MIN | MAX):
        if count <= 2:
            return (low, 1), (high, count - 1), unused, unused
        middle, larger = divmod(total - low - high, count - 2)
        return (low, 1), (high, 1), (middle, count - 2 - larger), (middle + 1, larger)
    others = count - 1 if observed & COUNT else 0
    if observed & MIN and observed & MAX:
        return (low, 1), (high, others if observed & COUNT else 1), unused, unused
    if observed & (MIN | MAX):
        return (low if observed & MIN else high, 1 + others), unused, unused, unused
    if observed & SUM:
        return (total, 1), (0, others), unused, unused
    return (0, 1 + others), unused, unused, unused


def tracked(observed: int) -> int:
    """The parts of a summary that `stand_ins` needs."""
    return COUNT | SUM | MIN | MAX if observed & SUM and observed & (MIN | MAX) else observed
