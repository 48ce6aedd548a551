"""Variations played on the same replications, which give a job its points and its differences."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, cast

from dicenight.jobs.common.header import header
from dicenight.jobs.common.job import AnyJob
from dicenight.jobs.common.point import (
    Observed,
    PartyMeans,
    PointReader,
    PointTally,
    Seats,
    SeriesReader,
    Who,
)
from dicenight.jobs.common.subjects import Topic
from dicenight.jobs.common.summary import (
    Difference,
    Labels,
    Point,
    PrecisionOutcome,
    Summary,
    estimate_in,
    mean_in,
)
from dicenight.model.metrics import Columns, Metric
from dicenight.scenario.document import dumped
from dicenight.scenario.questions import MOST_REPLICATIONS, Precision
from dicenight.scenario.variation import Variation
from dicenight.stats.differences import Watched, best_set, judge_family, leads, run_to_precision
from dicenight.stats.tallies import Moments, Pairs, Tallies, Tally, combined

if TYPE_CHECKING:
    from dicenight.jobs.common.runner import Runner

# A search plays replications from here on, so that no reported figure rests on one that it saw.
SEARCH_START = MOST_REPLICATIONS

# Differences that are tested together: by metric, with the shape [member, who].
Family = dict[str, Pairs]


def family_of(observed: Observed, first: Sequence[int], second: Sequence[int]) -> Family:
    """Each configuration in `first`, less its partner in `second`."""
    return {
        metric: Pairs.of(series[list(first)], series[list(second)])
        for metric, series in observed.items()
        if first
    }


@dataclass(frozen=True)
class ExperimentResult(Generic[Tally]):
    """`tallies` is the job's own tally, added up over all replications.

    `parties` are the means of the experiment's `parties` in its first variation.
    """

    header: Summary
    points: list[Point]
    tallies: Tally
    parties: dict[Seats, PartyMeans]


AnyResult = ExperimentResult[Any]


class Experiment:
    """`labels` tell the variations apart in the stored tables.

    `parties` are sets of seats that have no name in the scenario, and whose means are wanted too.
    """

    def __init__(
        self,
        job: AnyJob,
        topic: Topic,
        variations: Sequence[Variation],
        labels: Sequence[Labels],
        parties: Sequence[Seats] = (),
    ) -> None:
        self.topic = topic
        self.configurations = [variation.configuration for variation in variations]
        self._job, self._labels, self._variations = job, labels, variations
        self._questions = job.scenario.questions
        self._points = [PointReader(each, topic.subjects, parties) for each in self.configurations]

    def play(
        self,
        runner: "Runner",
        tally: Callable[[Observed], Tally],
        *,
        who: Sequence[Who] = (),
        watched: Callable[[ExperimentResult[Tally], Precision], Watched] | None = None,
    ) -> ExperimentResult[Tally]:
        """As many replications as the scenario asks for, or until `watched` is precise enough.

        `tally` gets each block of the topic's metrics, for `who` or else for the topic's subjects.
        """
        reader = SeriesReader(self.configurations, self.topic.metrics, who or self.topic.subjects)
        if not (precision := self._questions.precision):
            return self._play(runner, reader, tally, self._questions.replications)
        latest: list[ExperimentResult[Tally]] = []

        def look(count: int) -> Watched:
            latest[:] = [self._play(runner, reader, tally, count)]
            return (watched or self._every_point)(latest[0], precision)

        reached = run_to_precision(precision.half_width, precision.budget, look)
        (result,) = latest
        result.header["precision"] = cast(
            PrecisionOutcome, dumped(precision) | {"reached": reached}
        )
        return result

    def judge_all(self, family: Family, players: Sequence[str] = ()) -> list[list[Difference]]:
        """For each member of the family: each player's metrics, then those of the replication.

        `players` names the family's "who", if those are not the topic's subjects.
        """
        metrics = [metric for metric in self.topic.metrics if metric.name in family]
        judged = {metric: self.judge(family[metric.name], metric) for metric in metrics}
        cells: list[tuple[str | None, int, Metric]] = [
            (player, at, metric)
            for at, player in enumerate(players or self.topic.subjects)
            for metric in metrics
            if metric.per == "player"
        ]
        cells += [(None, 0, metric) for metric in metrics if metric.per != "player"]
        return [
            [{**judged[metric][member][at], "player": player} for player, at, metric in cells]
            for member in range(len(next(iter(judged.values()), ())))
        ]

    def judge(self, pairs: Pairs, metric: Metric) -> list[list[Difference]]:
        """By [member, who], as the pairs are. Each row names the topic's main player."""
        margin, confidence = self.topic.smallest_effect(metric), self._questions.confidence
        player = self.topic.subject if metric.per == "player" else None
        return [
            [{"player": player, "metric": metric.name, **row} for row in rows]
            for rows in judge_family(pairs, margin, confidence, true_zero=metric.true_zero)
        ]

    def ranked(self, result: AnyResult, contenders: Iterable[int]) -> list[int]:
        """Those variations by the topic's metric, the best first."""
        topic = self.topic
        means = [mean_in(point, topic.subject, topic.metric.name) for point in result.points]
        return sorted(contenders, key=lambda at: -topic.sign * means[at])

    def best(self, runner: "Runner", result: AnyResult, leaders: int | None = None) -> list[int]:
        """The variations that no other, or none of so many `leaders`, clearly beats."""
        topic = self.topic
        reader = SeriesReader(self.configurations, [topic.metric], [topic.subject])
        rivals = self.ranked(result, range(len(self.configurations)))[:leaders]

        def tally(observed: Observed) -> Moments:
            return leads(observed[topic.metric.name][:, 0] * topic.sign, rivals)

        return best_set(self.tally_again(runner, result, reader, tally), self._questions.confidence)

    def tally_again(
        self,
        runner: "Runner",
        result: AnyResult,
        reader: SeriesReader,
        tally: Callable[[Observed], Tally],
    ) -> Tally:
        """A further pass over the result's replications, which reads only the columns it needs."""

        def work(count: int, columns_by_configuration: Iterable[Columns]) -> Tally:
            observed = reader.blank(count)
            for at, columns in enumerate(columns_by_configuration):
                reader.fill(observed, at, columns)
            return tally(observed)

        return _tally(runner, reader, result.header["replications"], work, reader.columns)

    def _play(
        self, runner: "Runner", reader: SeriesReader, tally: Callable[[Observed], Tally], count: int
    ) -> ExperimentResult[Tally]:
        def work(
            size: int, columns_by_configuration: Iterable[Columns]
        ) -> tuple[list[PointTally], Tally]:
            observed, points = reader.blank(size), []
            for at, columns in enumerate(columns_by_configuration):
                reader.fill(observed, at, columns)
                points.append(self._points[at].tally(columns))
            return points, tally(observed)

        runner.keep(list(zip(self._labels, self.configurations, strict=True)), count)
        tallies, own = _tally(runner, reader, count, work)
        described = [
            point.describe(tallied, self._questions.confidence)
            for point, tallied in zip(self._points, tallies, strict=True)
        ]
        subjects, engine = self.topic.subjects, runner.evaluator.engine
        played = header(self._job, self.configurations, subjects, count, engine, self._variations)
        return ExperimentResult(played, [point for point, _ in described], own, described[0][1])

    def _every_point(self, result: AnyResult, precision: Precision) -> Watched:
        player = precision.player or self.topic.subject
        return filter(None, (estimate_in(each, player, precision.metric) for each in result.points))

    # Superseded by `judge_all`.
    def differences(
        self, outcome: "Outcome", family: Hashable, players: Sequence[str] = ()
    ) -> list[list[Difference]]:
        pairs, names = outcome.tallies.pairs, (metric.name for metric in self.topic.metrics)
        return self.judge_all({n: pairs[family, n] for n in names if (family, n) in pairs}, players)


# Superseded by `ExperimentResult` and `family_of`.
Outcome = ExperimentResult[Tallies]


def paired(
    family: Hashable, observed: Observed, first: Sequence[int], second: Sequence[int]
) -> Tallies:
    pairs = family_of(observed, first, second)
    return Tallies(pairs={(family, metric): own for metric, own in pairs.items()})


@dataclass
class _Sum:
    value: Any

    def __add__(self, other: "_Sum") -> "_Sum":
        return _Sum(combined(self.value, other.value))


def _tally(
    runner: Any,
    reader: SeriesReader,
    count: int,
    work: Callable[[int, Iterable[Columns]], Tally],
    columns: set[str] | None = None,
) -> Tally:
    return cast(Tally, runner.tally(reader, count, lambda *own: _Sum(work(*own)), columns).value)
