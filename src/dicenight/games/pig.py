"""Pig: roll one die as often as you dare. A 1 loses the turn's total, and holding banks it."""

from dataclasses import dataclass
from math import ceil, sqrt
from typing import Annotated

from pydantic import Field

from dicenight import plugin
from dicenight.plugin import TURN, Action, Done, Hand, Metric, Model, Setup, Table, Whole

KIT = plugin.Kit()
DIE = KIT.dice(1)
Points = Annotated[Whole, Field(ge=1, le=100_000)]


class Rules(Model):
    goal: Points = Field(100, description="The first to bank this many points wins.")
    timer: plugin.Timer = None


class Options(Model):
    hold_at: Points = Field(
        20, title="Holding total", description="The turn's total at which the player holds."
    )


@dataclass
class Purse(Hand):
    points: int = 0
    at_stake: int = 0


PigTable = Table[Purse, Rules, Options]


def points_of(table: PigTable, me: int) -> int:
    return table.hands[me].points


def enough_for(table: PigTable, me: int) -> int:
    return min(table.options[me].hold_at, table.rules.goal - points_of(table, me))


def next_action(table: PigTable, me: int) -> Action:
    return plugin.roll(DIE, 1) if plugin.holder(table, TURN) == me else plugin.wait_for(TURN)


def apply(table: PigTable, me: int, done: Done) -> None:
    purse = table.hands[me]
    purse.at_stake = 0 if done.score == 1 else purse.at_stake + done.score
    if 0 < purse.at_stake < enough_for(table, me):
        return
    purse.points, purse.at_stake = purse.points + purse.at_stake, 0
    if purse.points >= table.rules.goal:
        plugin.end_play(table)
    else:
        plugin.pass_turn(table)


def worth(table: PigTable, me: int, face: int, lead: int) -> float:
    """Roughly what this face adds to her chance of winning, over a 1."""
    to_go, enough = table.rules.goal - points_of(table, me), enough_for(table, me)
    gain = _chance(lead + enough + 2, to_go - enough - 2) - _chance(lead, to_go)
    still_needed = max(0, enough - table.hands[me].at_stake - face)
    return 0.0 if face == 1 else gain / (1 + still_needed / 12)


def _chance(lead: int, to_go: int) -> float:
    """An S-curve in the lead after a turn, which steepens as the goal comes near."""
    spread = 16 * max(1, 2 * to_go + lead)
    return 0.5 + 0.5 * (lead - 4) / sqrt((lead - 4) ** 2 + spread) if to_go > 0 else 1.0


@dataclass(frozen=True)
class Scored(plugin.Event):
    player: str
    deed: str
    standing: str

    def text(self) -> str:
        return f"{self.player} {self.deed}, with {self.standing}"


def standing(table: PigTable, me: int) -> str:
    purse = table.hands[me]
    return f"{purse.points} points" + (f" and {purse.at_stake} at stake" if purse.at_stake else "")


def tell(replication: plugin.Replication, table: PigTable, me: int, done: Done) -> Scored:
    stopped = "loses the turn" if done.score == 1 else "holds"
    deed = "rolls on" if table.hands[me].at_stake else stopped
    return Scored(replication.seconds, replication.setup.names[me], deed, standing(table, me))


def check(setup: Setup[Rules]) -> float:
    """The most careful player bounds a game's length, since the bold may never bank at all."""
    goal, timer = setup.rules.goal, setup.rules.timer
    holds = {min(goal, options.hold_at) for options in setup.options}
    # A throw that goes on adds 4 on average, and one in six ends the turn.
    turns = min(ceil(goal / (hold + 1)) * 1.2 ** min(1000, hold / 4) for hold in holds)
    rolls = turns * len(setup.players) * min(6, 1 + max(holds) / 4)
    quickest, slowest = zip(*(player.roll_seconds() for player in setup.players), strict=True)
    rolls = min(rolls, 1 + timer / min(quickest)) if timer else rolls
    plugin.check_length(rolls=rolls, seconds=timer or rolls * max(slowest))
    return float(rolls)


GAME = plugin.Contest(
    kit=KIT,
    hand=Purse,
    next_action=next_action,
    apply=apply,
    total=points_of,
    worth=worth,
    standing=standing,
    tell=tell,
).game(
    name="pig",
    description="Roll one die until you hold; a 1 loses the turn. The first to 100 wins.",
    default_players=2,
    rules=Rules,
    options=Options,
    metrics=[
        Metric(
            "points", "points banked", better="more", plural=True, headline=True, distribution=True
        ),
        Metric("rolls", "rolls", better="more", plural=True),
        Metric(
            "turns",
            "turns",
            better="less",
            plural=True,
            per="replication",
            headline=True,
            distribution=True,
        ),
    ],
    check=check,
)
