"""One replication in SimPy: its clock, its random numbers and its trace."""

from collections import Counter
from collections.abc import Callable, Generator, Sequence
from copy import copy
from functools import cached_property, partial
from typing import Any, TypeVar

import simpy

from dicenight.basics.streams import draw, replication_key
from dicenight.model.log import ActionRow, RoundRow, StandingRow
from dicenight.model.setup import Setup
from dicenight.model.trace import Event
from dicenight.timing.clock import to_seconds
from dicenight.timing.pace import Pace
from dicenight.timing.roll import Situation, draw_speeds

Result = TypeVar("Result")
Process = Generator[simpy.Event, Any, Result]

# So many units last 6 nanoseconds. Nobody means that, and many mean ten minutes.
_PLAINLY_SECONDS = 600


def _checked_timeout(env: simpy.Environment, delay: float = 0, value: Any = None) -> simpy.Timeout:
    if 0 < delay <= _PLAINLY_SECONDS:
        raise ValueError(
            f"a delay of {delay:g} would last no time, since the clock counts in tiny units; "
            f"for so many seconds, write env.timeout(to_units({delay:g}))"
        )
    return simpy.Timeout(env, delay, value)


class Replication:
    """Events cost nothing where the game builds them only `if replication.tracing`."""

    def __init__(
        self, setup: Setup, seed: int, number: int, *, tracing: bool = False, logging: bool = False
    ) -> None:
        self.setup = setup
        self.number = number
        self.rules = setup.rules
        self.env = simpy.Environment()
        # A timeout in the clock's units, without the check that a game's own timeouts get.
        self.delay: Callable[[int], simpy.Timeout] = self.env.timeout
        vars(self.env)["timeout"] = partial(_checked_timeout, self.env)
        self.key = replication_key(seed, number)
        self.tracing = tracing
        self.trace: list[Event] = []
        # While `logging`, each `Player` adds her actions. The game may add the rest.
        self.logging = logging
        self.actions: list[ActionRow] = []
        self.standings: list[StandingRow] = []
        self.rounds: list[RoundRow] = []
        self.rolls_begun = 0
        # Each player's fumbles, among the rolls that counted.
        self.fumbles: Counter[int] = Counter()
        self._round_began: int | None = None
        self._round = 0

    @cached_property
    def paces(self) -> tuple[Sequence[Pace], Sequence[float]]:
        """What `time_roll` reads: each player's pace, and the numbers that they point into."""
        paces, numbers = self.setup.paces.for_python
        own = [copy(pace) if pace.slowness_count else pace for pace in paces]
        draw_speeds(own, numbers, self.key)
        return own, numbers

    @property
    def now(self) -> int:
        """The time now, in the clock's units."""
        return self.env.now  # type: ignore[return-value]

    @property
    def seconds(self) -> float:
        """The time now. `env.now` counts in whole units that are much shorter."""
        return float(to_seconds(self.env.now))

    @property
    def round(self) -> int:
        return max(1, self._round)

    def start_round(self) -> None:
        """In a game with rounds: strategies can ask for `round` and `elapsed`, and players tire."""
        self._round += 1
        self._round_began = self.now

    def situation(self, head: bool, lead: int, total: int) -> Situation:
        now: int = self.env.now  # type: ignore[assignment]
        began = self._round_began
        if began is None:
            return Situation(head, lead, total, 1, now, now)
        return Situation(head, lead, total, self._round, now - began, began)

    def draw(self, *labels: int) -> int:
        """64 random bits that depend on the seed, the replication and the labels alone."""
        word = self.key
        for label in labels:
            word = draw(word, label)
        return word

    def emit(self, event: Event) -> None:
        if self.tracing:
            self.trace.append(event)
