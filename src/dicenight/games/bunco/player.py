"""A Bunco player in SimPy, and the table as she meets it."""

from collections.abc import Iterator, Sequence

from dicenight.games.bunco.outcomes import (
    LOST_TURN,
    Outcome,
    TableRules,
    outcomes_by_faces,
    overlooked_hit,
)
from dicenight.games.bunco.table import (
    FINISHED,
    Table,
    judge_table,
    lead_of,
    outlasts_bell,
    record_roll,
    roll_stream,
    scramble,
    side_of,
    stop_for_bell,
)
from dicenight.plugin import Attempt, Bell, Dice, Player, Process, Replication, draws_of


class BuncoPlayer(Player):
    table: "LiveTable"
    seat: int
    side: int
    # What the dice that she last read are worth.
    outcome: Outcome

    def __init__(self, replication: Replication, index: int, name: str) -> None:
        super().__init__(replication, index)
        self._name = name
        self._scoring = replication.rules.scoring(for_ghost=index >= len(replication.setup.players))

    def play_round(self) -> Process[None]:
        while self.table.is_playing:
            yield from self.take_turn()

    def take_turn(self) -> Process[None]:
        table = self.table
        with table.dice.request() as my_turn:
            yield my_turn
            while table.is_playing:
                lead, total = table.standing(self)
                yield from self.roll(next(table.draws), table.rules.dice, lead=lead, total=total)
                if not table.record(self, self.latest_attempt):
                    return

    def may_finish(self, start: int, rolled: int) -> bool:
        return outlasts_bell(self.table.state, self.table.rules, self.bell_time, start, rolled)

    def extra_scoring_time(self, attempt: Attempt) -> int:
        """She reads the dice, and some faces start a scramble."""
        self.outcome = self._outcomes[attempt.faces]
        if attempt.miscounted and self.outcome.plain_hit:
            self.outcome = overlooked_hit(self._scoring)
        if not self.outcome.scramble:
            return 0
        table, (paces, numbers) = self.table, self.replication.paces
        return scramble(table.state, table.rules, paces, numbers, attempt.word, attempt.start)

    def sit_down(self, table: "LiveTable", seat: int) -> None:
        self.table, self.seat = table, seat
        state, rules = table.state, table.rules
        self.side = side_of(seat, rules)
        self.table_number, self.pace_index = table.number, state.rollers[seat]
        self.shot_clock_units = rules.shot_clock
        self._outcomes = outcomes_by_faces(self._scoring, state.target)

    @property
    def name(self) -> str:
        return self._name


class Observer:
    """Somebody who watches a night and changes nothing."""

    def round_started(self, tables: Sequence[Table]) -> None:
        """Before the first roll."""

    def roll_ended(self, player: BuncoPlayer, attempt: Attempt) -> None:
        """For every roll, whether or not it counted, before the table has changed."""

    def roll_recorded(self, player: BuncoPlayer, attempt: Attempt) -> None:
        """After the table has changed, but before the player rings the bell."""

    def table_judged(self, player: BuncoPlayer) -> None:
        """Last of all."""

    def round_ended(self, tables: Sequence[Table], bell: int) -> None:
        """Before the cards are filled in."""


class LiveTable:
    """A table for one round: its dice, and its `state`, which the rules keep."""

    def __init__(
        self,
        number: int,
        state: Table,
        rules: TableRules,
        bell: Bell,
        observers: Sequence[Observer],
    ) -> None:
        self.number, self.state, self.rules, self.bell = number, state, rules, bell
        self.dice = Dice(bell.replication.env)
        self.draws = draws_for(state)
        self.is_playing = True
        self._observers = observers

    def standing(self, player: BuncoPlayer) -> tuple[int, int]:
        """The lead and the total of the player's side."""
        return lead_of(self.state, self.rules, player.side), self.state.totals[player.side]

    def record(self, player: BuncoPlayer, attempt: Attempt) -> bool:
        """Apply a roll that has just ended. Does the player keep the dice?"""
        state, rules, seat, now = self.state, self.rules, player.seat, attempt.ended
        for observer in self._observers:
            observer.roll_ended(player, attempt)
        late = attempt.timed_out
        cut_off = not (attempt.counted or late)
        if cut_off:
            stop_for_bell(state, rules, seat, attempt.start, now)
        else:
            outcome = LOST_TURN if late else player.outcome
            record_roll(state, rules, seat, outcome, attempt.start, now, late, attempt.fumbled)
            judge_table(state, rules, seat, outcome, now, self.bell.time)
        self.is_playing = state.stage != FINISHED
        for observer in self._observers:
            observer.roll_recorded(player, attempt)
        if state.rang_at == now and not cut_off:
            self.bell.ring(player)
        for observer in self._observers:
            observer.table_judged(player)
        return cut_off or not state.turn_is_new


def draws_for(table: Table) -> Iterator[int]:
    return draws_of(roll_stream(table))
