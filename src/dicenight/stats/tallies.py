"""Summaries of replications that can be added up, so that memory does not grow with the count.

A tally is `Moments`, `Pairs` or `Frequencies`, or any nest of them in named tuples, tuples, lists
and dicts. A job tallies each span of replications, and `combined` adds the spans up.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dicenight.stats.luck import Halves
from dicenight.stats.series import Series, Values

Tally = TypeVar("Tally")

_DIGITS_KEPT = 4
# What is smaller is left over from rounding, as when the shares of a fixed pot are added up.
_NOISE = 1e-10
# Luck is taken out from so many replications on, and only if that leaves the mean so many standard
# errors inside the range of the values played.
FEWEST_TO_REMOVE_LUCK = 100
_WELL_INSIDE = 3
# What the terms miss may be too rare to have shown yet. So, much as in Agresti and Coull's
# interval, the variance allows for this many misses of a standard deviation each.
_UNSEEN = 2


def combined(one: Tally, other: Tally) -> Tally:
    """The tally of two spans together. Both have the same structure, and None stays None."""
    total: object
    if isinstance(one, dict) and isinstance(other, dict):
        total = {key: combined(own, other[key]) for key, own in one.items()}
    elif isinstance(one, list | tuple) and isinstance(other, list | tuple):
        parts = map(combined, one, other)
        total = type(one)(parts) if type(one) in (list, tuple) else type(one)(*parts)
    else:
        total = None if one is None else one + other  # type: ignore[operator]
    return cast(Tally, total)


@dataclass(frozen=True)
class Moments:
    """Sums about the first value: exact for whole numbers, and exactly 0 where nothing varies.

    If the series has luck terms, `mean` and `variance` have the luck taken out where that is safe.
    """

    count: int
    origin: Values
    sums: Values
    squares: Values
    least: Values
    most: Values
    luck: Halves | None = None

    @classmethod
    def of(cls, series: Series) -> Self:
        values = series.values
        origin = values[..., 0].copy()
        offsets = values - origin[..., None]
        squares = np.einsum("...n,...n->...", offsets, offsets)
        luck = Halves.of(series) if series.has_luck else None
        least, most = values.min(-1), values.max(-1)
        return cls(values.shape[-1], origin, offsets.sum(-1), squares, least, most, luck)

    def __add__(self, other: Self) -> "Moments":
        step = other.origin - self.origin
        return Moments(
            self.count + other.count,
            self.origin,
            self.sums + other.sums + other.count * step,
            self.squares + other.squares + step * (2 * other.sums + other.count * step),
            np.minimum(self.least, other.least),
            np.maximum(self.most, other.most),
            self.luck + other.luck if self.luck and other.luck else None,
        )

    @cached_property
    def raw(self) -> "Moments":
        """The same moments with the luck left in."""
        return replace(self, luck=None)

    @cached_property
    def _mean_and_variance(self) -> tuple[Values, Values]:
        mean = (self.origin * self.count + self.sums) / self.count
        squares = self.squares - self.sums**2 / self.count
        squares = np.where(squares < self.count * _NOISE**2, 0, squares)
        variance = squares / (self.count - 1 or np.nan)
        if self.luck and self.count >= FEWEST_TO_REMOVE_LUCK:
            sharper, left = self.luck.without_luck()
            # Whole numbers miss by at least 1.
            whole = (self.least % 1 == 0) & (self.most % 1 == 0)
            left = left + _UNSEEN * np.maximum(variance, whole) / self.count
            margin = _WELL_INSIDE * np.sqrt(left / self.count)
            safe = (self.least < sharper - margin) & (sharper + margin < self.most)
            safe &= left < variance
            mean, variance = np.where(safe, sharper, mean), np.where(safe, left, variance)
        return np.where(abs(mean) < _NOISE, 0, mean), variance

    @property
    def mean(self) -> Values:
        return self._mean_and_variance[0]

    @property
    def variance(self) -> Values:
        """NaN for a single replication."""
        return self._mean_and_variance[1]

    @property
    def standard_error(self) -> Values:
        return np.sqrt(self.variance / self.count)

    @property
    def luck_reduction(self) -> Values:
        """How many times the variance would be with the luck left in."""
        left = self.variance
        ones = np.ones_like(left)
        return np.divide(self.raw.variance, left, out=ones, where=left > 0)


class Pairs(NamedTuple):
    """Two series that were observed together."""

    first: Moments
    second: Moments
    difference: Moments

    @classmethod
    def of(cls, first: Series, second: Series) -> "Pairs":
        return cls(Moments.of(first), Moments.of(second), Moments.of(first - second))


@dataclass(frozen=True)
class Frequencies:
    """How often each value occurred, to four significant digits."""

    values: Values
    counts: NDArray[np.int64]

    @classmethod
    def of(cls, observed: ArrayLike) -> Self:
        values, counts = np.unique(np.asarray(observed), return_counts=True)
        exponent = np.floor(np.log10(np.maximum(np.abs(values), 1e-12))) + 1 - _DIGITS_KEPT
        up, down = 10 ** np.maximum(-exponent, 0), 10 ** np.maximum(exponent, 0)
        return cls._merged(np.round(values * up / down) * down / up, counts)

    @classmethod
    def _merged(cls, values: Values, counts: NDArray[np.int64]) -> Self:
        distinct, where = np.unique(values, return_inverse=True)
        return cls(distinct, np.bincount(where, counts).astype(np.int64))

    def __add__(self, other: Self) -> Self:
        return self._merged(
            np.append(self.values, other.values), np.append(self.counts, other.counts)
        )
