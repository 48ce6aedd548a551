"""What a game's rules see, and what they can do to the course of play."""

from collections.abc import MutableSequence, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple

from typing_extensions import TypeVar

from dicenight.basics.shared import Index, Small, Word, shared
from dicenight.basics.streams import as_word, draw, pick
from dicenight.contest.kit import TURN, Action, Thing

# No list has this place, so `hands[NOBODY]` is a fault, and not the last player.
NOBODY = -(1 << 16)


@dataclass
class Hand:
    """What the framework notes of a player. A game's own class adds to it."""

    luck: float = 0.0
    seat: Small = 0
    rolls: Small = 0
    is_out: bool = False


@dataclass
class State:
    """What the framework notes of a game as a whole. A game's own class adds to it."""

    now: int = 0
    # How many dice the latest roll had.
    dice: Small = 0
    turns: Small = 0
    players_left: Small = 0
    winner: Small = 0


class Done(NamedTuple):
    """An action that has ended: a `ROLL` with its faces and their score, or another activity."""

    activity: int
    faces: Sequence[int]
    score: int
    miscounted: bool


@dataclass(slots=True)
class Seat:
    """The referee's notes on one player."""

    # The action in hand, or 0; its draw, and when it began and is due to end.
    action: Action = 0
    word: Word = 0
    start: int = 0
    due: int = 0
    fumbled: bool = False
    miscounted: bool = False
    is_cut_off: bool = False
    # Whether she is among the `free`.
    is_free: bool = False
    rang_bell: bool = False
    won: bool = False
    # Her neighbours among those still in.
    left: Index = 0
    right: Index = 0
    # The first player of her team, who keeps the team's score.
    side: Index = 0
    score: int = 0
    logged_score: int = 0
    # How many she has begun, which names their draws.
    rolls_out_of_turn: int = 0
    activities: int = 0
    fumbles: int = 0


@dataclass(slots=True)
class Course:
    """The referee's notes on the game."""

    key: Word = 0
    # How often the turn has passed, and how often its holder has rolled.
    passes: int = 0
    rolls_in_turn: int = 0
    turn_stream: Word = 0
    # The draws of her next roll and of the next turn's first, made early for the kernel's speed.
    next_roll: Word = 0
    next_turn: Word = 0
    lots: int = 0
    actions: int = 0
    # How many activities have taken no time since the clock last moved.
    instants: int = 0
    instant: int = 0
    free: int = 0
    is_choosing: bool = False
    any_cut_off: bool = False
    is_over: bool = False


class Notes(NamedTuple):
    course: Course
    seats: Sequence[Seat]
    # Its first `course.free` players are those to be asked for their next action.
    free: MutableSequence[int]
    # Who holds each thing, the turn first.
    holders: MutableSequence[int]


OwnHand = TypeVar("OwnHand", default=Any, covariant=True)
OwnRules = TypeVar("OwnRules", default=Any, covariant=True)
OwnOptions = TypeVar("OwnOptions", default=Any, covariant=True)
OwnState = TypeVar("OwnState", default=Any, covariant=True)


class Table(NamedTuple, Generic[OwnHand, OwnRules, OwnOptions, OwnState]):
    """One game. SimPy fills it with dataclasses, and the kernel with records of the same fields."""

    state: OwnState
    hands: Sequence[OwnHand]
    rules: OwnRules
    options: Sequence[OwnOptions]
    tallies: Any
    # The referee's alone.
    notes: Notes = None  # type: ignore[assignment]


# Far from the streams of the dice, the seats and the ties.
_LOTS = 1 << 20


@shared
def holder(table: Table, thing: Thing) -> int:
    return table.notes.holders[_place_of(table, thing)]


