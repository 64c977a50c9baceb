"""Proves that a reducer sees int values only through their count, sum, minimum and maximum.

Picture two runs, one on the real values and one on stand-ins. `paths` follows every path through the
reducer, and checks that whatever differs between the runs goes only into consumers that take all the
values and give the same result in both. `folds` decides that for a loop.
"""

from collections.abc import Callable
from typing import Any

from mapfold.compiler.combining.paths import Proof
from mapfold.compiler.combining.terms import ITEM, SAME, Known, Stream, Unproven, require_same
from mapfold.compiler.graph import UnreadableBytecode


def observed_by(reducer: Callable[..., Any]) -> int | None:
    """The bits of `runtime.summaries` that `reducer(key, values)` depends on, or None if it may see more.

    >>> observed_by(lambda key, values: [(key, sum(values))])
    2
    """
    proof = Proof()
    try:
        require_same(*proof.call(Known(reducer), [SAME, Stream(ITEM)], {}))
    except (Unproven, UnreadableBytecode, RecursionError):
        return None
    return proof.observed
