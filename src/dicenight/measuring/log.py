"""The log as users see it: tables of rolls, rounds and standings, with times in seconds."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dicenight.basics.errors import DicenightError
from dicenight.basics.shared import as_records
from dicenight.model.game import Game
from dicenight.model.log import OUT, ActionRow, LogRecords, RoundRow, StandingRow
from dicenight.model.metrics import Columns
from dicenight.model.replication import Replication
from dicenight.model.setup import Setup
from dicenight.timing.clock import to_seconds

# The most rolls in one call of `dicenight.log`, or in one replication. Each takes some 100 bytes.
MOST_ROWS = 10_000_000
NOBODY = -1

_PLACE = ("replication", "round", "table")


def records_of(played: Sequence[Replication]) -> LogRecords:
    """What SimPy has logged, in the form that a kernel gives."""
    return LogRecords(
        as_records(ActionRow, (row for each in played for row in each.actions)),
        as_records(StandingRow, (row for each in played for row in each.standings)),
        as_records(RoundRow, (row for each in played for row in each.rounds)),
    )


class Logs:
    """The logs of some replications, end to end. A table is worked out when it is first read.

    Rows go by replication, round and table, in whichever order an engine has written them.
    """

    def __init__(self, records: LogRecords, game: Game, setup: Setup) -> None:
        self._records = records
        self.names, self.actions = game.seats_for(setup), ("roll", *game.activities)
        # A game in SimPy alone need not log more than its rolls.
        self.has_scores = bool(len(records.rounds))

    @cached_property
    def rolls(self) -> Columns:
        rows = self._by_table(self._records.actions)
        return {
            **_whole(rows, *_PLACE, "player"),
            "action": np.array(self.actions)[rows["action"]],
            "start": to_seconds(rows["start"]),
            "end": to_seconds(rows["end"]),
            "counted": rows["counted"].copy(),
            **(_whole(rows, "total", "lead", "side") if self.has_scores else {}),
        }

    @cached_property
    def rounds(self) -> Columns:
        rows = self._records.rounds
        rows = self._by_table(rows[np.argsort(rows["player"], kind="stable")])
        return {
            **_whole(rows, *_PLACE, "player", "total"),
            "won": rows["won"].copy(),
            **_whole(rows, "side"),
        }

    @cached_property
    def standings(self) -> Columns:
        rows = self._by_table(self._records.standings)
        score = np.where(rows["score"] == OUT, -np.inf, rows["score"])
        best, leader = self._leaders(rows, score)
        return {
            **_whole(rows, *_PLACE),
            "time": to_seconds(rows["time"]),
            **_whole(rows, "side"),
            "score": score,
            "best": best,
            "leader": leader,
        }

    def _leaders(self, rows: NDArray[Any], score: NDArray[Any]) -> tuple[NDArray[Any], ...]:
        """The table's best score and sole leader, after all changes at the instant of each row."""
        best, leader = np.full(len(rows), -np.inf), np.full(len(rows), NOBODY)
        if not len(rows):
            return best, leader
        table, places = self._table_of(rows), np.arange(len(rows))
        begins = np.diff(table, prepend=-1) != 0
        first, nth_table = np.flatnonzero(begins), begins.cumsum() - 1
        sides = self._sides_at(table[first])
        first, own_side = first[nth_table], rows["side"].astype(np.int64)
        for side in (column[nth_table] for column in sides.T):
            latest = np.maximum.accumulate(np.where(own_side == side, places, -1))
            own = np.where(side == NOBODY, -np.inf, np.where(latest < first, 0, score[latest]))
            leader = np.where(own > best, side, np.where(own == best, NOBODY, leader))
            best = np.maximum(best, own)
        new_instant = begins | (np.diff(rows["time"], prepend=-1) != 0)
        last = np.append(np.flatnonzero(new_instant)[1:], len(rows))[new_instant.cumsum() - 1] - 1
        return best[last], leader[last]

    def _sides_at(self, tables: NDArray[np.int64]) -> NDArray[np.int64]:
        """The sides that play at each of `tables`, as rows that are padded with `NOBODY`."""
        rounds = self._records.rounds
        span = int(rounds["side"].max()) + 1
        table, side = np.divmod(np.unique(self._table_of(rounds) * span + rounds["side"]), span)
        start, stop = (np.searchsorted(table, tables, end) for end in ("left", "right"))
        places = start[:, None] + np.arange((stop - start).max())
        return np.where(places < stop[:, None], side.take(places, mode="clip"), NOBODY)

    def _table_of(self, rows: NDArray[Any]) -> NDArray[np.int64]:
        """One number for the replication, round and table, which sorts as they do."""
        first, rounds, tables = self._extent
        nth_round = (rows["replication"] - first) * rounds + rows["round"]
        return np.asarray(nth_round * tables + rows["table"])

    @cached_property
    def _extent(self) -> tuple[int, int, int]:
        rows = self._records.rounds if self.has_scores else self._records.actions
        first = int(rows["replication"][0]) if len(rows) else 0
        return first, int(rows["round"].max(initial=0)) + 1, int(rows["table"].max(initial=0)) + 1

    def _by_table(self, rows: NDArray[Any]) -> NDArray[Any]:
        table = self._table_of(rows)
        in_order = (table[:-1] <= table[1:]).all()
        return rows if in_order else rows.take(np.argsort(table, kind="stable"))


def _whole(rows: NDArray[Any], *fields: str) -> Columns:
    return {field: rows[field].astype(np.int64) for field in fields}


class NoScoresError(DicenightError):
    """A function has asked for more of the log than its game writes."""


class Log:
    """The log of one replication, as a function gets it: each table is a dict of numpy arrays.

    A `player` is a place in `names`. The arrays are the function's own, to change if it likes.
    """

    def __init__(self, logs: Logs, replication: int) -> None:
        self._logs = logs
        self.replication = replication
        self.names = logs.names

    @cached_property
    def rolls(self) -> Columns:
        return self._part_of(self._logs.rolls)

    @cached_property
    def rounds(self) -> Columns:
        return self._part_of(self._with_scores().rounds)

    @cached_property
    def standings(self) -> Columns:
        return self._part_of(self._with_scores().standings)

    def _with_scores(self) -> Logs:
        if not self._logs.has_scores:
            raise NoScoresError("this game logs its rolls, but no rounds or standings")
        return self._logs

    def _part_of(self, table: Columns) -> Columns:
        start, stop = table["replication"].searchsorted([self.replication, self.replication + 1])
        return {name: column[start:stop].copy() for name, column in table.items()}
