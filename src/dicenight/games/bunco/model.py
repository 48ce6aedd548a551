"""A Bunco night in SimPy: the model of record. player.py has what a player does."""

from collections.abc import Sequence
from typing import Any

import simpy

from dicenight.games.bunco import outcomes
from dicenight.games.bunco.commentary import Commentator
from dicenight.games.bunco.luck.terms import LuckObserver
from dicenight.games.bunco.metrics import read_cards
from dicenight.games.bunco.outcomes import TableRules
from dicenight.games.bunco.player import BuncoPlayer, LiveTable, Observer
from dicenight.games.bunco.rules import SEATS
from dicenight.games.bunco.scorecards import Card, Night, close_night, close_round
from dicenight.games.bunco.seating import Room, change_tables, open_round, take_seats
from dicenight.games.bunco.table import Table, side_of
from dicenight.plugin import (
    Attempt,
    Bell,
    Process,
    Replication,
    RoundRow,
    StandingRow,
    as_records,
    check_progress,
)


class Host:
    """The process that seats the players, starts each round and collects the cards."""

    def __init__(self, replication: Replication) -> None:
        setup = replication.setup
        self.replication = replication
        self.rules = outcomes.table_rules(setup)
        self.house = outcomes.room_rules(setup)
        names = [*setup.names, *outcomes.ghost_names(setup)]
        self.players = [BuncoPlayer(replication, index, name) for index, name in enumerate(names)]
        self.night = Night(key=replication.key)
        tables = outcomes.table_count(setup)
        seats = tables * SEATS
        self.cards = [Card() for _ in range(seats)]
        self.room = Room(
            tables=[Table() for _ in range(tables)],
            seats=[0] * seats,
            partners=[0] * seats * setup.rules.rounds,
            met_by=[0] * seats,
        )
        self.observers: list[Observer] = []
        if replication.tracing:
            self.observers.append(Commentator(replication, names))
        if replication.logging:
            self.observers.append(Scribe(replication, self.rules))

    def run_night(self) -> Process[None]:
        take_seats(self.room, self.night.key, self.rules)
        for number, pause in enumerate(self.house.pauses):
            yield self.replication.env.timeout(pause)
            yield from self.run_round(number)
            change_tables(self.room, self.rules, self.house)
        close_night(self.room, self.night, self.cards, self.rules, len(self.house.pauses))

    def run_round(self, number: int) -> Process[None]:
        replication, room = self.replication, self.room
        replication.start_round()
        open_round(room, self.night.key, self.rules, self.house, number, replication.now)
        for observer in self.observers:
            observer.round_started(room.tables)
        bell = Bell(replication, self.players, replication.rules.timer)
        yield replication.env.all_of(self.start_players(bell))
        bell.stop_timer()
        check_progress(replication.rolls_begun, replication.now)
        for observer in self.observers:
            observer.round_ended(room.tables, bell.time)
        close_round(room, self.night, self.cards, self.rules, self.house, replication.now)

    def start_players(self, bell: Bell) -> list[simpy.Process]:
        """Players queue for the dice from the first roller on, so the dice pass left."""
        playing = []
        for number, state in enumerate(self.room.tables, start=1):
            table = LiveTable(number, state, self.rules, bell, self.observers)
            for turn in range(self.rules.seats):
                seat = (state.first_roller + turn) % self.rules.seats
                player = self.players[state.players[seat]]
                player.sit_down(table, seat)
                playing.append(self.replication.env.process(player.play_round()))
        return playing


def play_night(replication: Replication) -> dict[str, Any]:
    host = Host(replication)
    logbook = LuckObserver(replication) if replication.setup.remove_luck else None
    if logbook:
        host.observers.append(logbook)
    replication.env.run(replication.env.process(host.run_night()))
    cards, nights = as_records(Card, host.cards)[None], as_records(Night, [host.night])
    columns = read_cards(replication.setup, cards, nights) | (logbook.columns() if logbook else {})
    return {name: rows[0] for name, rows in columns.items()}


class Scribe(Observer):
    """Completes the log, to which each player adds her own rolls."""

    def __init__(self, replication: Replication, rules: TableRules) -> None:
        self._replication, self._rules = replication, rules

    def roll_ended(self, player: BuncoPlayer, attempt: Attempt) -> None:
        self._totals_before = player.table.state.totals.copy()

    def roll_recorded(self, player: BuncoPlayer, attempt: Attempt) -> None:
        row, replication = player.latest_row, self._replication
        row.side, (row.lead, row.total) = player.side, player.table.standing(player)
        replication.standings += [
            StandingRow(replication.number, row.end, total, row.round, row.table, side)
            for side, total in enumerate(player.table.state.totals)
            if total != self._totals_before[side]
        ]

    def round_ended(self, tables: Sequence[Table], bell: int) -> None:
        replication = self._replication
        for number, table in enumerate(tables, start=1):
            for seat, player in enumerate(table.players[: self._rules.seats]):
                side = side_of(seat, self._rules)
                place, won = (table.round, number, player, side), side == table.winner
                row = RoundRow(replication.number, table.totals[side], *place, won)
                replication.rounds.append(row)
