from itertools import islice, permutations

import numpy as np
import pytest
from helpers import columns
from scipy import stats

from dicenight.basics.streams import draw, draws_of, pick, replication_key, shuffle, throw

MANY = np.arange(200_000, dtype=np.uint64)


def assert_uncorrelated(one, other):
    assert abs(np.corrcoef(one, other)[0, 1]) < 4 / np.sqrt(len(one))


def test_draws_are_those_of_the_published_splitmix64():
    assert [draw(0, n) for n in range(2)] == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


def test_draws_in_blocks_equal_single_draws():
    key = 2**64 - 5
    assert list(islice(draws_of(key), 250)) == [draw(key, n) for n in range(250)]


@pytest.mark.parametrize("dice", [1, 3, 6, 10])
def test_every_die_is_fair(dice):
    faces = np.array([throw(word, dice) for word in islice(draws_of(dice), 30_000)])
    for die in faces.T:
        assert stats.chisquare(np.bincount(die)[1:]).pvalue > 1e-4


def test_the_dice_and_the_durations_of_one_draw_are_independent():
    words = draw(np.ones_like(MANY), MANY)
    for shift in (0, 10, 20):
        cells = pick(words, 216) * 16 + (words >> shift + 6 & 15)
        assert stats.chisquare(np.bincount(cells.astype(int))).pvalue > 1e-4


def test_neighbouring_streams_are_uncorrelated():
    zeros = np.zeros_like(MANY)
    by_seed = draw(draw(MANY, zeros), zeros)
    by_replication = draw(zeros + draw(1, 0), MANY)
    by_table = draw(zeros + replication_key(1, 0), MANY)
    for keys in (by_seed, by_replication, by_table):
        first, second = (draw(keys, zeros + n).astype(float) for n in (0, 1))
        assert_uncorrelated(first[1:], first[:-1])
        assert_uncorrelated(first[1:], second[:-1])
        assert_uncorrelated(first, second)


def test_neighbouring_nights_and_seeds_are_uncorrelated():
    one, other = (columns("fast-roller", 5000, seed=seed)["duration"] for seed in (1, 2))
    assert_uncorrelated(one, other)
    assert_uncorrelated(one[1:], one[:-1])
    assert_uncorrelated(one[1:], other[:-1])


def test_the_shuffle_is_unbiased():
    counts = dict.fromkeys(permutations(range(4)), 0)
    for key in islice(draws_of(7), 24_000):
        items = [0, 1, 2, 3]
        shuffle(key, items)
        counts[tuple(items)] += 1
    assert stats.chisquare(list(counts.values())).pvalue > 1e-4
