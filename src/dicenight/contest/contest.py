"""`Contest`: the rules of a game, with both engines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any
from uuid import uuid4

import numpy as np

from dicenight.basics.errors import DicenightError, describe_fault, suggest
from dicenight.basics.limits import TooLongError
from dicenight.basics.values import Model
from dicenight.contest import compiled
from dicenight.contest.compiled import Features, blank_log
from dicenight.contest.fields import as_table_records, check_fields
from dicenight.contest.in_simpy import play_game
from dicenight.contest.referee import Logbook
from dicenight.contest.rules import ContestRules, PlainSetup, Seating, Timer, lay_out, seats_by_lot
from dicenight.contest.table import Hand, State, Table
from dicenight.kernel.compiler import Compiled
from dicenight.kernel.faults import explain_refusal
from dicenight.model.game import Game, check_usual_length
from dicenight.model.log import LogRecords
from dicenight.model.metrics import FUMBLES, Columns, Luck, Metric
from dicenight.model.replication import Replication
from dicenight.model.setup import Setup
from dicenight.timing.clock import to_seconds

WINS = Metric(
    "wins", "chance of winning", better="more", kind="chance", headline=True, plural=False
)
DURATION = Metric(
    "duration",
    "length of the game",
    better="less",
    per="replication",
    kind="seconds",
    headline=True,
    distribution=True,
    plural=False,
)
_LUCK = Luck("luck_wins", ("wins",))
_unpickled: dict[str, "Engines"] = {}


class UsualRules(Model):
    timer: Timer = None
    seating: Seating = "listed"


@dataclass(frozen=True, kw_only=True)
class Contest(ContestRules):
    """The rules of a game. `game` makes a `Game` of them."""

    def __post_init__(self) -> None:
        check_fields(self.hand, Hand)
        check_fields(self.state, State)
        if self.better not in ("more", "less"):
            raise ValueError(f"better cannot be {self.better!r}; choose from more, less")
        if not self.kit.sets:
            raise ValueError("the kit has no dice; add some with its method `dice`")

    def game(
        self,
        *,
        rules: type[Model] = UsualRules,
        metrics: Sequence[Metric] | Callable[[Setup], Sequence[Metric]] = (),
        noun: str = "game",
        **rest: Any,
    ) -> Game:
        """Takes the fields of a `Game`, but for those that say how it is played."""
        engines = Engines(self, partial(_with_usual, metrics, noun))
        return engines.game(rules=rules, noun=noun, **rest)


def _with_usual(
    metrics: Sequence[Metric] | Callable[[Setup], Sequence[Metric]], noun: str, setup: Setup
) -> list[Metric]:
    own = metrics(setup) if callable(metrics) else metrics
    names = {metric.name for metric in own}
    length = replace(DURATION, meaning=f"length of the {noun}")
    wins = replace(WINS, headline=len(setup.players) > 1)
    first, last = ([] if usual.name in names else [usual] for usual in (wins, length))
    return [*first, *own, *last]


@dataclass(eq=False)
class Engines:
    """Plays a contest on either engine, and reads its metrics from the finished tables."""

    rules: ContestRules
    metrics: Callable[[Setup], Sequence[Metric]]
    _loops: dict[Features, Compiled] = field(init=False, default_factory=dict)
    # Set when a game of turns proves to have several actions in hand at once.
    _has_overlapped: bool = field(init=False, default=False)
    _latest: PlainSetup | None = field(init=False, default=None)
    _token: str = field(init=False, default_factory=lambda: uuid4().hex)

    def game(self, **declaration: Any) -> Game:
        declaration = {"seats_matter": self.seats_matter, "check": self.check} | declaration
        return Game(
            metrics=self.metrics,
            play=self.play,
            kernel=self.kernel,
            logging_kernel=self.logging_kernel,
            kernel_knows_traits=True,
            activities=self.rules.kit.activities,
            luck=self.luck,
            **declaration,
        )

    def seats_matter(self, setup: Setup) -> bool:
        return (self.rules.takes_turns or bool(self.rules.team)) and not seats_by_lot(setup)

    def check(self, setup: Setup) -> float:
        return check_usual_length(setup, self.rules.usual_actions(setup.rules))

    def luck(self, setup: Setup) -> list[Luck]:
        return [_LUCK] if self.rules.records_luck(setup) else []

    def play(self, replication: Replication) -> dict[str, Any]:
        game, setup = self.rules, replication.setup
        table = play_game(game, self._layout(setup), replication)
        one_game = table._replace(
            state=as_table_records(game.state, [table.state]),
            hands=as_table_records(game.hand, table.hands)[None],
            tallies=np.array([table.tallies], np.int64),
        )
        seats = table.notes.seats
        wins, fumbles = np.array([[seat.won for seat in seats]]), [[seat.fumbles for seat in seats]]
        return {name: rows[0] for name, rows in self._read(one_game, wins, fumbles, setup).items()}

    def kernel(self, setup: Setup, seed: int, first: int, count: int) -> Columns:
        return self._play_compiled(setup, seed, range(first, first + count), None)

    def logging_kernel(
        self, setup: Setup, seed: int, first: int, count: int
    ) -> tuple[Columns, LogRecords]:
        """Plays twice, the first time to count the rows."""
        numbers, players = range(first, first + count), len(setup.players)
        trial = blank_log(count, players)
        self._play_compiled(setup, seed, numbers, trial)
        counts: Any = trial.counts
        log = blank_log(count, players, counts["actions"], counts["standings"])
        columns = self._play_compiled(setup, seed, numbers, log)
        return columns, LogRecords(log.actions[:-1], log.standings[:-1], log.rounds.ravel())

    def _play_compiled(
        self, setup: Setup, seed: int, numbers: range, log: Logbook | None
    ) -> Columns:
        book = log or blank_log()
        try:
            layout = self._layout(setup)
            features = compiled.features_for(self.rules, layout, bool(log), self._has_overlapped)
            loop = self._loops.get(features) or compiled.compile_loop(self.rules, features)
            self._loops[features] = loop
            games, output = compiled.play_games(self.rules, layout, loop, seed, numbers, book)
            return self._read(games, output.wins, output.fumbles, setup)
        except compiled.OverlapError:
            self._has_overlapped = True
            return self._play_compiled(setup, seed, numbers, log)
        except TooLongError as error:
            raise TooLongError(f"{error} Can the rules always end play?") from error
        except DicenightError:
            raise
        except Exception as error:
            counts: Any = book.counts
            failed = Replication(setup, seed, max(numbers.start, int(counts["replication"])))
            raise DicenightError(f"The game failed: {self._explain(error, failed)}") from error

    def _explain(self, error: Exception, failed: Replication) -> str:
        """Compiled code keeps no trace of its place, so SimPy plays that replication again."""
        game = self.rules
        parts = [game.hand, game.state, type(failed.rules), type(failed.setup.options[0])]
        own = game.next_action, game.apply, game.total, game.begin, game.team, game.wins, game.worth
        if refusal := explain_refusal(error, own, parts):
            return refusal
        try:
            self.play(failed)
        except Exception as in_simpy:
            error = in_simpy
        return f"in replication {failed.number}, {describe_fault(error)}"

    def _layout(self, setup: Setup) -> PlainSetup:
        latest = self._latest  # read once, since other threads may lay out other setups
        if not latest or latest.setup is not setup:
            latest = self._latest = lay_out(self.rules, setup)
        return latest

    def _read(self, games: Table, wins: Any, fumbles: Any, setup: Setup) -> Columns:
        """A metric that `measure` leaves out is the field of its name."""
        state: Any = games.state
        hands: Any = games.hands
        columns = self.rules.measure(games._replace(rules=setup.rules, options=setup.options))
        usual = {WINS.name: wins, DURATION.name: to_seconds(state["now"]), FUMBLES.name: fumbles}
        for metric in self.metrics(setup):
            name, records = metric.name, hands if metric.per == "player" else state
            if name in columns:
                continue
            if name not in (fields := (*records.dtype.names, *usual)):
                cause = f"is no field, and `measure` does not give it; {suggest(name, fields)}"
                raise ValueError(f"the metric `{name}`, per {metric.per}, {cause}")
            columns[name] = records[name] if name in records.dtype.names else usual[name]
        if setup.fumbles:
            columns.setdefault(FUMBLES.name, fumbles)
        if self.rules.records_luck(setup):
            columns[_LUCK.name] = _at_the_cost_of_the_others(hands["luck"])
        return columns

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker builds the loop once, not for each batch that it is sent."""
        return _once, (self._token, self.rules, self.metrics)


def _once(token: str, rules: ContestRules, metrics: Callable[[Setup], Sequence[Metric]]) -> Engines:
    if token not in _unpickled:
        _unpickled[token] = Engines(rules, metrics)
    return _unpickled[token]


def _at_the_cost_of_the_others(luck: Any) -> Any:
    """What a throw adds to one player's chance of winning, it takes evenly from the others'."""
    # Unlike `sum`, this adds in one order whatever the number of rows.
    everybody = luck.cumsum(axis=1)[:, -1:]
    return luck - (everybody - luck) / max(1, luck.shape[1] - 1)
