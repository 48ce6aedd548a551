"""Some variations played on the same replications: the points and differences of a job."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from dicenight.jobs.common.header import header
from dicenight.jobs.common.job import AnyJob
from dicenight.jobs.common.point import Observed, PointTally, SeriesReader, Who
from dicenight.jobs.common.subjects import Topic
from dicenight.jobs.common.summary import (
    Difference,
    Labels,
    Point,
    PrecisionOutcome,
    Summary,
    estimate_in,
)
from dicenight.model.metrics import Columns, Metric
from dicenight.scenario.document import dumped
from dicenight.scenario.questions import MOST_REPLICATIONS, Precision
from dicenight.scenario.variation import Variation
from dicenight.stats.differences import Watched, best_set, judge_family, leads, run_to_precision
from dicenight.stats.tallies import Moments, Pairs, Tallies

if TYPE_CHECKING:
    from dicenight.jobs.common.runner import Runner

# A search plays replications from here on, so that no reported figure rests on one that it saw.
SEARCH_START = MOST_REPLICATIONS


@dataclass(frozen=True)
class Outcome:
    """`tallies` holds those that the job asked for."""

    header: Summary
    points: list[Point]
    tallies: Tallies


def paired(
    family: Hashable, observed: Observed, first: Sequence[int], second: Sequence[int]
) -> Tallies:
    """A family of differences: each configuration in `first`, less its partner in `second`."""
    pairs = {
        (family, metric): Pairs.of(series[list(first)], series[list(second)])
        for metric, series in observed.items()
        if first
    }
    return Tallies(pairs=cast(dict[Hashable, Pairs], pairs))


class Experiment:
    """`labels` tell the variations apart in the stored tables."""

    def __init__(
        self,
        job: AnyJob,
        topic: Topic,
        variations: Sequence[Variation],
        labels: Sequence[Labels],
    ) -> None:
        self.topic = topic
        self.configurations = [variation.configuration for variation in variations]
        self._job, self._labels, self._variations = job, labels, variations
        self._questions = job.scenario.questions

    def play(
        self,
        runner: "Runner",
        tally: Callable[[Observed], Tallies] = lambda observed: Tallies(),
        *,
        who: Sequence[Who] = (),
        watched: Callable[[Outcome, Precision], Watched] | None = None,
    ) -> Outcome:
        """As many replications as the scenario asks for, or until `watched` is precise enough.

        `tally` gets each block of the topic's metrics, for `who` or else for the topic's subjects.
        """
        observer = SeriesReader(self.configurations, self.topic.metrics, who or self.topic.subjects)
        if not (precision := self._questions.precision):
            return self._outcome(runner, observer, tally, self._questions.replications)
        outcomes: list[Outcome] = []

        def look(count: int) -> Watched:
            outcomes[:] = [self._outcome(runner, observer, tally, count)]
            return (watched or self._every_point)(outcomes[0], precision)

        reached = run_to_precision(precision.half_width, precision.budget, look)
        told = cast(PrecisionOutcome, dumped(precision) | {"reached": reached})
        outcomes[0].header["precision"] = told
        return outcomes[0]

    def differences(
        self, outcome: Outcome, family: Hashable, players: Sequence[str] = ()
    ) -> list[list[Difference]]:
        """For each member of a family that `paired` tallied: by subject, then by metric."""
        judged = {
            metric: self.judge(pairs, metric)
            for metric in self.topic.metrics
            if (pairs := outcome.tallies.pairs.get((family, metric.name)))
        }
        own = [metric for metric in judged if metric.per == "player"]
        cells: list[tuple[str | None, int, Metric]] = [
            (player, at, metric)
            for at, player in enumerate(players or self.topic.subjects)
            for metric in own
        ]
        cells += [(None, 0, metric) for metric in judged if metric not in own]
        return [
            [{**judged[metric][member][at], "player": player} for player, at, metric in cells]
            for member in range(len(next(iter(judged.values()), ())))
        ]

    def judge(self, family: Pairs, metric: Metric) -> list[list[Difference]]:
        """By [member, who], as the pairs are. The player is the topic's main one."""
        margin, confidence = self.topic.smallest_effect(metric), self._questions.confidence
        player = self.topic.subject if metric.per == "player" else None
        return [
            [{"player": player, "metric": metric.name, **row} for row in rows]
            for rows in judge_family(family, margin, confidence, true_zero=metric.true_zero)
        ]

    def ranked(self, outcome: Outcome, contenders: Iterable[int]) -> list[int]:
        """Those variations by the topic's metric, the best first."""

        def merit(at: int) -> float:
            estimate = estimate_in(outcome.points[at], self.topic.subject, self.topic.metric.name)
            return self.topic.sign * ((estimate and estimate["mean"]) or 0)

        return sorted(contenders, key=merit, reverse=True)

    def best(self, runner: "Runner", outcome: Outcome, leaders: int | None = None) -> list[int]:
        """The variations that no other, or none of so many `leaders`, clearly beats."""
        topic = self.topic
        observer = SeriesReader(self.configurations, [topic.metric], [topic.subject])
        rivals = self.ranked(outcome, range(len(self.configurations)))[:leaders]

        def tally(observed: Observed) -> Moments:
            return leads(observed[topic.metric.name][:, 0] * topic.sign, rivals)

        return best_set(
            self.tally_again(runner, outcome, observer, tally), self._questions.confidence
        )

    def tally_again(
        self,
        runner: "Runner",
        outcome: Outcome,
        observer: SeriesReader,
        tally: Callable[[Observed], Moments],
    ) -> Moments:
        """A further pass over the outcome's replications, which reads only what it needs."""

        def work(count: int, columns_by_configuration: Iterable[Columns]) -> Tallies:
            observed = observer.blank(count)
            for at, columns in enumerate(columns_by_configuration):
                observer.fill(observed, at, columns)
            return Tallies(moments={None: tally(observed)})

        count = outcome.header["replications"]
        return runner.tally(observer, count, work, observer.columns).moments[None]

    def _outcome(
        self,
        runner: "Runner",
        observer: SeriesReader,
        tally: Callable[[Observed], Tallies],
        count: int,
    ) -> Outcome:
        subjects, configurations = self.topic.subjects, self.configurations
        points = [PointTally(at, each, subjects) for at, each in enumerate(configurations)]

        def work(size: int, columns_by_configuration: Iterable[Columns]) -> Tallies:
            observed, own = observer.blank(size), Tallies()
            for at, columns in enumerate(columns_by_configuration):
                observer.fill(observed, at, columns)
                own |= points[at].tally(columns)
            own |= tally(observed)
            return own

        runner.keep(list(zip(self._labels, configurations, strict=True)), count)
        tallies = runner.tally(observer, count, work)
        return Outcome(
            header(
                self._job,
                configurations,
                subjects,
                count,
                runner.evaluator.engine,
                self._variations,
            ),
            [point.describe(tallies, self._questions.confidence) for point in points],
            tallies,
        )

    def _every_point(self, outcome: Outcome, precision: Precision) -> Watched:
        player = precision.player or self.topic.subject
        return filter(
            None, (estimate_in(each, player, precision.metric) for each in outcome.points)
        )
