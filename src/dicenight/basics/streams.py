"""Counter-based random numbers: a draw depends on what it is for, never on when it is made.

`draw(key, n)` is output n of SplitMix64 (Steele, Lea and Flood, 2014) seeded with `key`. A draw
serves as the key of a further stream, which gives a tree: seed, replication, round, table, roll.
One draw makes a whole roll: its upper half throws the dice, its lower half times the phases.
"""

from collections.abc import Iterator, MutableSequence
from functools import cache, lru_cache
from itertools import chain, count, product
from typing import Any

import numpy as np

from dicenight.basics.shared import shared

_ALL_BITS = 0xFFFFFFFFFFFFFFFF
_GOLDEN_GAMMA = 0x9E3779B97F4A7C15
_BLOCK = 96


def as_word(number: int) -> int:
    """Keep 64 bits. Compiled, this is a cast to an unsigned integer."""
    return number & _ALL_BITS


@shared
def draw(key: int, number: int) -> int:
    """The 64 random bits at position `number` of the stream `key`."""
    bits = as_word(key) + (as_word(number + 1) * _GOLDEN_GAMMA & _ALL_BITS) & _ALL_BITS
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9 & _ALL_BITS
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB & _ALL_BITS
    return bits ^ (bits >> 31)


def draws_of(key: int) -> Iterator[int]:
    """`draw(key, 0)`, `draw(key, 1)` and so on. numpy makes them far faster in blocks."""
    keys: Any = np.array([key], np.uint64)
    blocks = (np.asarray(draw(keys, _block(start))).tolist() for start in count(0, _BLOCK))
    return chain.from_iterable(blocks)


@lru_cache(maxsize=8)
def _block(start: int) -> Any:
    return np.arange(start, start + _BLOCK, dtype=np.uint64)


@shared
def replication_key(seed: int, replication: int) -> int:
    return draw(draw(seed, 0), replication)


def keys_of(seed: int, replications: range) -> Any:
    """`replication_key` of each, as an array."""
    numbers: Any = np.arange(replications.start, replications.stop, dtype=np.uint64)
    seeds: Any = np.full(len(numbers), draw(seed, 0), np.uint64)
    return draw(seeds, numbers)


@shared
def pick(word: int, choices: int) -> int:
    """A whole number from 0 to `choices` - 1, from the upper half of a draw."""
    return (word >> 32) * choices >> 32


@shared
def shuffle(key: int, items: MutableSequence[int], first: int = 0) -> None:
    """Fisher-Yates, in place: of all the items, or of the `first` so many."""
    for last in range((first if first else len(items)) - 1, 0, -1):
        other = pick(draw(key, last), last + 1)
        items[last], items[other] = items[other], items[last]


Faces = tuple[int, ...]

SIDES = 6
# 32 bits make each throw of six dice equally likely to 1 part in 90,000. More dice draw again.
DICE_PER_DRAW = 6


@cache
def all_throws(dice: int) -> tuple[Faces, ...]:
    """Every throw of up to six dice, in the order in which `pick` numbers them."""
    return tuple(product(range(1, SIDES + 1), repeat=dice))


@shared
def further_dice(word: int) -> int:
    """The draw for the dice beyond the sixth."""
    return draw(word, 0)


def throw(word: int, dice: int) -> Faces:
    """The faces of `dice` dice."""
    if dice > DICE_PER_DRAW:
        return throw(word, DICE_PER_DRAW) + throw(further_dice(word), dice - DICE_PER_DRAW)
    throws = all_throws(dice)
    return throws[pick(word, len(throws))]
