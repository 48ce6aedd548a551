"""A game in SimPy: the model of record. Each player is a process, and a referee keeps the table."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

import simpy

from dicenight.contest import referee
from dicenight.contest.commentary import Commentator
from dicenight.contest.dice import dice_for_simpy
from dicenight.contest.fields import guarded
from dicenight.contest.kit import Action
from dicenight.contest.referee import Equipment, Logbook, LogCounts, place_in_instant
from dicenight.contest.rules import ContestRules, PlainSetup
from dicenight.contest.table import NOBODY, Course, Notes, Seat, Table, interrupt, set_free
from dicenight.model.log import ActionRow, RoundRow, StandingRow
from dicenight.model.player import Attempt, Player
from dicenight.model.replication import Process, Replication
from dicenight.model.trace import BellRung
from dicenight.timing.clock import NEVER, to_seconds
from dicenight.timing.roll import RollTimes, time_roll


def play_game(game: ContestRules, layout: PlainSetup, replication: Replication) -> Table:
    """Returns the table as the game leaves it."""
    return Referee(game, layout, replication).run_game()


class Contestant(Player):
    def __init__(self, replication: Replication, index: int, referee: "Referee") -> None:
        super().__init__(replication, index)
        self.referee = referee
        self.called = self.env.event()
        self.process = self.env.process(self.play())

    def play(self) -> Process[None]:
        while True:
            yield self.called
            self.called = self.env.event()
            if times := self.referee.begin_next_action(self.index):
                try:
                    yield from self.act(times)
                except simpy.Interrupt:
                    continue
                self.referee.ended.append(self.index)

    def act(self, times: RollTimes) -> Process[None]:
        seat, delay = self.referee.seats[self.index], self.replication.delay
        grabbed, rolled, scored = (seat.start + end for end in times[:3])
        self.latest_attempt = Attempt(
            seat.word, seat.start, grabbed, rolled, scored, NEVER, times.fumbled
        )
        if seat.action < 0:
            yield delay(times.scored)
            return
        yield delay(times.grabbed)
        if self.replication.tracing:
            self._tell_phase("grab")
        yield delay(times.rolled - times.grabbed)
        if self.replication.tracing:
            self._tell_phase("roll")
        yield delay(times.scored - times.rolled)


class Referee:
    def __init__(self, game: ContestRules, layout: PlainSetup, replication: Replication) -> None:
        self.game, self.replication, self.env = game, replication, replication.env
        self.terms, count = layout.terms, len(layout.options)
        self.course, self.seats = Course(), [Seat() for _ in range(count)]
        rows, columns = game.tallies(layout.setup.rules)
        self.table: Table = Table(
            state=guarded(game.state),
            hands=[guarded(game.hand) for _ in range(count)],
            rules=layout.rules,
            options=layout.options,
            tallies=[[0] * columns for _ in range(rows)],
            notes=Notes(self.course, self.seats, [0] * count, [0] * len(game.kit.things)),
        )
        self.gear = Equipment(
            self.terms,
            dice_for_simpy(layout.box, self.terms.records_luck),
            [0] * sum(dice.most for dice, _ in layout.box),
            *replication.paces,
            layout.activities,
            layout.durations,  # type: ignore[arg-type]
        )
        self.players = [Contestant(replication, index, self) for index in range(count)]
        # The players whose action has ended at this instant, and is yet to be applied.
        self.ended: list[int] = []
        self.log = _logbook(replication.number) if replication.logging else None
        self.commentator = (
            Commentator(game, layout, replication, self.table, self.gear)
            if replication.tracing
            else None
        )

    def run_game(self) -> Table:
        game, table = self.game, self.table
        referee.take_seats(table, self.replication.key, self.terms)
        game.begin(table)
        if game.team:
            referee.form_sides(table, game.team)
        if self.commentator:
            self.commentator.tell_start()
        self._note_changes()
        while not self.course.is_over:
            self._call_the_free()
            self._run_until_actions_end()
            if self.ended:
                self._apply_ended()
            else:
                self._wait_for_bell()
            self._cut_off_actions()
        self._name_winners()
        return table

    def _call_the_free(self) -> None:
        free, self.course.free = self.table.notes.free[: self.course.free], 0
        for player in free:
            self.players[player].called.succeed()

    def begin_next_action(self, player: int) -> RollTimes | None:
        """None if she waits."""
        table, gear = self.table, self.gear
        action = self._choice_of(player)
        if not referee.note_choice(table, player, action):
            return None
        pace, situation = (
            gear.paces[player],
            referee.situation_of(table, player, gear, self.game.total),
        )
        if action > 0:
            word = referee.draw_for_roll(table, player)
            times = time_roll(pace, gear.numbers, word, situation)
        else:
            word = referee.draw_for_activity(table, player)
            slowness = referee.pace_in(situation, pace, gear.numbers)
            times = referee.time_activity(table, player, action, word, slowness, gear)
        referee.begin_action(table, self.seats[player], action, word, times)
        return times

    def _choice_of(self, player: int) -> Action:
        if self.table.hands[player].is_out:
            return referee.NO_MORE
        self.course.is_choosing = True
        action = self.game.next_action(self.table, player)
        self.course.is_choosing = False
        if not (action and isinstance(action, int)):
            given = "a roll of no dice" if action == 0 else repr(action)
            cause = f"must return a roll, an activity or a wait, not {given}"
            raise TypeError(f"{_named(self.game.next_action)} {cause}")
        return action

    def _run_until_actions_end(self) -> None:
        env = self.env
        while (soon := env.peek()) <= self.terms.bell and (not self.ended or soon == env.now):
            env.step()

    def _apply_ended(self) -> None:
        game, table = self.game, self.table
        for player in self._in_order(self.ended):
            seat = self.seats[player]
            if seat.is_cut_off:
                self._note_loss(player)
                continue
            action = seat.action
            if self.terms.records_luck and game.worth and action > 0:
                referee.note_luck(table, player, seat, self.gear, game.total, game.worth)
            set_free(table.notes, player)
            done = referee.finish_action(table, player, seat, self.gear)
            game.apply(table, player, done)
            self._note_end(player, action)
            if self.commentator and game.tell:
                self.commentator.say(game.tell(self.replication, table, player, done), player)
            self._note_changes()
        self.ended.clear()

    def _wait_for_bell(self) -> None:
        if self.terms.bell == NEVER:
            raise ValueError(self._why_nothing_happens())
        self.env.run(self.replication.delay(self.terms.bell - self.replication.now))
        self.table.state.now, self.course.is_over = self.terms.bell, True
        self.replication.emit(BellRung(self.replication.seconds, None, None))

    def _why_nothing_happens(self) -> str:
        names = self.replication.setup.names
        held = (
            f"{'nobody' if holder == NOBODY else names[holder]} has {thing}"
            for thing, holder in zip(self.game.kit.things, self.table.notes.holders, strict=True)
        )
        return (
            f"everybody waits, {to_seconds(self.table.state.now):.1f} s into the game, when "
            f"{' and '.join(held)}; {_named(self.game.apply)} must pass something on, or end play"
        )

    def _cut_off_actions(self) -> None:
        if not (self.course.any_cut_off or self.course.is_over):
            return
        for player in self._in_order([at for at, seat in enumerate(self.seats) if seat.action]):
            if self.course.is_over:
                interrupt(self.table, player)
            if self.seats[player].is_cut_off:
                self.players[player].process.interrupt()
                self._note_loss(player)
        self.course.any_cut_off = False

    def _in_order(self, players: list[int]) -> list[int]:
        if len(players) < 2:
            return players
        return sorted(
            players, key=lambda at: (self.seats[at].due, place_in_instant(self.seats[at]))
        )

    def _note_loss(self, player: int) -> None:
        seat = self.seats[player]
        self._note_end(player, seat.action)
        seat.action, seat.is_cut_off = 0, False

    def _note_end(self, player: int, action: Action) -> None:
        if self.log:
            referee.log_action(
                self.table, player, action, self.game.total, self.terms.sign, self.log
            )
        if self.commentator:
            self.commentator.tell_action(player, action, self.players[player].latest_attempt)

    def _note_changes(self) -> None:
        if self.log:
            referee.log_standings(self.table, self.game.total, self.terms.sign, self.log)
        if self.commentator:
            self.commentator.tell_changes()

    def _name_winners(self) -> None:
        game, table, replication = self.game, self.table, self.replication
        referee.score_sides(table, game.total, self.terms.sign)
        referee.name_winners(table, self.terms)
        for player, seat in enumerate(self.seats):
            seat.won = bool(game.wins(table, player)) if game.wins else seat.won
            total = game.total(table, player)
            if total != int(total):
                raise TypeError(f"{_named(game.total)} must give a whole number, not {total!r}")
            if self.log:
                row = RoundRow(replication.number, total, 1, 1, player, seat.side, seat.won)
                replication.rounds.append(row)
        if self.log:
            replication.actions += self.log.actions.values()
            replication.standings += self.log.standings.values()
        if self.commentator:
            self.commentator.tell_winners()


def _named(function: Callable[..., object]) -> str:
    code = function.__code__
    return f"`{code.co_name}` ({code.co_filename}:{code.co_firstlineno})"


def _logbook(replication: int) -> Logbook:
    return Logbook(
        LogCounts(replication, room_for_actions=NEVER, room_for_standings=NEVER),
        defaultdict(partial(ActionRow, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, False)),
        defaultdict(partial(StandingRow, 0, 0, 0, 1, 1, 0)),
    )
