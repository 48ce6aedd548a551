"""Paired differences, judged as a family."""

import math
from collections.abc import Callable, Iterable, Sequence
from statistics import NormalDist
from typing import Literal, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

from dicenight.scenario.questions import Margin
from dicenight.stats.estimates import (
    Estimate,
    as_rows,
    critical_value,
    interval_of,
    ratio_interval,
    t_interval,
    two_sided_p,
)
from dicenight.stats.series import Series, Values
from dicenight.stats.tallies import Moments, Pairs

Verdict = Literal["higher", "lower", "same", "negligible", "undecided"]


class Judged(TypedDict):
    """An estimate of a difference, with its tests. docs/statistics.md explains the fields."""

    mean: float
    se: float | None
    low: float | None
    high: float | None
    luck_reduction: NotRequired[float]
    p: float | None
    p_adjusted: float | None
    simultaneous_low: float | None
    simultaneous_high: float | None
    baseline_mean: float
    percent: float | None
    percent_low: float | None
    percent_high: float | None
    standardised: float | None
    variance_reduction: float | None
    smallest_effect: float
    verdict: Verdict
    needed: int | None


def holm(p_values: Values) -> Values:
    """Adjust along the first axis."""
    order = np.argsort(p_values, axis=0)
    factors = np.arange(len(p_values), 0, -1).reshape(-1, *[1] * (p_values.ndim - 1))
    stepped = np.maximum.accumulate(np.take_along_axis(p_values, order, 0) * factors, axis=0)
    return np.take_along_axis(np.minimum(stepped, 1), np.argsort(order, axis=0), 0)


def judge_family(
    family: Pairs, smallest_effect: Margin, confidence: float, *, true_zero: bool = True
) -> list[list[Judged]]:
    """First less second, by [member, subject]. The members of one subject are one family."""
    difference, count = family.difference, family.difference.count
    mean, error = difference.mean, difference.standard_error
    members, subjects = mean.shape
    together = t_interval(mean, error, count, 1 - (1 - confidence) / members)
    unpaired = family.first.raw.variance + family.second.raw.variance
    # What can be negative has no true zero, whatever its game says.
    has_size = true_zero & (family.second.least >= 0)
    size = np.where(has_size, family.second.mean, np.nan_to_num(family.second.raw.variance**0.5))
    with np.errstate(all="ignore"):
        p = two_sided_p(np.where((mean == 0) & (error == 0), 0, abs(mean) / error), count)
        # Differences that are all alike show no more than a sign test can.
        p = np.where((mean != 0) & (error == 0), 0.5 ** min(count - 1, 1000), p)
        clear_of_zero = ~(family.second.mean < 2 * family.second.standard_error)
        percent = 100 * mean / np.where(has_size & clear_of_zero, size, np.nan)
        ratio = ratio_interval(family, confidence)
        percent_margin = 100 * (ratio["high"] - ratio["mean"])
        rows: list[Judged] = as_rows(
            interval_of(difference, confidence)
            | {
                "p": p,
                "p_adjusted": holm(p),
                "simultaneous_low": together["low"],
                "simultaneous_high": together["high"],
                "baseline_mean": family.second.mean,
                "percent": percent,
                "percent_low": percent - percent_margin,
                "percent_high": percent + percent_margin,
                "standardised": mean / np.sqrt(unpaired / 2),
                "variance_reduction": unpaired / difference.raw.variance,
                "smallest_effect": np.vectorize(smallest_effect.size, [float])(size),
            }
        )
    critical = -NormalDist().inv_cdf((1 - confidence) / members / 2)
    for row in rows:
        row["verdict"] = _verdict(row, confidence)
        row["needed"] = _needed(row, count, critical) if row["verdict"] == "undecided" else None
    return [rows[start : start + subjects] for start in range(0, len(rows), subjects)]


