"""A game's score for every throw, and the chance of each score, as look-up tables."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from dicenight.basics.shared import seldom, shared, shared_out_of_line
from dicenight.basics.streams import (
    DICE_PER_DRAW,
    Faces,
    all_throws,
    as_word,
    draw,
    further_dice,
    pick,
    throw,
)
from dicenight.kernel.turns.table import Table

Score = Callable[[Faces], int]
Worth = Callable[[Table, int, int, int], float]

_THROWS_TRIED = 20


class Scores(NamedTuple):
    """The throws of n dice begin at `by_throw[starts[n]]`, in the order of `pick`."""

    starts: Sequence[int]
    throws: Sequence[int]
    by_throw: Sequence[int]


class Chances(NamedTuple):
    """The scores that n dice can make, and their chances, lie from `starts[n]` to the next."""

    starts: Sequence[int]
    scores: Sequence[int]
    chances: Sequence[float]


def tabulate_scores(score: Score, most_dice: int) -> Scores:
    throws = [(), *map(all_throws, range(1, min(most_dice, DICE_PER_DRAW) + 1))]
    by_throw = np.array([score(faces) for hand in throws for faces in hand])
    if by_throw.dtype.kind not in "biu":
        raise TypeError("`score` must give a whole number for every throw")
    if most_dice > DICE_PER_DRAW:
        _check_that_it_adds_up(score, most_dice)
    # A small table stays in the processor's cache.
    compact: Any = by_throw.astype(np.int8 if abs(by_throw).max() < 2**7 else np.int64)
    starts: Any = np.array([0, *accumulate(map(len, throws))], np.uint32)
    counts: Any = np.diff(starts)
    return Scores(starts, counts, compact)


def _check_that_it_adds_up(score: Score, dice: int) -> None:
    for number in range(_THROWS_TRIED):
        faces = throw(draw(0, number), dice)
        sixes = (faces[at : at + DICE_PER_DRAW] for at in range(0, dice, DICE_PER_DRAW))
        if score(faces) != sum(map(score, sixes)):
            raise ValueError("with over six dice, `score` must add up over the dice, as a sum does")


@shared
def score_of(word: int, dice: int, scores: Scores) -> int:
    """The score of `throw(word, dice)`."""
    if dice > DICE_PER_DRAW:
        return _score_of_many(word, dice, scores)
    return _look_up(word, dice, scores)


@shared_out_of_line
def _score_of_many(word: int, dice: int, scores: Scores) -> int:
    seldom()
    score = 0
    while dice > DICE_PER_DRAW:
        score += _look_up(word, DICE_PER_DRAW, scores)
        word, dice = further_dice(word), dice - DICE_PER_DRAW
    return score + _look_up(word, dice, scores)


@shared
def _look_up(word: int, dice: int, scores: Scores) -> int:
    return scores.by_throw[scores.starts[as_word(dice)] + pick(word, scores.throws[as_word(dice)])]


def tabulate_chances(scores: Scores, most_dice: int) -> Chances:
    by_dice: list[dict[int, float]] = [{}]
    for dice in range(1, most_dice + 1):
        if dice <= DICE_PER_DRAW:
            by_dice.append(
                _as_drawn(scores.by_throw[scores.starts[dice] : scores.starts[dice + 1]])
            )
        else:
            by_dice.append(_of_sum(by_dice[DICE_PER_DRAW], by_dice[dice - DICE_PER_DRAW]))
    return Chances(
        [0, *accumulate(map(len, by_dice))],
        [score for chances in by_dice for score in chances],
        [chance for chances in by_dice for chance in chances.values()],
    )


def _as_drawn(by_throw: Sequence[int]) -> dict[int, float]:
    """`pick` shares 2^32 values among the throws, which is not quite even."""
    firsts = -(-np.arange(len(by_throw) + 1) * 2**32 // len(by_throw))
    scores, which = np.unique(by_throw, return_inverse=True)
    chances = np.bincount(which, np.diff(firsts)) / 2**32
    return dict(zip(scores.tolist(), chances.tolist(), strict=True))


def _of_sum(one: dict[int, float], other: dict[int, float]) -> dict[int, float]:
    both: dict[int, float] = defaultdict(float)
    for score, chance in one.items():
        for other_score, other_chance in other.items():
            both[score + other_score] += chance * other_chance
    return both


@shared
def note_luck(
    table: Table, player: int, dice: int, score: int, lead: int, worth: Worth, odds: Chances
) -> None:
    """What a throw is worth, less what it was expected to be: 0 on average, whatever `worth`."""
    expected = 0.0
    for outcome in range(odds.starts[dice], odds.starts[dice + 1]):
        expected += odds.chances[outcome] * worth(table, player, odds.scores[outcome], lead)
    table.hands[player].luck += worth(table, player, score, lead) - expected
