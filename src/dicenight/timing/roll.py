"""The timing of a roll, for every game and both engines."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dicenight.basics.shared import Index, call_foreign, shared
from dicenight.basics.streams import as_word, draw, pick
from dicenight.timing.clock import NEVER
from dicenight.timing.entrant import chance_of_mishap
from dicenight.timing.pace import HALF_WORDS, LOWER_HALF, Pace, look_up_ends
from dicenight.timing.strategy_function import KernelStrategyError

# Far from the numbers that a game would draw from a roll's word, or from a replication's key.
_MISHAPS = _SPEEDS = 1 << 33


class Situation(NamedTuple):
    """How things stand for a player as her roll begins. Times are in the clock's units."""

    head: int
    lead: int
    total: int
    round: int
    # Since the round began.
    elapsed: int
    # Since play began: up to the round's start, or up to the roll's in a game without rounds.
    played: int


class RollTimes(NamedTuple):
    """How long after a roll's start each phase ends, and what goes wrong in it."""

    grabbed: int
    rolled: int
    scored: int
    fumbled: bool
    miscounted: bool


@shared
def time_roll(pace: Pace, numbers: Sequence[float], word: int, situation: Situation) -> RollTimes:
    """The times of the roll that the draw `word` stands for. They do not depend on its faces."""
    traits, slowness = pace.has_traits, pace.slowness
    if pace.strategic:
        slowness = slowness_in(pace, numbers, situation, traits)
    tired = slowness * weariness_of(pace, situation.played) if traits else slowness
    table = as_word(pace.durations)
    grabbed, rolled, scored = look_up_ends(numbers, table, pace.tick_cells, word, tired)
    if traits:
        # The risks are bounds, which spare most rolls the exact chances.
        draws, squared = mishap_draws(word), slowness * slowness
        if draws[0] * squared < pace.fumble_risk or draws[1] * squared < pace.miscount_risk:
            return add_mishaps(pace, slowness, draws, (grabbed, rolled, scored))
    return RollTimes(grabbed, rolled, scored, False, False)


@shared
def time_plain_roll(pace: Pace, numbers: Sequence[float], word: int) -> RollTimes:
    """`time_roll` for a setup with one timing, and with neither traits nor strategies."""
    ends = look_up_ends(numbers, as_word(0), pace.tick_cells, word, pace.slowness)
    return RollTimes(ends[0], ends[1], ends[2], False, False)


@shared
def weariness_of(pace: Pace, played: int) -> float:
    return 1 + pace.tiring * played


@shared
def mishap_draws(word: int) -> tuple[int, int]:
    """A roll's draws for a fumble and for a miscount, each below `HALF_WORDS`."""
    both = draw(word, _MISHAPS)
    return both >> 32, both & LOWER_HALF


@shared
def add_mishaps(
    pace: Pace, slowness: float, draws: tuple[float, float], ends: tuple[int, int, int]
) -> RollTimes:
    (grabbed, rolled, scored), (upper, lower), hurry = ends, draws, pace.comfortable / slowness
    fumbled = upper < chance_of_mishap(pace.fumble_chance, pace.fumble_power, hurry) * HALF_WORDS
    slips = lower < chance_of_mishap(pace.miscount_chance, pace.miscount_power, hurry) * HALF_WORDS
    delay = pace.fumble_lasts if fumbled else 0
    return RollTimes(grabbed, rolled + delay, scored + delay, fumbled, slips)


@shared
def slowness_in(pace: Pace, numbers: Sequence[float], situation: Situation, traits: bool) -> float:
    setting = _setting_of(pace, numbers, situation, traits)
    slowness = slowness_for(pace, numbers, setting, situation.lead, situation.total)
    return slowness * (1 / _ask_function(pace, situation)) if traits and pace.function else slowness


@shared
def _ask_function(pace: Pace, situation: Situation) -> float:
    head, lead, total, number, elapsed, _ = situation
    # A compiled strategy is a C function of five floats.
    moment = float(head), float(lead), float(total), float(number), float(elapsed) / pace.second
    factor = call_foreign(pace.function, moment)
    if factor == 0:
        raise KernelStrategyError
    return factor


@shared
def _setting_of(pace: Pace, numbers: Sequence[float], situation: Situation, traits: bool) -> int:
    """Which page of her factors applies: by the table, and with `traits` by round and time too."""
    if not traits:
        return situation.head + 0
    rounds = _edges_passed(numbers, pace.edges, pace.round_edges, situation.round)
    later = pace.edges + pace.round_edges
    times = _edges_passed(numbers, later, pace.elapsed_edges, situation.elapsed)
    return 2 * (rounds + rounds * pace.elapsed_edges + times) + situation.head


@shared
def _edges_passed(numbers: Sequence[float], first: int, edges: int, value: int) -> int:
    passed = 0
    while passed < edges and float(value) >= numbers[as_word(first + passed)]:
        passed += 1
    return passed


