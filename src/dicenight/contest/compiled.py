"""The same games, compiled. In place of an event queue there is an agenda of who is due next."""

from collections.abc import Callable, MutableSequence, Sequence
from typing import Any, NamedTuple

import numpy as np

from dicenight.basics.shared import as_records, blank_records, on_stack, shared
from dicenight.basics.streams import as_word, replication_key
from dicenight.contest import referee
from dicenight.contest.dice import dice_for_kernel
from dicenight.contest.fields import as_table_records
from dicenight.contest.kit import WAIT, Action
from dicenight.contest.referee import NO_MORE, Equipment, Logbook, LogCounts, Terms
from dicenight.contest.rules import ContestRules, PlainSetup
from dicenight.contest.table import NOBODY, Course, Notes, Seat, Table, set_free
from dicenight.kernel.compiler import Compiled
from dicenight.model.log import ActionRow, RoundRow, StandingRow
from dicenight.timing.clock import NEVER
from dicenight.timing.roll import draw_speeds, time_plain_roll, time_roll

# Masking tells the compiler that a player is no negative index, which would need a test.
_PLAYER_BITS = 0xFFFF


class Features(NamedTuple):
    """What a loop has code for. Leaving the rest out makes it quicker to compile and to run."""

    # Strategies, traits, and timings that differ.
    any_pace: bool
    luck: bool
    log: bool
    # Several actions in hand at once, and players who merely `wait`.
    overlaps: bool


class OverlapError(Exception):
    """A loop without `overlaps` has met one."""


def features_for(
    game: ContestRules, layout: PlainSetup, log: bool, has_overlapped: bool
) -> Features:
    setup = layout.setup
    overlaps = has_overlapped or not game.takes_turns or len(game.kit.things) > 1
    plain = setup.paces.one_timing and not setup.traits
    any_pace = not plain or any(pace.strategic for pace in setup.paces.players)
    return Features(any_pace or log, layout.terms.records_luck, log, overlaps or log)


class Output(NamedTuple):
    """Arrays that the loop fills in, by game and player."""

    wins: Any
    fumbles: Any


def compile_loop(game: ContestRules, features: Features) -> Compiled:
    """numba writes the game's functions straight into the loop, since it closes over them."""
    begin, total = game.begin, game.total
    team: Any = game.team
    wins: Any = game.wins
    has_teams, has_wins, any_pace, has_log = bool(team), bool(wins), features.any_pace, features.log
    play = (_all_at_once if features.overlaps else _one_at_a_time)(game, features)

    def play_games(
        games: Table, gear: Equipment, output: Output, log: Logbook, seed: int, first: int
    ) -> None:
        terms, rules, seats = gear.terms, on_stack(games.rules), games.notes.seats
        notes = Notes(on_stack(games.notes.course), seats, games.notes.free, games.notes.holders)
        for at in range(len(games.state)):
            log.counts.replication = first + at
            key = replication_key(seed, first + at)
            table: Table = Table(
                games.state[at], games.hands[at], rules, games.options, games.tallies[at], notes
            )
            referee.take_seats(table, key, terms)
            if any_pace:
                draw_speeds(gear.paces, gear.numbers, key)
            begin(table)
            if has_teams:
                referee.form_sides(table, team)
            play(table, gear, log)
            referee.score_sides(table, total, terms.sign)
            referee.name_winners(table, terms)
            for player in range(len(seats)):
                seat = seats[player]
                won = bool(wins(table, player)) if has_wins else seat.won
                output.wins[at][player] = won
                if any_pace:
                    output.fumbles[at][player] = seat.fumbles
                if has_log:
                    row = log.rounds[at][player]
                    row.replication, row.player, row.side = first + at, player, seat.side
                    row.total, row.won = total(table, player), won

    return Compiled(play_games)


Step = Callable[..., None]


def _steps_of(game: ContestRules, features: Features) -> tuple[Step, Step]:
    """How an action begins and ends. It is noted in `doing` meanwhile."""
    apply, total = game.apply, game.total
    worth: Any = game.worth
    has_activities, any_pace, has_luck = bool(game.kit.activities), features.any_pace, features.luck

    def start(table: Table, player: int, action: Action, doing: Seat, gear: Equipment) -> None:
        pace = gear.paces[as_word(player)]
        if has_activities and action < 0:
            word, slowness = referee.draw_for_activity(table, player), pace.slowness
            if any_pace:
                slowness = referee.pace_in(
                    referee.situation_of(table, player, gear, total), pace, gear.numbers
                )
            times = referee.time_activity(table, player, action, word, slowness, gear)
        elif any_pace:
            word = referee.draw_for_roll(table, player)
            times = time_roll(
                pace, gear.numbers, word, referee.situation_of(table, player, gear, total)
            )
        else:
            word = referee.draw_for_roll(table, player)
            times = time_plain_roll(pace, gear.numbers, word)
        referee.begin_action(table, doing, action, word, times)

    def finish(table: Table, player: int, doing: Seat, gear: Equipment) -> None:
        if has_luck and doing.action > 0:
            referee.note_luck(table, player, doing, gear, total, worth)
        apply(table, player, referee.finish_action(table, player, doing, gear))

    return start, finish


