"""Enters each chance event of a round in its table's ledger. Both engines call these rules.

An entry is a surprise, whose mean is 0, times a weight that was settled before the event.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np

from dicenight.games.bunco.luck.charts import (
    LEAD_REACH,
    LEADS,
    NEED_REACH,
    ROWS_A_ROLL,
    TIME_ROWS,
    TURN_ROWS,
    Guide,
    Odds,
)
from dicenight.games.bunco.outcomes import FINISH_RUN, FINISH_TURN, ROLL_OFF, TableRules
from dicenight.games.bunco.rules import SEATS, SIDES
from dicenight.games.bunco.table import (
    PLAY_OFF,
    PLAYING,
    IndexBySeat,
    Table,
    goal_of,
    is_ghost,
    owed_turns,
    races,
    side_of,
    timer_ends,
)
from dicenight.plugin import Pace, pick, seldom, shared, shared_out_of_line

BySeat = Annotated[list[float], ("f8", SEATS)]


def _zeros() -> list[float]:
    return [0.0] * SEATS


@dataclass(slots=True)
class Ledger:
    """The luck of one table in one round."""

    # Set as the round opens, before any of its dice are thrown.
    # Each seat's page of the almanac.
    pages: IndexBySeat = field(default_factory=lambda: [0] * SEATS)
    # Every side has the same chance of winning.
    even: bool = False
    # Whether the charts are read at each roll.
    charted: bool = False
    # The table has no say in when the bell rings, so its terms may know that from the start.
    knows_bell: bool = False
    goal: int = 0
    timer_ends: int = 0
    # About how long a roll takes from each seat, and one from all of them.
    roll_times: BySeat = field(default_factory=_zeros)
    lap: float = 0.0
    # Rows of the clock chart: to a unit of time, to a point of the goal, and the most to reckon on.
    rows_a_unit: float = 0.0
    rows_a_point: float = 0.0
    most_rows: float = 0.0

    # Sums of surprises: the table's, each side's and each seat's.
    length: float = 0.0
    wins: BySeat = field(default_factory=_zeros)
    team_points: BySeat = field(default_factory=_zeros)
    points: BySeat = field(default_factory=_zeros)
    rolls: BySeat = field(default_factory=_zeros)
    buncos: BySeat = field(default_factory=_zeros)
    mini_buncos: BySeat = field(default_factory=_zeros)


# Looking a position up in the charts. Nothing here may depend on the throw in hand, or a later one.

_HALF_REACH = NEED_REACH / 2
# Spares a look-up the test for a negative index.
_unsigned: Any = np.uint64


@shared
def rows_left(ledger: Ledger, start: int, end: int, bell: int) -> float:
    """The time from a roll's end to the bell, as far as the table may know it at the start."""
    if ledger.knows_bell or bell <= start:
        return (bell - end) * ledger.rows_a_unit
    return min(ledger.most_rows, (ledger.timer_ends - end) * ledger.rows_a_unit)


@shared
def read_charts(
    ledger: Ledger,
    guide: Guide,
    odds: Odds,
    table: Table,
    rules: TableRules,
    totals: tuple[int, int],
    rows: float,
    column: int,
) -> tuple[float, float]:
    """The roller's edge and the table's rolls to come. Her side's is the first of the `totals`."""
    own, other = totals
    need = ledger.goal - max(own, other)
    if table.stage != PLAYING or rows <= 0 or need <= 0:
        return _by_row(guide, odds, _turns_left(table, rules), float(own - other), column), 0.0
    # The chance that the goal comes before the bell is taken as 3/2 less the ratio of their times.
    to_goal = need * ledger.rows_a_point
    if to_goal >= 1.5 * rows:
        return _by_clock(guide, odds, rows, own - other, column), 0.0
    edge, rolls = _by_race(guide, odds, ledger.goal - own, ledger.goal - other, column)
    if to_goal <= 0.5 * rows:
        return edge, rolls
    racing = 1.5 - to_goal / rows
    edge = racing * edge + (1 - racing) * _by_clock(guide, odds, rows, own - other, column)
    return edge, racing * rolls


