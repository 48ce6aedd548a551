"""One table in one round: its state, and the rules that change it. Both engines call them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated

from dicenight.games.bunco.outcomes import (
    COIN,
    COUNT_ROLLED,
    FINISH_ROLL,
    FINISH_RUN,
    FINISH_TURN,
    FIRST_HIT,
    NOBODY,
    SUDDEN_DEATH,
    Index,
    Outcome,
    TableRules,
    Word,
)
from dicenight.games.bunco.rules import SEATS
from dicenight.plugin import (
    NEVER,
    Pace,
    Situation,
    draw,
    pick,
    seldom,
    shared,
    shared_out_of_line,
    time_roll,
)

# A table that is CLOSING has reached its goal, but still owes somebody a turn.
PLAYING, CLOSING, PLAY_OFF, FINISHED = range(4)
# What the draws of a table's own stream are for.
ROLLS, FIRST_ROLLER, COIN_TOSS, NEW_TEAMS, SCOREKEEPER = range(5)
# And one of a roll's own stream.
_SCRAMBLE = 1

BySeat = Annotated[list[int], ("i8", SEATS)]
IndexBySeat = Annotated[list[int], ("u4", SEATS)]


def _zeros() -> list[int]:
    return [0] * SEATS


@dataclass(slots=True)
class Table:
    # Set as the round opens.
    key: Word = 0
    head: Index = 0
    round: int = 0
    target: int = 0
    began: int = 0
    first_roller: int = 0
    # A player, not a seat. She keeps the job from round to round.
    scorekeeper: int = NOBODY
    players: IndexBySeat = field(default_factory=_zeros)
    # Who rolls for each seat: its player, or a ghost's partner.
    rollers: IndexBySeat = field(default_factory=_zeros)

    # How play stands. `totals` is by side.
    stage: int = PLAYING
    turns: int = 0
    turn_is_new: int = 1
    totals: BySeat = field(default_factory=_zeros)
    rang_at: int = NEVER
    finished_at: int = NEVER
    winner: int = NOBODY
    tied: bool = False
    # A bit for each side that shared the lead when the play-off began.
    tied_sides: int = 0

    # What goes on the cards.
    rolls: BySeat = field(default_factory=_zeros)
    points_rolled: BySeat = field(default_factory=_zeros)
    holding: BySeat = field(default_factory=_zeros)
    buncos: BySeat = field(default_factory=_zeros)
    first_bunco_at: BySeat = field(default_factory=_zeros)
    last_bunco_at: BySeat = field(default_factory=_zeros)
    mini_buncos: BySeat = field(default_factory=_zeros)
    last_mini_bunco_at: BySeat = field(default_factory=_zeros)
    wipe_outs: BySeat = field(default_factory=_zeros)
    fumbles: BySeat = field(default_factory=_zeros)
    miscounts: BySeat = field(default_factory=_zeros)
    timeouts: BySeat = field(default_factory=_zeros)
    # What each seat took in the latest scramble.
    dice_grabbed: BySeat = field(default_factory=_zeros)


@shared
def clear_table(table: Table) -> None:
    """Nobody has rolled yet."""
    table.stage, table.turns, table.turn_is_new = PLAYING, 0, 1
    table.rang_at, table.finished_at, table.winner, table.tied = NEVER, NEVER, NOBODY, False
    for seat in range(SEATS):
        table.totals[seat] = table.rolls[seat] = table.points_rolled[seat] = 0
        table.buncos[seat] = table.mini_buncos[seat] = table.holding[seat] = 0
        table.first_bunco_at[seat] = table.last_bunco_at[seat] = table.last_mini_bunco_at[seat] = 0
        table.wipe_outs[seat] = table.fumbles[seat] = table.miscounts[seat] = 0
        table.timeouts[seat] = 0


@shared
def roll_stream(table: Table) -> int:
    """Draw n of this stream makes the table's roll n, whoever has the dice by then."""
    return draw(table.key, ROLLS)


@shared
def is_ghost(table: Table, rules: TableRules, seat: int) -> bool:
    return table.players[seat] >= rules.players


@shared
def side_of(seat: int, rules: TableRules) -> int:
    """Partners sit opposite, so they share a side."""
    return seat & rules.side_mask


