"""The same games, compiled. One player acts at a time, so no event queue is needed."""

from collections.abc import MutableSequence, Sequence
from typing import Any, NamedTuple

import numpy as np

from dicenight.basics.limits import check_progress
from dicenight.basics.shared import as_records, blank_records, shared
from dicenight.basics.streams import replication_key
from dicenight.kernel.compiler import Compiled
from dicenight.kernel.turns.rules import WRONG_DICE, TurnRules, seats_by_lot, timer_of
from dicenight.kernel.turns.scores import Chances, Scores, note_luck, score_of
from dicenight.kernel.turns.settings import as_numbers, options_of
from dicenight.kernel.turns.table import (
    Table,
    Then,
    lead_of,
    name_winner,
    note_outcome,
    note_throw,
    take_seats,
)
from dicenight.model.metrics import FUMBLES, Columns
from dicenight.model.setup import Setup
from dicenight.timing.clock import NEVER
from dicenight.timing.pace import Pace
from dicenight.timing.roll import Situation, draw_speeds, time_plain_roll, time_roll


class Room(NamedTuple):
    """What all the games of a batch share. `seats` and `left_of` are scratch space."""

    paces: Sequence[Pace]
    numbers: Sequence[float]
    scores: Scores
    chances: Chances
    records_luck: bool
    seats_by_lot: bool
    bell: int
    seats: MutableSequence[int]
    left_of: MutableSequence[int]
    # By game and player, if anybody can fumble.
    fumbles: Any


def compile_loop(game: TurnRules, extras: bool) -> Compiled:  # noqa: C901
    """numba writes the game's functions straight into the loop, since it closes over them.

    Without `extras`, it leaves out the code for strategies, traits, luck and timings that differ.
    """
    begin, dice_of, record, total, worth = (
        game.begin,
        game.dice,
        game.record,
        game.total,
        game.worth,
    )
    most_dice, sign, has_luck = game.most_dice, game.sign, extras and game.has_luck

    def play_games(games: Table, room: Room, seed: int, first: int) -> None:
        paces, seats, left_of = room.paces, room.seats, room.left_of
        lucky = has_luck and room.records_luck
        for at in range(len(games.state)):
            key = replication_key(seed, first + at)
            table = Table(
                games.state[at], games.hands[at], games.rules[0], games.options, games.tallies[at]
            )
            take_seats(table, key, room.seats_by_lot, seats)
            _form_ring(seats, left_of)
            if extras:
                draw_speeds(paces, room.numbers, key)
            begin(table)
            previous, player, now, rolls, playing = seats[-1], seats[0], 0, 0, True
            while playing:
                word, dice, pace = table.state.next_draw, dice_of(table, player), paces[player]
                if not 1 <= dice <= most_dice:
                    raise ValueError(WRONG_DICE)
                if extras:
                    lead = lead_of(table, player, total, sign) if pace.strategic or lucky else 0
                    situation = Situation(1, lead, total(table, player), 1, now, now)
                    times = time_roll(pace, room.numbers, word, situation)
                else:
                    lead, times = 0, time_plain_roll(pace, room.numbers, word)
                now, rolls = now + times.scored, rolls + 1
                if now > room.bell:
                    table.state.now = room.bell
                    break
                check_progress(rolls, now)
                if times.fumbled:
                    room.fumbles[at][player] += 1
                score = score_of(word, dice, room.scores)
                if lucky:
                    note_luck(table, player, dice, score, lead, worth, room.chances)
                note_throw(table, player, dice, now)
                then = record(table, player, score)
                playing = note_outcome(table, player, then)
                previous, player = _hand_on(left_of, previous, player, then)
            if table.state.players_left == 1:
                table.state.winner = player
            else:
                name_winner(table, key, total, sign)

    return Compiled(play_games)


@shared
def _form_ring(seats: Sequence[int], left_of: MutableSequence[int]) -> None:
    for seat in range(len(seats)):
        left_of[seats[seat - 1]] = seats[seat]


@shared
def _hand_on(
    left_of: MutableSequence[int], previous: int, player: int, then: Then
) -> tuple[int, int]:
    """Who had the dice before, and who has them now."""
    if then == Then.PASS:
        return player, left_of[player]
    if then == Then.OUT:
        left_of[previous] = left_of[player]
        return previous, left_of[player]
    return previous, player


def needs_extras(game: TurnRules, setup: Setup) -> bool:
    strategic = any(pace.strategic for pace in setup.paces.players)
    plain = setup.paces.one_timing and not setup.traits
    return strategic or not plain or game.records_luck(setup)


def play_games(
    game: TurnRules, loop: Compiled, setup: Setup, seed: int, numbers: range
) -> tuple[Table, Columns]:
    """The tables as the games leave them, with a row for each game, and the players' mishaps."""
    players, rules, options = len(setup.players), as_numbers(setup.rules), options_of(setup)
    games = Table(
        state=_fresh(game.state, len(numbers)),
        hands=_fresh(game.hand, len(numbers), players),
        rules=as_records(type(rules), [rules]),
        options=as_records(type(options[0]), options),
        tallies=np.zeros((len(numbers), *game.tallies(setup.rules)), np.int64),
    )
    timer = timer_of(setup)
    chances: Any = map(np.array, game.chances)
    scratch: Any = np.zeros((2, players), np.uint32)
    room = Room(
        *setup.paces.for_kernel,
        scores=game.scores,
        chances=Chances(*chances),
        records_luck=game.records_luck(setup),
        seats_by_lot=seats_by_lot(setup),
        bell=NEVER if timer is None else setup.to_units(timer),
        seats=scratch[0],
        left_of=scratch[1],
        fumbles=np.zeros((len(numbers) if setup.fumbles else 0, players), np.int64),
    )
    loop(games, room, np.uint64(seed), numbers.start)
    return games, {FUMBLES.name: room.fumbles} if setup.fumbles else {}


def _fresh(cls: type, *shape: int) -> Any:
    """Records that hold the defaults of a dataclass."""
    records, defaults = blank_records(cls, shape), cls()
    for name in records.dtype.names:
        if default := getattr(defaults, name):
            records[name] = default
    return records
