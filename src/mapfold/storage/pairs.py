"""What counts as a pair. Each writer checks in its own loop, which spares a generator step per pair."""

from typing import Any


class NotAPair(Exception):
    """Its argument is the item. Whoever called the function knows how to word the error."""


def as_pair(item: object) -> tuple[Any, Any]:
    if isinstance(item, tuple | list) and len(item) == 2:
        return item[0], item[1]
    raise NotAPair(item)
