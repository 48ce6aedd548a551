"""Drop Dead: each player throws until all her dice are dead, and the most points win."""

from dataclasses import dataclass

from pydantic import Field

from dicenight import plugin
from dicenight.plugin import TURN, Action, Done, Table

KIT = plugin.Kit()
DICE = KIT.dice(12)


class Rules(plugin.Model):
    """A scenario's `rules`. Each can be swept and searched."""

    dice: plugin.Whole = Field(5, ge=1, le=12)
    timer: plugin.Timer = None


@dataclass
class Card(plugin.Hand):
    """One player's numbers, as a game begins."""

    points: int = 0
    dead: int = 0


def next_action(table: Table[Card, Rules], me: int) -> Action:
    """Asked whenever she is free."""
    if plugin.holder(table, TURN) != me:
        return plugin.wait_for(TURN)
    return plugin.roll(DICE, table.rules.dice - table.hands[me].dead)


def apply(table: Table[Card, Rules], me: int, done: Done) -> None:
    """Her action has ended. Each 2 and 5 dies, and a throw with neither scores its sum."""
    card, dead = table.hands[me], done.faces.count(2) + done.faces.count(5)
    card.dead += dead
    card.points += 0 if dead else done.score
    if card.dead == table.rules.dice:
        plugin.pass_turn(table)
        if table.hands[plugin.holder(table, TURN)].dead:  # all have had their turn
            plugin.end_play(table)


GAME = plugin.Contest(
    kit=KIT,
    hand=Card,
    next_action=next_action,
    apply=apply,
    total=lambda table, me: table.hands[me].points,
).game(
    name="drop_dead",
    description="Throw until every die has shown a 2 or a 5; the most points win.",
    rules=Rules,
    metrics=[plugin.Metric("points", "points", better="more", plural=True, headline=True)],
)
