"""The log of some replications as the engines record it: flat rows, with times on the clock."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from numpy.typing import NDArray

from dicenight.basics.shared import Small

# The `action` of a roll. A game's other activities follow, in the order of `Game.activities`.
ROLL = 0
# The score of a side that is out of the round.
OUT = -(2**62)


@dataclass(slots=True)
class ActionRow:
    """A roll or other activity. One that is cut off ends then; if that is at once, it has no row.

    Rounds and tables count from 1. Players are places among the seats. A side is a team, or else
    one player; its number holds within a table and round.
    """

    replication: int
    start: int
    end: int
    # After the action, as her strategy would see them.
    total: int
    lead: int
    round: Small
    table: Small
    player: Small
    side: Small
    action: Small
    counted: bool


@dataclass(slots=True)
class StandingRow:
    """A side's score from this time on. The highest leads, and each is 0 until it has a row."""

    replication: int
    time: int
    score: int
    round: Small
    table: Small
    side: Small


@dataclass(slots=True)
class RoundRow:
    """How a round ended for one player."""

    replication: int
    total: int
    round: Small
    table: Small
    player: Small
    side: Small
    won: bool


class LogRecords(NamedTuple):
    """Records of those rows, by replication. A table's actions are in the order of their ends."""

    actions: NDArray[Any]
    standings: NDArray[Any]
    rounds: NDArray[Any]