def _verdict(row: Judged, confidence: float) -> Verdict:
    p, low, high = row["p_adjusted"], row["simultaneous_low"], row["simultaneous_high"]
    if p is None or low is None or high is None:
        return "undecided"
    if row["se"] == 0 == row["mean"]:
        return "same"
    if p <= 1 - confidence:
        return "higher" if row["mean"] > 0 else "lower"
    return "negligible" if max(-low, high) <= row["smallest_effect"] else "undecided"


def _needed(row: Judged, count: int, critical: float) -> int | None:
    """An interval no wider than the smallest effect cannot hold both that effect and 0."""
    if row["se"] is None or not row["smallest_effect"]:
        return None
    width = 2 * critical * row["se"]
    needed = max(count + 1, count * min(width / row["smallest_effect"], 1e12) ** 2)
    unit = 10 ** max(0, math.floor(math.log10(needed)) - 1)
    return int(math.ceil(needed / unit) * unit)


def leads(merit: Series, rivals: Sequence[int]) -> list[Moments]:
    """For each rival, how much better it does than each contender."""
    return [Moments.of(merit[rival] - merit) for rival in rivals]


def best_set(leads: Sequence[Moments], confidence: float) -> list[int]:
    """The contenders that cannot be told from the best: Gupta's subset selection, paired.

    A contender is dropped only when a rival beats it at Bonferroni's level for all the others.
    So the true best stays with at least the stated confidence, whichever rivals were tried.
    """
    others = max(1, len(leads[0].mean) - 1)
    kept: list[int] = np.flatnonzero(~_clear(leads, (1 - confidence) / others).any(0)).tolist()
    return kept


def leads_of_gaps(gaps: Series) -> list[Moments]:
    """All leads among the gaps and, after them, their negatives."""
    return leads(Series.stack([gaps, gaps * -1]).reshape(-1), range(2 * gaps.shape[0]))


def smallest_set(leads: Sequence[Moments], confidence: float) -> list[int]:
    """The gaps that cannot be told from the one nearest 0, given `leads_of_gaps`.

    A gap is dropped when it, or its negative, is clearly above another and that one's negative.
    """
    count = len(leads) // 2
    above = _clear(leads, (1 - confidence) / (count - 1) / 2).reshape(2, count, 2, count)
    kept: list[int] = np.flatnonzero(~np.any(np.all(above, axis=2), axis=(0, 2))).tolist()
    return kept


def _clear(leads: Sequence[Moments], tail: float) -> NDArray[np.bool_]:
    critical = critical_value(tail, leads[0].count)
    return np.array([lead.mean > critical * lead.standard_error for lead in leads])


# Running to a precision. The counts tried follow from the data alone, never from the workers.

# Enough for a sound variance, so that a lucky start cannot end a run.
FIRST_LOOK = 200
_MOST_GROWTH = 8
_ROOM_TO_SPARE = 1.05
_COUNT_UNIT = 100

Watched = Iterable[Estimate | Judged]


def run_to_precision(half_width: Margin, budget: int, look: Callable[[int], Watched]) -> bool:
    """`look` gives the watched estimates at a count. Was the precision reached at the last?"""
    count = min(FIRST_LOOK, budget)
    while True:
        excess = max((_excess(estimate, half_width, count) for estimate in look(count)), default=0)
        if excess <= 1 or count == budget:
            return excess <= 1
        wanted = count * min(_ROOM_TO_SPARE * excess**2, _MOST_GROWTH)
        count = min(math.ceil(wanted / _COUNT_UNIT) * _COUNT_UNIT, budget)


def _excess(estimate: Estimate | Judged, half_width: Margin, count: int) -> float:
    """How many times too wide the interval is."""
    mean, low, high = estimate["mean"], estimate["low"], estimate["high"]
    if mean is None or low is None or high is None:
        return _MOST_GROWTH
    # Where nothing has varied yet, something may still happen 3 times in `count`.
    margin = max(high - mean, mean - low) or 3 / count
    return min(margin / max(half_width.size(mean), 1e-300), _MOST_GROWTH)
