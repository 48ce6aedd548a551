"""A distribution as a table of equally likely durations, so that a sample is one look-up."""

import math
import warnings
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dicenight.core.distributions import Distribution, Empirical, Phase

SLICE_BITS = 10
SLICES = 1 << SLICE_BITS

Table = NDArray[np.float64]


def quantile_table(phase: Phase) -> Table:
    """Seconds for each of `SLICES` equal slices of probability, with the phase's own mean."""
    # Models that differ only in scipy's parameters hash alike, so the text joins the key.
    return _quantile_table(phase, repr(phase))


@lru_cache(maxsize=1024)
def _quantile_table(phase: Phase, _: str) -> Table:
    if isinstance(phase, Empirical):
        return _slice_measured(np.sort(phase.values))
    source = phase.in_scipy() if isinstance(phase, Distribution) else phase
    if isinstance(source, float):
        return np.full(SLICES, source)
    with warnings.catch_warnings(action="ignore"):
        return _slice_continuous(source)


def _slice_measured(values: Table) -> Table:
    area = np.concatenate([[0], np.cumsum(values)]) / len(values)
    edges = np.interp(np.linspace(0, 1, SLICES + 1), np.linspace(0, 1, len(area)), area)
    table = np.clip(np.diff(edges) * SLICES, values[0], values[-1])
    return _restore_variance(table, float(values.var()), float(values[-1]))


def _slice_continuous(source: Any) -> Table:
    nodes, weights = np.polynomial.legendre.leggauss(3)
    chances = (np.arange(SLICES)[:, None] + (nodes + 1) / 2) / SLICES
    table = source.ppf(chances) @ weights / 2
    # The last slice may reach to infinity, where quadrature fails; the known mean gives its value.
    table[-1] = max(source.mean() * SLICES - table[:-1].sum(), table[-2])
    return _restore_variance(table, float(source.var()), float(source.support()[1]))


def _restore_variance(table: Table, variance: float, highest: float) -> Table:
    """Averaging within slices loses spread, nearly all of it in the last one.

    Lengthen that slice, and shrink the others towards the shortest to keep the mean.
    """
    above_shortest = table[:-1] - table[0]
    lost = variance - table.var()
    if lost <= 0 or above_shortest.sum() <= 0:
        return table
    step = np.append(-above_shortest / above_shortest.sum(), 1)
    square, linear = step.var(), (step * (table - table.mean())).mean()
    stretch = (math.sqrt(linear**2 + square * lost) - linear) / square
    restored: Table = table + step * min(stretch, highest - table[-1], above_shortest.sum() / 2)
    return restored
