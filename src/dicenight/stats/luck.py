"""Takes the luck out of a mean, by cross-fitted control variates.

A luck term has mean 0, so a value less any multiple of it has the value's mean. The even
replications choose the multiples for the odd ones, and the odd for the even. No replication has a
say in its own, so fitting them adds no bias.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from dicenight.stats.series import Series, Values

# Terms come in the unit of their metric. A larger weight is fitted to a few rare replications.
HEAVIEST_WEIGHT = 2
# A useless term explains 1/n of the variance of n replications. A useful one, this many times.
_CLEARLY_USEFUL = 5
_FEWEST_PER_TERM = 3
_RIDGE = 1e-12


@dataclass(frozen=True)
class Half:
    """The means of a series' channels, and the sums of products about them."""

    count: int
    means: Values
    products: Values

    @classmethod
    def of(cls, channels: Values) -> Self:
        count = channels.shape[-1]
        means = channels.sum(axis=-1) / max(count, 1)
        centred = np.subtract(channels, means[..., None], order="C")
        return cls(count, means, np.einsum("...in,...jn->...ij", centred, centred))

    def __add__(self, other: Self) -> "Half":
        count, step = self.count + other.count, other.means - self.means
        share = other.count / max(count, 1)
        between = step[..., :, None] * step[..., None, :] * self.count * share
        return Half(count, self.means + step * share, self.products + other.products + between)

    def weights(self) -> Values:
        """For each channel: 1 for the value, and for each term minus its regression slope."""
        terms = self.means.shape[-1] - 1
        weights = np.zeros_like(self.means)
        weights[..., 0] = 1
        if self.count < _FEWEST_PER_TERM * (terms + 2):
            return weights
        among, with_value = self.products[..., 1:, 1:], self.products[..., 1:, :1]
        ridge = _RIDGE * (np.einsum("...ii->...", self.products) + 1)[..., None, None]
        slopes = np.linalg.solve(among + ridge * np.eye(terms), with_value)[..., 0]
        weights[..., 1:] = -np.clip(slopes, -HEAVIEST_WEIGHT, HEAVIEST_WEIGHT)
        least_gain = min(_CLEARLY_USEFUL * terms / self.count, 0.8)
        before = self.products[..., 0, 0]
        useful = (before > ridge[..., 0, 0]) & (self.squares(weights) < (1 - least_gain) * before)
        weights[..., 1:] *= useful[..., None]
        return weights

    def squares(self, weights: Values) -> Values:
        """The sum of squares of the weighted sum of the channels, about its mean."""
        squares: Values = np.einsum("...i,...ij,...j->...", weights, self.products, weights)
        return squares


@dataclass(frozen=True)
class Halves:
    even: Half
    odd: Half

    @classmethod
    def of(cls, series: Series) -> Self:
        """The series must begin at an even replication."""
        return cls(Half.of(series.channels[..., ::2]), Half.of(series.channels[..., 1::2]))

    def __add__(self, other: Self) -> "Halves":
        return Halves(self.even + other.even, self.odd + other.odd)

    def without_luck(self) -> tuple[Values, Values]:
        """The mean and the variance of a replication. The mean is NaN where no term is of use."""
        even, odd = self.even, self.odd
        for_even, for_odd = odd.weights(), even.weights()
        count = even.count + odd.count
        even_mean, odd_mean = (for_even * even.means).sum(-1), (for_odd * odd.means).sum(-1)
        between = (even_mean - odd_mean) ** 2 * even.count * odd.count / count
        squares = even.squares(for_even) + odd.squares(for_odd) + between
        mean = (even_mean * even.count + odd_mean * odd.count) / count
        used = for_even[..., 1:].any(-1) | for_odd[..., 1:].any(-1)
        return np.where(used, mean, np.nan), squares / (count - 1)


def without_luck(series: Series) -> Values:
    """Each value less its luck, for a search. The series must begin at an even replication."""
    left = series.values.copy()
    if series.has_luck:
        halves = Halves.of(series)
        for start, other in enumerate((halves.odd, halves.even)):
            own = series.channels[..., start::2]
            left[..., start::2] = np.einsum("...i,...in->...n", other.weights(), own)
    return left