@shared
def partner_of(seat: int) -> int:
    return seat ^ 2


@shared
def best_total(table: Table, apart_from: int) -> int:
    """The highest total of any side but one, which may be `NOBODY`."""
    totals = table.totals
    return max(
        0 if apart_from == 0 else totals[0],
        0 if apart_from == 1 else totals[1],
        0 if apart_from == 2 else totals[2],
        0 if apart_from == 3 else totals[3],
    )


@shared
def lead_of(table: Table, rules: TableRules, side: int) -> int:
    rival = table.totals[side ^ 1] if rules.sides == 2 else best_total(table, side)
    return table.totals[side] - rival


@shared
def situation_of(table: Table, rules: TableRules, seat: int, now: int) -> Situation:
    side = side_of(seat, rules)
    lead, total = lead_of(table, rules, side), table.totals[side]
    return Situation(table.head, lead, total, table.round, now - table.began, table.began)


# How a table's round ends: the goal, the bell and ties.


@shared
def count_turn(table: Table, has_ended: int) -> None:
    table.turns += has_ended
    table.turn_is_new = has_ended


@shared
def outlasts_bell(table: Table, rules: TableRules, bell: int, start: int, rolled: int) -> bool:
    """Does the roll in hand count, although it is scored after the bell?"""
    if table.stage == PLAY_OFF or table.turns < owed_turns(table, rules):
        return True
    if rules.at_bell == FINISH_TURN:
        return start < bell or not table.turn_is_new
    if rules.at_bell == FINISH_RUN:
        return not table.turn_is_new
    if rules.at_bell == FINISH_ROLL:
        return start < bell
    return rules.at_bell == COUNT_ROLLED and start < bell and rolled <= bell


@shared
def stop_for_bell(table: Table, rules: TableRules, seat: int, start: int, now: int) -> None:
    """The roll that began at `start` does not count. In a play-off, its roller begins."""
    table.holding[seat] += now - start
    _decide(table, rules, now)


@shared_out_of_line
def judge_table(
    table: Table, rules: TableRules, seat: int, outcome: Outcome, now: int, bell: int
) -> None:
    """After a roll from `seat`: ring the bell, begin a play-off or finish, as the rules say."""
    seldom()
    side = side_of(seat, rules)
    if table.stage == PLAYING:
        _close_at_goal(table, rules, outcome, now, bell)
    if outcome.wins_round:
        _finish(table, side, now)
    elif table.stage == CLOSING and table.turns >= owed_turns(table, rules):
        _decide(table, rules, now)
    elif table.stage == PLAY_OFF and rules.tie == FIRST_HIT:
        if outcome.hits_target and table.tied_sides >> side & 1:
            _finish(table, side, now)
    elif table.stage == PLAY_OFF and (
        rules.tie == SUDDEN_DEATH or (table.turn_is_new and table.turns % rules.seats == 0)
    ):
        _finish_unless_level(table, rules, now)


@shared
def owed_turns(table: Table, rules: TableRules) -> int:
    return rules.head_owed_turns if table.head else rules.side_owed_turns


@shared
def timer_ends(table: Table, rules: TableRules) -> int:
    return table.began + min(rules.timer, NEVER - table.began)


@shared
def goal_of(table: Table, rules: TableRules) -> int:
    """The total at which the table rings the bell, or stops by itself."""
    return rules.head_goal if table.head else rules.side_goal


@shared
def races(table: Table, rules: TableRules) -> bool:
    """Does the table ring the bell at its goal?"""
    return rules.head_races if table.head else rules.every_table_races


@shared
def _close_at_goal(table: Table, rules: TableRules, outcome: Outcome, now: int, bell: int) -> None:
    reached = best_total(table, NOBODY) >= goal_of(table, rules) and (
        rules.rings_at_once or outcome.ends_turn > 0
    )
    if not (reached or outcome.rings_bell or outcome.wins_round):
        return
    racing = races(table, rules)
    rings = now <= bell and (outcome.rings_bell or (racing and (reached or outcome.wins_round)))
    if rings:
        table.rang_at = now
    if rings or (reached and not racing):
        table.stage = CLOSING
        if not outcome.ends_turn:
            count_turn(table, 1)


