"""The steps of play that are the same in every game. The engines add only the scheduling.

All actions that end at one instant are applied, in an order drawn by lot, before anybody is asked
for her next. So no seat is favoured.
"""

from collections.abc import Callable, MutableSequence, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from dicenight.basics.limits import check_progress
from dicenight.basics.shared import shared, shared_out_of_line
from dicenight.basics.streams import as_word, draw, pick, shuffle
from dicenight.contest.dice import DiceTables, count_in, read_throw
from dicenight.contest.kit import TURN, WAIT, Action, wait_for
from dicenight.contest.table import NOBODY, Done, Seat, Table, set_free
from dicenight.model.log import OUT, ROLL
from dicenight.timing.pace import Pace, look_up_ends
from dicenight.timing.roll import RollTimes, Situation, slowness_in, weariness_of

OfPlayer = Callable[[Table, int], int]
Worth = Callable[[Table, int, int, int], float]

# What the draws of a replication's stream are for. Do not renumber: stored rows rest on them.
_BY_PLAYER, _BY_TURN, _TIES, _ACTIVITIES = range(4)
_ORDER = 1 << 34
_MOST_INSTANTS = 100_000
# What a player who is out does next.
NO_MORE = wait_for(TURN)


@dataclass(slots=True)
class Terms:
    """What is fixed for all the games of a setup."""

    takes_turns: bool
    seats_by_lot: bool
    shares_ties: bool
    records_luck: bool
    # 1 if more is better, else -1.
    sign: int
    bell: int


class Equipment(NamedTuple):
    terms: Terms
    dice: DiceTables
    cup: MutableSequence[int]
    paces: Sequence[Pace]
    numbers: Sequence[float]
    # By player and activity, where its table starts among the `durations`.
    activities: Sequence[Sequence[int]]
    durations: Sequence[float]
    # The kernel's alone.
    agenda: Any = None


@shared
def take_seats(table: Table, key: int, terms: Terms) -> None:
    """The kernel uses the same notes for game after game, so this also clears them."""
    notes, count = table.notes, len(table.hands)
    course, order = notes.course, notes.free
    for place in range(count):
        order[place] = place
    if terms.seats_by_lot:
        shuffle(draw(key, _BY_PLAYER), order)
    for place in range(count):
        player, before = order[place], order[place - 1]
        table.hands[player].seat = place + 1
        seat = notes.seats[player]
        seat.is_free, seat.side, seat.right, notes.seats[before].left = True, player, before, player
        seat.rolls_out_of_turn = seat.activities = seat.fumbles = seat.logged_score = 0
    for thing in range(len(notes.holders)):
        notes.holders[thing] = NOBODY
    if terms.takes_turns:
        notes.holders[0] = order[0]
    course.key, course.turn_stream, course.free = key, draw(key, _BY_TURN), count
    course.next_roll, course.next_turn = draw(course.turn_stream, 0), draw(course.turn_stream, 1)
    course.passes = course.rolls_in_turn = course.lots = course.actions = course.instants = 0
    course.is_over, table.state.players_left = False, count


@shared
def form_sides(table: Table, team: OfPlayer) -> None:
    for player in range(len(table.hands)):
        first = 0
        while team(table, first) != team(table, player):
            first += 1
        table.notes.seats[player].side = first


@shared
def note_choice(table: Table, player: int, action: Action) -> bool:
    """Is it an action to begin? One who merely waits is asked again after the next to end."""
    table.notes.seats[as_word(player)].is_free = False
    if action == WAIT:
        set_free(table.notes, player)
    elif action == 0:
        raise ValueError("`next_action` gave a roll of no dice")
    return action > WAIT


@shared
def draw_for_roll(table: Table, player: int) -> int:
    """Named by the turn, or else by the player, so other decisions and speeds keep the dice."""
    notes = table.notes
    course, seat = notes.course, notes.seats[player]
    if notes.holders[0] == player:
        word, course.rolls_in_turn = course.next_roll, course.rolls_in_turn + 1
        course.next_roll = draw(course.turn_stream, course.passes + (course.rolls_in_turn << 32))
        return word
    seat.rolls_out_of_turn += 1
    return draw(draw(draw(course.key, _BY_PLAYER), player), seat.rolls_out_of_turn - 1)


@shared
def draw_for_activity(table: Table, player: int) -> int:
    seat = table.notes.seats[player]
    seat.activities += 1
    return draw(draw(draw(table.notes.course.key, _ACTIVITIES), player), seat.activities)


@shared
def situation_of(table: Table, player: int, gear: Equipment, total: OfPlayer) -> Situation:
    now, lead, own = table.state.now, 0, 0
    if gear.paces[player].strategic:
        lead, own = lead_of(table, player, total, gear.terms.sign), total(table, player) + 0
    return Situation(1, lead, own, 1, now, now)


@shared
def pace_in(situation: Situation, pace: Pace, numbers: Sequence[float]) -> float:
    """What the durations of a roll that began now would be multiplied by."""
    slowness = pace.slowness
    if pace.strategic:
        slowness = slowness_in(pace, numbers, situation, pace.has_traits)
    return slowness * weariness_of(pace, situation.played)


@shared
def time_activity(
    table: Table, player: int, action: Action, word: int, slowness: float, gear: Equipment
) -> RollTimes:
    if -action > len(gear.activities[player]):
        raise ValueError("that is no activity of the kit")
    start = gear.activities[player][-action - 1]
    lasts = look_up_ends(gear.durations, start, as_word(0), word, slowness)[0]
    course = table.notes.course
    if not lasts:
        same = course.instant == table.state.now
        course.instant, course.instants = table.state.now, course.instants + 1 if same else 1
        if course.instants > _MOST_INSTANTS:
            raise ValueError("play never ends: activities that take no time follow one another")
    return RollTimes(lasts, lasts, lasts, False, False)