@shared
def _turns_left(table: Table, rules: TableRules) -> int:
    if table.stage == PLAY_OFF:
        return rules.seats - table.turns % rules.seats if rules.tie == ROLL_OFF else 0
    owed = owed_turns(table, rules) - table.turns
    if owed > 0:
        return min(TURN_ROWS - 1, owed)
    return int(rules.at_bell == FINISH_TURN or rules.at_bell == FINISH_RUN)


@shared
def _by_clock(guide: Guide, odds: Odds, rows: float, lead: int, column: int) -> float:
    if rows < TIME_ROWS:
        return _by_row(guide, odds, TURN_ROWS + int(rows), float(lead), column)
    # Beyond the chart, a lead and a throw shrink as in a random walk: with the root of the time.
    scale = math.sqrt(TIME_ROWS / rows)
    return scale * _by_row(guide, odds, TURN_ROWS + TIME_ROWS - 1, lead * scale, column)


@shared
def _by_row(guide: Guide, odds: Odds, row: int, lead: float, column: int) -> float:
    place = max(0, min(LEADS - 1, int(lead * odds.steps_a_point + (LEAD_REACH + 0.5))))
    spot = odds.clock_chart + (row * LEADS + place) * (odds.moves + 1) + column
    return float(guide.charts[_unsigned(spot)])


@shared
def _by_race(guide: Guide, odds: Odds, own: int, other: int, column: int) -> tuple[float, float]:
    """From the points that each side needs."""
    scale = 1.0
    if odds.steps_a_point < 1 or max(own, other) > NEED_REACH:
        own, other, scale = _needs_on_chart(own * odds.steps_a_point, other * odds.steps_a_point)
    width = odds.moves + 1
    spot = odds.race_chart + (own * (NEED_REACH + 1) + other) * 2 * width + column
    return scale * guide.charts[_unsigned(spot)], float(guide.charts[_unsigned(spot + width)])


@shared
def _needs_on_chart(own: float, other: float) -> tuple[int, int, float]:
    least, scale = min(own, other), 1.0
    if least > _HALF_REACH:
        scale = math.sqrt(_HALF_REACH / least)
        own, other = _HALF_REACH + (own - least) * scale, _HALF_REACH + (other - least) * scale
    return min(NEED_REACH, math.ceil(own)), min(NEED_REACH, math.ceil(other)), scale


# The share of a whole race that is taken to be left, where any table may end the round.
_LIKELY_REST = 0.3


@shared_out_of_line
def open_ledger(
    ledger: Ledger, guide: Guide, table: Table, rules: TableRules, paces: Sequence[Pace], bell: int
) -> None:
    """The table is as it was before its first roll."""
    ledger.even = guide.random_start
    lap, likeness = 0.0, guide.rollers[table.players[0]].likeness
    for seat in range(rules.seats):
        ledger.pages[seat] = table.target - 1 + SIDES * is_ghost(table, rules, seat)
        ledger.even &= guide.rollers[table.players[seat]].likeness == likeness
        roller, pace = guide.rollers[table.rollers[seat]], paces[table.rollers[seat]]
        usual = roller.time_at_head if table.head else roller.time_at_side
        ledger.roll_times[seat] = usual * pace.slowness * (1 + pace.tiring * table.began)
        lap += ledger.roll_times[seat]
    for seat in range(SEATS):
        ledger.wins[seat] = ledger.team_points[seat] = ledger.points[seat] = 0.0
        ledger.rolls[seat] = ledger.buncos[seat] = ledger.mini_buncos[seat] = 0.0
    odds = guide.odds[table.target - 1]
    # The charts count the rolls of two sides, however many there are.
    rows_a_lap = ROWS_A_ROLL * (SEATS if rules.has_teams else 2)
    ledger.length, ledger.lap, ledger.rows_a_unit = 0.0, lap, rows_a_lap / lap
    ledger.rows_a_point = ROWS_A_ROLL * 2 * odds.rolls_a_point
    whole_race = rules.head_goal * ledger.rows_a_point
    ledger.most_rows = _LIKELY_REST * whole_race if guide.bell_is_contested else math.inf
    ledger.goal, ledger.timer_ends = goal_of(table, rules), timer_ends(table, rules)
    ledger.charted = races(table, rules) or not ledger.even
    ledger.knows_bell = not (races(table, rules) or guide.rolls_ring)
    if guide.random_start:
        _weigh_start(ledger, guide, odds, table, rules, bell)


