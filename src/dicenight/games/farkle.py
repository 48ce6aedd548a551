"""Farkle: set scoring dice aside and throw the rest, until you bank or a throw scores nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from dicenight import plugin
from dicenight.plugin import TURN, Action, Done, Hand, Metric, Model, Table, Whole

KIT = plugin.Kit()
DICE = KIT.dice(6)
Bonus = Annotated[Whole, Field(ge=0, le=10_000, description="Its points; 0 if it is not played.")]


class Rules(Model):
    goal: Whole = Field(10_000, ge=50, le=100_000, description="It starts the last turns.")
    straight: Bonus = 0
    three_pairs: Bonus = 0
    seating: plugin.Seating = "listed"
    timer: plugin.Timer = None


class Options(Model):
    bank_at: Whole = Field(300, ge=50, le=5000, title="Banking total")
    keep: Literal["all", "fewest"] = Field("all", title="Way of keeping")


@dataclass
class Card(Hand):
    points: int = 0
    at_stake: int = 0
    set_aside: int = 0
    farkles: int = 0


FarkleTable = Table[Card, Rules, Options]


def score(rules: Rules, faces: Sequence[int]) -> tuple[int, int, int, int]:
    """The points and number of all the dice that score, then of the best one die or three alike."""
    points = dice = pairs = singles = best = best_dice = 0
    for face in range(1, 7):
        alike = faces.count(face)
        one, three = (100, 1000) if face == 1 else (50 if face == 5 else 0, 100 * face)
        points += alike // 3 * three + alike % 3 * one
        dice += alike if one else alike - alike % 3
        pairs, singles = pairs + (alike == 2), singles + (alike == 1)
        if alike and (three if alike >= 3 else one) > best:
            best, best_dice = (three, 3) if alike >= 3 else (one, 1)
    bonus = rules.straight if singles == 6 else rules.three_pairs if pairs == 3 else 0
    return (max(bonus, points), 6, best, best_dice) if bonus else (points, dice, best, best_dice)


def enough_for(table: FarkleTable, me: int) -> int:
    best, own = 0, table.hands[me].points
    for card in table.hands:
        best = max(best, card.points)
    if best >= table.rules.goal:  # her last turn
        return best - own + 1
    return min(table.options[me].bank_at, table.rules.goal - own)


def next_action(table: FarkleTable, me: int) -> Action:
    mine = plugin.holder(table, TURN) == me
    return plugin.roll(DICE, 6 - table.hands[me].set_aside) if mine else plugin.wait_for(TURN)


def apply(table: FarkleTable, me: int, done: Done) -> None:
    card, (points, dice, best, best_dice) = table.hands[me], score(table.rules, done.faces)
    if points == 0:
        card.farkles += 1
    elif card.at_stake + points >= enough_for(table, me):
        card.points += card.at_stake + points
    else:
        if dice < len(done.faces) and table.options[me].keep == "fewest":  # more to throw again
            points, dice = best, best_dice
        card.at_stake, card.set_aside = card.at_stake + points, (card.set_aside + dice) % 6
        return
    card.at_stake = card.set_aside = 0
    plugin.pass_turn(table)
    if table.hands[plugin.holder(table, TURN)].points >= table.rules.goal:
        plugin.end_play(table)


GAME = plugin.Contest(
    kit=KIT,
    hand=Card,
    next_action=next_action,
    apply=apply,
    total=lambda table, me: table.hands[me].points,
    standing=lambda table, me: "{0.points} banked, {0.at_stake} at stake".format(table.hands[me]),
    usual_actions=lambda rules: 3 + rules.goal / 180,
).game(
    name="farkle",
    description="Set scoring dice aside and bank in time; a throw with no score loses the turn.",
    default_players=2,
    fewest_players=1,
    rules=Rules,
    options=Options,
    metrics=[
        Metric("points", "points", better="more", plural=True, headline=True, distribution=True),
        Metric("farkles", "farkles", better="less", plural=True),
        Metric("rolls", "rolls", better="more", plural=True),
    ],
)
