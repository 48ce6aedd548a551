import math
import re
import subprocess
import sys

import numpy as np
import pytest
from helpers import refusal, written
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import dicenight
from dicenight.timing.distributions import (
    EXAMPLES,
    Exponential,
    Gamma,
    Lognormal,
    Triangular,
    Uniform,
    scipy_curve,
)

CHANCES = np.concatenate([np.linspace(1e-9, 0.999, 200), 1 - np.logspace(-3, -7, 50)])


def night(phase):
    return f"game: bunco\ntiming:\n  roll: {phase}\n"


@given(st.floats(0.01, 0.99), st.floats(0.01, 100), st.floats(0, 10))
def test_the_common_curves_are_scipy_s_to_the_last_bit(shape, scale, low):
    sd, high = shape * scale, low + scale
    relative, width, mode = (sd / scale) ** 2, high - low, low + shape * scale
    sigma, median = math.sqrt(math.log1p(relative)), scale / math.sqrt(1 + relative)
    for own, frozen in [
        (Lognormal(mean=scale, sd=sd), stats.lognorm(sigma, scale=median)),
        (Gamma(mean=scale, sd=sd), stats.gamma(1 / relative, scale=scale * relative)),
        (Exponential(mean=scale), stats.expon(scale=scale)),
        (Uniform(low=low, high=high), stats.uniform(low, width)),
        (Triangular(low=low, mode=mode, high=high), stats.triang((mode - low) / width, low, width)),
    ]:
        curve = own.curve()
        np.testing.assert_array_equal(curve.quantile(CHANCES), frozen.ppf(CHANCES))
        assert (curve.mean, curve.highest) == (frozen.mean(), frozen.support()[1])


def test_the_common_tables_do_not_import_scipy_stats():
    code = """
import sys
from dicenight.timing import distributions, phases
distributions.quantiles_of(phases.DEFAULT_TIMING.roll)
assert "scipy.stats" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_an_interpolated_curve_agrees_with_scipy_s_search():
    curve = scipy_curve("geninvgauss", (("p", 2.3), ("b", 1.5), ("loc", 1), ("scale", 0.2)))
    chances = np.array([0.001, 0.3, 0.9, 0.9999])
    searched = stats.geninvgauss(2.3, 1.5, 1, 0.2).ppf(chances)
    np.testing.assert_allclose(curve.quantile(chances), searched, rtol=1e-7)


@pytest.mark.parametrize(
    ("phase", "words"),
    [
        ("{dist: normal, mean: 2, sd: 1}", "can be negative, and a duration cannot; use lognormal"),
        ("{dist: Gaussian, mean: 2, sd: 1}", "use lognormal or gamma"),
        ("{dist: logistic, mean: 2, sd: 1}", "can be negative"),
        ("{dist: lognorm, mean: 2, sd: 1}", "or use lognormal"),
        ("{dist: log-normal, mean: 2, sd: 1}", "did you mean 'lognormal'"),
        ("{dist: constant, value: 2}", "as in `roll: 1.5`"),
        ("{dist: poisson, mean: 2}", "did you mean 'exponential'"),
        ("{dist: weibull, mean: 2}", "as in {dist: weibull_min, c: 2"),
        ("{dist: cauchi}", "distribution; choose from"),
        ("{dist: irwinhall, n: 1e9}", "needs too long"),
        ("{dist: ksone, n: 10000}", "needs too long"),
        ("{dist: studentized_range, k: 3, df: 10}", "needs too long"),
    ],
)
def test_a_refusal_says_what_to_use(phase, words):
    assert words in refusal(night(phase))


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_suggested_distribution_is_accepted(name):
    example = re.search("as in (.*)", refusal(night(f"{{dist: {name}x}}")))[1]
    assert dicenight.load(written(night(example))).to_dict()["timing"]["roll"]["dist"] == name
