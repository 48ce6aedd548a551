"""What each kind of throw is worth in each position, beyond the average throw.

Values come from a simplified game of two sides at one pace. How true they are decides how much
variance goes, and nothing else: `_centred` gives each position's entries a mean of 0.

An *edge* is the roller's chance of winning less 1/2. Only plain arithmetic is used, in a fixed
order, so that every worker builds the same charts to the last bit.
"""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dicenight.games.bunco.outcomes import (
    Index,
    Outcome,
    ghost_names,
    outcome_chances,
    outcomes_by_faces,
    table_count,
)
from dicenight.games.bunco.rules import SIDES, Rules, Scoring
from dicenight.plugin import Setup, as_records

Values = NDArray[np.float64]
Chart = NDArray[np.float32]

# Leads and needs are counted in steps. A step is a point, unless the usual hit scores several.
LEAD_REACH, NEED_REACH = 48, 50
LEADS = 2 * LEAD_REACH + 1
# A clock chart's first rows are for 0 to 4 turns left after the bell. The others are for time left.
TURN_ROWS = 5
ROWS_A_ROLL = 2
TIME_ROWS = 80 * ROWS_A_ROLL
# The gain of a throw that wins the round.
DECISIVE = 2 * max(LEAD_REACH, NEED_REACH)

# The chances that a roll takes 3, 2 and 1 rows of time.
_ROLL_LENGTHS = np.array([0.15, 0.7, 0.15])[:, None, None]
_LONGEST_RUN = 12
# Keeps the charts finite under rules by which next to no throw gains.
_LIKELIEST = 0.999


class Move(NamedTuple):
    """What a kind of throw does to the position."""

    gain: int
    passes: bool
    chance: float


class Ending(NamedTuple):
    """What follows the bell."""

    finishes_run: bool
    # Whether a turn that began just before the bell is played.
    finishes_new_turn: bool
    sudden_death: bool


@lru_cache(maxsize=32)
def clock_chart(moves: tuple[Move, ...], ending: Ending) -> Chart:
    """[row, lead, move], for a table that plays until the bell."""
    gains, passes, chances = _columns(moves)
    leads = np.minimum(np.arange(LEADS) + gains, LEADS - 1)
    # A row has two edges for each lead: of who has kept the dice, and of who has been passed them.
    spots, signs = np.where(passes, 2 * LEADS - 1 - leads, leads), np.where(passes, -1.0, 1.0)
    weights = signs * chances

    def before_throw(row: Values) -> Values:
        return _total(row.take(spots) * weights)

    over = np.sign(np.arange(LEADS) - LEAD_REACH) / 2
    over[LEAD_REACH] = _sudden_death_edge(moves) if ending.sudden_death else 0
    rows = np.empty((TURN_ROWS + TIME_ROWS, 2, LEADS))
    rows[0] = over
    for turns in range(1, TURN_ROWS):
        rows[turns] = rows[turns - 1, 0]
        for _ in range(_LONGEST_RUN):
            rows[turns, 0] = before_throw(rows[turns])

    # The edges before a throw, by the time left after it. The first few end after the bell.
    late = len(_ROLL_LENGTHS)
    throwing = np.empty((late + TIME_ROWS, 2, LEADS))
    throwing[:late] = before_throw(rows[int(ending.finishes_run)])
    if not ending.finishes_new_turn:
        throwing[:late, 1] = over
    for time, row in enumerate(rows[TURN_ROWS:]):
        row[:] = _total(throwing[time : time + late] * _ROLL_LENGTHS)
        throwing[time + late] = before_throw(row)
    after = rows.reshape(len(rows), -1).take(spots, axis=1) * signs
    return _centred(after.swapaxes(0, 1), chances)


def _sudden_death_edge(moves: tuple[Move, ...]) -> float:
    staying, passing = _chances_of_no_gain(moves)
    return (1 - staying - passing) / 2 / (1 - staying + passing)


