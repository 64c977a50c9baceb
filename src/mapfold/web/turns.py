"""A fair queue: however many jobs one user has waiting, another's next job does not wait for them all."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import count
from typing import NamedTuple


class _Ticket(NamedTuple):
    user: int
    name: str
    call: asyncio.Event


class Turns:
    """A free slot goes to the user who holds fewest, and among those to the one served longest ago."""

    def __init__(self, slots: int) -> None:
        self._slots = slots
        self._waiting: list[_Ticket] = []
        self._held: Counter[int] = Counter()
        self._last_served: dict[int, int] = {}
        self._clock = count(1)

    @asynccontextmanager
    async def turn(self, user: int, name: str = "") -> AsyncIterator[None]:
        ticket = _Ticket(user, name, asyncio.Event())
        self._waiting.append(ticket)
        try:
            self._call_next()
            await ticket.call.wait()
            yield
        finally:
            if ticket.call.is_set():
                self._held[user] -= 1
            else:
                self._waiting.remove(ticket)
            self._call_next()

    def load_of(self, user: int) -> int:
        return self._held[user] + sum(ticket.user == user for ticket in self._waiting)

    def ahead_of(self, name: str) -> int | None:
        """How many would be served first, if each user were served once in each round."""
        rounds: Counter[int] = Counter()
        places: dict[str, tuple[int, tuple[int, int], int]] = {}
        for ticket in self._waiting:
            places[ticket.name] = (rounds[ticket.user], self._rank(ticket), len(places))
            rounds[ticket.user] += 1
        return sum(place < places[name] for place in places.values()) if name in places else None

    def _rank(self, ticket: _Ticket) -> tuple[int, int]:
        return self._held[ticket.user], self._last_served.get(ticket.user, 0)

    def _call_next(self) -> None:
        while self._waiting and self._held.total() < self._slots:
            ticket = min(self._waiting, key=self._rank)
            self._waiting.remove(ticket)
            self._held[ticket.user] += 1
            self._last_served[ticket.user] = next(self._clock)
            ticket.call.set()