def _one_at_a_time(game: ContestRules, features: Features) -> Step:
    """The one action in hand is the next to end, so there is no agenda, and nothing to cut off."""
    next_action, (start, finish) = game.next_action, _steps_of(game, features)

    def play(table: Table, gear: Equipment, log: Logbook) -> None:
        notes, bell = table.notes, gear.terms.bell
        course, doing = notes.course, on_stack(notes.seats[0])
        # She who has just acted is asked first. To stay in a register, she is not among the `free`.
        player = NOBODY
        while not course.is_over:
            actor, action, place, course.is_choosing = NOBODY, 0, 0, True
            while player != NOBODY or place < course.free:
                if player == NOBODY:
                    player, place = notes.free[as_word(place)] + 0, place + 1
                is_out = table.hands[as_word(player)].is_out
                choice = NO_MORE if is_out else next_action(table, player)
                if choice == WAIT or (choice > WAIT and actor != NOBODY):
                    raise OverlapError
                if referee.note_choice(table, player, choice):
                    actor, action = player, choice
                player = NOBODY
            player, course.free, course.is_choosing = actor, 0, False
            if player != NOBODY:
                start(table, player & _PLAYER_BITS, action, doing, gear)
            if player == NOBODY or doing.due > bell:
                _wait_for_bell(table, bell)
            else:
                notes.seats[as_word(player)].is_free = True
                finish(table, player & _PLAYER_BITS, doing, gear)

    return play


def _all_at_once(game: ContestRules, features: Features) -> Step:  # noqa: C901
    """The first `busy` on the agenda have an action in hand. The last of them is due first."""
    next_action, total, has_log = game.next_action, game.total, features.log
    start, finish = _steps_of(game, features)

    def cut_off(table: Table, player: int, sign: int, log: Logbook) -> None:
        seat = table.notes.seats[as_word(player)]
        if has_log:
            seat.is_cut_off = True
            referee.log_action(table, player, seat.action, total, sign, log)
        seat.action, seat.is_cut_off = 0, False

    def play(table: Table, gear: Equipment, log: Logbook) -> None:  # noqa: C901
        notes, agenda, bell, sign = table.notes, gear.agenda, gear.terms.bell, gear.terms.sign
        course, seats, busy = notes.course, notes.seats, 0
        if has_log:
            referee.log_standings(table, total, sign, log)
        while not course.is_over:
            free, course.free, course.is_choosing = course.free, 0, True
            for place in range(free):
                player = notes.free[place] + 0  # compiled, adding 0 makes it signed
                action = NO_MORE if table.hands[player].is_out else next_action(table, player)
                if referee.note_choice(table, player, action):
                    start(table, player, action, seats[player], gear)
                    _put_on_agenda(agenda, busy, player, seats)
                    busy += 1
            course.is_choosing = False

            now = seats[agenda[as_word(busy - 1)]].due if busy else NEVER
            if not busy or now > bell:
                _wait_for_bell(table, bell)
            while busy and now <= bell and seats[agenda[as_word(busy - 1)]].due == now:
                busy -= 1
                player = agenda[as_word(busy)] + 0
                action = seats[player].action
                if seats[player].is_cut_off:
                    cut_off(table, player, sign, log)
                    continue
                set_free(notes, player)
                finish(table, player, seats[player], gear)
                if has_log:
                    referee.log_action(table, player, action, total, sign, log)
                    referee.log_standings(table, total, sign, log)

            if course.any_cut_off or course.is_over:
                for place in range(busy - 1, -1, -1):
                    if seats[agenda[place]].is_cut_off or course.is_over:
                        cut_off(table, agenda[place] + 0, sign, log)
                busy, course.any_cut_off = _keep_the_busy(agenda, busy, seats), False

    return play


@shared
def _wait_for_bell(table: Table, bell: int) -> None:
    if bell == NEVER:
        raise ValueError("everybody waits")
    table.state.now, table.notes.course.is_over = bell, True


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
        if other.due == seat.due and referee.place_in_instant(other) > referee.place_in_instant(
            seat
        ):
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


def blank_log(games: int = 0, players: int = 0, actions: int = 0, standings: int = 0) -> Logbook:
    """A log with room for so many actions and standings, and one more row that takes the rest."""
    return Logbook(
        as_records(LogCounts, [LogCounts(0, 0, 0, actions, standings)])[0],
        _first_round(ActionRow, actions + 1),
        _first_round(StandingRow, standings + 1),
        _first_round(RoundRow, games, players),
    )


def _first_round(row: type, *shape: int) -> Any:
    rows = blank_records(row, shape)
    rows["round"] = rows["table"] = 1
    return rows


def play_games(
    game: ContestRules, layout: PlainSetup, loop: Compiled, seed: int, numbers: range, log: Logbook
) -> tuple[Table, Output]:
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
        scratch[1],
    )
    output = Output(
        wins=np.zeros((count, players), bool),
        fumbles=np.zeros((count, players), np.int64),
    )
    loop(games, gear, output, log, np.uint64(seed), numbers.start)
    return games, output
