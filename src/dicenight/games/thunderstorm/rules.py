"""The rules of Thunderstorm: what a scenario may set, and what a throw does."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from dicenight import plugin
from dicenight.plugin import TURN, Action, Done, Hand, Model, Setup, State, Table, Whole

SIDES = 6
MOST_DICE = 60
MOST_HOUSE_LINES = 100
# Six dice take about 1.5 turns for each failure, and sixty about 2.6.
_TURNS_PER_FAILURE = 2


class Rules(Model):
    dice: Annotated[Whole, Field(ge=1, le=MOST_DICE)] = 6
    house_lines: Annotated[Whole, Field(ge=0, le=MOST_HOUSE_LINES)] = 6
    after_lightning: Annotated[Literal["pass", "reset"], plugin.AnySpelling] = "pass"
    seating: plugin.Seating = "listed"
    keep_ones: bool = Field(False, description="A player throws her own 1s again on her next turn.")

    @property
    def resets(self) -> bool:
        return self.after_lightning == "reset"


def chance_of_failing(dice: int) -> float:
    return (1 - 1 / SIDES) ** dice


def usual_turns(setup: Setup[Rules]) -> int:
    rules, players = setup.rules, len(setup.players)
    turns_per_failure = _TURNS_PER_FAILURE
    if rules.keep_ones:
        # Each of the others holds a sixth of what she threw, and the rest keep going round.
        in_hand = round(rules.dice / (1 + (players - 1) / SIDES))
        turns_per_failure = max(turns_per_failure, round(1 / chance_of_failing(in_hand)))
    return turns_per_failure * players * (rules.house_lines + 1)


def check(setup: Setup[Rules]) -> float:
    turns = usual_turns(setup)
    slowest = max(player.roll_seconds()[1] for player in setup.players)
    plugin.check_length(rolls=turns, seconds=turns * slowest)
    return turns


def remarks(setup: Setup[Rules]) -> list[str]:
    paces = {repr((player.speed, player.strategy, player.timing)) for player in setup.players}
    told = "In Thunderstorm, speed changes how long a game lasts, never who wins."
    return [told] if len(paces) > 1 else []


KIT = plugin.Kit()
DICE = KIT.dice(MOST_DICE, score=lambda faces: faces.count(1))

# The rows of the tallies: two by dice in hand, and one that sums the turns on which each line came.
THROWS, SAFE, LINE_TURNS = range(3)

Count = Annotated[int, "i4"]


@dataclass
class House(Hand):
    lines: Count = 0
    kept_ones: Count = 0
    place: Count = 0
    out_turn: Count = 0
    out_at: int = 0


@dataclass
class Storm(State):
    # The dice that are not being passed round, with those that players keep.
    set_aside: Count = 0
    anybody_failed: bool = False
    first_to_fail: Count = 0
    cycles: Count = 0
    cycle_began: Count = 0
    cycle_turns: Count = 0
    single_die_runs: Count = 0
    # The throws of a single die before its present run.
    single_throws_before: Count = 0
    longest_single_die: Count = 0


StormTable = Table[House, Rules, None, Storm]


def shape_of_tallies(rules: Rules) -> tuple[int, int]:
    return 3, max(rules.dice, rules.house_lines)


def lines_of(table: StormTable, player: int) -> int:
    return table.hands[player].lines


def next_action(table: StormTable, player: int) -> Action:
    if plugin.holder(table, TURN) != player:
        return plugin.wait_for(TURN)
    dice = table.rules.dice - table.state.set_aside
    if table.rules.keep_ones:
        # A player who would have no dice takes them all.
        dice = dice + table.hands[player].kept_ones or table.rules.dice
    return plugin.roll(DICE, dice)


def apply(table: StormTable, player: int, done: Done) -> None:
    storm, dice, ones = table.state, table.state.dice, done.score
    table.tallies[THROWS][dice - 1] += 1
    storm.set_aside += ones
    if table.rules.keep_ones:
        _keep_ones(table, player, ones)
    if ones == 0:
        _fail(table, player)
    else:
        table.tallies[SAFE][dice - 1] += 1
    if ones == dice:
        storm.cycles += 1
        storm.cycle_turns += storm.turns - storm.cycle_began
        _begin_cycle(table)
        if not table.rules.keep_ones:
            storm.set_aside = 0
    plugin.pass_turn(table)


def _fail(table: StormTable, player: int) -> None:
    storm, house = table.state, table.hands[player]
    if not storm.anybody_failed:
        storm.anybody_failed, storm.first_to_fail = True, player
    if house.lines < table.rules.house_lines:
        table.tallies[LINE_TURNS][house.lines] += storm.turns
        house.lines += 1
        return
    _note_place(table, player)
    if table.rules.resets:
        _gather_dice(table)
        _begin_cycle(table)
    plugin.retire(table, player)
    if storm.players_left == 1:
        _note_place(table, plugin.left_of(table, player))
        _end_single_die_run(table)
        plugin.end_play(table)


def _note_place(table: StormTable, player: int) -> None:
    storm, house = table.state, table.hands[player]
    house.place, house.out_turn, house.out_at = storm.players_left, storm.turns, storm.now


def _keep_ones(table: StormTable, player: int, ones: int) -> None:
    storm = table.state
    if storm.dice == table.rules.dice:
        _gather_dice(table)
    if storm.dice > 1:
        _end_single_die_run(table)
    storm.set_aside, table.hands[player].kept_ones = table.rules.dice - storm.dice + ones, ones


def _gather_dice(table: StormTable) -> None:
    table.state.set_aside = 0
    for player in range(len(table.hands)):
        table.hands[player].kept_ones = 0


def _begin_cycle(table: StormTable) -> None:
    table.state.cycle_began = table.state.turns
    _end_single_die_run(table)


def _end_single_die_run(table: StormTable) -> None:
    storm = table.state
    run = table.tallies[THROWS][0] - storm.single_throws_before
    storm.single_die_runs += run > 0
    storm.longest_single_die = max(storm.longest_single_die, run)
    storm.single_throws_before += run
