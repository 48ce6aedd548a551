"""The pencil game: a six takes the one pencil, and its holder writes numbers until the next six."""

from dataclasses import dataclass

from pydantic import Field

from dicenight import plugin
from dicenight.plugin import TURN, Action, Done, Hand, Metric, Model, Table, Whole

KIT = plugin.Kit()
DIE = KIT.dice(1)
PENCIL = KIT.thing("the pencil")
# Both durations are assumptions.
REACH = KIT.activity("reach", 1)
WRITE = KIT.activity("write", {"dist": "lognormal", "mean": 0.6, "sd": 0.2})


class Rules(Model):
    goal: Whole = Field(100, ge=1, le=10_000, description="The number to write up to.")
    seating: plugin.Seating = "listed"
    timer: plugin.Timer = None


@dataclass
class Paper(Hand):
    written: int = 0
    grabs: int = 0
    is_reaching: bool = False


PencilTable = Table[Paper, Rules]


def written_by(table: PencilTable, me: int) -> int:
    return table.hands[me].written


def next_action(table: PencilTable, me: int) -> Action:
    if plugin.holder(table, PENCIL) == me:
        return plugin.spend(REACH if table.hands[me].is_reaching else WRITE)
    return plugin.roll(DIE, 1) if plugin.holder(table, TURN) == me else plugin.wait_for(TURN)


def apply(table: PencilTable, me: int, done: Done) -> None:
    paper = table.hands[me]
    if done.activity == REACH:
        paper.is_reaching = False
    elif done.activity == WRITE:
        paper.written += 1
        if paper.written == table.rules.goal:
            plugin.end_play(table)
    else:
        if done.score == 6:
            plugin.take(table, PENCIL, me)
            paper.grabs, paper.is_reaching = paper.grabs + 1, True
        plugin.pass_turn(table)
        if plugin.holder(table, TURN) == plugin.holder(table, PENCIL):
            plugin.pass_turn(table)


def worth(table: PencilTable, me: int, face: int, lead: int) -> float:
    """A six is all the luck there is."""
    return 1.0 if face == 6 else 0.0


GAME = plugin.Contest(
    kit=KIT,
    hand=Paper,
    next_action=next_action,
    apply=apply,
    total=written_by,
    worth=worth,
    standing=lambda table, me: f"written: {written_by(table, me)}",
    usual_actions=lambda rules: 5 + rules.goal / 2,
).game(
    name="pencil",
    description="A six takes the one pencil; the first to write the numbers up to 100 wins.",
    rules=Rules,
    metrics=[
        Metric("written", "numbers written", better="more", plural=True, headline=True),
        Metric("grabs", "sixes that took the pencil", better="more", plural=True),
        Metric("rolls", "rolls", better="more", plural=True),
    ],
)
