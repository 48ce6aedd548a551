"""The same games, compiled. In place of an event queue there is a list of who is due next."""

from collections.abc import MutableSequence, Sequence
from dataclasses import fields
from typing import Any, NamedTuple, get_args, get_type_hints

import numpy as np

from dicenight.basics.shared import as_records, blank_records, shared
from dicenight.basics.streams import as_word, replication_key
from dicenight.contest.dice import dice_for_kernel
from dicenight.contest.referee import (
    NO_MORE,
    Equipment,
    Logbook,
    LogCounts,
    Terms,
    begin_action,
    draw_for_activity,
    draw_for_roll,
    finish_action,
    form_sides,
    log_action,
    log_standings,
    name_winners,
    note_choice,
    note_luck,
    pace_in,
    place_in_instant,
    score_sides,
    situation_of,
    take_seats,
    time_activity,
)
from dicenight.contest.rules import ContestRules, Layout
from dicenight.contest.table import Course, Notes, Seat, Table
from dicenight.kernel.compiler import Compiled
from dicenight.model.log import ROLL, ActionRow, RoundRow, StandingRow
from dicenight.timing.clock import NEVER
from dicenight.timing.roll import draw_speeds, time_plain_roll, time_roll


class Variant(NamedTuple):
    """What a loop has code for. Leaving the rest out makes it quicker to compile and to run."""

    # Strategies, traits, and timings that differ.
    any_pace: bool
    luck: bool
    log: bool


def variant_for(layout: Layout, log: bool) -> Variant:
    setup = layout.setup
    plain = setup.paces.one_timing and not setup.traits
    any_pace = not plain or any(pace.strategic for pace in setup.paces.players)
    return Variant(any_pace or log, layout.terms.records_luck, log)


class Results(NamedTuple):
    """By game and player."""

    wins: Any
    fumbles: Any
    rounds: Any


def compile_loop(game: ContestRules, variant: Variant) -> Compiled:  # noqa: C901
    """numba writes the game's functions straight into the loop, since it closes over them."""
    begin, next_action, apply, total = game.begin, game.next_action, game.apply, game.total
    team: Any = game.team
    wins: Any = game.wins
    worth: Any = game.worth
    has_teams, has_wins, has_activities = bool(team), bool(wins), bool(game.kit.activities)
    any_pace, has_luck, has_log = variant

    def play_games(  # noqa: C901
        games: Table,
        gear: Equipment,
        agenda: MutableSequence[int],
        results: Results,
        log: Logbook,
        seed: int,
        first: int,
    ) -> None:
        notes, terms = games.notes, gear.terms
        course, seats = notes.course, notes.seats
        for at in range(len(games.state)):
            log.counts.replication = first + at
            key = replication_key(seed, first + at)
            table: Table = Table(
                games.state[at],
                games.hands[at],
                games.rules,
                games.options,
                games.tallies[at],
                notes,
            )
            take_seats(table, key, terms)
            if any_pace:
                draw_speeds(gear.paces, gear.numbers, key)
            begin(table)
            if has_teams:
                form_sides(table, team)
            if has_log:
                log_standings(table, total, terms.sign, log)
            # The first `busy` on the agenda have an action in hand. The last of them is due first.
            busy = 0
            while not course.is_over:
                free, course.free, course.is_choosing = course.free, 0, True
                for place in range(free):
                    player = notes.free[place] + 0  # compiled, adding 0 makes it signed
                    action = NO_MORE if table.hands[player].is_out else next_action(table, player)
                    if not note_choice(table, player, action):
                        continue
                    pace = gear.paces[player]
                    if has_activities and action < 0:
                        word, slowness = draw_for_activity(table, player), pace.slowness
                        if any_pace:
                            situation = situation_of(table, player, gear, total)
                            slowness = pace_in(situation, pace, gear.numbers)
                        times = time_activity(table, player, action, word, slowness, gear)
                    elif any_pace:
                        word = draw_for_roll(table, player)
                        situation = situation_of(table, player, gear, total)
                        times = time_roll(pace, gear.numbers, word, situation)
                    else:
                        word = draw_for_roll(table, player)
                        times = time_plain_roll(pace, gear.numbers, word)
                    begin_action(table, player, action, word, times)
                    _put_on_agenda(agenda, busy, player, seats)
                    busy += 1
                course.is_choosing = False

                now = seats[agenda[as_word(busy - 1)]].due if busy else NEVER
                if now == NEVER and terms.bell == NEVER:
                    raise ValueError("everybody waits")
                if now > terms.bell:
                    table.state.now, course.is_over = terms.bell, True
                while busy and now <= terms.bell and seats[agenda[as_word(busy - 1)]].due == now:
                    busy -= 1
                    player = agenda[as_word(busy)] + 0
                    seat = seats[player]
                    action = seat.action
                    if seat.is_cut_off:
                        if has_log:
                            log_action(table, player, max(ROLL, -action), total, terms.sign, log)
                        seat.action, seat.is_cut_off = 0, False
                        continue
                    if has_luck and action > 0:
                        note_luck(table, player, gear, total, worth)
                    apply(table, player, finish_action(table, player, gear))
                    if has_log:
                        log_action(table, player, max(ROLL, -action), total, terms.sign, log)
                        log_standings(table, total, terms.sign, log)

                if course.any_cut_off or course.is_over:
                    for place in range(busy - 1, -1, -1):
                        player = agenda[place] + 0
                        seat = seats[player]
                        if seat.is_cut_off or course.is_over:
                            if has_log:
                                seat.is_cut_off, activity = True, max(ROLL, -seat.action)
                                log_action(table, player, activity, total, terms.sign, log)
                            seat.action, seat.is_cut_off = 0, False
                    busy, course.any_cut_off = _keep_the_busy(agenda, busy, seats), False

            score_sides(table, total, terms.sign)
            name_winners(table, terms)
            for player in range(len(seats)):
                seat = seats[player]
                won = bool(wins(table, player)) if has_wins else seat.won
                results.wins[at][player] = won
                if any_pace:
                    results.fumbles[at][player] = seat.fumbles
                if has_log:
                    row = results.rounds[at][player]
                    row.replication, row.player, row.side = first + at, player, seat.side
                    row.total, row.won = total(table, player), won

    return Compiled(play_games)


