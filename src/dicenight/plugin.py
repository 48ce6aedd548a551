"""What a game is built from. docs/adding-a-game.md shows how."""

from dicenight.basics.errors import RefusalError, suggest
from dicenight.basics.limits import LATEST, MOST_ROLLS, check_length, check_progress
from dicenight.basics.shared import as_records, seldom, shared, shared_out_of_line
from dicenight.basics.streams import (
    all_throws,
    draw,
    draws_of,
    pick,
    replication_key,
    shuffle,
    throw,
)
from dicenight.basics.values import (
    REPLACED_WHOLE,
    AnySpelling,
    Currency,
    Duration,
    Model,
    Money,
    Name,
    Number,
    OrNone,
    OrYes,
    Whole,
    one_of,
    read_number,
    read_word,
    shown,
    split_amount,
)
from dicenight.contest.contest import Contest
from dicenight.contest.kit import TURN, Action, Kit, roll, spend, wait, wait_for
from dicenight.contest.rules import Seating, Timer
from dicenight.contest.table import (
    NOBODY,
    Done,
    Hand,
    State,
    Table,
    draw_from,
    end_play,
    give,
    holder,
    interrupt,
    left_of,
    lot,
    pass_turn,
    retire,
    right_of,
    ring_bell,
    take,
)
from dicenight.contest.turns import Then, Turns
from dicenight.kernel.compiler import Compiled
from dicenight.model.game import Exact, Game, Pause, Payout, Schedule, Stakes
from dicenight.model.log import ActionRow, LogRecords, RoundRow, StandingRow
from dicenight.model.metrics import Chart, Columns, Luck, Metric, Rate
from dicenight.model.player import Attempt, Bell, Dice, Player
from dicenight.model.replication import Process, Replication
from dicenight.model.setup import Setup
from dicenight.model.trace import Event, Note
from dicenight.model.wording import Wording

# For a bundled kernel. It is not in `__all__`, and may change with any release.
from dicenight.timing import strides as strides
from dicenight.timing.clock import NEVER, to_seconds, to_units
from dicenight.timing.pace import Pace
from dicenight.timing.roll import Situation, draw_speeds, phase_ends, slowness_for, time_roll
from dicenight.timing.strategy_function import Moment

__all__ = [
    "LATEST",
    "MOST_ROLLS",
    "NEVER",
    "NOBODY",
    "REPLACED_WHOLE",
    "TURN",
    "Action",
    "ActionRow",
    "AnySpelling",
    "Attempt",
    "Bell",
    "Chart",
    "Columns",
    "Compiled",
    "Contest",
    "Currency",
    "Dice",
    "Done",
    "Duration",
    "Event",
    "Exact",
    "Game",
    "Hand",
    "Kit",
    "LogRecords",
    "Luck",
    "Metric",
    "Model",
    "Moment",
    "Money",
    "Name",
    "Note",
    "Number",
    "OrNone",
    "OrYes",
    "Pace",
    "Pause",
    "Payout",
    "Player",
    "Process",
    "Rate",
    "RefusalError",
    "Replication",
    "RoundRow",
    "Schedule",
    "Seating",
    "Setup",
    "Situation",
    "Stakes",
    "StandingRow",
    "State",
    "Table",
    "Then",
    "Timer",
    "Turns",
    "Whole",
    "Wording",
    "all_throws",
    "as_records",
    "check_length",
    "check_progress",
    "draw",
    "draw_from",
    "draw_speeds",
    "draws_of",
    "end_play",
    "give",
    "holder",
    "interrupt",
    "left_of",
    "lot",
    "one_of",
    "pass_turn",
    "phase_ends",
    "pick",
    "read_number",
    "read_word",
    "replication_key",
    "retire",
    "right_of",
    "ring_bell",
    "roll",
    "seldom",
    "shared",
    "shared_out_of_line",
    "shown",
    "shuffle",
    "slowness_for",
    "spend",
    "split_amount",
    "suggest",
    "take",
    "throw",
    "time_roll",
    "to_seconds",
    "to_units",
    "wait",
    "wait_for",
]
