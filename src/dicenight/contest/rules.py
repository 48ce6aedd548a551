"""All that a game has to say, and how a setup of it is laid out for either engine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from dicenight.basics.errors import InputError, Problem
from dicenight.basics.limits import LONGEST_DAYS, LONGEST_SECONDS
from dicenight.basics.shared import shared
from dicenight.basics.values import AnySpelling, Duration, Model, OrNone
from dicenight.contest.dice import Box
from dicenight.contest.fields import plain
from dicenight.contest.kit import Action, Kit
from dicenight.contest.referee import OfPlayer, Terms, Worth
from dicenight.contest.table import Done, Hand, State, Table
from dicenight.model.game import ASSUMED_ROLLS_EACH
from dicenight.model.metrics import Columns
from dicenight.model.replication import Replication
from dicenight.model.setup import Setup
from dicenight.model.trace import Event
from dicenight.timing.clock import NEVER
from dicenight.timing.distributions import Numbers, Phase, average_of, quantiles_of
from dicenight.timing.pace import duration_table
from dicenight.timing.phases import Timing

Told = Event | str | None

# The types of the rules `timer` and `seating`, which the referee obeys in a game that has them.
Timer = Annotated[
    Annotated[Duration, Field(gt=0)] | None,
    OrNone,
    Field(description="After this long the bell rings, and the best total wins."),
]
Seating = Annotated[
    Literal["listed", "random"],
    AnySpelling,
    Field(description="Players sit in the order of the list, or draw seats for each game."),
]


@shared
def nothing_to_prepare(table: Table) -> None:
    """The dataclasses' defaults are the opening position."""


@dataclass(frozen=True, kw_only=True)
class ContestRules:
    """docs/game-reference.md describes each field."""

    kit: Kit
    hand: type[Hand]
    next_action: Callable[[Table, int], Action]
    apply: Callable[[Table, int, Done], None]
    total: OfPlayer

    state: type[State] = State
    begin: Callable[[Table], None] = nothing_to_prepare
    takes_turns: bool = True
    better: Literal["more", "less"] = "more"
    team: OfPlayer | None = None
    shares_ties: bool = False
    wins: Callable[[Table, int], bool] | None = None
    worth: Worth | None = None
    usual_actions: Callable[[Any], float] = lambda rules: ASSUMED_ROLLS_EACH
    tallies: Callable[[Any], tuple[int, int]] = lambda rules: (0, 0)
    measure: Callable[[Table], Columns] = lambda games: {}
    standing: Callable[[Table, int], str] | None = None
    tell_start: Callable[[Replication, Table], Told] | None = None
    tell: Callable[[Replication, Table, int, Done], Told] | None = None

    def records_luck(self, setup: Setup) -> bool:
        return setup.remove_luck and self.worth is not None


def seats_by_lot(setup: Setup) -> bool:
    return getattr(setup.rules, "seating", None) == "random"


@dataclass(frozen=True)
class PlainSetup:
    """A setup as plain numbers and words, which is all that compiled code can read."""

    setup: Setup
    terms: Terms
    rules: Any
    options: Sequence[Any]
    box: Box
    activities: list[list[int]]
    durations: Numbers = field(repr=False)


def lay_out(game: ContestRules, setup: Setup) -> PlainSetup:
    timer = getattr(setup.rules, "timer", None)
    terms = Terms(
        takes_turns=game.takes_turns,
        seats_by_lot=seats_by_lot(setup),
        shares_ties=game.shares_ties,
        records_luck=game.records_luck(setup),
        sign=1 if game.better == "more" else -1,
        bell=NEVER if timer is None else setup.to_units(timer),
    )
    options = [plain(own or Model()) for own in setup.options]
    box = tuple((dice, die_under(setup.rules)) for dice, die_under in game.kit.sets)
    return PlainSetup(
        setup, terms, plain(setup.rules), options, box, *_time_activities(game, setup)
    )


def _time_activities(game: ContestRules, setup: Setup) -> tuple[list[list[int]], Numbers]:
    """Where each player's table for each activity starts, and those tables end to end."""
    tables: list[Numbers] = [np.zeros(0)]
    starts: dict[int, int] = {}
    by_player: list[list[int]] = [[] for _ in setup.players]
    for name in game.kit.activities:
        for own, player in zip(by_player, setup.players, strict=True):
            phase = player.timing.activities[name]
            if quantiles_of(phase).fine.max() / player.speed_range()[0] > LONGEST_SECONDS:
                cause = f"{player.name} could take over {LONGEST_DAYS} days for it; shorten it"
                raise InputError(Problem(cause, key=f"timing.{name}"))
            if id(phase) not in starts:
                starts[id(phase)] = sum(map(len, tables))
                tables.append(_as_first_phase(phase, setup.paces.second))
            own.append(starts[id(phase)])
    return by_player, np.concatenate(tables)


def _as_first_phase(phase: Phase, second: int) -> Numbers:
    """The table of a roll that begins with it. Only a roll's longest phase cannot take no time."""
    timing = Timing.model_construct(grab=phase, roll=0.0, score=average_of(phase) + 1)
    return duration_table(timing, second).numbers
