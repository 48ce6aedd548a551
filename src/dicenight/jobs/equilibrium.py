"""Find what the room settles at when everybody may choose her strategy."""

from collections.abc import Callable, Mapping, Sequence
from itertools import permutations
from typing import TYPE_CHECKING, Annotated, Any, Self, TypedDict

import numpy as np
from pydantic import Field, model_validator

from dicenight.basics.errors import RefusalError
from dicenight.basics.values import REPLACED_WHOLE, Model, Name, one_of
from dicenight.jobs.common.experiment import (
    SEARCH_START,
    Experiment,
    Outcome,
    Topic,
    choose_subjects,
    paired,
    topic_of,
)
from dicenight.jobs.common.job import Job, Tidy
from dicenight.jobs.common.point import Observed, SeriesReader
from dicenight.jobs.common.summary import Difference, Labels, Point, Summary
from dicenight.scenario.conditions import EVERYBODY, Keyword
from dicenight.scenario.configuration import Configuration
from dicenight.scenario.document import dumped, plain
from dicenight.scenario.overrides import Override
from dicenight.scenario.questions import Precision
from dicenight.scenario.scenario import Scenario
from dicenight.scenario.variation import vary, vary_all
from dicenight.stats.differences import Watched
from dicenight.stats.estimates import Estimate, jackknife
from dicenight.stats.mixes import Counts, Payoffs, rooms_to_play, settle
from dicenight.stats.series import Series, Values
from dicenight.stats.tallies import Moments, Tallies

if TYPE_CHECKING:
    from dicenight.jobs.common.runner import Runner

# What a scenario says under `equilibrium`, and what the job answers.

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
            raise RefusalError(
                "strategies", "each must give the same keys, such as options.hold_at"
            )
        return self

    @property
    def keys_by_strategy(self) -> dict[str, dict[str, Any]]:
        if isinstance(self.strategies, dict):
            return self.strategies
        return {name: {"strategy": name} for name in self.strategies}


class Payoff(Difference):
    room: str
    deviant: str


class Cost(Difference):
    """A room where all play one strategy less the scenario as written, for the average player."""

    room: str


class Room(Point):
    values: dict[str, Any]


class Mix(TypedDict):
    """Where no strategy is stable. `costs` are by metric, as a `Cost` is."""

    shares: dict[str, Estimate]
    costs: dict[str, Estimate]
    rooms: int
    replications: int


class EquilibriumSummary(Summary):
    player: str
    metric: str
    payoffs: list[Payoff]
    stable: list[str]
    # Neither clearly stable, nor clearly not.
    undecided: list[str]
    shares: dict[str, float]
    rooms: dict[str, Room]
    costs: list[Cost]
    mix: Mix | None


# Rooms in which the others play different strategies, and the mix that follows from them.

_BATCHES = 8
# All rooms together get this many times the replications of the payoff table.
_EFFORT = 3
_MOST_IN_A_BATCH = 20_000
# In a larger room, payoffs are taken to be linear in the shares.
_LARGEST_MIXED_ROOM = 100

# From the strategy of each player, or of everybody, by name.
Seating = Callable[[Mapping[str, str]], Configuration]