@shared
def _put_on_agenda(
    agenda: MutableSequence[int], busy: int, player: int, seats: Sequence[Seat]
) -> None:
    seat, place = seats[player], as_word(busy)
    while place:
        before = as_word(place - 1)
        other = seats[agenda[before]]
        if other.due > seat.due:
            break
        if other.due == seat.due and place_in_instant(other) > place_in_instant(seat):
            break
        agenda[place], place = agenda[before], before
    agenda[place] = player


@shared
def _keep_the_busy(agenda: MutableSequence[int], busy: int, seats: Sequence[Seat]) -> int:
    kept = 0
    for place in range(busy):
        agenda[kept] = agenda[place]
        kept += seats[agenda[place]].action != 0
    return kept


def blank_log(actions: int = 0, standings: int = 0) -> Logbook:
    """With room for so many rows, and one more that takes the rest."""
    counts = as_records(LogCounts, [LogCounts(0, 0, 0, actions, standings)])[0]
    return Logbook(
        counts, _first_round(ActionRow, actions + 1), _first_round(StandingRow, standings + 1)
    )


def _first_round(row: type, *shape: int) -> Any:
    rows = blank_records(row, shape)
    rows["round"] = rows["table"] = 1
    return rows


def play_games(
    game: ContestRules,
    layout: Layout,
    loop: Compiled,
    seed: int,
    numbers: range,
    log: Logbook,
    logging: bool,
) -> tuple[Table, Results]:
    """The tables as the games leave them, with a row for each game."""
    setup, count, players = layout.setup, len(numbers), len(layout.options)
    scratch: Any = np.zeros((2, players), np.uint32)
    holders: Any = np.zeros(len(game.kit.things), np.int64)
    games: Table = Table(
        state=as_table_records(game.state, [game.state()]).repeat(count),
        hands=as_table_records(game.hand, [game.hand()]).repeat(count * players).reshape(count, -1),
        rules=as_records(type(layout.rules), [layout.rules])[0],
        options=as_records(type(layout.options[0]), layout.options),
        tallies=np.zeros((count, *game.tallies(setup.rules)), np.int64),
        notes=Notes(blank_records(Course, 1)[0], blank_records(Seat, players), scratch[0], holders),
    )
    cup: Any = np.zeros(sum(dice.most for dice, _ in layout.box), np.int16)
    activities: Any = np.array(layout.activities, np.uint32)
    durations: Any = layout.durations
    gear = Equipment(
        as_records(Terms, [layout.terms])[0],
        dice_for_kernel(layout.box, layout.terms.records_luck),
        cup,
        *setup.paces.for_kernel,
        activities,
        durations,
    )
    results = Results(
        wins=np.zeros((count, players), bool),
        fumbles=np.zeros((count, players), np.int64),
        rounds=_first_round(RoundRow, count if logging else 0, players),
    )
    loop(games, gear, scratch[1], results, log, np.uint64(seed), numbers.start)
    return games, results


def as_table_records(cls: type, items: Sequence[Any]) -> Any:
    """Like `as_records`, and a field that is a list becomes an array of its length."""
    hints, names = get_type_hints(cls, include_extras=True), [each.name for each in fields(cls)]
    defaults = {name: np.asarray(getattr(cls(), name)) for name in names}
    layout = [
        (name, default.dtype, default.shape)
        if default.shape
        else (name, (*get_args(hints[name])[1:], hints[name])[0])
        for name, default in defaults.items()
    ]
    rows = [tuple(getattr(item, name) for name in names) for item in items]
    return np.array(rows, np.dtype(layout, align=True))