@shared
def _weigh_start(
    ledger: Ledger, guide: Guide, odds: Odds, table: Table, rules: TableRules, bell: int
) -> None:
    """The luck of rolling first: an edge, and a part of a turn more than those who follow."""
    share = 1 / rules.seats
    for seat in range(rules.seats):
        place = seat - table.first_roller + (rules.seats if seat < table.first_roller else 0)
        ledger.rolls[seat] = ((rules.seats - 1) / 2 - place) * share * odds.rolls_a_turn
    if not ledger.even:
        rows = rows_left(ledger, table.began, table.began + int(ledger.lap * share), bell)
        edge, _ = _worth(ledger, guide, odds, table, rules, (0, 0), rows)
        for side in range(rules.sides):
            first = side == side_of(table.first_roller, rules)
            ledger.wins[side] = edge if first else -edge / (rules.sides - 1)


@shared
def has_share(guide: Guide, table: Table, counted: bool, start: int, bell: int) -> bool:
    """Is a roll that met the shot clock weighed? That must not depend on its faces.

    Whether it counts can: a scramble may carry it past the bell. So where there are scrambles,
    every roll that began before the bell is weighed.
    """
    return counted or (guide.scrambles and table.stage == PLAYING and start < bell)


@shared
def weigh_roll(
    ledger: Ledger,
    guide: Guide,
    table: Table,
    rules: TableRules,
    seat: int,
    word: int,
    times: tuple[int, int, int],
    bell: int,
) -> None:
    """Before it has changed the table. `times` are its start, and when it is rolled and scored.

    It is weighed as it was thrown, even if it is then miscounted.
    """
    kinds, odds = guide.kinds[ledger.pages[seat]], guide.odds[ledger.pages[seat]]
    surprise = guide.surprises[kinds[pick(word, len(kinds))]]
    ledger.points[seat] += surprise.points
    ledger.rolls[seat] += surprise.rolls
    ledger.buncos[seat] += surprise.buncos
    ledger.mini_buncos[seat] += surprise.mini_buncos
    side = side_of(seat, rules)
    if guide.wipe_outs:
        ledger.team_points[side] -= surprise.wipe_outs * table.totals[side]
    if not ledger.charted:
        return
    start, rolled, scored = times
    # A scramble's length would give the faces away.
    rows = rows_left(ledger, start, rolled if guide.scrambles else scored, bell)
    rival = side ^ 1 if rules.sides == 2 else _rival_of(table, rules, side)
    own, other = table.totals[side], table.totals[rival]
    edge, rolls = read_charts(ledger, guide, odds, table, rules, (own, other), rows, surprise.move)
    if guide.wipe_outs:
        wiped_edge, wiped_rolls = _worth(ledger, guide, odds, table, rules, (0, other), rows)
        kept_edge, kept_rolls = _worth(ledger, guide, odds, table, rules, (own, other), rows)
        edge += surprise.wipe_outs * (wiped_edge - kept_edge)
        rolls += surprise.wipe_outs * (wiped_rolls - kept_rolls)
    ledger.wins[side] += edge
    ledger.wins[rival] -= edge
    ledger.length += rolls


@shared_out_of_line
def _worth(
    ledger: Ledger,
    guide: Guide,
    odds: Odds,
    table: Table,
    rules: TableRules,
    totals: tuple[int, int],
    rows: float,
) -> tuple[float, float]:
    """What the position is worth before the throw."""
    seldom()
    return read_charts(ledger, guide, odds, table, rules, totals, rows, odds.moves)


@shared
def _rival_of(table: Table, rules: TableRules, side: int) -> int:
    rival = 0 if side else 1
    for other in range(rules.sides):
        if other != side and table.totals[other] > table.totals[rival]:
            rival = other
    return rival
