"""The terms themselves, and how a round's ledgers add to them. Both engines call these rules."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np

from dicenight.games.bunco import outcomes
from dicenight.games.bunco.luck.charts import ROWS_A_ROLL, Guide, guide_for_simpy
from dicenight.games.bunco.luck.weighing import Ledger, has_share, open_ledger, weigh_roll
from dicenight.games.bunco.outcomes import COIN, NOBODY, RoomRules, TableRules, ghost_names
from dicenight.games.bunco.player import BuncoPlayer, Observer
from dicenight.games.bunco.table import Table, best_total, side_of, timer_ends
from dicenight.plugin import (
    Attempt,
    Columns,
    Luck,
    Replication,
    Setup,
    as_records,
    shared,
    shared_out_of_line,
    to_seconds,
)


@dataclass(slots=True)
class Fortune:
    """One player's luck over a night, in the units of the metric with the same name."""

    wins: float = 0.0
    points: float = 0.0
    points_rolled: float = 0.0
    buncos: float = 0.0
    mini_buncos: float = 0.0


_OF_A_PLAYER = [field.name for field in fields(Fortune)]


def luck_terms(setup: Setup) -> list[Luck]:
    return [
        Luck(f"luck_{name}", (name, "losses") if name == "wins" else (name,))
        for name in (*_OF_A_PLAYER, "duration")
    ]


def read_fortunes(setup: Setup, fortunes: Any, longer: Any) -> Columns:
    """From a row of `Fortune` records for each night, and how much longer luck made it."""
    seats = len(setup.players) + len(ghost_names(setup))
    columns = {f"luck_{name}": fortunes[name][:, :seats] for name in _OF_A_PLAYER}
    return columns | {"luck_duration": to_seconds(longer)}


@shared_out_of_line
def settle_round(
    fortunes: Sequence[Fortune],
    ledgers: Sequence[Ledger],
    guide: Guide,
    tables: Sequence[Table],
    rules: TableRules,
    house: RoomRules,
) -> float:
    """Every table has finished. Returns how much longer luck made the round."""
    racing = len(tables) if rules.every_table_races else int(rules.head_races)
    longer = 0.0
    for place in range(racing):
        longer += _time_gained(ledgers[place], rules) / racing
    for place in range(len(tables)):
        _settle_counts(fortunes, ledgers[place], guide, tables[place], rules, house, longer)
        _settle_wins(fortunes, ledgers[place], tables[place], rules)
    return longer


@shared
def _time_gained(ledger: Ledger, rules: TableRules) -> float:
    """The time that luck added: by more rolls, and by more of them falling to slow players."""
    mean_roll = ledger.lap / rules.seats
    gained = ledger.length * ROWS_A_ROLL / ledger.rows_a_unit
    for seat in range(rules.seats):
        gained += ledger.rolls[seat] * (ledger.roll_times[seat] - mean_roll)
    return gained


@shared
def _settle_counts(
    fortunes: Sequence[Fortune],
    ledger: Ledger,
    guide: Guide,
    table: Table,
    rules: TableRules,
    house: RoomRules,
    longer: float,
) -> None:
    """Luck also brings rolls, which bring their average: by long turns, and by a long round."""
    spare = longer
    for seat in range(rules.seats):
        spare -= ledger.rolls[seat] * ledger.roll_times[seat]
    rolls_each = spare / ledger.lap
    for seat in range(rules.seats):
        rolls, player = ledger.rolls[seat] + rolls_each, table.players[seat]
        odds = guide.odds[ledger.pages[seat]]
        points = ledger.points[seat] + rolls * odds.points
        ledger.team_points[side_of(seat, rules)] += points
        fortunes[player].points_rolled += points
        fortunes[player].mini_buncos += ledger.mini_buncos[seat] + rolls * odds.mini_buncos
        gets_buncos = table.rollers[seat] if house.partner_gets_ghost_buncos else player
        fortunes[gets_buncos].buncos += ledger.buncos[seat] + rolls * odds.buncos
    for seat in range(rules.seats):
        fortunes[table.players[seat]].points += ledger.team_points[side_of(seat, rules)]


@shared
def _settle_wins(
    fortunes: Sequence[Fortune], ledger: Ledger, table: Table, rules: TableRules
) -> None:
    if ledger.even:
        # The result is all luck, and the charts could only come near to that.
        share = 1 / rules.sides
        for side in range(rules.sides):
            ledger.wins[side] = (side == table.winner) - share
    elif table.tied and rules.tie == COIN:
        _weigh_coin(ledger, table, rules)
    for seat in range(rules.seats):
        fortunes[table.players[seat]].wins += ledger.wins[side_of(seat, rules)]


@shared_out_of_line
def _weigh_coin(ledger: Ledger, table: Table, rules: TableRules) -> None:
    best, leaders = best_total(table, NOBODY), 0
    for side in range(rules.sides):
        leaders += table.totals[side] == best
    for side in range(rules.sides):
        if table.totals[side] == best:
            ledger.wins[side] += (side == table.winner) - 1 / leaders


# The terms in SimPy: rolls are noted as they happen, and weighed once the bell is known.


class _Weighed(NamedTuple):
    before: Table
    seat: int
    attempt: Attempt


class LuckObserver(Observer):
    """An observer of one night."""

    def __init__(self, replication: Replication) -> None:
        self._setup = setup = replication.setup
        self._guide, (self._paces, _) = guide_for_simpy(setup), replication.paces
        self._rules, self._house = outcomes.table_rules(setup), outcomes.room_rules(setup)
        self._fortunes = [Fortune() for _ in self._guide.rollers]
        self._longer = 0.0
        self._pages: list[list[_Weighed]] = []
        self._fresh: list[Table] = []

    def round_started(self, tables: Sequence[Table]) -> None:
        self._fresh = [_as_it_stands(table) for table in tables]
        self._pages = [[] for _ in tables]

    def roll_ended(self, player: BuncoPlayer, attempt: Attempt) -> None:
        if not attempt.too_slow:
            entry = _Weighed(_as_it_stands(player.table.state), player.seat, attempt)
            self._pages[player.table_number - 1].append(entry)

    def round_ended(self, tables: Sequence[Table], bell: int) -> None:
        guide, rules = self._guide, self._rules
        # Every table may have finished before the timer could ring.
        bell = min(bell, timer_ends(tables[0], rules))
        ledgers = [Ledger() for _ in tables]
        for ledger, fresh, page in zip(ledgers, self._fresh, self._pages, strict=True):
            open_ledger(ledger, guide, fresh, rules, self._paces, bell)
            for before, seat, attempt in page:
                if has_share(guide, before, attempt.counted, attempt.start, bell):
                    times = attempt.start, attempt.rolled, attempt.scored
                    weigh_roll(ledger, guide, before, rules, seat, attempt.word, times, bell)
        self._longer += settle_round(self._fortunes, ledgers, guide, tables, rules, self._house)

    def columns(self) -> Columns:
        fortunes = as_records(Fortune, self._fortunes)[None]
        return read_fortunes(self._setup, fortunes, np.array([self._longer]))


def _as_it_stands(table: Table) -> Table:
    """A snapshot. The totals are the only list that changes and that the terms read."""
    return replace(table, totals=table.totals.copy())
