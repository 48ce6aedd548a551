"""A ten-dice race: all roll at once, and the first with ten alike rings the bell."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from dicenight import plugin
from dicenight.plugin import Action, Done, Hand, Metric, Model, Table, Whole

KIT = plugin.Kit()
DICE = KIT.dice(100)


class Rules(Model):
    dice: Annotated[Whole, Field(ge=2, le=DICE.most)] = 10


@dataclass
class Racer(Hand):
    face: int = 0
    kept: int = 0


Race = Table[Racer, Rules]


def next_action(table: Race, me: int) -> Action:
    return plugin.roll(DICE, table.rules.dice - table.hands[me].kept)


def apply(table: Race, me: int, done: Done) -> None:
    racer = table.hands[me]
    if racer.face:
        racer.kept += done.faces.count(racer.face)
    else:  # she goes for the commonest face of her first throw
        for face in done.faces:
            if done.faces.count(face) > racer.kept:
                racer.face, racer.kept = face, done.faces.count(face)
    if racer.kept == table.rules.dice:
        plugin.ring_bell(table, me)


def tell(replication: plugin.Replication, table: Race, me: int, done: Done) -> str:
    racer = table.hands[me]
    return f"has {racer.kept} of the {racer.face}s" if racer.face in done.faces else ""


GAME = plugin.Contest(
    kit=KIT,
    hand=Racer,
    takes_turns=False,
    next_action=next_action,
    apply=apply,
    total=lambda table, me: table.hands[me].kept,
    standing=lambda table, me: f"{table.hands[me].kept} alike",
    tell=tell,
).game(
    name="ten_dice",
    description="Everybody rolls at once; the first with ten alike wins.",
    noun="race",
    rules=Rules,
    metrics=[
        Metric("rolls", "rolls", better="more", plural=True, headline=True),
        Metric("kept", "dice alike at the bell", better="more", plural=True, distribution=True),
    ],
)
