"""The faces and the score of every throw, as look-up tables that both engines read."""

from collections import defaultdict
from collections.abc import MutableSequence, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dicenight.basics.shared import Index, as_records, seldom, shared, shared_out_of_line
from dicenight.basics.streams import as_word, draw, further_dice, pick
from dicenight.contest.kit import MOST_THROWS, Action, DiceSet, Die

Box = tuple[tuple[DiceSet, Die], ...]

_THROWS_TRIED = 20


@dataclass(slots=True)
class SetPlace:
    """A set of dice. Its handful of n dice is `handfuls[first + n]`."""

    shift: int
    mask: int
    most: int
    per_draw: int
    first: int


@dataclass(slots=True)
class Handful:
    """So many dice of one set, and where their tables start. One draw throws up to `per_draw`."""

    throws: Index
    faces: Index
    scores: Index
    outcomes: Index
    outcomes_end: Index


@dataclass(slots=True)
class ScoreChance:
    score: int
    chance: float


class DiceTables(NamedTuple):
    sets: Sequence[SetPlace]
    handfuls: Sequence[Handful]
    # The faces and the score of each throw, in the order of `pick`.
    faces: Sequence[int]
    scores: Sequence[int]
    # The chance of each score; filled in only where luck is recorded.
    outcomes: Sequence[ScoreChance]


@lru_cache(maxsize=32)
def dice_for_kernel(box: Box, with_outcomes: bool) -> DiceTables:
    sets, faces, scores = [], [np.zeros(0, np.int16)], [np.zeros(0, np.int64)]
    handfuls: list[Handful] = []
    outcomes: list[ScoreChance] = []
    for dice, die in box:
        fit = (n for n in range(1, 17) if len(die.sides) ** n <= MOST_THROWS)
        per_draw = min(dice.most, max(fit))
        sets.append(SetPlace(dice.shift, (1 << dice.bits) - 1, dice.most, per_draw, len(handfuls)))
        if dice.most > per_draw:
            _check_that_it_adds_up(die, dice.most, per_draw)
        chances: list[dict[int, float]] = [{}]
        handfuls.append(Handful(0, 0, 0, 0, 0))
        for count in range(1, dice.most + 1):
            starts = sum(map(len, faces)), sum(map(len, scores)), len(outcomes)
            if count <= per_draw:
                throws = _all_throws(die, count)
                faces.append(throws.ravel())
                scores.append(_scores_of(die, throws))
            if with_outcomes:
                many = count > per_draw and _of_sum(chances[per_draw], chances[count - per_draw])
                chances.append(many or _as_drawn(scores[-1]))
                outcomes += [ScoreChance(*outcome) for outcome in chances[count].items()]
            handfuls.append(Handful(len(scores[-1]), *starts, len(outcomes)))
    by_throw = np.concatenate(scores)
    # A small table stays in the processor's cache.
    compact: Any = by_throw.astype(np.int8 if abs(by_throw).max(initial=0) < 2**7 else np.int64)
    all_faces: Any = np.concatenate(faces)
    return DiceTables(
        as_records(SetPlace, sets),
        as_records(Handful, handfuls),
        all_faces,
        compact,
        as_records(ScoreChance, outcomes),
    )


@lru_cache(maxsize=32)
def dice_for_simpy(box: Box, with_outcomes: bool) -> DiceTables:
    sets, handfuls, faces, scores, outcomes = (
        np.asarray(table).tolist() for table in dice_for_kernel(box, with_outcomes)
    )
    return DiceTables(
        [SetPlace(*row) for row in sets],
        [Handful(*row) for row in handfuls],
        faces,
        scores,
        [ScoreChance(*row) for row in outcomes],
    )


def _all_throws(die: Die, count: int) -> Any:
    sides = np.indices([len(die.sides)] * count).reshape(count, -1).T
    return np.array(die.sides, np.int16)[sides]


def _scores_of(die: Die, throws: Any) -> Any:
    if not die.score:
        return throws.sum(axis=1, dtype=np.int64)
    scores = np.array([die.score(tuple(faces)) for faces in throws.tolist()])
    if scores.dtype.kind not in "biu":
        raise TypeError("`score` must give a whole number for every throw")
    return scores.astype(np.int64)


def _check_that_it_adds_up(die: Die, count: int, per_draw: int) -> None:
    score = die.score or sum
    for trial in range(_THROWS_TRIED):
        faces = tuple(die.sides[pick(draw(trial, at), len(die.sides))] for at in range(count))
        if score(faces) != sum(
            score(faces[at : at + per_draw]) for at in range(0, count, per_draw)
        ):
            cause = f"with over {per_draw} dice, `score` must add up over the dice, as a sum does"
            raise ValueError(cause)


def _as_drawn(by_throw: NDArray[np.int64]) -> dict[int, float]:
    """The chance of each score. `pick` shares 2^32 values among the throws, not quite evenly."""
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
def count_in(action: Action, dice: SetPlace) -> int:
    return action >> dice.shift & dice.mask


@shared
def read_throw(
    word: int, action: Action, tables: DiceTables, cup: MutableSequence[int]
) -> tuple[Sequence[int], int, int]:
    """The faces that the draw stands for, set by set, how many they are, and their score.

    `cup` is scratch space.
    """
    if action > tables.sets[0].per_draw:
        count, score = _throw_into_cup(word, action, tables, cup)
        return cup[:count], count, score
    handful = tables.handfuls[as_word(action)]
    throw = pick(word, handful.throws)
    start = handful.faces + throw * as_word(action)
    score = tables.scores[handful.scores + throw] + 0  # compiled, adding 0 widens it
    return tables.faces[start : start + as_word(action)], action, score


@shared_out_of_line
def _throw_into_cup(
    word: int, action: Action, tables: DiceTables, cup: MutableSequence[int]
) -> tuple[int, int]:
    seldom()
    thrown = score = 0
    for dice in tables.sets:
        left = count_in(action, dice)
        if left > dice.most:
            raise ValueError("rolls were added up to more dice than the kit has")
        while left:
            count = min(left, dice.per_draw)
            handful = tables.handfuls[dice.first + count]
            throw = pick(word, handful.throws)
            start = handful.faces + throw * as_word(count)
            for at in range(count):
                cup[as_word(thrown + at)] = tables.faces[start + as_word(at)]
            score += tables.scores[handful.scores + throw]
            word, left, thrown = further_dice(word), left - count, thrown + count
    return thrown, score