class MixedRooms:
    def __init__(
        self, scenario: Scenario, topic: Topic, strategies: Sequence[str], seating: Seating
    ) -> None:
        self._scenario, self._topic = scenario, topic
        self._strategies, self._seating = strategies, seating
        self._others = [name for name in scenario.base.setup.names if name != topic.subject]
        self._costs = [each for each in topic.metrics if each.headline or each == topic.metric]
        self._rng = np.random.default_rng(scenario.base.seed)

    def find(self, runner: "Runner", table_count: int) -> Mix:
        size, confidence = len(self._strategies), self._scenario.questions.confidence
        mixing = len(self._others) if len(self._others) <= _LARGEST_MIXED_ROOM else 1
        rooms = rooms_to_play(mixing, size, self._rng)
        wanted = table_count * min(1, _EFFORT * size / len(rooms))
        count = _BATCHES * min(max(2, round(wanted / _BATCHES)), _MOST_IN_A_BATCH)
        runner.expect(len(rooms) * (size + 1) * count)
        played = [self._play(runner, number, room, count) for number, room in enumerate(rooms)]
        batches = np.stack(played, axis=1)
        shares = settle(Payoffs.fitted(rooms, batches.mean(axis=0)[..., 0]))

        def figures(means: Values) -> Values:
            own = settle(Payoffs.fitted(rooms, means[..., 0]), shares)
            return np.append(own, own @ Payoffs.fitted(rooms, means[..., 1:]).at(own))

        found = jackknife(figures, batches, confidence)
        return {
            "shares": dict(zip(self._strategies, found, strict=False)),
            "costs": {each.name: own for each, own in zip(self._costs, found[size:], strict=True)},
            "rooms": len(rooms),
            "replications": count,
        }

    def _play(self, runner: "Runner", number: int, room: Counts, count: int) -> Values:
        """By [batch, her strategy, her payoff and then each cost]."""
        picks = self._rng.permutation(np.repeat(self._strategies, room)).tolist()
        others = dict(zip(self._others if picks[1:] else [EVERYBODY], picks, strict=True))
        player = self._topic.subject
        configurations = [self._seating(others | {player: own}) for own in self._strategies]
        observer = SeriesReader(
            [*configurations, self._scenario.base], self._costs, [player, EVERYBODY]
        )
        first = SEARCH_START + number * count
        what = f"a mixed room for {self._topic.metric.name}"
        return runner.remembered(what, observer, range(first, first + count), self._batch_means)

    def _batch_means(self, observed: Observed) -> Values:
        own = observed[self._topic.metric.name][:-1, 0]
        payoffs = (own - own.mean(0)) * self._topic.sign
        costs = [observed[each.name][:-1, -1] - observed[each.name][-1, -1] for each in self._costs]
        means = [
            [Moments.of(Series(batch)).mean for batch in np.split(series.channels, _BATCHES, -1)]
            for series in (payoffs, *costs)
        ]
        return np.moveaxis(np.array(means), 0, -1)


# Find what the room settles at when everybody may choose her strategy.

# Fewer replications can all come out alike by chance, although the strategies differ.
_FEWEST_TO_SHOW_NO_DIFFERENCE = 30