@lru_cache(maxsize=32)
def race_chart(moves: tuple[Move, ...]) -> Chart:
    """[own need, other need, edge or rolls to come, move], for a table that plays to a goal."""
    gains, passes, chances = _columns(moves)
    size = NEED_REACH + 1
    own, other = np.divmod(np.arange(size * size), size)
    worth = np.zeros((size * size, 2))
    worth[:, 0] = np.select([own == 0, other == 0], [0.5, -0.5])
    still = np.maximum(own - gains, 0)
    spots = np.where(passes, other * size + still, still * size + other)
    signs = np.where(passes[..., None], (-1.0, 1.0), 1.0)

    # A throw that gains nothing leads to the same position or to its mirror image. So positions
    # are solved in order of the sum of the needs, each together with its image.
    staying, passing = _chances_of_no_gain(moves)
    weights = signs * np.where(gains > 0, chances, 0)[..., None] / (1 - staying)
    this_roll = np.array([0, 1 / (1 - staying)])
    back = np.array([-1, 1]) * min(passing / (1 - staying), _LIKELIEST)
    for both in range(2, 2 * NEED_REACH + 1):
        least, most = max(1, both - NEED_REACH), min(NEED_REACH, both - 1)
        diagonal = slice(both + least * NEED_REACH, both + most * NEED_REACH + 1, NEED_REACH)
        onward = _total(worth.take(spots[:, diagonal], axis=0) * weights) + this_roll
        worth[diagonal] = (onward + back * onward[::-1]) / (1 - back * back)
    after = worth.take(spots, axis=0) * signs
    return _centred(after, chances).reshape(size, size, 2, -1)


def _columns(moves: tuple[Move, ...]) -> list[NDArray[Any]]:
    return [np.array(field)[:, None] for field in zip(*moves, strict=True)]


def _chances_of_no_gain(moves: tuple[Move, ...]) -> tuple[float, float]:
    """The chance of a throw that gains nothing and keeps the dice, and of one that passes them."""
    chances = {move.passes: move.chance for move in moves if not move.gain}
    return min(chances.get(False, 0.0), _LIKELIEST), chances.get(True, 0.0)


def _centred(after: Values, chances: Values) -> Chart:
    """From [move, a, b] to [a, b, move]: each value less their mean, and last the mean itself."""
    mean = _total(after * chances[..., None])
    return np.stack([*(after - mean), mean], axis=-1, dtype=np.float32)


def _total(parts: Values) -> Values:
    """A matrix product would be quicker, but its last bits depend on the processor."""
    total: Values = np.add.reduce(parts)
    return total


# What the rules make of the average throw, and how far each throw is from that.

# Keeps a weight finite under rules by which next to no roll passes the dice, or scores.
_LEAST_MEAN = 0.01


@dataclass(frozen=True, slots=True)
class Surprise:
    """One kind of throw, less the average throw for its target."""

    points: float
    # The roller's further rolls in this turn.
    rolls: float
    buncos: float
    mini_buncos: float
    wipe_outs: float
    # The column of the charts for this kind of throw.
    move: Index


@dataclass(frozen=True, slots=True)
class Odds:
    """The average throw for one target, and where the charts for that target start."""

    points: float
    buncos: float
    mini_buncos: float
    rolls_a_turn: float
    rolls_a_point: float
    steps_a_point: float
    moves: Index
    clock_chart: Index = 0
    race_chart: Index = 0


class Almanac(NamedTuple):
    """All tables for some rules: a page for each target as players score it, then as ghosts do.

    `kinds` says, by page and throw, which of the `surprises` applies. `odds` is by page.
    """

    kinds: NDArray[np.uint16]
    surprises: list[Surprise]
    odds: list[Odds]
    charts: Chart
    outcomes: set[Outcome]