@shared
def begin_action(table: Table, doing: Seat, action: Action, word: int, times: RollTimes) -> None:
    course, now = table.notes.course, table.state.now
    course.actions += 1
    check_progress(course.actions, now)
    doing.action, doing.word, doing.start, doing.due = action, word, now, now + times.scored
    doing.fumbled, doing.miscounted = times.fumbled, times.miscounted


@shared
def place_in_instant(seat: Seat) -> int:
    return draw(seat.word, _ORDER)


@shared
def finish_action(table: Table, player: int, doing: Seat, gear: Equipment) -> Done:
    notes, state = table.notes, table.state
    action, doing.action, state.now = doing.action, 0, doing.due
    state.turns = notes.course.passes + 1
    if action < 0:
        return Done(-action, gear.cup[:0], 0, False)
    faces, state.dice, score = read_throw(doing.word, action, gear.dice, gear.cup)
    table.hands[as_word(player)].rolls += 1
    if doing.fumbled:
        notes.seats[player].fumbles += 1
    return Done(ROLL, faces, score, doing.miscounted)


@shared
def note_luck(
    table: Table, player: int, doing: Seat, gear: Equipment, total: OfPlayer, worth: Worth
) -> None:
    """What her roll is worth, less what it was expected to be: 0 on average, whatever `worth`.

    Each set of dice in it counts on its own.
    """
    tables, lead = gear.dice, lead_of(table, player, total, gear.terms.sign)
    thrown = scored = 0
    for dice in tables.sets:
        count = count_in(doing.action, dice)
        if count:
            thrown += count << dice.shift
            score = read_throw(doing.word, thrown, tables, gear.cup)[2] - scored
            handful, expected = tables.handfuls[dice.first + count], 0.0
            for at in range(handful.outcomes, handful.outcomes_end):
                outcome = tables.outcomes[at]
                expected += outcome.chance * worth(table, player, outcome.score, lead)
            table.hands[player].luck += worth(table, player, score, lead) - expected
            scored += score


@shared
def lead_of(table: Table, player: int, total: OfPlayer, sign: int) -> int:
    """How far she is ahead of the best of the other sides that are still in."""
    seats, best = table.notes.seats, OUT
    for other in range(len(seats)):
        if seats[other].side != seats[player].side and not table.hands[other].is_out:
            best = max(best, sign * total(table, other))
    return 0 if best == OUT else sign * total(table, player) - best


@shared
def score_sides(table: Table, total: OfPlayer, sign: int) -> None:
    """The highest score leads. It is `OUT` for a side that is out, and for later team members."""
    seats = table.notes.seats
    for player in range(len(seats)):
        seats[player].score = OUT
        if not table.hands[player].is_out:
            first = seats[seats[player].side]
            first.score = max(first.score, sign * total(table, player))


@shared
def name_winners(table: Table, terms: Terms) -> None:
    """The side with the best score. If several have it, they share the win or draw lots."""
    seats, key = table.notes.seats, table.notes.course.key
    best, level, highest_lot = OUT, 0, as_word(0)
    for side in range(len(seats)):
        if seats[side].score > best:
            best, level = seats[side].score, 0
        if seats[side].score == best and best != OUT:
            level += 1
            # Both ways are fair. Each stays, since stored rows rest on it.
            if terms.takes_turns:
                takes_it = level == 1 or pick(draw(draw(key, _TIES), side), level) == 0
            else:
                own_lot = draw(draw(key, _BY_TURN), side)
                takes_it = level == 1 or own_lot > highest_lot
                highest_lot = own_lot if takes_it else highest_lot
            if takes_it:
                table.state.winner = side
    for seat in seats:
        on_top = best != OUT and seats[seat.side].score == best
        seat.won = on_top and (terms.shares_ties or seat.side == table.state.winner)


@dataclass(slots=True)
class LogCounts:
    """How many rows have been written. Rows past the `room` of an array overwrite its last."""

    replication: int = 0
    actions: int = 0
    standings: int = 0
    room_for_actions: int = 0
    room_for_standings: int = 0


class Logbook(NamedTuple):
    counts: LogCounts
    actions: Any
    standings: Any
    # The kernel's `RoundRow` for each game and player. SimPy has a list of its own.
    rounds: Any = None


@shared_out_of_line
def log_action(
    table: Table, player: int, action: Action, total: OfPlayer, sign: int, log: Logbook
) -> None:
    seat, counts, now = table.notes.seats[player], log.counts, table.state.now
    if seat.is_cut_off and seat.start == now:
        return
    row = log.actions[min(counts.actions, counts.room_for_actions)]
    counts.actions += 1
    row.replication, row.player, row.side = counts.replication, player, seat.side
    row.action, row.start, row.end = max(ROLL, -action), seat.start, now
    row.counted = not seat.is_cut_off
    row.total, row.lead = total(table, player), lead_of(table, player, total, sign)


@shared_out_of_line
def log_standings(table: Table, total: OfPlayer, sign: int, log: Logbook) -> None:
    score_sides(table, total, sign)
    counts = log.counts
    for side in range(len(table.hands)):
        seat = table.notes.seats[side]
        if seat.side == side and seat.score != seat.logged_score:
            row = log.standings[min(counts.standings, counts.room_for_standings)]
            counts.standings += 1
            row.replication, row.time, row.side = counts.replication, table.state.now, side
            row.score = seat.logged_score = seat.score
