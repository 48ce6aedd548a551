"""The one declaration through which a game, built in or plugged in, is known."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from dicenight.basics.digest import Fingerprint
from dicenight.basics.errors import DicenightError
from dicenight.basics.limits import check_length
from dicenight.basics.streams import keys_of
from dicenight.basics.values import Model
from dicenight.model.log import LogRecords
from dicenight.model.metrics import (
    FUMBLES,
    SPEED,
    Chart,
    Columns,
    Luck,
    Metric,
    Rate,
    speed_charts,
    speeds_in,
    trait_metrics,
)
from dicenight.model.replication import Replication
from dicenight.model.setup import Setup
from dicenight.model.wording import Wording
from dicenight.timing.distributions import Phase
from dicenight.timing.strategy_function import machine_code


class Pause(NamedTuple):
    """Seconds in which nobody rolls. `after` counts the parts played, and may be a fraction."""

    after: float
    lasts: float
    is_break: bool = False


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """A replication is so many parts, as the whole-numbered `rule` says. `noun` is what one is.

    `most` is the largest count that the other rules allow. `metric` is the length, in seconds.
    `check_fixed` refuses what makes sense only if the count varies, as a break after the end does.
    `tables` is how many a host must set up.
    """

    rule: str
    noun: str
    most: Callable[[Setup], int]
    tables: Callable[[Setup], int | None] = lambda _: None
    pauses: Callable[[Setup], Sequence[Pause]] = lambda _: ()
    check_fixed: Callable[[Setup], None] = lambda _: None
    metric: str = "duration"


class Payout(NamedTuple):
    """A prize. `metric` is the chance of winning it, and `won_by` says in words what it is for."""

    name: str
    won_by: str
    amount: float
    metric: str


@dataclass(frozen=True, kw_only=True)
class Stakes:
    """`currencies` are all that the rules name or imply, the one that counts first."""

    pot: float = 0
    prizes: Sequence[Payout] = ()
    currencies: Sequence[str] = ()


@dataclass(frozen=True)
class Exact:
    """Answers found without sampling.

    `values` is the JSON document and `sentences` says it in words. `means` holds the true means
    of metrics, rates and charts by name, to be shown beside their estimates.
    """

    values: Mapping[str, Any]
    sentences: Sequence[str]
    means: Mapping[str, float | Sequence[float]]


ASSUMED_ROLLS_EACH = 25


def check_usual_length(setup: Setup, rolls_each: float = ASSUMED_ROLLS_EACH) -> float:
    """The `check` of a game that has none of its own."""
    rolls = rolls_each * len(setup.players)
    slowest = max(player.roll_seconds()[1] for player in setup.players)
    check_length(rolls=rolls, seconds=rolls_each * slowest)
    return rolls


def _nothing(_: Any) -> tuple[()]:
    return ()


@dataclass(frozen=True, kw_only=True)
class Game:
    """docs/game-reference.md and docs/other-names.md describe each field."""

    name: str
    description: str
    rules: type[Model]
    metrics: Sequence[Metric] | Callable[[Setup], Sequence[Metric]]
    play: Callable[[Replication], Mapping[str, Any]]

    options: type[Model] | None = None
    noun: str = "game"
    default_players: int = 4
    fewest_players: int = 2
    speed_can_pay: bool = True
    seats_matter: Callable[[Setup], bool] = lambda _: False
    miscounts: bool = False
    check: Callable[[Setup], float] = check_usual_length
    ghosts: Callable[[Setup], Sequence[str]] = _nothing
    remarks: Callable[[Setup], Sequence[str]] = _nothing
    rates: Callable[[Setup], Sequence[Rate]] = _nothing
    charts: Callable[[Setup], Sequence[Chart]] = _nothing
    luck: Callable[[Setup], Sequence[Luck]] = _nothing
    stakes: Callable[[Setup], Stakes] = lambda _: Stakes()
    schedule: Schedule | None = None
    kernel: Callable[[Setup, int, int, int], Columns] | None = None
    # Like `kernel`, and it also returns the log.
    logging_kernel: Callable[[Setup, int, int, int], tuple[Columns, LogRecords]] | None = None
    kernel_knows_traits: bool = False
    # What players do besides rolling: by name, how long it takes unless `timing` says otherwise.
    activities: Mapping[str, Phase] = field(default_factory=dict)
    exact: Callable[[Setup, bool], Exact] | None = None
    scene: Path | None = None
    main_rules: Sequence[str] = ()
    wording: Wording = field(default_factory=Wording)

    code: Fingerprint = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        parts = self.play, self.kernel, self.logging_kernel, self.rules, self.options
        object.__setattr__(self, "code", Fingerprint(*parts))

    @property
    def fingerprint(self) -> str:
        return self.code.text

    def why_no_kernel(self, setup: Setup) -> str:
        """Empty if the kernel can play this setup."""
        if not self.kernel:
            return f"{self.name} has no compiled engine"
        if setup.traits and not self.kernel_knows_traits:
            return (
                f"the compiled engine of {self.name} knows nothing of {' or '.join(setup.traits)}"
            )
        functions = (
            dict.fromkeys(player.function for player in setup.players) if setup.traits else {}
        )
        obstacles = (machine_code(function).obstacle for function in functions if function)
        return next(filter(None, obstacles), "")

    def play_in_simpy(self, replication: Replication) -> dict[str, Any]:
        """`play`, with the metrics that every game has."""
        row, setup = dict(self.play(replication)), replication.setup
        if added := self._added_metrics(setup):
            seats = len(self.seats_for(setup))
            if FUMBLES in added:
                row.setdefault(FUMBLES.name, [replication.fumbles[seat] for seat in range(seats)])
            if SPEED in added:
                row[SPEED.name] = speeds_in(setup, [replication.key], seats)[0]
        return row

    def play_compiled(self, setup: Setup, seed: int, numbers: range) -> Columns:
        """`kernel`, with the metrics that every game has."""
        if not self.kernel or self.why_no_kernel(setup):
            raise DicenightError(f"Use the SimPy engine: {self.why_no_kernel(setup)}.")
        return self._with_speeds(
            self.kernel(setup, seed, numbers.start, len(numbers)), setup, seed, numbers
        )

    def play_and_log(self, setup: Setup, seed: int, numbers: range) -> tuple[Columns, LogRecords]:
        assert self.logging_kernel
        columns, records = self.logging_kernel(setup, seed, numbers.start, len(numbers))
        return self._with_speeds(columns, setup, seed, numbers), records

    def _with_speeds(self, columns: Columns, setup: Setup, seed: int, numbers: range) -> Columns:
        columns = dict(columns)
        if SPEED in self._added_metrics(setup):
            columns[SPEED.name] = speeds_in(
                setup, keys_of(seed, numbers), len(self.seats_for(setup))
            )
        return columns

    def metrics_for(self, setup: Setup) -> tuple[Metric, ...]:
        return (*self._own_metrics(setup), *self._added_metrics(setup))

    def charts_for(self, setup: Setup) -> tuple[Chart, ...]:
        return (*self.charts(setup), *speed_charts(setup, self.metrics_for(setup)))

    def _own_metrics(self, setup: Setup) -> Sequence[Metric]:
        return self.metrics(setup) if callable(self.metrics) else self.metrics

    def _added_metrics(self, setup: Setup) -> list[Metric]:
        if not setup.traits:
            return []
        own = {metric.name for metric in self._own_metrics(setup)}
        return [metric for metric in trait_metrics(setup) if metric.name not in own]

    def luck_for(self, setup: Setup) -> tuple[Luck, ...]:
        return tuple(self.luck(setup)) if setup.remove_luck else ()

    def columns_for(self, setup: Setup) -> tuple[Metric, ...]:
        """All that the engines record: the metrics, then the luck terms."""
        metrics = {metric.name: metric for metric in self.metrics_for(setup)}
        terms = (
            replace(metrics[term.metrics[0]], name=term.name, kind="amount", raw=True)
            for term in self.luck_for(setup)
        )
        return (*metrics.values(), *terms)

    def seats_for(self, setup: Setup) -> tuple[str, ...]:
        """Everybody who has a row in the results: the players, then the ghosts."""
        return (*setup.names, *self.ghosts(setup))