@lru_cache(maxsize=16)
def almanac_for(scorings: tuple[Scoring, Scoring], ending: Ending) -> Almanac:
    numbers: dict[Surprise, int] = {}
    charts: list[Chart] = []
    starts: dict[tuple[Move, ...], int] = {}
    outcomes: set[Outcome] = set()

    def page_for(scoring: Scoring, target: int) -> tuple[list[int], Odds]:
        chances = outcome_chances(scoring, target)
        outcomes.update(chances)
        moves, odds, surprises = _study(frozenset(chances.items()), scoring.dice)
        by_clock = clock_chart(moves, ending)
        if moves not in starts:
            starts[moves] = sum(chart.size for chart in charts)
            charts.extend((by_clock, race_chart(moves)))
        kind = {one: numbers.setdefault(surprises[one], len(numbers)) for one in chances}
        kinds = [kind[outcome] for outcome in outcomes_by_faces(scoring, target).values()]
        start = starts[moves]
        return kinds, replace(odds, clock_chart=start, race_chart=start + by_clock.size)

    pages = {
        scoring: [page_for(scoring, target) for target in range(1, SIDES + 1)]
        for scoring in dict.fromkeys(scorings)
    }
    kinds, odds = zip(*(page for scoring in scorings for page in pages[scoring]), strict=True)
    flat = np.concatenate([chart.ravel() for chart in charts])
    return Almanac(np.array(kinds, np.uint16), list(numbers), list(odds), flat, outcomes)


@lru_cache(maxsize=64)
def _study(
    items: frozenset[tuple[Outcome, float]], dice: int
) -> tuple[tuple[Move, ...], Odds, dict[Outcome, Surprise]]:
    chances = dict(items)
    step = _step(chances)

    def mean(of: Callable[[Outcome], float]) -> float:
        """Exactly rounded, and so the same in any order."""
        return math.fsum(chance * of(outcome) for outcome, chance in items)

    def points_of(outcome: Outcome) -> float:
        """The roller's side grabs about half of a scramble."""
        return outcome.points + outcome.scramble * dice / 2

    def effect_of(outcome: Outcome) -> tuple[int, bool]:
        gain = DECISIVE if outcome.wins_round else min(DECISIVE, round(outcome.points / step))
        return gain, bool(outcome.ends_turn)

    def move_for(effect: tuple[int, bool]) -> Move:
        return Move(*effect, chance=mean(lambda outcome: effect_of(outcome) == effect))

    effects = sorted(set(map(effect_of, chances)))
    points, passes = mean(points_of), mean(lambda outcome: outcome.ends_turn)
    wipe_outs = mean(lambda outcome: outcome.wipes_out)
    average = Odds(
        points=points,
        buncos=mean(lambda outcome: outcome.bunco),
        mini_buncos=mean(lambda outcome: outcome.mini_bunco),
        rolls_a_turn=1 / max(passes, _LEAST_MEAN),
        rolls_a_point=1 / max(points, _LEAST_MEAN),
        steps_a_point=1 / step,
        moves=len(effects),
    )
    surprises = {
        outcome: Surprise(
            points=points_of(outcome) - points,
            rolls=(passes - outcome.ends_turn) * average.rolls_a_turn,
            buncos=outcome.bunco - average.buncos,
            mini_buncos=outcome.mini_bunco - average.mini_buncos,
            wipe_outs=outcome.wipes_out - wipe_outs,
            move=effects.index(effect_of(outcome)),
        )
        for outcome in chances
    }
    return tuple(map(move_for, effects)), average, surprises


