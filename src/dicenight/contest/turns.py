"""`Turns`: a contest in which one player at a time throws ordinary dice, and passes them left."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from typing import Any, Literal

import numpy as np

from dicenight.basics.shared import shared
from dicenight.basics.streams import Faces
from dicenight.contest.contest import Contest, Engines
from dicenight.contest.kit import TURN, Action, Kit, wait_for
from dicenight.contest.referee import OfPlayer, Worth
from dicenight.contest.rules import nothing_to_prepare
from dicenight.contest.table import Done, Hand, State, Table, end_play, holder, pass_turn, retire
from dicenight.model.game import Game
from dicenight.model.metrics import Columns
from dicenight.model.replication import Replication
from dicenight.model.trace import Event


class Then(IntEnum):
    """What follows a throw."""

    ROLL_AGAIN = 0
    PASS = 1
    OUT = 2
    END = 3


@shared
def _one_die(table: Table, player: int) -> int:
    return 1


@dataclass(frozen=True, kw_only=True)
class Turns:
    """docs/other-names.md describes each field."""

    hand: type[Hand]
    record: Callable[[Table, int, int], Then]
    total: OfPlayer
    measure: Callable[[Table], Columns]

    state: type[State] = State
    begin: Callable[[Table], None] = nothing_to_prepare
    dice: OfPlayer = _one_die
    most_dice: int = 1
    score: Callable[[Faces], int] = sum
    better: Literal["more", "less"] = "more"
    tallies: Callable[[Any], tuple[int, int]] = lambda rules: (0, 0)
    worth: Worth | None = None
    tell_start: Callable[[Replication, Table], Event] | None = None
    tell_throw: Callable[[Replication, Table, int, int], Event] | None = None

    def __post_init__(self) -> None:
        self._contest()  # so that a mistake is told with the line that made it

    def game(self, *, metrics: Any, **declaration: Any) -> Game:
        """Takes the fields of a `Game`, but for those that say how it is played."""
        listed = metrics if callable(metrics) else lambda setup: metrics
        return Engines(self._contest(), listed).game(**declaration)

    def _contest(self) -> Contest:
        dice_of, record, most, tell = self.dice, self.record, self.most_dice, self.tell_throw

        def next_action(table: Table, player: int) -> Action:
            if holder(table, TURN) != player:
                return wait_for(TURN)
            dice = int(dice_of(table, player))
            if not 1 <= dice <= most:
                raise ValueError("`dice` must give a number from 1 to `most_dice`")
            return dice  # a roll of the kit's first set is its count

        def apply(table: Table, player: int, done: Done) -> None:
            then = record(table, player, done.score)
            if then == Then.OUT:
                retire(table, player)
            if then == Then.END or (then == Then.OUT and table.state.players_left < 2):
                end_play(table)
            elif then != Then.ROLL_AGAIN:
                pass_turn(table)

        def tell_throw(replication: Replication, table: Table, player: int, done: Done) -> Any:
            return tell and tell(replication, table, player, done.score)

        kit = Kit()
        kit.dice(most, score=self.score)
        alike = ("hand", "state", "begin", "total", "better", "tallies", "worth", "tell_start")
        return Contest(
            kit=kit,
            next_action=next_action,
            apply=apply,
            measure=partial(_with_one_winner, self.measure),
            tell=tell_throw,
            standing=(lambda table, player: "") if tell else None,
            **{name: getattr(self, name) for name in alike},
        )


def _with_one_winner(measure: Callable[[Table], Columns], games: Any) -> Columns:
    """Even a player alone who is out has won."""
    seats = np.arange(games.hands.shape[1])
    return measure(games) | {"wins": games.state["winner"][:, None] == seats}
