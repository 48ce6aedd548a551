"""Sobol's indices of a mean that is only known through noise.

A row of the design holds a point A, a point B, and for each input A with that input from B. All are
played on the same replications, and twice over. A product of two independent measurements has the
mean of the true square, so the noise drops out of every variance.
"""

from dataclasses import dataclass

import numpy as np

from dicenight.stats.estimates import Estimate, jackknife
from dicenight.stats.series import Values

# Stretches of Sobol's sequence, each a whole design. Their spread gives the intervals, which err on
# the wide side, since the stretches fill in one another's gaps.
BATCHES = 8


def design(inputs: int, rows: int, seed: int) -> Values:
    """Shares of each input's range, by [batch, row, point, input]."""
    from scipy.stats import qmc

    drawn = qmc.Sobol(2 * inputs, rng=seed).random(rows).reshape(BATCHES, -1, 2 * inputs)
    one, other = drawn[..., None, :inputs], drawn[..., None, inputs:]
    return np.concatenate([one, other, np.where(np.eye(inputs), other, one)], axis=-2)


@dataclass(frozen=True)
class Indices:
    """`slopes` are the mean change from one end of each input's range to the other."""

    first: list[Estimate]
    total: list[Estimate]
    slopes: list[Estimate]
    mean: Estimate
    variance: Estimate
    range: tuple[float, float]


def indices(shares: Values, measured: Values, confidence: float) -> Indices:
    """`measured` is by [batch, row, repeat, point]: the value at A, then the others less it.

    A row that could not be played is NaN.
    """
    level, to_b, to_mixed = measured[..., 0], measured[..., 1:2], measured[..., 2:]
    inputs = to_mixed.shape[-1]

    def by_batch(values: Values) -> Values:
        return np.asarray(np.nanmean(values, axis=1))

    def product(one: Values, other: Values) -> Values:
        return by_batch((one * other[:, :, ::-1]).mean(axis=2))

    # Jansen's estimators, in differences alone: an input that does nothing gets exactly 0.
    variance, total = product(to_b, to_b) / 2, product(to_mixed, to_mixed) / 2
    first = product(to_b, to_mixed) - total

    def of_variance(parts: Values) -> Values:
        return parts[1:] / np.where(parts[0] > 0, parts[0], np.nan)

    steps = shares[:, :, 1] - shares[:, :, 0] + 0 * to_b[:, :, 0]
    along = np.stack([by_batch(steps * to_mixed.mean(axis=2)), by_batch(steps**2)], 1)
    levels = np.stack([level, level + to_b[..., 0]], axis=-1)
    overall = np.column_stack([by_batch(levels.mean(axis=(2, 3))), variance])
    mean, spread = jackknife(lambda own: own, overall, confidence)
    found = jackknife(of_variance, np.hstack([variance, first, total]), confidence)
    return Indices(
        first=found[:inputs],
        total=found[inputs:],
        slopes=jackknife(lambda sums: sums[0] / sums[1], along, confidence),
        mean=mean,
        variance=spread,
        range=_range(levels.mean(axis=2), float(variance.mean())),
    )


def _range(levels: Values, variance: float) -> tuple[float, float]:
    """The 5th and 95th percentile, drawn in by as much as the noise has spread them."""
    mean, seen = np.nanmean(levels), np.nanvar(levels)
    kept = np.sqrt(np.clip(variance / seen, 0, 1)) if seen else 1
    low, high = mean + kept * (np.nanpercentile(levels, [5, 95]) - mean)
    return float(low), float(high)
