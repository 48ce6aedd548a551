"""Simulate a scenario, print the findings and write a report.

One configuration: what does each player with an unusual pace gain over the ordinary ones?
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypedDict

import numpy as np

from dicenight.basics.errors import RefusalError
from dicenight.basics.values import Model
from dicenight.jobs.common.experiment import (
    Experiment,
    Family,
    alike_seats,
    choose_subjects,
    ordinary_seats,
    topic_of,
    unusual_seats,
)
from dicenight.jobs.common.job import Job, Tidy
from dicenight.jobs.common.point import Observed, Seats, Who
from dicenight.jobs.common.summary import ByMetric, Difference, Labels, Point, Summary, mean_in
from dicenight.scenario.conditions import EVERYBODY
from dicenight.scenario.scenario import Scenario
from dicenight.scenario.variation import vary
from dicenight.stats.tallies import Pairs

if TYPE_CHECKING:
    from dicenight.jobs.common.runner import Runner


class AlikePlayers(TypedDict):
    """Players whom nothing tells apart. `names` are the first few players and groups among them.

    With a single name, the figures are those of that name, and are not repeated here.
    """

    names: list[str]
    players: list[str]
    means: ByMetric
    rates: ByMetric
    gains: list[Difference]


class PrizeMetric(TypedDict):
    """`metric` is the chance of winning the prize."""

    name: str
    metric: str


class RunSummary(Summary, Point):
    members: dict[str, list[str]]
    pace_labels: dict[str, str]
    ordinary: list[str]
    gains: list[Difference]
    # Exact means by metric, rate or chart: one number, or one for each player or x.
    exact: dict[str, float | list[float]]
    alike: list[AlikePlayers]
    seats_matter: bool
    prizes: list[PrizeMetric]
    # By metric: the least gap between two players that matters.
    smallest_effects: dict[str, float]


class Run(Job[Model, RunSummary]):
    block_model = None
    removes_luck = False

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        self.variations = [vary(self.scenario)]
        subjects = choose_subjects(self.scenario.base, self.variations)
        self._topic = topic_of(self.scenario, self.name, self.variations, subjects)

    def answer(self, runner: "Runner") -> RunSummary:
        base = self.scenario.base
        alike, ordinary = alike_seats(base), ordinary_seats(base)
        unnamed = [seats for seats, names in alike.items() if len(names) > 1]
        unusual = self._unusual([*base.members.items(), *((seats, seats) for seats in unnamed)])
        experiment = Experiment(self, self._topic, self.variations, [{}], unnamed)
        result = experiment.play(runner, _tally_gains, who=[*unusual, tuple(ordinary)])
        gains = dict(
            zip(unusual, experiment.judge_all(result.tallies, [self._topic.subject]), strict=False)
        )

        def names_of(seats: Sequence[int]) -> list[str]:
            return [base.seats[seat] for seat in seats]

        def gains_of(who: Who, name: str) -> list[Difference]:
            return [{**row, "player": name} for row in gains.get(who, ())]

        return {
            **result.header,
            **result.points[0],
            "members": {group: names_of(seats) for group, seats in base.groups.items()},
            "pace_labels": dict(zip(base.setup.names, base.pace_labels, strict=True)),
            "ordinary": names_of(ordinary),
            "gains": [row for name in base.members for row in gains_of(name, name)],
            "alike": [
                {
                    "names": names,
                    "players": names_of(seats),
                    "means": result.parties[0][seats].means if seats in unnamed else {},
                    "rates": result.parties[0][seats].rates if seats in unnamed else {},
                    "gains": gains_of(seats, base.seats[seats[0]]),
                }
                for seats, names in alike.items()
            ],
            "seats_matter": base.game.seats_matter(base.setup),
            "prizes": [
                {"name": prize.name, "metric": prize.metric}
                for prize in base.game.stakes(base.setup).prizes
            ],
            "smallest_effects": {
                metric.name: self._topic.smallest_effect(metric).size(
                    mean_in(result.points[0], EVERYBODY, metric.name)
                )
                for metric in self._topic.metrics
            },
            "exact": self._exact_means(),
        }

    @staticmethod
    def points(summary: RunSummary) -> list[tuple[Labels, Point]]:
        return [({}, summary)]

    @staticmethod
    def tables(summary: RunSummary) -> Mapping[str, Tidy]:
        return {"gains": summary["gains"]}

    def _unusual(self, candidates: Sequence[tuple[Who, Seats]]) -> list[Who]:
        """The candidates whose seats are all unusual, and are not the whole room."""
        base = self.scenario.base
        unusual = unusual_seats(base) if base.game.speed_can_pay else set()
        return [
            who
            for who, seats in candidates
            if len(seats) < len(base.setup.players) and unusual.issuperset(seats)
        ]

    def _exact_means(self) -> dict[str, float | list[float]]:
        base = self.scenario.base
        with suppress(RefusalError):
            if solve := base.game.exact:
                means = solve(base.setup, True).means
                return {name: np.asarray(mean).tolist() for name, mean in means.items()}
        return {}


def _tally_gains(observed: Observed) -> Family:
    """Each who was observed, less the ordinary players, who are observed last."""
    return {
        metric: Pairs.of(series[0, :-1, None], series[0, -1:, None])
        for metric, series in observed.items()
        if series.shape[1] > 1
    }


JOB = Run