@shared_out_of_line
def _decide(table: Table, rules: TableRules, now: int) -> None:
    leaders = _finish_unless_level(table, rules, now)
    table.tied = leaders > 1
    if table.tied and rules.tie == COIN:
        _finish(table, _leader(table, rules, pick(draw(table.key, COIN_TOSS), leaders)), now)
    elif table.tied:
        table.stage, table.turns, table.turn_is_new = PLAY_OFF, 0, 1
        table.tied_sides, best = 0, best_total(table, NOBODY)
        for side in range(rules.sides):
            table.tied_sides |= (table.totals[side] == best) << side


@shared
def _finish_unless_level(table: Table, rules: TableRules, now: int) -> int:
    """Returns how many sides share the lead."""
    best, leaders = best_total(table, NOBODY), 0
    for side in range(rules.sides):
        leaders += table.totals[side] == best
    if leaders == 1:
        _finish(table, _leader(table, rules, 0), now)
    return leaders


@shared
def _leader(table: Table, rules: TableRules, skip: int) -> int:
    best = best_total(table, NOBODY)
    for side in range(rules.sides):
        skip -= table.totals[side] == best
        if skip < 0:
            return side
    return NOBODY


@shared
def _finish(table: Table, winner: int, now: int) -> None:
    table.stage, table.winner, table.finished_at = FINISHED, winner, now


# What a roll does to its table.


@shared
def tally_roll(table: Table, rules: TableRules, seat: int, outcome: Outcome, length: int) -> None:
    """What every roll does. `table.turn_is_new` then says whether the dice pass."""
    side, points, ends_turn = side_of(seat, rules), outcome.points, outcome.ends_turn
    table.totals[side] += points
    table.points_rolled[seat] += points
    table.holding[seat] += length
    table.rolls[seat] += 1
    count_turn(table, ends_turn)


@shared
def record_roll(
    table: Table,
    rules: TableRules,
    seat: int,
    outcome: Outcome,
    start: int,
    now: int,
    too_slow: bool,
    fumbled: bool,
) -> None:
    """Any roll that the bell has not cut off. `judge_table` comes next."""
    tally_roll(table, rules, seat, outcome, now - start)
    if too_slow:
        table.rolls[seat] -= 1
        table.timeouts[seat] += 1
    elif fumbled or outcome.overlooked:
        table.fumbles[seat] += fumbled
        table.miscounts[seat] += outcome.overlooked
    if not outcome.special:
        return
    if outcome.mini_bunco:
        table.mini_buncos[seat] += 1
        table.last_mini_bunco_at[seat] = now
    if outcome.bunco:
        if not table.buncos[seat]:
            table.first_bunco_at[seat] = now
        table.buncos[seat] += 1
        table.last_bunco_at[seat] = now
    if outcome.wipes_out:
        table.wipe_outs[seat] += 1
        table.totals[side_of(seat, rules)] = 0
    if outcome.scramble:
        for grabber in range(SEATS):
            points = table.dice_grabbed[grabber] * outcome.scramble
            table.points_rolled[grabber] += points
            table.totals[side_of(grabber, rules)] += points


@shared_out_of_line
def scramble(
    table: Table,
    rules: TableRules,
    paces: Sequence[Pace],
    numbers: Sequence[float],
    word: int,
    start: int,
) -> int:
    """Each die of a roll goes to the quickest grab. Returns how long the last die takes to go."""
    seldom()
    key, longest = draw(word, _SCRAMBLE), 0
    for seat in range(SEATS):
        table.dice_grabbed[seat] = 0
    for die in range(rules.dice):
        quickest, taker = (NEVER, 0), 0
        for seat in range(SEATS):
            if not is_ghost(table, rules, seat):
                own_word = draw(key, die * SEATS + seat)
                situation = situation_of(table, rules, seat, start)
                times = time_roll(paces[table.players[seat]], numbers, own_word, situation)
                grab = (times.grabbed, pick(own_word, 1 << 31))
                if grab < quickest:
                    quickest, taker = grab, seat
        table.dice_grabbed[taker] += 1
        longest = max(longest, quickest[0])
    return longest
