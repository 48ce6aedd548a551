"""Bunco's trace events. Totals and winners are by side: side 0 holds seats 0 and 2."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from dicenight.games.bunco.outcomes import kind_of, seats_at_a_table
from dicenight.games.bunco.player import BuncoPlayer, Observer
from dicenight.games.bunco.rules import Rules
from dicenight.games.bunco.table import FINISHED, PLAY_OFF, Table
from dicenight.plugin import Attempt, Event, Replication


@dataclass(frozen=True)
class RoundStarted(Event):
    round: int
    target: int
    tables: tuple[tuple[str, ...], ...]
    first_rollers: tuple[str, ...]
    sides: int

    def text(self) -> str:
        return f"Round {self.round} begins: the target is {self.target}"


@dataclass(frozen=True)
class Scored(Event):
    """Follows every roll that counts."""

    table: int
    player: str
    kind: str
    points: int
    totals: tuple[int, ...]

    def text(self) -> str:
        if self.kind == "miss" and not self.points:
            return ""
        if self.kind == "miscount":
            return f"{self.player} overlooks a hit"
        call = {"bunco": "Bunco! ", "mini_bunco": "Mini bunco! ", "wipe_out": "Wipe-out! "}
        totals = " to ".join(map(str, self.totals))
        return f"{call.get(self.kind, '')}{self.player} scores {self.points}: {totals}"


@dataclass(frozen=True)
class PlayOffStarted(Event):
    table: int

    def text(self) -> str:
        return "A tie: the play-off begins"


@dataclass(frozen=True)
class TableFinished(Event):
    table: int
    totals: tuple[int, ...]
    winning_side: int
    winners: tuple[str, ...]

    def text(self) -> str:
        others = list(self.totals)
        own = others.pop(self.winning_side)
        totals = " to ".join(map(str, [own, *sorted(others, reverse=True)]))
        return f"The round goes to {' and '.join(self.winners)}, {totals}"


@dataclass(frozen=True)
class BreakStarted(Event):
    """The changeover comes on top of it."""

    lasts: float

    def text(self) -> str:
        return f"A break of {self.lasts / 60:.3g} min"


@dataclass(frozen=True)
class NightEnded(Event):
    """`winners` won the most rounds. A ghost cannot be one."""

    winners: tuple[str, ...]
    wins: int

    def text(self) -> str:
        *others, last = self.winners
        who = f"is shared by {', '.join(others)} and {last}" if others else f"goes to {last}"
        return f"The night {who}, with the most rounds won: {self.wins}"


class Commentator(Observer):
    def __init__(self, replication: Replication, names: Sequence[str]) -> None:
        self._replication = replication
        self._names = names
        self._rules: Rules = replication.rules
        self._seats = seats_at_a_table(replication.setup)
        self._sides = self._seats // self._rules.team_size
        self._in_play_off: set[int] = set()
        self._wins: Counter[str] = Counter()

    def round_started(self, tables: Sequence[Table]) -> None:
        self._in_play_off.clear()
        self._replication.emit(
            RoundStarted(
                time=self._replication.seconds,
                round=tables[0].round,
                target=tables[0].target,
                tables=tuple(self._seated(table) for table in tables),
                first_rollers=tuple(self._seated(table)[table.first_roller] for table in tables),
                sides=self._sides,
            )
        )

    def roll_recorded(self, player: BuncoPlayer, attempt: Attempt) -> None:
        if not attempt.counted:
            return
        table, outcome = player.table.state, player.outcome
        kind: str = kind_of(attempt.faces, table.target, self._rules)
        kind = "miscount" if outcome.overlooked else "wipe_out" if outcome.wipes_out else kind
        now, totals = self._replication.seconds, tuple(table.totals[: self._sides])
        event = Scored(now, player.table_number, player.name, kind, outcome.points, totals)
        self._replication.emit(event)

    def table_judged(self, player: BuncoPlayer) -> None:
        now, number, table = self._replication.seconds, player.table_number, player.table.state
        if table.stage == PLAY_OFF and number not in self._in_play_off:
            self._in_play_off.add(number)
            self._replication.emit(PlayOffStarted(now, number))
        if table.stage == FINISHED:
            totals = tuple(table.totals[: self._sides])
            winners = self._seated(table)[table.winner :: self._sides]
            self._wins.update(winners)
            self._replication.emit(TableFinished(now, number, totals, table.winner, winners))

    def round_ended(self, tables: Sequence[Table], bell: int) -> None:
        now, names = self._replication.seconds, self._replication.setup.names
        sets = tables[0].round / len(self._rules.targets)
        if lasts := sum(own.lasts for own in self._rules.breaks_taken if own.after_set == sets):
            self._replication.emit(BreakStarted(now, lasts))
        if tables[0].round == self._rules.rounds:
            most = max(self._wins[name] for name in names)
            winners = tuple(name for name in names if self._wins[name] == most)
            self._replication.emit(NightEnded(now, winners, most))

    def _seated(self, table: Table) -> tuple[str, ...]:
        return tuple(self._names[player] for player in table.players[: self._seats])
