"""What a game is built from. docs/adding-a-game.md shows how."""

from dicenight.basics.errors import RefusalError, suggest
from dicenight.basics.limits import LATEST, MOST_ROLLS, check_length, check_progress
from dicenight.basics.shared import as_records, blank_records, seldom, shared, shared_out_of_line
from dicenight.basics.streams import (
    all_throws,
    as_word,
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
from dicenight.timing.clock import NEVER, to_seconds, to_units
from dicenight.timing.pace import Pace
from dicenight.timing.roll import (
    RoundPace,
    Situation,
    draw_speeds,
    mishap_draws,
    phase_ends,
    settle_pace,
    slowness_for,
    time_roll,
    time_usual_roll,
)
from dicenight.timing.strategy_function import Moment

# fmt: off
__all__ = [  # noqa: RUF022
    # The contract.
    "Contest", "Kit", "Hand", "State", "Table", "Action", "Done", "TURN", "NOBODY", "Metric",
    "roll", "spend", "wait", "wait_for", "holder", "give", "take", "pass_turn", "left_of",
    "right_of", "interrupt", "retire", "end_play", "ring_bell", "lot", "draw_from",
    # Rules and options.
    "Model", "Whole", "Number", "Duration", "Timer", "Seating", "Name", "Money", "Currency",
    "AnySpelling", "OrNone", "OrYes", "REPLACED_WHOLE", "one_of", "read_word", "read_number",
    "split_amount", "RefusalError", "shown", "suggest", "check_length",
    # The declaration.
    "Game", "Setup", "Wording", "Stakes", "Payout", "Schedule", "Pause", "Rate", "Chart", "Columns",
    "Exact", "Luck", "Turns", "Then",
    # Hand-written SimPy.
    "Replication", "Process", "Player", "Attempt", "Dice", "Bell", "Event", "Note", "Moment",
    "NEVER", "to_seconds", "to_units", "throw", "pick", "shuffle", "draw", "draws_of",
    "ActionRow", "RoundRow", "StandingRow",
    # A hand-written kernel.
    "Compiled", "shared", "shared_out_of_line", "seldom", "as_records", "all_throws", "LogRecords",
    "replication_key", "Pace", "slowness_for", "phase_ends", "draw_speeds", "time_roll",
    "Situation", "check_progress", "LATEST", "MOST_ROLLS", "blank_records", "as_word",
    "RoundPace", "settle_pace", "time_usual_roll", "mishap_draws",
]
# fmt: on
