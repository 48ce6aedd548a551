"""Thunderstorm (Gewitter): throw a 1 or draw a line, until lightning strikes all houses but one."""

from dataclasses import dataclass
from pathlib import Path

from dicenight.games.thunderstorm import exact, metrics, rules
from dicenight.games.thunderstorm.rules import StormTable
from dicenight.plugin import Contest, Done, Event, Replication, Wording

# In these events of the trace, `dice` is how many are passed to the next player.


@dataclass(frozen=True)
class Seated(Event):
    players: tuple[str, ...]
    dice: int
    house_lines: int

    def text(self) -> str:
        return f"Seated in this order: {', '.join(self.players)}"


@dataclass(frozen=True)
class Passed(Event):
    player: str
    safe: bool
    lines: int
    dice: int

    def text(self) -> str:
        fate = "is safe" if self.safe else f"draws line {self.lines}"
        return (
            f"{self.player} {fate}, and passes on {self.dice} {'die' if self.dice == 1 else 'dice'}"
        )


@dataclass(frozen=True)
class Struck(Event):
    player: str
    place: int
    dice: int

    def text(self) -> str:
        return f"Lightning! {self.player} is out, in place {self.place}"


def tell_start(replication: Replication, table: StormTable) -> Event:
    seats = [house.seat for house in table.hands]
    names = tuple(name for _, name in sorted(zip(seats, replication.setup.names, strict=True)))
    return Seated(0.0, names, table.rules.dice, table.rules.house_lines)


def tell_throw(replication: Replication, table: StormTable, player: int, done: Done) -> Event:
    now, name, house = replication.seconds, replication.setup.names[player], table.hands[player]
    dice = table.rules.dice - table.state.set_aside
    if house.is_out:
        return Struck(now, name, house.place, dice)
    return Passed(now, name, done.score > 0, house.lines, dice)


WORDING = Wording(
    names={
        "dice": "the number of dice",
        "house_lines": "the number of lines in a house",
        "after_lightning": "the rule after lightning",
        "keep_ones": "the keeping of 1s",
    },
    values={
        "after_lightning": {
            "pass": "the same dice go on to the next player",
            "reset": "the next player gets all the dice",
        },
        "seating": {
            "listed": "players sit in the order in which they are listed",
            "random": "seats are drawn for each game",
        },
        "keep_ones": {
            "yes": "a player throws her own 1s again on her next turn",
            "no": "1s are set aside until no dice are left",
        },
    },
    metrics={"lines": "A throw with no 1 adds a line to the thrower's house."},
)


GAME = Contest(
    kit=rules.KIT,
    hand=rules.House,
    state=rules.Storm,
    tallies=rules.shape_of_tallies,
    next_action=rules.next_action,
    apply=rules.apply,
    total=rules.lines_of,
    better="less",
    measure=metrics.measure,
    tell_start=tell_start,
    tell=tell_throw,
).game(
    name="thunderstorm",
    description="Throw a 1 or draw a line of your house; the last house standing wins.",
    speed_can_pay=False,
    rules=rules.Rules,
    metrics=metrics.metrics,
    rates=metrics.rates,
    charts=metrics.charts,
    exact=exact.solve,
    check=rules.check,
    remarks=rules.remarks,
    wording=WORDING,
    scene=Path(__file__).with_name("scene.js"),
)
