"""Simulate a scenario, print the findings and write a report.

One configuration: what does each player with an unusual pace gain over the ordinary ones?
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, NotRequired, TypedDict

import numpy as np

from dicenight.basics.errors import RefusalError
from dicenight.basics.values import Model
from dicenight.jobs.common.experiment import Experiment
from dicenight.jobs.common.job import Job, Tidy
from dicenight.jobs.common.point import Observed
from dicenight.jobs.common.subjects import (
    alike_seats,
    choose_subjects,
    ordinary_seats,
    topic_of,
    unusual_seats,
)
from dicenight.jobs.common.summary import ByMetric, Difference, Labels, Point, Summary
from dicenight.scenario.configuration import Configuration
from dicenight.scenario.scenario import Scenario
from dicenight.scenario.variation import vary
from dicenight.stats.tallies import Pairs, Tallies

if TYPE_CHECKING:
    from dicenight.jobs.common.runner import Runner


class Party(TypedDict):
    """Players who are alike. `names` are the first few of the players and groups that make it up.

    With a single name, its figures are those of that name, and are not repeated here.
    """

    names: list[str]
    players: list[str]
    means: ByMetric
    rates: ByMetric
    gains: list[Difference]


class RunSummary(Summary, Point):
    members: dict[str, list[str]]
    pace_labels: dict[str, str]
    ordinary: list[str]
    gains: list[Difference]
    # By the name of a metric, rate or chart: one number, or one for each player or x.
    exact: dict[str, float | list[float]]
    alike: NotRequired[list[Party]]
    seats_matter: NotRequired[bool]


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
        alike = alike_seats(base)
        # Players who are alike but no group are tallied as one, under a name that nobody can have.
        unnamed = {f"\n{seats[0]}": seats for seats, names in alike.items() if len(names) > 1}
        grouped = replace(base, groups={**base.groups, **unnamed})
        ordinary, unusual = ordinary_seats(base), self._unusual_members(grouped)
        variation = replace(self.variations[0], configuration=grouped)
        experiment = Experiment(self, self._topic, [variation], [{}])
        outcome = experiment.play(runner, self._tally_gains, who=[*unusual, tuple(ordinary)])
        judged = experiment.differences(outcome, "gains", self._topic.subjects[:1])
        point, gains = outcome.points[0], dict(zip(unusual, judged, strict=False))
        parties: list[Party] = [
            {
                "names": names,
                "players": [base.seats[seat] for seat in seats],
                "means": point["groups"].pop(key := f"\n{seats[0]}", {}),
                "rates": point["rates"]["groups"].pop(key, {}),
                "gains": [{**row, "player": base.seats[seats[0]]} for row in gains.pop(key, ())],
            }
            for seats, names in alike.items()
        ]
        return {
            **outcome.header,
            **point,
            "members": {
                group: [base.seats[seat] for seat in seats] for group, seats in base.groups.items()
            },
            "pace_labels": dict(zip(base.setup.names, base.pace_labels, strict=True)),
            "ordinary": [base.seats[seat] for seat in ordinary],
            "gains": [{**row, "player": name} for name, rows in gains.items() for row in rows],
            "alike": parties,
            "seats_matter": base.game.seats_matter(base.setup),
            "exact": self._exact_means(),
        }

    @staticmethod
    def points(summary: RunSummary) -> list[tuple[Labels, Point]]:
        return [({}, summary)]

    @staticmethod
    def tables(summary: RunSummary) -> Mapping[str, Tidy]:
        return {"gains": summary["gains"]}

    @staticmethod
    def _unusual_members(base: Configuration) -> list[str]:
        seats = unusual_seats(base) if base.game.speed_can_pay else set()
        return [
            name
            for name, own in base.members.items()
            if len(own) < len(base.setup.players) and seats.issuperset(own)
        ]

    @staticmethod
    def _tally_gains(observed: Observed) -> Tallies:
        """The ordinary players are observed last."""
        return Tallies(
            pairs={
                ("gains", metric): Pairs.of(series[0, :-1, None], series[0, -1:, None])
                for metric, series in observed.items()
                if series.shape[1] > 1
            }
        )

    def _exact_means(self) -> dict[str, float | list[float]]:
        base = self.scenario.base
        with suppress(RefusalError):
            if solve := base.game.exact:
                means = solve(base.setup, True).means
                return {name: np.asarray(mean).tolist() for name, mean in means.items()}
        return {}


JOB = Run
