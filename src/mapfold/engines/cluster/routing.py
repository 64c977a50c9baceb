"""Getting each key range of many tasks' runs to its reducer, in a bounded number of transfers.

A piece from every parcel for every range would make their product. Where that is large, relays stand
between: each merges a band of the keys from a group of neighbouring parcels, so ties still break in input
order. A round of relays divides both the parcels and the ranges that must meet by `fan`. So there are about
`fan` transfers for each task in each round, and the rounds grow as the logarithm of the number of tasks.
"""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import TypeVar

from mapfold.engines.cluster.backend import Handle, Want
from mapfold.engines.cluster.parcels import Keys

Item = TypeVar("Item")

# A parcel's handle and stamp.
Sender = tuple[Handle, object]


def routed(
    senders: Sequence[Sender],
    ranges: Sequence[Keys],
    fan: int,
    relays: Callable[[list[list[Want]]], Sequence[Handle]],
) -> list[list[Want]]:
    """The pieces for each of these ranges, which ascend. `relays` makes one round, from their pieces."""
    meetings = [(senders, ranges)]
    while not _is_direct(len(meetings[0][0]), len(meetings[0][1]), fan):
        groups = -(-len(meetings[0][0]) // fan)
        bands = [(some, band) for some, keys in meetings for band in _shares(keys, min(fan, len(keys)))]
        wants = [
            _wants(group, Keys(band[0].low, band[-1].high))
            for some, band in bands
            for group in _shares(some, groups)
        ]
        handles = iter(relays(wants))
        meetings = [([(handle, None) for handle in islice(handles, groups)], band) for _, band in bands]
    return [_wants(some, keys) for some, band in meetings for keys in band]


def transfers(senders: int, ranges: int, fan: int) -> tuple[int, int]:
    """The rounds of relays that `routed` makes, and about how many pieces move in all.

    >>> transfers(50, 50, 32), transfers(100_000, 100_000, 32)
    ((0, 2500), (3, 10011264))
    """
    rounds, pieces, meetings, total = 0, 0, 1, ranges
    while not _is_direct(senders, ranges, fan):
        groups = -(-senders // fan)
        bands = min(fan, ranges)
        rounds, pieces, meetings = rounds + 1, pieces + meetings * bands * senders, meetings * bands
        senders, ranges = groups, -(-ranges // bands)
    return rounds, pieces + senders * total


def _is_direct(senders: int, ranges: int, fan: int) -> bool:
    # No task gathers more than `fan` squared pieces, even if it is the only one.
    return senders * ranges <= fan * (senders + ranges) and senders <= fan * fan


def _wants(senders: Sequence[Sender], keys: Keys) -> list[Want]:
    return [Want(handle, stamp, keys) for handle, stamp in senders]


def _shares(items: Sequence[Item], count: int) -> list[Sequence[Item]]:
    return [items[len(items) * at // count : len(items) * (at + 1) // count] for at in range(count)]
