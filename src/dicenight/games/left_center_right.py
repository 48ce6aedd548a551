"""Left-Center-Right: the dice send your chips away, and the last player with any wins."""

from dataclasses import dataclass

from pydantic import Field

from dicenight import plugin
from dicenight.plugin import TURN, Action, Done, Hand, Metric, Model, Table, Whole

DOT, LEFT, CENTER, RIGHT = range(4)
KIT = plugin.Kit()
DICE = KIT.dice(3, (DOT, LEFT, CENTER, RIGHT), weights=(3, 1, 1, 1), labels="•LCR")


class Rules(Model):
    chips: Whole = Field(3, ge=1, le=100, title="Number of chips")
    seating: plugin.Seating = "listed"
    timer: plugin.Timer = None


@dataclass
class Pile(Hand):
    chips: int = 0


ChipTable = Table[Pile, Rules]


def begin(table: ChipTable) -> None:
    for pile in table.hands:
        pile.chips = table.rules.chips


def chips_of(table: ChipTable, me: int) -> int:
    return table.hands[me].chips


def next_action(table: ChipTable, me: int) -> Action:
    if plugin.holder(table, TURN) != me:
        return plugin.wait_for(TURN)
    return plugin.roll(DICE, min(3, chips_of(table, me)))


def apply(table: ChipTable, me: int, done: Done) -> None:
    for face in done.faces:
        table.hands[me].chips -= face != DOT
        table.hands[plugin.left_of(table, me)].chips += face == LEFT
        table.hands[plugin.right_of(table, me)].chips += face == RIGHT
    with_chips = 0
    for pile in table.hands:
        with_chips += pile.chips > 0
    if with_chips == 1:
        plugin.end_play(table)
        return
    plugin.pass_turn(table)
    while chips_of(table, plugin.holder(table, TURN)) == 0:
        plugin.pass_turn(table)


GAME = plugin.Contest(
    kit=KIT,
    hand=Pile,
    begin=begin,
    next_action=next_action,
    apply=apply,
    total=chips_of,
    standing=lambda table, me: f"chips: {chips_of(table, me)}",
    usual_actions=lambda rules: 2.5 * rules.chips,
).game(
    name="left_center_right",
    description="The dice send your chips left, right or to the pot; the last with any wins.",
    rules=Rules,
    metrics=[Metric("rolls", "rolls", better="more", plural=True)],
)
