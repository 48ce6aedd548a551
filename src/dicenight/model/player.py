"""A player who grabs, rolls and scores in SimPy, and the dice and bell that she competes for."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import simpy
from simpy.core import BoundClass
from simpy.resources.resource import Release, Request

from dicenight.basics.errors import DicenightError
from dicenight.basics.limits import check_progress
from dicenight.basics.streams import Faces, throw
from dicenight.model.log import ROLL, ActionRow
from dicenight.model.replication import Process, Replication
from dicenight.model.trace import BellRung, Fumbled, PhaseEnded, Roll, TimedOut
from dicenight.timing.clock import NEVER, to_seconds
from dicenight.timing.roll import RollTimes, Situation, time_roll


@dataclass(slots=True)
class Attempt:
    """One roll, with times on the clock. One that is cut off keeps those it was heading for."""

    word: int
    start: int
    grabbed: int
    rolled: int
    scored: int
    # When the shot clock runs out.
    deadline: int
    fumbled: bool = False
    miscounted: bool = False
    # Empty until the dice are down.
    faces: Faces = ()
    counted: bool = False
    timed_out: bool = False
    ended: int = 0

    @property
    def too_slow(self) -> bool:
        return self.rolled > self.deadline

    @property
    def due(self) -> int:
        """When it ends, unless the bell comes first."""
        return self.deadline if self.too_slow else self.scored


BELL, SHOT_CLOCK = "bell", "shot clock"
# Serves for a player whose pace ignores the situation.
ANY_SITUATION = Situation(0, 0, 0, 0, 0, 0)


class Player:
    """The three phases of a roll, at one player's pace. A game adds the process around them.

    Games subclass it, so its members keep clear of the plain names that a game would choose.
    """

    # The roll in hand, or else the last one.
    latest_attempt: Attempt
    latest_row: ActionRow

    def __init__(self, replication: Replication, index: int) -> None:
        self.replication = replication
        self.env = replication.env
        self.index = index
        # The player whose pace counts: somebody else may roll for an empty seat.
        self.pace_index = index
        self.table_number = 1
        self.bell_time = NEVER
        # The dice must be down this long after a roll begins.
        self.shot_clock_units = NEVER
        self._rolling: simpy.Process | None = None

    @property
    def name(self) -> str:
        return self.replication.setup.names[self.index]

    def roll(self, word: int, dice: int, *, lead: int = 0, total: int = 0) -> Process[Faces]:
        """Make the roll that the draw `word` stands for; no faces if it is cut off.

        `lead` and `total` are the situation that the player's strategy responds to.
        """
        replication = self.replication
        paces, numbers = replication.paces
        pace, situation = paces[self.pace_index], ANY_SITUATION
        if pace.strategic or pace.has_traits:
            situation = replication.situation(self.table_number == 1, lead, total)
        return self._grab_roll_and_score(word, dice, time_roll(pace, numbers, word, situation))

    def _grab_roll_and_score(self, word: int, dice: int, times: RollTimes) -> Process[Faces]:
        timeout, tracing = self.replication.delay, self.replication.tracing
        attempt = self._begin_attempt(word, times)
        try:
            if self.bell_time != NEVER:
                self._mind_bell()
            yield timeout(attempt.grabbed - attempt.start)
            if tracing:
                self._tell_phase("grab")

            yield timeout(attempt.rolled - attempt.grabbed)
            attempt.faces = throw(word, dice)
            if tracing:
                self._tell_phase("roll")

            if extra := self.extra_scoring_time(attempt):
                attempt.scored += extra
                self._mind_bell()
            yield timeout(attempt.scored - attempt.rolled)
            attempt.counted, attempt.ended = True, attempt.scored
            if attempt.fumbled:
                self.replication.fumbles[self.index] += 1
        except simpy.Interrupt as interrupt:
            attempt.timed_out, attempt.ended = interrupt.cause == SHOT_CLOCK, self.replication.now
        self._rolling = None
        if tracing and attempt.ended > attempt.start:
            self._tell_roll(attempt, dice)
        if self.replication.logging:
            self._log_action(ROLL, attempt)
        return attempt.faces if attempt.counted else ()

    def go_through_phases(
        self, word: int, dice: int, grabbed: int, rolled: int, scored: int
    ) -> Process[bool]:
        """Spend the time of a roll whose phases end so long from now. Did the roll count?"""
        if traits := self.replication.setup.traits:
            raise DicenightError(
                f"This game times its own rolls, so it knows nothing of {' or '.join(traits)}. "
                "Leave that out, or let the game call Player.roll."
            )
        times = RollTimes(grabbed, rolled, scored, fumbled=False, miscounted=False)
        yield from self._grab_roll_and_score(word, dice, times)
        return self.latest_attempt.counted

    def extra_scoring_time(self, attempt: Attempt) -> int:
        """How much longer the score phase takes, now that the faces are known."""
        return 0

    def may_finish(self, start: int, rolled: int) -> bool:
        """The bell rule: does a roll count although it is scored after `bell_time`?"""
        return False

    def hear_bell(self, time: int) -> None:
        self.bell_time = time
        if self._rolling and self._outlasts_bell():
            self._interrupt_attempt(BELL)

    def _outlasts_bell(self) -> bool:
        """Judges the roll in hand by its times, never by which event SimPy took first."""
        attempt = self.latest_attempt
        return attempt.due > self.bell_time and not self.may_finish(attempt.start, attempt.rolled)

    def _mind_bell(self) -> None:
        """A bell that has rung already interrupts as well."""
        if self._outlasts_bell():
            raise simpy.Interrupt(BELL)

    def _interrupt_attempt(self, cause: str) -> None:
        if rolling := self._rolling:
            self._rolling = None
            rolling.interrupt(cause)

    def _begin_attempt(self, word: int, times: RollTimes) -> Attempt:
        replication = self.replication
        now: int = self.env.now  # type: ignore[assignment]
        replication.rolls_begun += 1
        check_progress(replication.rolls_begun, now)
        grabbed, rolled, scored, fumbled, miscounted = times
        deadline = now + self.shot_clock_units
        self.latest_attempt = Attempt(
            word, now, now + grabbed, now + rolled, now + scored, deadline, fumbled, miscounted
        )
        self._rolling = self.env.active_process
        if rolled > self.shot_clock_units:
            self.env.process(self._run_shot_clock(self.latest_attempt))
        return self.latest_attempt

    def _run_shot_clock(self, attempt: Attempt) -> Process[None]:
        yield self.replication.delay(self.shot_clock_units)
        if self.latest_attempt is attempt:
            self._interrupt_attempt(SHOT_CLOCK)

    def _log_action(self, action: int, attempt: Attempt) -> None:
        """The game may fill in `side`, `total` and `lead`, once it has scored the action."""
        replication, start, end = self.replication, attempt.start, attempt.ended
        place = replication.round, self.table_number, self.index, self.index
        self.latest_row = ActionRow(
            replication.number, start, end, 0, 0, *place, action, attempt.counted
        )
        if attempt.counted or end > start:
            replication.actions.append(self.latest_row)

    def _tell_phase(self, phase: str) -> None:
        replication, now = self.replication, self.replication.seconds
        replication.emit(PhaseEnded(now, self.table_number, self.name, phase))
        if phase == "roll" and self.latest_attempt.fumbled:
            lasts = to_seconds(replication.paces[0][self.pace_index].fumble_lasts)
            replication.emit(Fumbled(now, self.table_number, self.name, lasts))

    def _tell_roll(self, attempt: Attempt, dice: int) -> None:
        replication = self.replication
        # Dice that land at the instant of the bell are down, whichever SimPy took first.
        down = replication.now >= attempt.rolled
        replication.emit(
            Roll(
                time=replication.seconds,
                table=self.table_number,
                player=self.name,
                start=to_seconds(attempt.start),
                grabbed=to_seconds(attempt.grabbed),
                rolled=to_seconds(attempt.rolled),
                scored=to_seconds(attempt.scored),
                faces=throw(attempt.word, dice) if down else (),
                counted=attempt.counted,
                timed_out=attempt.timed_out,
            )
        )
        if attempt.timed_out:
            replication.emit(TimedOut(replication.seconds, self.table_number, self.name))


class Turn(Request):
    """A request for the dice. At the end of its `with` block they pass straight on."""

    resource: "Dice"

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        # As in SimPy, a process that is merely thrown away with its environment does nothing.
        if kind is not GeneratorExit:
            self.resource.take_back(self)


class Dice(simpy.Resource):
    """Players get them in the order in which they asked.

    A turn is `with dice.request() as my_turn: yield my_turn`, and then the rolls. Or a player
    requests them once, and ends each turn with `yield dice.pass_on()` and the last with `leave()`.
    """

    if not TYPE_CHECKING:  # SimPy binds these once only for the class that names them.
        request, release = BoundClass(Turn), BoundClass(Release)

    def pass_on(self) -> simpy.Event:
        """Give up the dice, or the place in the queue, and queue again."""
        self.leave()
        return self.request()

    def leave(self) -> None:
        """Give up the dice, or the place in the queue. Nobody else loses hers."""
        if request := self._callers_request():
            self.take_back(request)

    def take_back(self, request: Request) -> None:
        """Like `release`, without an event to wait for."""
        if request in self.users:
            self.users.remove(request)
            self._trigger_put(None)
        elif request in self.queue:
            request.cancel()

    def _callers_request(self) -> Request | None:
        caller = self._env.active_process
        for request in (*self.users, *self.queue):
            if isinstance(request, Request) and _acts_for(caller, request.proc):
                return request
        # A request that was made outside any process, or by one that has ended, has no other owner.
        unowned = (held for held in self.users if not (held.proc and held.proc.is_alive))
        return next(unowned, None)


def _acts_for(caller: simpy.Process | None, owner: simpy.Event | None) -> bool:
    """Is the caller that process, or one that it has started and waits for?"""
    while isinstance(owner, simpy.Process) and owner is not caller:
        owner = owner.target
    return owner is caller


class Bell:
    """One event that all players hear. Several may ring it, if they do so at the same instant.

    With a `timer`, it rings by itself after so many seconds, unless it has rung.
    """

    def __init__(
        self, replication: Replication, players: Iterable[Player], timer: float | None = None
    ) -> None:
        self.replication = replication
        self.time = NEVER
        self.ringers: list[Player] = []
        self.rung = replication.env.event()
        self.rung.callbacks.append(self._be_heard)
        self._players = list(players)
        for player in self._players:
            player.bell_time = NEVER
        self._timer_runs = timer is not None
        if timer is not None:
            alarm = replication.delay(replication.setup.to_units(timer))
            alarm.callbacks.append(self._ring_by_timer)

    def ring(self, player: Player | None = None) -> None:
        """Without a player it is the timer that rings, which is none of the `ringers`."""
        replication = self.replication
        if replication.now > self.time:
            return
        self.time = replication.now
        if player is None:
            replication.emit(BellRung(replication.seconds, None, None))
        else:
            self.ringers.append(player)
            replication.emit(BellRung(replication.seconds, player.table_number, player.name))
        if not self.rung.triggered:
            self.rung.succeed()

    def stop_timer(self) -> None:
        """Keeps the timer from ringing, once a round has ended without the bell."""
        self._timer_runs = False

    def _ring_by_timer(self, _: simpy.Event) -> None:
        if self._timer_runs and not self.rung.triggered:
            self.ring()

    def _be_heard(self, _: simpy.Event) -> None:
        for player in self._players:
            player.hear_bell(self.time)