@shared
def give(table: Table, thing: Thing, player: int) -> None:
    """To a player, or to `NOBODY`. Giving the `TURN`, even to its holder, begins a new one."""
    notes = table.notes
    _check_change(table, 0 if player == NOBODY else player)
    notes.holders[_place_of(table, thing)] = player
    if thing == TURN:
        course = notes.course
        course.passes, course.rolls_in_turn = course.passes + 1, 0
        course.next_roll = course.next_turn
        course.next_turn = draw(course.turn_stream, course.passes + 1)
    if player != NOBODY and not notes.seats[as_word(player)].action:
        set_free(notes, player)


@shared
def take(table: Table, thing: Thing, player: int) -> None:
    """Like `give`, and whoever else had it is interrupted."""
    former = holder(table, thing)
    if former != NOBODY and former != player:
        interrupt(table, former)
    give(table, thing, player)


@shared
def pass_turn(table: Table) -> None:
    give(table, TURN, left_of(table, holder(table, TURN)))


@shared
def interrupt(table: Table, player: int) -> None:
    """Her action in hand is lost, and she is asked for her next."""
    _check_change(table, player)
    notes = table.notes
    seat = notes.seats[as_word(player)]
    if seat.action:
        seat.is_cut_off = notes.course.any_cut_off = True
    set_free(notes, player)


@shared
def retire(table: Table, player: int) -> None:
    """She is out: she acts no more, and is nobody's neighbour."""
    interrupt(table, player)
    if not table.hands[player].is_out:
        table.hands[player].is_out = True
        table.state.players_left -= 1
        seats = table.notes.seats
        seat = seats[as_word(player)]
        seats[seat.left].right, seats[seat.right].left = seat.right, seat.left
        if not table.state.players_left:
            end_play(table)


@shared
def end_play(table: Table) -> None:
    """Actions that end at this instant still count, and all others are cut off."""
    _check_change(table, 0)
    table.notes.course.is_over = True


@shared
def ring_bell(table: Table, player: int) -> None:
    _check_change(table, player)
    table.notes.seats[as_word(player)].rang_bell = True
    end_play(table)


@shared
def left_of(table: Table, player: int) -> int:
    """The next player who is still in."""
    other = table.notes.seats[_checked(table, player)].left
    while table.hands[other].is_out and table.state.players_left:
        other = table.notes.seats[other].left
    return other + 0  # compiled, adding 0 makes it signed


@shared
def right_of(table: Table, player: int) -> int:
    other = table.notes.seats[_checked(table, player)].right
    while table.hands[other].is_out and table.state.players_left:
        other = table.notes.seats[other].right
    return other + 0


@shared
def lot(table: Table, choices: int) -> int:
    """A number from 0 to `choices` - 1, each as likely."""
    if choices < 1:
        raise ValueError("there is nothing to draw from")
    course = table.notes.course
    course.lots += 1
    return pick(draw(draw(course.key, _LOTS), course.lots), choices)


@shared
def draw_from(table: Table, bag: MutableSequence[int]) -> int:
    """Takes one piece out of a bag that holds `bag[kind]` of each kind, and returns its kind."""
    pieces = 0
    for count in bag:
        pieces += count
    piece, kind = lot(table, pieces), 0
    while piece >= bag[kind]:
        piece, kind = piece - bag[kind], kind + 1
    bag[kind] -= 1
    return kind


@shared
def set_free(notes: Notes, player: int) -> None:
    seat, course = notes.seats[as_word(player)], notes.course
    if not seat.is_free:
        seat.is_free = True
        notes.free[as_word(course.free)] = player
        course.free += 1


@shared
def _check_change(table: Table, player: int) -> None:
    if table.notes.course.is_choosing:
        raise ValueError("`next_action` only chooses; change the course of play in `apply`")
    _checked(table, player)


@shared
def _checked(table: Table, player: int) -> int:
    if as_word(player) >= as_word(len(table.hands)):
        raise ValueError("there is no such player")
    return as_word(player)


@shared
def _place_of(table: Table, thing: Thing) -> int:
    if as_word(thing - TURN) >= as_word(len(table.notes.holders)):
        raise ValueError("that is no thing of the kit")
    return as_word(thing - TURN)