class Equilibrium(Job[EquilibriumBlock, EquilibriumSummary]):
    """It plays a room for each strategy, then each deviation, and last the scenario as written."""

    block_model = EquilibriumBlock

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        self._strategies = list(self.block.strategies)
        self._deviations = list(permutations(self._strategies, 2))
        as_written, base = vary(self.scenario), self.scenario.base
        party = self.block.player or choose_subjects(base, [as_written])[0]
        topic_of(self.scenario, self.name, [as_written], [party])
        if (seat := base.members[party][0]) >= len(base.setup.names):
            raise self.refusal(
                ["player"], f"{party} is a ghost, and has no strategy; name a player"
            )
        player = base.setup.names[seat]
        rooms = [(name, self._changes({EVERYBODY: name})) for name in self._strategies]
        self.variations = vary_all(self.scenario, rooms, self.name)
        deviations = [
            (f"{deviant} among {room}", self._changes({EVERYBODY: room, player: deviant}))
            for room, deviant in self._deviations
        ]
        self.variations += [*vary_all(self.scenario, deviations, self.name), as_written]
        self._topic = topic_of(
            self.scenario, self.name, self.variations, [player], self.block.metric
        )
        if self._topic.metric.per != "player":
            raise self.refusal(
                ["metric"], "is one of the whole room; name one that each player has"
            )

    def _changes(self, strategies: Mapping[str, str]) -> list[Override]:
        return [
            Override(f"players.{who}.{key}", value, self.scenario.place_of(self.name, "strategies"))
            for who, name in strategies.items()
            for key, value in self.block.keys_by_strategy[name].items()
        ]

    def _seating(self, strategies: Mapping[str, str]) -> Configuration:
        return vary(self.scenario, self._changes(strategies)).configuration

    def answer(self, runner: "Runner") -> EquilibriumSummary:
        names, topic = self._strategies, self._topic
        pairs = [*((name, name) for name in names), *self._deviations, (None, None)]
        labels: list[Labels] = [{"room": room, "deviant": deviant} for room, deviant in pairs]
        experiment = Experiment(self, topic, self.variations, labels)

        def watched(outcome: Outcome, precision: Precision) -> Watched:
            return self._payoffs(experiment, outcome, precision.metric)

        outcome = experiment.play(
            runner, self._tally, who=[topic.subject, EVERYBODY], watched=watched
        )
        payoffs = self._payoffs(experiment, outcome, topic.metric.name)
        count = outcome.header["replications"]
        verdicts = {name: self._is_stable(name, payoffs, count) for name in names}
        stable = [name for name in names if verdicts[name]]
        mixed = MixedRooms(self.scenario, topic, names, self._seating)
        mix = None if stable else mixed.find(runner, count)
        shares = [own["mean"] or 0 for own in mix["shares"].values()] if mix else []
        costs = zip(names, experiment.differences(outcome, "costs", [EVERYBODY]), strict=True)
        return {
            **outcome.header,
            "player": topic.subject,
            "metric": topic.metric.name,
            "payoffs": payoffs,
            "stable": stable,
            "undecided": [name for name in names if verdicts[name] is None],
            "shares": dict(zip(names, shares or self._reached(stable, payoffs), strict=True)),
            "rooms": {
                name: {"values": variation.values, **point}
                for name, variation, point in zip(
                    names, self.variations, outcome.points, strict=False
                )
            },
            "costs": [Cost(room=name, **row) for name, rows in costs for row in rows],
            "mix": mix,
        }

    def _tally(self, observed: Observed) -> Tallies:
        own = {metric: series[:, :1] for metric, series in observed.items()}
        average = {metric: series[:, -1:] for metric, series in observed.items()}
        size = len(self._strategies)
        rooms = [self._strategies.index(room) for room, _ in self._deviations]
        deviations = paired("payoffs", own, range(size, size * size), rooms)
        return deviations | paired("costs", average, range(size), [size * size])

    def _payoffs(self, experiment: Experiment, outcome: Outcome, metric: str) -> list[Payoff]:
        judged = zip(self._deviations, experiment.differences(outcome, "payoffs"), strict=True)
        return [
            {"room": room, "deviant": deviant, **row}
            for (room, deviant), rows in judged
            for row in rows
            if row["metric"] == metric
        ]

    def _is_stable(self, room: str, payoffs: Sequence[Payoff], count: int) -> bool | None:
        """None where the intervals cannot tell."""
        beyond = []
        for row in (row for row in payoffs if row["room"] == room):
            if row["simultaneous_low"] is None or row["simultaneous_high"] is None:
                return None
            ends = self._topic.sign * np.array([row["simultaneous_low"], row["simultaneous_high"]])
            if row["verdict"] == "same" and count < _FEWEST_TO_SHOW_NO_DIFFERENCE:
                ends = np.array([-np.inf, np.inf])
            beyond.append(ends > row["smallest_effect"])
        return False if np.all(beyond, axis=1).any() else None if np.any(beyond) else True

    def _reached(self, stable: Sequence[str], payoffs: Sequence[Payoff]) -> list[float]:
        """All play the stable strategy that does best where players drift to from equal shares."""
        names = self._strategies
        gains = np.zeros((len(names), len(names)))
        for row in payoffs:
            gains[names.index(row["room"]), names.index(row["deviant"])] = row["mean"]
        table = Payoffs(np.eye(len(names), dtype=int), self._topic.sign * gains)
        drifted = settle(table) if stable[1:] else np.zeros(len(names))
        reached = max(stable, key=lambda name: drifted[names.index(name)])
        return [float(name == reached) for name in names]

    @staticmethod
    def points(summary: EquilibriumSummary) -> list[tuple[Labels, Point]]:
        return [({"room": name}, point) for name, point in summary["rooms"].items()]

    @staticmethod
    def tables(summary: EquilibriumSummary) -> Mapping[str, Tidy]:
        return {"payoffs": summary["payoffs"], "costs": summary["costs"]}

    def found(self, summary: EquilibriumSummary) -> Mapping[str, Mapping[str, Any]]:
        commonest_first = sorted(summary["shares"], key=lambda name: -summary["shares"][name])
        played = dict(zip(self._strategies, self.variations, strict=False))
        rooms = {
            name: {change.path: change.value for change in played[name].changes}
            for name in commonest_first
        }
        return rooms | {"as written": {}}

    def as_written(self) -> Mapping[str, Any]:
        given = self.block.strategies
        strategies = plain(given) if isinstance(given, dict) else list(given)
        return dumped(self.block.model_copy(update={"strategies": ()})) | {"strategies": strategies}


JOB = Equilibrium