def _step(chances: Mapping[Outcome, float]) -> int:
    """The points to a step of the charts: what all scores divide by, or half the usual score."""
    scores = [(chance, outcome.points) for outcome, chance in chances.items() if outcome.points]
    _, usual = max(scores, default=(0, 0))
    return max(1, math.gcd(*(points for _, points in scores)), usual // 2)


# All that the terms read of a scenario, as numbers for either engine.


@dataclass(frozen=True, slots=True)
class Roller:
    # About how long her rolls take, in the clock's units, over the slowness of her pace.
    time_at_head: float
    time_at_side: float
    # Players who share it roll alike in every way.
    likeness: int


class Guide(NamedTuple):
    kinds: Sequence[Sequence[int]]
    surprises: Sequence[Surprise]
    odds: Sequence[Odds]
    charts: Sequence[float]
    rollers: Sequence[Roller]
    scrambles: bool
    wipe_outs: bool
    rolls_ring: bool
    # Whether a table that can ring the bell may also hear it from another.
    bell_is_contested: bool
    # Whether each seat is as likely as another to roll first.
    random_start: bool


def guide_for_simpy(setup: Setup) -> Guide:
    almanac = almanac_for(*_what_counts(setup.rules))
    # Unlike an array, a memory view gives plain numbers.
    kinds, charts = [page.data for page in almanac.kinds], almanac.charts.data
    tables: Any = kinds, almanac.surprises, almanac.odds, charts, _rollers(setup)
    return Guide(*tables, **_conditions(setup, almanac.outcomes))


def guide_for_kernel(setup: Setup) -> Guide:
    kinds, surprises, odds, charts, outcomes = _records(*_what_counts(setup.rules))
    rollers = as_records(Roller, _rollers(setup))
    return Guide(kinds, surprises, odds, charts, rollers, **_conditions(setup, outcomes))


@lru_cache(maxsize=16)
def _records(scorings: tuple[Scoring, Scoring], ending: Ending) -> tuple[Any, ...]:
    kinds, surprises, odds, charts, outcomes = almanac_for(scorings, ending)
    return kinds, as_records(Surprise, surprises), as_records(Odds, odds), charts, outcomes


def _what_counts(rules: Rules) -> tuple[tuple[Scoring, Scoring], Ending]:
    """All that an almanac depends on."""
    ending = Ending(
        finishes_run=rules.at_bell in ("finish_turn", "finish_run"),
        finishes_new_turn=rules.at_bell not in ("finish_run", "stop"),
        sudden_death=rules.tie in ("sudden_death", "first_hit"),
    )
    return (rules.scoring(), rules.scoring(for_ghost=True)), ending


def _conditions(setup: Setup, outcomes: set[Outcome]) -> dict[str, Any]:
    rules: Rules = setup.rules
    rolls_ring = any(outcome.rings_bell for outcome in outcomes)
    return {
        "scrambles": any(outcome.scramble for outcome in outcomes),
        "wipe_outs": any(outcome.wipes_out for outcome in outcomes),
        "rolls_ring": rolls_ring,
        "bell_is_contested": (rolls_ring or rules.bell_table == "any") and table_count(setup) > 1,
        "random_start": rules.first_roller == "drawn",
    }


def _rollers(setup: Setup) -> list[Roller]:
    """Nobody is like a ghost, or like a player whose speed is drawn."""
    rollers: list[Roller] = []
    by_kind: dict[Hashable, Roller] = {}
    likenesses: dict[Hashable, int] = {}
    for number, player in enumerate(setup.players):
        if (kind := player.kind) not in by_kind:
            # Players are compared by value, since `kind`, an identity, is lost in pickling.
            likeness = likenesses.setdefault(replace(player, name=""), number)
            by_kind[kind] = Roller(*_roll_times(setup, number), likeness)
        roller = by_kind[kind]
        rollers.append(replace(roller, likeness=number) if player.speed_is_drawn else roller)
    ghosts = range(len(rollers), len(rollers) + len(ghost_names(setup)))
    return [*rollers, *(Roller(0.0, 0.0, number) for number in ghosts)]


def _roll_times(setup: Setup, number: int) -> tuple[float, float]:
    player, pace = setup.players[number], setup.paces.players[number]
    speeds = player.speeds()
    # Until a speed is drawn, a pace has the lowest.
    mean_slowness = pace.slowness * (speeds[0] / speeds).mean()
    times = np.array(player.usual_seconds()) * setup.paces.second / mean_slowness
    # Rounded, so that the last bit of a library's power plays no part.
    at_head, at_side = times.astype(np.float32).tolist()
    return at_head, at_side
