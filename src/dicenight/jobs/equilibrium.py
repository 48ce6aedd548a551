"""Find what the room settles at when everybody may choose her strategy."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import permutations
from statistics import mode
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self, TypedDict

import numpy as np
from pydantic import Field, model_validator

from dicenight.basics.errors import RefusalError
from dicenight.basics.values import REPLACED_WHOLE, Model, Name, one_of
from dicenight.jobs.common.experiment import (
    SEARCH_START,
    Experiment,
    ExperimentResult,
    Family,
    Topic,
    alike_seats,
    choose_subjects,
    family_of,
    topic_of,
)
from dicenight.jobs.common.job import Job, Tidy
from dicenight.jobs.common.point import Observed, SeriesReader
from dicenight.jobs.common.summary import Difference, Labels, Point, Summary
from dicenight.scenario.conditions import EVERYBODY, Keyword
from dicenight.scenario.configuration import Configuration
from dicenight.scenario.document import dumped, plain
from dicenight.scenario.overrides import Override
from dicenight.scenario.scenario import Scenario
from dicenight.scenario.variation import vary, vary_all
from dicenight.stats.estimates import Estimate, as_rows, t_interval
from dicenight.stats.luck import without_luck
from dicenight.stats.mixes import BATCHES, Opponents, RoomSample, drift, settle
from dicenight.stats.series import Values
from dicenight.stats.tallies import FEWEST_TO_REMOVE_LUCK

if TYPE_CHECKING:
    from dicenight.jobs.common.runner import Runner

MOST_STRATEGIES = 8

if TYPE_CHECKING:
    Strategies = tuple[str, ...] | dict[str, dict[str, Any]]
else:
    _SEVERAL = Field(min_length=2, max_length=MOST_STRATEGIES)
    Strategies = one_of(
        lambda value: "keys" if isinstance(value, dict) else "names",
        names=Annotated[tuple[Keyword, ...], _SEVERAL],
        keys=Annotated[dict[Name, dict[str, Any]], _SEVERAL],
    )


class EquilibriumBlock(Model):
    player: Name | None = Field(None, description="The one who deviates.")
    metric: Keyword | None = Field(None, description="What every player plays for.")
    strategies: Annotated[Strategies, REPLACED_WHOLE] = Field(
        ("steady", "rush", "stall_and_hurry"),
        description="Names of strategies; or for each name, the keys that it gives a player.",
    )

    @model_validator(mode="after")
    def _check_strategies(self) -> Self:
        names = list(self.strategies)
        if len(set(names)) < len(names):
            raise RefusalError("strategies", f"{max(names, key=names.count)} is listed twice")
        if len({frozenset(keys) for keys in self.keys_by_strategy.values()}) > 1:
            cause = "each must give the same keys, such as options.hold_at"
            raise RefusalError("strategies", cause)
        return self

    @property
    def keys_by_strategy(self) -> dict[str, dict[str, Any]]:
        if isinstance(self.strategies, dict):
            return self.strategies
        return {name: {"strategy": name} for name in self.strategies}


class Payoff(Difference):
    """What one player gains by playing `deviant` while all the others play `room`."""

    room: str
    deviant: str


class Cost(Difference):
    """A room where all play one strategy less the scenario as written, for the average player."""

    room: str


class PureRoom(Point):
    values: dict[str, Any]


class Mix(TypedDict):
    """`costs` are by metric, as a `Cost` is. `replications` is the mean count of a room."""

    shares: dict[str, Estimate]
    costs: dict[str, Estimate]
    rooms: int
    replications: int


class MixCheck(TypedDict):
    """A mix played on fresh replications. The intervals of `gains` are simultaneous."""

    shares: dict[str, float]
    # Each strategy's mean of the metric, less that of the mix.
    gains: dict[str, Estimate]
    smallest_effect: float
    replications: int
    passed: bool


class EquilibriumSummary(Summary):
    player: str
    metric: str
    payoffs: list[Payoff]
    stable: list[str]
    # Neither clearly stable, nor clearly not.
    undecided: list[str]
    # The stable strategy that the room ends at, if the data show it.
    reached: str | None
    # Empty if no equilibrium was found.
    shares: dict[str, float]
    rooms: dict[str, PureRoom]
    costs: list[Cost]
    mix: Mix | None
    check: MixCheck | None


# The replications of each step, as multiples of those of the payoff table.
_DRIFT_EFFORTS = (0.5, 0.5)
_SEARCH_EFFORTS = (0.25, 0.25, 0.25, 0.25, 0.5, 0.5, 1, 1)
_RETRY_EFFORTS = (0.5, 0.5, 1, 2)
_CHECK_EFFORT = 2
_LARGEST_EFFORT = 200_000
_ROOMS_A_STEP = 16
_VALUES_IN_MEMORY = 8_000_000
_RESAMPLES, _MOST_RESAMPLES = 60, 400
# A drift has ended at a strategy when it has this share.
_TAKEN_OVER = 0.95


class MixedRooms:
    """Plays rooms in which the others differ in strategy, with the player on each one in turn."""

    def __init__(self, job: "Equilibrium", runner: "Runner", count: int) -> None:
        self._job, self._runner, self._count = job, runner, min(count, _LARGEST_EFFORT)
        self._topic, self._names, self._base = job.topic, job.strategies, job.scenario.base
        self._confidence = job.scenario.questions.confidence
        topic, everybody = job.topic, self._base.setup.names
        self._seat = everybody.index(topic.subject)
        self._others = [seat for seat in range(len(everybody)) if seat != self._seat]
        pure_rooms = (each.configuration for each in job.variations[: len(self._names)])
        self._alike = all(tuple(range(len(everybody))) in alike_seats(own) for own in pure_rooms)
        self._costs = [each for each in topic.metrics if each.headline or each == topic.metric]
        self._rng = np.random.default_rng(self._base.seed)
        self._next = SEARCH_START
        self._equal = np.full(len(self._names), 1 / len(self._names))
        self._search = self._new_sample()
        spread = self._rng.dirichlet(self._equal * len(self._names), _ROOMS_A_STEP)
        self._play(self._search, np.vstack([np.eye(len(self._names)), spread]), 0.5)

    def drift_ends(self, resamples: int) -> Values:
        """Where players drift to from equal shares, by [resample, strategy]."""
        for effort in _DRIFT_EFFORTS:
            self._play(self._search, drift(self._search.payoffs(), self._equal)[:32:2], effort)
        ends: Values = drift(self._search.resampled(self._equal, resamples), self._equal)[-1]
        return ends

    def find_mix(self, smallest: float, unstable: Sequence[str]) -> tuple[Mix | None, MixCheck]:
        """A mix that fails its check is searched on from, twice."""
        shares = self._equal
        for efforts in (_SEARCH_EFFORTS, _RETRY_EFFORTS, _RETRY_EFFORTS):
            for effort in efforts:
                shares = self._settle(shares)
                self._play(self._search, self._softened(shares)[None], effort)
            shares = self._settle(shares)
            check = self._check(shares, smallest)
            check["passed"] &= not any(check["shares"][name] == 1 for name in unstable)
            if check["passed"]:
                return self._described(shares), check
        return None, check

    def _softened(self, shares: Values) -> Values:
        """The shares plus half a player who plays everything, so that no strategy is lost."""
        return np.average([shares, self._equal], axis=0, weights=[len(self._others), 0.5])

    def _settle(self, shares: Values) -> Values:
        payoffs = self._search.payoffs()
        # The dynamics may go round in circles, about the equilibrium.
        path = drift(payoffs, self._softened(shares))
        corners = (np.eye(len(shares)) + self._equal) / 2
        return settle(payoffs, path[len(path) // 2 :].mean(axis=0), shares, *corners)

    def _check(self, shares: Values, smallest: float) -> MixCheck:
        """A mix fails if a strategy clearly gains `smallest`, or one in use clearly loses it."""
        fresh = self._new_sample()
        self._play(fresh, shares[None], _CHECK_EFFORT, 2 * _ROOMS_A_STEP)
        gains = fresh.payoffs().gains(shares)
        error = fresh.resampled(shares, _MOST_RESAMPLES).gains(shares).std(axis=0)
        together = 1 - (1 - self._confidence) / len(shares)
        found = t_interval(gains, error, BATCHES, together)
        refuted = (found["low"] > smallest) | (found["high"] < -smallest) & (shares > 0)
        in_metric = as_rows(t_interval(self._topic.sign * gains, error, BATCHES, together))
        return {
            "shares": dict(zip(self._names, shares.tolist(), strict=True)),
            "gains": dict(zip(self._names, in_metric, strict=True)),
            "smallest_effect": smallest,
            "replications": fresh.replications.total(),
            "passed": not refuted.any(),
        }

    def _described(self, shares: Values) -> Mix:
        size, played = len(shares), self._search.replications
        found = np.append(shares, shares @ self._search.payoffs().at(shares)[:, 1:])
        resamples, bootstrap = [], self._search.resampled(shares, _RESAMPLES)
        for payoffs in (replace(bootstrap, values=own) for own in bootstrap.values):
            # From another start, so that the interval shows it if many mixes would do.
            start = shares * self._rng.uniform(0.5, 1.5, size)
            own = settle(payoffs, start / start.sum(), shares)
            resamples.append(np.append(own, own @ payoffs.at(own)[:, 1:]))
        error = np.sqrt(np.mean((resamples - found) ** 2, axis=0))
        columns = t_interval(found.round(10), error.round(10), BATCHES, self._confidence)
        for end in ("low", "high"):
            columns[end][:size] = columns[end][:size].clip(0, 1)
        rows = as_rows(columns)
        return {
            "shares": dict(zip(self._names, rows, strict=False)),
            "costs": {each.name: row for each, row in zip(self._costs, rows[size:], strict=True)},
            "rooms": len(played),
            "replications": played.total() // len(played),
        }

    def _new_sample(self) -> RoomSample:
        return RoomSample(len(self._others), len(self._names), self._alike, self._rng)

    def _play(
        self, sample: RoomSample, mixes: Values, effort: float, rooms: int = _ROOMS_A_STEP
    ) -> None:
        """Each room on replications of its own, as many as its likelihood earns."""
        self._runner.expect(round(effort * self._count * (len(self._names) + 1)))
        what = f"a mixed room for {self._topic.metric.name}"
        for room, share in sample.draw(mixes, rooms).items():
            reader = self._reader(room)
            each = max(1, round(share * effort * self._count / BATCHES))
            most = max(1, _VALUES_IN_MEMORY // reader.values_each // BATCHES)
            for done in range(0, each, most):
                numbers = range(self._next, self._next + BATCHES * min(most, each - done))
                self._next = numbers.stop
                means = self._runner.remembered(what, reader, numbers, self._batch_means)
                sample.add(room, means, len(numbers))

    def _reader(self, room: Opponents) -> SeriesReader:
        """Where players are alike, all who play as she does have her payoff, and are averaged."""
        names, players = self._names, self._base.setup.names
        picks, usual = dict(zip(self._others, room, strict=True)), mode(room)
        others = {EVERYBODY: names[usual]}
        others |= {players[seat]: names[own] for seat, own in picks.items() if own != usual}
        rooms = [self._job.seating(others | {self._topic.subject: name}) for name in names]
        parties = [
            (self._seat, *(seat for seat in picks if self._alike and picks[seat] == own))
            for own in range(len(names))
        ]
        return SeriesReader([*rooms, self._base], self._costs, [*parties, EVERYBODY])

    def _batch_means(self, observed: Observed) -> Values:
        """Means by [batch, her strategy, figure]. The figures are her payoff and each cost."""
        strategies = [*range(len(self._names))]
        own = observed[self._topic.metric.name][strategies, strategies]
        payoffs = (own - own.mean(0)) * self._topic.sign
        costs = [observed[each.name][:-1, -1] - observed[each.name][-1, -1] for each in self._costs]
        is_safe = self._count >= FEWEST_TO_REMOVE_LUCK
        values = np.array(
            [without_luck(own) if is_safe else own.values for own in (payoffs, *costs)]
        )
        return np.asarray(values.reshape(*values.shape[:2], BATCHES, -1).mean(axis=-1).T)


class TableTally(NamedTuple):
    payoffs: Family
    costs: Family


# Fewer replications can all come out alike by chance, although the strategies differ.
_FEWEST_TO_SHOW_NO_DIFFERENCE = 30


class Equilibrium(Job[EquilibriumBlock, EquilibriumSummary]):
    """The variations are a room for each strategy, each deviation, and the scenario as written."""

    block_model = EquilibriumBlock

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        self.strategies = list(self.block.strategies)
        self._deviations = list(permutations(self.strategies, 2))
        as_written, base = vary(self.scenario), self.scenario.base
        party = self.block.player or choose_subjects(base, [as_written])[0]
        topic_of(self.scenario, self.name, [as_written], [party])
        if (seat := base.members[party][0]) >= len(base.setup.names):
            cause = f"{party} is a ghost, and has no strategy; name a player"
            raise self.refusal(["player"], cause)
        player = base.setup.names[seat]
        rooms = [(name, self._changes({EVERYBODY: name})) for name in self.strategies]
        self.variations = vary_all(self.scenario, rooms, self.name)
        deviations = [
            (f"{deviant} among {room}", self._changes({EVERYBODY: room, player: deviant}))
            for room, deviant in self._deviations
        ]
        self.variations += [*vary_all(self.scenario, deviations, self.name), as_written]
        self.topic = self._topic_for(player)

    def _topic_for(self, player: str) -> Topic:
        """Players play to win, unless this block says otherwise; other blocks have no say."""
        topic = topic_of(self.scenario, self.name, self.variations, [player], self.block.metric)
        own = [each for each in topic.metrics if each.per == "player"]
        if own and not self.block.metric:
            return replace(topic, metric=max(own, key=lambda m: (m.name == "wins", m.headline)))
        if topic.metric.per != "player":
            cause = "is one of the whole room; name one that each player has"
            raise self.refusal(["metric"], cause)
        return topic

    def _changes(self, strategies: Mapping[str, str]) -> list[Override]:
        place, keys = self.scenario.place_of(self.name, "strategies"), self.block.keys_by_strategy
        return [
            Override(f"players.{who}.{key}", value, place)
            for who, name in strategies.items()
            for key, value in keys[name].items()
        ]

    def seating(self, strategies: Mapping[str, str]) -> Configuration:
        """The room with those strategies, by player or for everybody."""
        return vary(self.scenario, self._changes(strategies)).configuration

    def answer(self, runner: "Runner") -> EquilibriumSummary:
        names, topic = self.strategies, self.topic
        pairs = [*((name, name) for name in names), *self._deviations, (None, None)]
        labels: list[Labels] = [{"room": room, "deviant": deviant} for room, deviant in pairs]
        experiment = Experiment(self, topic, self.variations, labels)

        def payoffs_in(result: ExperimentResult[TableTally], metric: str) -> list[Payoff]:
            judged = experiment.judge_all({metric: result.tallies.payoffs[metric]})
            return [
                {"room": room, "deviant": deviant, **row}
                for (room, deviant), (row,) in zip(self._deviations, judged, strict=True)
            ]

        result = experiment.play(
            runner,
            self._tally,
            who=[topic.subject, EVERYBODY],
            watched=lambda result, precision: payoffs_in(result, precision.metric),
        )
        payoffs, count = payoffs_in(result, topic.metric.name), result.header["replications"]
        verdicts = {name: self._is_stable(name, payoffs, count) for name in names}
        costs = zip(names, experiment.judge_all(result.tallies.costs, [EVERYBODY]), strict=True)
        summary: EquilibriumSummary = {
            **result.header,
            "player": topic.subject,
            "metric": topic.metric.name,
            "payoffs": payoffs,
            "stable": [name for name in names if verdicts[name]],
            "undecided": [name for name in names if verdicts[name] is None],
            "reached": None,
            "shares": {},
            "rooms": {
                name: {"values": self.variations[at].values, **result.points[at]}
                for at, name in enumerate(names)
            },
            "costs": [Cost(room=name, **row) for name, rows in costs for row in rows],
            "mix": None,
            "check": None,
        }
        self._add_outcome(summary, runner)
        return summary

    def _tally(self, observed: Observed) -> TableTally:
        own = {metric: series[:, :1] for metric, series in observed.items()}
        average = {metric: series[:, -1:] for metric, series in observed.items()}
        size = len(self.strategies)
        rooms = [self.strategies.index(room) for room, _ in self._deviations]
        deviations = family_of(own, range(size, size * size), rooms)
        return TableTally(deviations, family_of(average, range(size), [size * size]))

    def _is_stable(self, room: str, payoffs: Sequence[Payoff], count: int) -> bool | None:
        """None where the intervals cannot tell."""
        beyond = []
        for row in (row for row in payoffs if row["room"] == room):
            if row["simultaneous_low"] is None or row["simultaneous_high"] is None:
                return None
            ends = self.topic.sign * np.array([row["simultaneous_low"], row["simultaneous_high"]])
            if row["se"] == 0 and count < _FEWEST_TO_SHOW_NO_DIFFERENCE:
                ends = np.array([-np.inf, np.inf])
            beyond.append(ends > row["smallest_effect"])
        return False if np.all(beyond, axis=1).any() else None if np.any(beyond) else True

    def _add_outcome(self, summary: EquilibriumSummary, runner: "Runner") -> None:
        """Adds where the room ends up. That takes mixed rooms, since pure ones cannot tell."""
        names, stable = self.strategies, summary["stable"]
        unstable = [name for name in names if name not in [*stable, *summary["undecided"]]]
        mixed = MixedRooms(self, runner, summary["replications"])
        if stable:
            # All resamples must agree, and there are too many for them to do so by luck.
            resamples = min(round(2 * len(stable) / (1 - summary["confidence"])), _MOST_RESAMPLES)
            ends = dict(zip(names, mixed.drift_ends(resamples).T, strict=True))
            leader = max(stable, key=lambda name: ends[name].mean())
            summary["shares"] = {name: float(name == leader) for name in names}
            summary["reached"] = leader if ends[leader].min() >= _TAKEN_OVER else None
            # Only if an unstable strategy clearly lives on does the room end at a mix.
            if np.min(sum(ends[name] for name in unstable)) <= 1 - _TAKEN_OVER:
                return
        smallest = min(row["smallest_effect"] for row in summary["payoffs"])
        summary["mix"], summary["check"] = mix, check = mixed.find_mix(smallest, unstable)
        if mix:
            summary["shares"] = check["shares"]

    @staticmethod
    def points(summary: EquilibriumSummary) -> list[tuple[Labels, Point]]:
        return [({"room": name}, point) for name, point in summary["rooms"].items()]

    @staticmethod
    def tables(summary: EquilibriumSummary) -> Mapping[str, Tidy]:
        return {"payoffs": summary["payoffs"], "costs": summary["costs"]}

    def found(self, summary: EquilibriumSummary) -> Mapping[str, Mapping[str, Any]]:
        rooms = {
            name: {change.path: change.value for change in self._changes({EVERYBODY: name})}
            for name in sorted(summary["rooms"], key=lambda name: -summary["shares"].get(name, 0))
        }
        return rooms | {"as written": {}}

    def as_written(self) -> Mapping[str, Any]:
        given = self.block.strategies
        strategies = plain(given) if isinstance(given, dict) else list(given)
        return dumped(self.block.model_copy(update={"strategies": ()})) | {"strategies": strategies}


JOB = Equilibrium
