"""Means, rates and percentiles with their intervals, as JSON data."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NotRequired, TypedDict

import numpy as np

from dicenight.stats.series import Values
from dicenight.stats.tallies import Frequencies, Moments, Pairs

PERCENTILES = (1, 5, 10, 25, 50, 75, 90, 95, 99)
_BARS = 40


# These three use scipy.special, since scipy.stats is slow to import.
@lru_cache(maxsize=256)
def critical_value(tail: float, count: int) -> float:
    """Student's t with `tail` above it; NaN for a single replication."""
    from scipy.special import stdtrit

    return -float(stdtrit(count - 1, tail))


def two_sided_p(t: Values, count: int) -> Values:
    from scipy.special import stdtr

    return np.asarray(2 * stdtr(count - 1, -t))


def clopper_pearson(hits: Values, count: int, confidence: float) -> tuple[Values, Values]:
    from scipy.special import betainccinv, betaincinv

    tail = (1 - confidence) / 2
    low = np.where(hits > 0, betaincinv(hits, count - hits + 1, tail), 0)
    return low, np.where(hits < count, betainccinv(hits + 1, count - hits, tail), 1)


class Estimate(TypedDict):
    """A single replication gives no interval, and a rate of nothing has no mean."""

    mean: float | None
    se: float | None
    low: float | None
    high: float | None
    luck_reduction: NotRequired[float]


class Spread(TypedDict):
    """How single replications vary. `shares` are those of the bars between the `edges`."""

    percentiles: dict[str, float]
    edges: list[float]
    shares: list[float]


def as_rows(columns: Mapping[str, Values]) -> list[Any]:
    """One JSON object for each element of the arrays. What is undefined becomes None."""
    arrays = np.broadcast_arrays(*columns.values())
    cells = [
        np.where(np.isfinite(array), array + 0.0, np.array(None)).ravel().tolist()
        for array in arrays
    ]
    return [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]


def t_interval(mean: Values, error: Values, count: int, confidence: float) -> dict[str, Values]:
    margin = critical_value((1 - confidence) / 2, count) * error
    return {"mean": mean, "se": error, "low": mean - margin, "high": mean + margin}


def interval_of(moments: Moments, confidence: float) -> dict[str, Values]:
    found = t_interval(moments.mean, moments.standard_error, moments.count, confidence)
    return found | {"luck_reduction": moments.luck_reduction} if moments.luck else found


def means(moments: Moments, confidence: float) -> list[Estimate]:
    return as_rows(interval_of(moments, confidence))


def chances(moments: Moments, confidence: float) -> list[Estimate]:
    """Clopper and Pearson's exact interval where every value was 0 or 1; t for any other."""
    count, mean = moments.count, moments.mean
    found = interval_of(moments, confidence)
    binary = np.isclose(moments.variance * (count - 1), count * mean * (1 - mean), 1e-9, 0)
    low, high = clopper_pearson(np.round(mean * count), count, confidence)
    found["low"] = np.where(binary, low, np.maximum(found["low"], 0))
    found["high"] = np.where(binary, high, np.minimum(found["high"], 1))
    return as_rows(found)


def counts(moments: Moments, confidence: float) -> list[Estimate]:
    """What never happened may only be rare, so it gets the interval of a chance."""
    found = interval_of(moments, confidence)
    never = (moments.least == 0) & (moments.most == 0) & (moments.count > 1)
    at_most = clopper_pearson(np.zeros(1), moments.count, confidence)[1]
    return as_rows(found | {"high": np.where(never, at_most, found["high"])})


def ratio_interval(pairs: Pairs, confidence: float) -> dict[str, Values]:
    """The first mean over the second, with the delta method's error."""
    top, bottom, count = pairs.first, pairs.second, pairs.first.count
    with np.errstate(all="ignore"):
        ratio = top.mean / bottom.mean
        # The variance of top - ratio * bottom, in a form that is exactly 0 for equal series.
        residual = (1 - ratio) * (top.variance - ratio * bottom.variance)
        residual = residual + ratio * pairs.difference.variance
        error = np.sqrt(np.maximum(residual, 0) / count) / np.abs(bottom.mean)
        return t_interval(ratio, error, count, confidence)


def rates(pairs: Pairs, confidence: float) -> list[Estimate]:
    return as_rows(ratio_interval(pairs, confidence))


def spread(frequencies: Frequencies, whole: bool) -> Spread:
    """Percentiles, and a histogram from the 0.1st to the 99.9th."""
    values, counts = frequencies.values, frequencies.counts
    shares = np.array([0.1, *PERCENTILES, 99.9]) / 100
    lowest, *found, highest = np.quantile(values, shares, weights=counts, method="inverted_cdf")
    if whole:
        width = max(1, math.ceil((highest - lowest) / _BARS))
        edges = np.arange(lowest - 0.5, highest + width, width)
    else:
        edges = np.histogram_bin_edges([lowest, highest], _BARS)
    bars, _ = np.histogram(values, edges, weights=counts / counts.sum())
    return {
        "percentiles": dict(zip(map(str, PERCENTILES), map(float, found), strict=True)),
        "edges": edges.tolist(),
        "shares": bars.tolist(),
    }
