"""Aggregates: the steps of folds, and functions of a group's collected values."""

import math
from bisect import bisect_left

from mapfold.errors import UsageError
from mapfold.plan.chains import row_logic

# The count, the two means, and the sums of squared and of multiplied distances from the means.
Moments = tuple[int, float, float, float, float, float]
NO_MOMENTS: Moments = (0, 0.0, 0.0, 0.0, 0.0, 0.0)
# The count, the sum, and the sum of squared distances from the mean.
Spread = tuple[int, float, float]
NO_SPREAD: Spread = (0, 0.0, 0.0)


@row_logic
def itself(moments: Moments) -> Moments:
    return moments


@row_logic
def with_value(spread: Spread, value: float) -> Spread:
    """Hive's own update, so that the last digits agree."""
    count, total = spread[0] + 1, spread[1] + value
    if count == 1:
        return count, total, 0.0
    distance = count * value - total
    return count, total, spread[2] + distance * distance / (float(count) * (count - 1))


@row_logic
def population_variance(spread: Spread) -> float | None:
    return spread[2] / spread[0] if spread[0] else None


@row_logic
def sample_variance(spread: Spread) -> float | None:
    return spread[2] / (spread[0] - 1) if spread[0] > 1 else None


@row_logic
def with_pair(moments: Moments, y: float, x: float) -> Moments:
    count, mean_y, mean_x, yy, xx, xy = moments
    step_y, step_x = y - mean_y, x - mean_x
    mean_y, mean_x = mean_y + step_y / (count + 1), mean_x + step_x / (count + 1)
    return (
        count + 1,
        mean_y,
        mean_x,
        yy + step_y * (y - mean_y),
        xx + step_x * (x - mean_x),
        xy + step_y * (x - mean_x),
    )


@row_logic
def of_pairs(moments: Moments, name: str) -> float | None:
    count, mean_y, mean_x, yy, xx, xy = moments
    if count <= (name == "covar_samp"):
        return None
    if name in ("covar_pop", "covar_samp"):
        return xy / (count - (name == "covar_samp"))
    if name in ("regr_avgx", "regr_avgy"):
        return mean_x if name == "regr_avgx" else mean_y
    if name in ("regr_sxx", "regr_syy", "regr_sxy"):
        return xx if name == "regr_sxx" else yy if name == "regr_syy" else xy
    if xx == 0 or (yy == 0 and name == "corr"):
        return None
    if name == "corr":
        return xy / math.sqrt(yy) / math.sqrt(xx)
    if name == "regr_r2":
        return xy * xy / yy / xx if yy else 1.0
    return xy / xx if name == "regr_slope" else mean_y - xy / xx * mean_x


@row_logic
def ascending(values: list[float]) -> list[float] | None:
    return sorted(values) or None


@row_logic
def listed(*values: float) -> list[float]:
    return list(values)


@row_logic
def interpolated(ordered: list[float], fraction: float) -> float:
    """
    >>> interpolated([1, 2, 3, 4], 0.5)
    2.5
    """
    position = fraction * (len(ordered) - 1)
    lower, higher = math.floor(position), math.ceil(position)
    if ordered[lower] == ordered[higher]:
        return float(ordered[lower])
    return (higher - position) * ordered[lower] + (position - lower) * ordered[higher]


@row_logic
def discrete(ordered: list[float], fraction: float) -> float:
    return float(ordered[math.ceil(fraction * (len(ordered) - 1))])


@row_logic
def from_histogram(ordered: list[float], fraction: float) -> float:
    """What Hive reads off its histogram when that has a bin for every value."""
    wanted = fraction * len(ordered)
    value = float(ordered[max(math.ceil(wanted) - 1, 0)])
    below = bisect_left(ordered, value)
    if below == 0:
        return value
    previous = ordered[below - 1]
    return previous + (wanted - below) * (value - previous) / ordered.count(value)


@row_logic
def only(count: int | None, value: object) -> object:
    if count is not None and count > 1:
        raise UsageError("a subquery that stands for one value gave more than one row")
    return value
