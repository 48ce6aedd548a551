"""Chooses a distribution for measured durations, and says how well it fits."""

import math
import statistics
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from dicenight.stats.series import Values

FEWEST_TO_FIT = 8
REJECTED_BELOW = 0.01
# In a small sample, the likelihood flatters a distribution with hard ends.
_FEWEST_FOR_UNIFORM = 50
_MOST_TESTED = 2000
_BOOTSTRAP_SAMPLES = 499
_MOST_VALUES_KEPT = 1000
_COMMONEST = 5
_FEWEST_TIES = 4


class _Family(NamedTuple):
    scipy: Any
    fixed: dict[str, float]
    keys: tuple[str, ...]


_FAMILIES = {
    "lognormal": _Family(stats.lognorm, {"loc": 0}, ("mean", "sd")),
    "gamma": _Family(stats.gamma, {"loc": 0}, ("mean", "sd")),
    "exponential": _Family(stats.expon, {"loc": 0}, ("mean",)),
    "uniform": _Family(stats.uniform, {}, ("low", "high")),
}


def fit_phase(seconds: Sequence[float]) -> dict[str, Any]:
    """`phase` is the best family by BIC if it passes the test, or else the times themselves."""
    values = np.array(seconds)
    count, mean = len(values), float(values.mean())
    found: dict[str, Any] = {"count": count, "mean": mean, "candidates": [], "p": None}
    if np.ptp(values) <= 1e-6 * values.max():
        return found | {"phase": _rounded(values[0])}
    with warnings.catch_warnings(action="ignore"):
        if len(values) >= FEWEST_TO_FIT and (candidates := _candidates(values)):
            best = candidates[0]["phase"]
            found |= {"candidates": candidates, "p": _test(_FAMILIES[best["dist"]], values)}
            if found["p"] >= REJECTED_BELOW:
                return found | {"phase": best}
    if len(values) > _MOST_VALUES_KEPT:
        slices = np.repeat(np.sort(values), 10)
        values = np.array([part.mean() for part in np.array_split(slices, _MOST_VALUES_KEPT)])
    kept = [_rounded(value) for value in np.sort(values)]
    return found | {"phase": {"dist": "empirical", "values": kept}}


def _candidates(values: Values) -> list[dict[str, Any]]:
    found = []
    for name, family in _FAMILIES.items():
        if name == "uniform" and len(values) < _FEWEST_FOR_UNIFORM:
            continue
        fixed = {f"f{key}": value for key, value in family.fixed.items()}
        try:
            fitted = family.scipy(*family.scipy.fit(values, **fixed))
        except (ValueError, RuntimeError):  # such as a time of 0, which has no logarithm
            continue
        bic = len(family.keys) * math.log(len(values)) - 2 * fitted.logpdf(values).sum()
        low, high = fitted.support()
        numbers = {"mean": fitted.mean(), "sd": fitted.std(), "low": low, "high": high}
        if math.isfinite(bic) and numbers["sd"] < 10 * numbers["mean"]:
            phase = {"dist": name} | {key: _rounded(numbers[key]) for key in family.keys}
            distance = stats.kstest(values, fitted.cdf).statistic
            found.append({"phase": phase, "bic": float(bic), "distance": float(distance)})
    return sorted(found, key=lambda candidate: candidate["bic"])


def _test(family: _Family, values: Values) -> float:
    """The Kolmogorov-Smirnov p, bootstrapped because the parameters came from the same times."""
    rng = np.random.default_rng(0)
    values = rng.permutation(np.sort(values))[:_MOST_TESTED]
    if 1 < len(np.unique(values)) < len(values):
        # A stopwatch rounds, and the test would hold the ties against any smooth distribution.
        tick = min(_tick(values), values.std() / 2)
        values = np.abs(values + rng.uniform(-tick / 2, tick / 2, len(values)))
    try:
        test = stats.goodness_of_fit(
            family.scipy,
            values,
            known_params=family.fixed,
            statistic="ks",
            n_mc_samples=_BOOTSTRAP_SAMPLES,
            rng=rng,
        )
        return float(test.pvalue)
    except (ValueError, RuntimeError):
        return 0.0


def _tick(values: Values) -> float:
    """The stopwatch's resolution, from the commonest times, so a few finer ones do not mislead."""
    distinct, counts = np.unique(values, return_counts=True)
    gaps = []
    for at in np.argsort(-counts, kind="stable")[:_COMMONEST]:
        peers = distinct[(counts > counts[at] / 4) & (distinct != distinct[at])]
        if counts[at] >= _FEWEST_TIES and len(peers):
            gaps.append(np.abs(peers - distinct[at]).min())
    enough = len(gaps) > _COMMONEST / 2
    return float(statistics.median_low(gaps) if enough else np.diff(distinct).min())


def _rounded(number: float) -> float:
    return float(f"{number:.4g}")
