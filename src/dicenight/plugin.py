"""What a game is built from. docs/adding-a-game.md shows how."""

from dicenight.core.clock import to_seconds, to_units
from dicenight.core.compiler import Compiled
from dicenight.core.dice import throw
from dicenight.core.errors import RefusalError
from dicenight.core.game import Exact, Game
from dicenight.core.metrics import Chart, Metric, Rate
from dicenight.core.pace import phase_ends, slowness_for
from dicenight.core.player import Bell, Dice, Player
from dicenight.core.replication import Process, Replication
from dicenight.core.setup import Setup
from dicenight.core.shared import shared
from dicenight.core.streams import draw, pick, replication_key
from dicenight.core.trace import Event, Note
from dicenight.core.values import Duration, Model, Whole

__all__ = [
    "Bell",
    "Chart",
    "Compiled",
    "Dice",
    "Duration",
    "Event",
    "Exact",
    "Game",
    "Metric",
    "Model",
    "Note",
    "Player",
    "Process",
    "Rate",
    "RefusalError",
    "Replication",
    "Setup",
    "Whole",
    "draw",
    "phase_ends",
    "pick",
    "replication_key",
    "shared",
    "slowness_for",
    "throw",
    "to_seconds",
    "to_units",
]