@shared
def slowness_for(pace: Pace, numbers: Sequence[float], head: int, lead: int, total: int) -> float:
    """What a player's speed and strategy multiply her durations by."""
    if not pace.strategic:
        return pace.slowness
    cell = _level_of(pace, head) + _cell_of(pace.lead_reach, pace.total_reach, lead, total)
    return pace.slowness * numbers[as_word(cell)]


@shared
def _level_of(pace: Pace, setting: int) -> int:
    """The place among the `numbers` of her factor for a lead and a total of 0."""
    reach = pace.lead_reach + 0  # compiled, adding 0 makes it signed
    return pace.factors + (setting * (2 * reach + 1) + reach) * (pace.total_reach + 1)


@shared
def _cell_of(lead_reach: int, total_reach: int, lead: int, total: int) -> int:
    row = max(0 - lead_reach, min(lead_reach + 0, lead))
    return row * (total_reach + 1) + max(0, min(total_reach + 0, total)) if total_reach else row


@shared
def phase_ends(
    pace: Pace, numbers: Sequence[float], word: int, slowness: float
) -> tuple[int, int, int]:
    """How long after a roll's start the dice are grabbed, rolled and scored, without mishap."""
    return look_up_ends(numbers, pace.durations, pace.tick_cells, word, slowness)


@shared
def draw_speeds(paces: Sequence[Pace], numbers: Sequence[float], key: int) -> None:
    """Give the players whose speed is drawn that of the replication with this key."""
    for pace in paces:
        if pace.slowness_count:
            drawn = speed_number(key, pace.label, pace.slowness_count)
            pace.slowness = numbers[pace.slownesses + drawn]


@shared
def speed_number(key: int, label: int, choices: int) -> int:
    return pick(draw(draw(key, _SPEEDS), label), choices)


# A shortcut for a kernel that plays round by round. It works out once what lasts for a while, and
# has no branch that depends on who rolls. Where it is not sure of a roll, `time_roll` decides.


@dataclass
class RoundPace:
    """A player's pace for the rest of a round, or until her strategy changes with the time."""

    slowness: float
    weariness: float
    # The draws from which on nothing goes wrong, at a factor of 1.
    fumble_bound: float
    miscount_bound: float
    durations: Index
    tick_cells: Index
    lead_reach: Index
    total_reach: Index
    level: int
    # An elapsed time.
    holds_until: int


@shared
def settle_pace(
    own: RoundPace, pace: Pace, numbers: Sequence[float], situation: Situation, traits: bool
) -> bool:
    """Fill in `own`. Returns whether she has a strategy, or a timing that is not the first."""
    own.slowness = pace.slowness
    if traits:
        own.weariness = weariness_of(pace, situation.played)
        hurry = 1 / (pace.slowness * pace.slowness)
        own.fumble_bound, own.miscount_bound = pace.fumble_risk * hurry, pace.miscount_risk * hurry
    own.durations, own.tick_cells = pace.durations, pace.tick_cells
    own.lead_reach, own.total_reach = pace.lead_reach, pace.total_reach
    own.level, own.holds_until = pace.factors, NEVER
    if pace.strategic:
        own.level = _level_of(pace, _setting_of(pace, numbers, situation, traits))
        if traits:
            own.holds_until = _period_ends(pace, numbers, situation.elapsed)
    return pace.strategic | (pace.durations > 0)


@shared
def _period_ends(pace: Pace, numbers: Sequence[float], elapsed: int) -> int:
    """An elapsed time before which her factors stay as they are."""
    later = pace.edges + pace.round_edges
    passed = _edges_passed(numbers, later, pace.elapsed_edges, elapsed)
    if passed == pace.elapsed_edges:
        return 0 if pace.function else NEVER
    # A large whole number may round up to the edge, so stay a little short of it.
    return int(min(numbers[later + passed] * (1 - 2.0**-50), NEVER / 2))


@shared
def time_usual_roll(
    own: RoundPace,
    numbers: Sequence[float],
    word: int,
    draws: tuple[float, float],
    situation: Situation,
    varied: bool,
    traits: bool,
) -> tuple[int, int, bool]:
    """When the dice are down and scored, and whether that is sure and nothing goes wrong.

    `draws` are the word's `mishap_draws`. `varied` may be false unless `settle_pace` says otherwise
    for somebody at the table, and `traits` if nobody has any.
    """
    slowness, table, (fumble, miscount), holds = own.slowness, as_word(0), draws, True
    if varied:
        cell = _cell_of(own.lead_reach, own.total_reach, situation.lead, situation.total)
        slowing, holds = numbers[as_word(own.level + cell)], situation.elapsed < own.holds_until
        slowness, table = slowness * slowing, as_word(own.durations)
        fumble, miscount = fumble * (slowing * slowing), miscount * (slowing * slowing)
    tired = slowness * own.weariness if traits else slowness
    _, rolled, scored = look_up_ends(numbers, table, own.tick_cells, word, tired)
    sure = not traits or (holds and fumble >= own.fumble_bound and miscount >= own.miscount_bound)
    return rolled, scored, sure
