"""The merges of CPython's sort, comparison for comparison. See `timsort`."""

from typing import Any

from mapfold.runtime.intrinsics import Array, bail
from mapfold.runtime.markers import outlined, unchecked

_GALLOP = 7  # wins in a row after which a merge starts to search ahead


class Sorting:
    """`order` holds positions in `keys`, and ends up sorted by them."""

    def __init__(self, keys: Array[Any], count: int) -> None:
        self.keys = keys
        self.order: Array[int] = Array(count)
        self.spare: Array[int] = Array(count)
        self.patience = _GALLOP

    @outlined
    def is_less(self, left: int, right: int) -> bool:
        try:
            return bool(self.keys[left] < self.keys[right])
        except Exception:
            bail()  # the list would be left half sorted

    def comes_before(self, item: int, key: int, after_equals: bool) -> bool:
        return not self.is_less(key, item) if after_equals else self.is_less(item, key)

    @outlined
    @unchecked
    def gallop(self, key: int, run: Array[int], start: int, size: int, hint: int, after_equals: bool) -> int:
        """How many items of the run belong before the key: steps that double from `hint`, then bisection."""
        is_beyond = self.comes_before(run[start + hint], key, after_equals)
        direction, reach = (1, size - hint) if is_beyond else (-1, hint + 1)
        near, far = 0, 1
        while (
            far < reach
            and self.comes_before(run[start + hint + direction * far], key, after_equals) == is_beyond
        ):
            near, far = far, 2 * far + 1
        far = min(far, reach)
        low, high = (hint + near + 1, hint + far) if is_beyond else (hint - far + 1, hint - near)
        while low < high:
            middle = (low + high) >> 1
            if self.comes_before(run[start + middle], key, after_equals):
                low = middle + 1
            else:
                high = middle
        return high

    @outlined
    @unchecked
    def merge(self, start: int, middle: int, stop: int) -> None:
        order = self.order
        start += self.gallop(order[middle], order, start, middle - start, 0, True)
        if start == middle:
            return
        stop = middle + self.gallop(order[middle - 1], order, middle, stop - middle, stop - middle - 1, False)
        if stop == middle:
            return
        # The shorter run is set aside, and the merge starts from its end of the two.
        if middle - start <= stop - middle:
            self.spare.move(start, order, start, middle - start)
            _Merge(self, 1, start, middle - start, stop - middle).run()
        else:
            self.spare.move(middle, order, middle, stop - middle)
            _Merge(self, -1, stop - 1, stop - middle, middle - start).run()


class _Merge:
    """Takes from a run that is set aside and from one that stays, forwards or backwards by `step`."""

    def __init__(self, sorting: Sorting, step: int, first: int, aside: int, staying: int) -> None:
        self.sorting, self.step = sorting, step
        self.target = self.next_aside = first
        self.next_staying = first + step * aside
        self.aside, self.staying = aside, staying

    @outlined
    @unchecked
    def take(self, from_aside: bool, count: int) -> bool:
        """Move items to their places. Whether what is left still needs comparing."""
        order = self.sorting.order
        for _ in range(count):
            if from_aside:
                order[self.target] = self.sorting.spare[self.next_aside]
                self.next_aside, self.aside = self.next_aside + self.step, self.aside - 1
            else:
                order[self.target] = order[self.next_staying]
                self.next_staying, self.staying = self.next_staying + self.step, self.staying - 1
            self.target += self.step
        return self.aside > 1 and self.staying > 0

    @outlined
    def run(self) -> None:
        if self.take(False, 1):
            while self.one_by_one() and self.by_leaps():
                self.sorting.patience += 1
        self.take(False, self.staying)
        self.take(True, self.aside)

    @unchecked
    def one_by_one(self) -> bool:
        sorting, wins, last_winner = self.sorting, 0, False
        while wins < sorting.patience:
            aside, staying = sorting.spare[self.next_aside], sorting.order[self.next_staying]
            from_aside = not (
                sorting.is_less(staying, aside) if self.step > 0 else sorting.is_less(aside, staying)
            )
            if not self.take(from_aside, 1):
                return False
            wins, last_winner = wins + 1 if from_aside == last_winner else 1, from_aside
        return True

    @unchecked
    def by_leaps(self) -> bool:
        self.sorting.patience += 1
        while True:
            self.sorting.patience -= self.sorting.patience > 1
            left, goes_on = self.leap(self.step > 0)
            if not goes_on:
                return False
            right, goes_on = self.leap(self.step < 0)
            if not goes_on or (left < _GALLOP and right < _GALLOP):
                return goes_on

    @outlined
    @unchecked
    def leap(self, from_aside: bool) -> tuple[int, bool]:
        """Take all of one run that goes before the other's next item, and then that item."""
        sorting, is_forwards = self.sorting, self.step > 0
        if from_aside:
            key, run, first, size = (
                sorting.order[self.next_staying],
                sorting.spare,
                self.next_aside,
                self.aside,
            )
        else:
            key, run, first, size = (
                sorting.spare[self.next_aside],
                sorting.order,
                self.next_staying,
                self.staying,
            )
        if is_forwards:
            count = sorting.gallop(key, run, first, size, 0, from_aside)
        else:
            count = size - sorting.gallop(key, run, first - size + 1, size, size - 1, not from_aside)
        return count, self.take(from_aside, count) and self.take(not from_aside, 1)
