"""Taking the luck out, on made-up series whose true means are known."""

import numpy as np
import pytest
from helpers import assert_mean
from scipy.special import ndtr

from dicenight.stats import estimates
from dicenight.stats.series import Series
from dicenight.stats.tallies import Moments

EXPERIMENTS = 4000


def normal(seed, count, size=EXPERIMENTS):
    return np.random.default_rng(seed).normal(size=(size, count))


def test_the_variance_falls_to_what_the_terms_leave():
    one, other, left = (normal(seed, 20_000, 1) for seed in range(3))
    found = Moments.of(Series.of(5 + 10 * one - 3 * other + left, [10 * one, 6 * other]))
    assert found.variance == pytest.approx(1, abs=4 * (2 / 20_000) ** 0.5)
    assert found.luck_reduction == pytest.approx(110, rel=4 * (4 / 20_000) ** 0.5)
    assert abs(found.mean - 5) < 4 * found.standard_error


@pytest.mark.parametrize("count", [100, 160])
def test_there_is_no_bias_where_fitting_in_place_would_have_one(count):
    """A skewed term, and a value that bends with it."""
    luck = np.random.default_rng(1).exponential(size=(10 * EXPERIMENTS, count)) - 1
    values = luck + 0.2 * luck**2
    slopes = np.array([np.polyfit(*pair, 1) for pair in zip(luck[:4000], values, strict=False)])
    with pytest.raises(AssertionError):
        assert_mean(slopes[:, 1], 0.2)
    assert_mean(Moments.of(Series.of(values, [luck])).mean, 0.2)


@pytest.mark.parametrize("strength", [0, 0.3, 10])
def test_intervals_cover_as_they_allow_for_two_more_lucky_replications(strength):
    luck = normal(1, 200)
    found = estimates.interval_of(
        Moments.of(Series.of(strength * luck + normal(2, 200), [luck * 8])), 0.95
    )
    widened = (1 + 2 / 200 * (strength**2 + 1)) ** 0.5
    assert_mean((found["low"] <= 0) & (found["high"] >= 0), 2 * ndtr(1.96 * widened) - 1)


@pytest.mark.parametrize("count", [30, 100, 300])
@pytest.mark.parametrize("chance", [0.01, 0.5])
def test_a_chance_stays_one_and_is_covered_where_the_term_rarely_misses(count, chance):
    """The term foretells the result, but for an upset in one replication of 200."""
    rng = np.random.default_rng(count)
    foretold, upset = (rng.random((EXPERIMENTS, count)) < own for own in (chance, 0.005))
    found = estimates.chances(Moments.of(Series.of(foretold | upset, [foretold - chance])), 0.95)
    assert all(0 <= own["low"] <= own["mean"] <= own["high"] <= 1 for own in found)
    assert all(own["low"] < own["high"] for own in found)
    covered = [own["low"] <= 1 - (1 - chance) * 0.995 <= own["high"] for own in found]
    assert np.mean(covered) >= 0.95 - 4 * (0.05 * 0.95 / EXPERIMENTS) ** 0.5


@pytest.mark.parametrize("count", [5, 40, 400])
def test_useless_terms_make_an_estimate_no_worse(count):
    values, rare = normal(1, count), normal(2, count) * (normal(3, count) > 2)
    found = Moments.of(Series.of(values, [normal(4, count), rare]))
    assert found.mean.var() <= 1.05 * values.mean(axis=1).var()


def test_a_count_that_never_occurred_may_only_be_rare():
    (found,) = estimates.counts(Moments.of(Series.of(np.zeros((1, 30)))), 0.95)
    assert (found["low"], found["high"]) == (0, pytest.approx(1 - 0.025 ** (1 / 30)))


def test_what_never_varies_stays_exact():
    found = Moments.of(Series.of(np.full((1, 500), 12.0), [normal(1, 500, 1)]))
    assert (found.mean, found.variance, found.luck_reduction) == (12, 0, 1)


def test_blocks_add_up_to_the_whole():
    luck = normal(1, 257, 3)
    values = 100 + luck + normal(2, 257, 3) / 10
    parts = [Series.of(values[:, cut], [luck[:, cut]]) for cut in np.s_[:128, 128:256, 256:]]
    added = Moments.of(parts[0]) + Moments.of(parts[1]) + Moments.of(parts[2])
    whole = Moments.of(Series.of(values, [luck]))
    assert added.mean == pytest.approx(whole.mean, rel=1e-12)
    assert added.variance == pytest.approx(whole.variance, rel=1e-9)
