"""Variations played on the same replications, which give a job its points and its differences."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Generic, cast

from dicenight.basics.errors import InputError, Problem, suggest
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
from dicenight.jobs.common.summary import (
    Difference,
    Labels,
    Point,
    PrecisionOutcome,
    Summary,
    estimate_in,
    mean_in,
)
from dicenight.model.metrics import WINS, Columns, Metric
from dicenight.scenario.conditions import EVERYBODY
from dicenight.scenario.configuration import Configuration, names_of
from dicenight.scenario.document import Steps, dumped
from dicenight.scenario.questions import (
    DEFAULT_SMALLEST_EFFECT,
    MOST_REPLICATIONS,
    Margin,
    Precision,
    Quantity,
)
from dicenight.scenario.scenario import Scenario
from dicenight.scenario.variation import Variation
from dicenight.stats.differences import Watched, best_set, judge_family, leads, run_to_precision
from dicenight.stats.tallies import Moments, Pairs, Tally

if TYPE_CHECKING:
    from dicenight.jobs.common.runner import Runner

# A party is a player or a group, and a subject is a party that is reported.

_MOST_PARTIES = 16
_NOT_HOW_THE_ROOM_PLAYS = ("seed", "players", "strategies", "focus", "rules")


def choose_subjects(
    base: Configuration, variations: Sequence[Variation], changed: Iterable[str] | None = None
) -> list[str]:
    """Players or groups, the main one first.

    Those who differ from the first variation to another, unless `changed` says who does; then
    those whom a path names; then the focus. Failing all these, who is unusual, or everybody.
    """
    if changed is None:
        changed = (
            name for other in variations[1:] for name in who_differs([[variations[0], other]])
        )
    present = _always_present(variations)
    candidates = dict.fromkeys([*changed, *_named_by_paths(variations), base.setup.focus or ""])
    if found := [name for name in candidates if name in present]:
        return found
    unusual = _parties(base, unusual_seats(base), ())
    if not any(variation.changes for variation in variations):
        return [*(unusual[:1] if base.game.speed_can_pay else ()), EVERYBODY]
    alone = len(unusual_seats(base)) == 1 and unusual[0] in present
    return unusual if alone else [EVERYBODY]


def with_contrasts(subjects: Sequence[str], variations: Sequence[Variation]) -> list[str]:
    """After the average player, a few on whom a change to the whole room may fall unevenly.

    Of those with an unusual pace, the slowest and the fastest; or else the first and last seat.
    """
    first, *others = (variation.configuration for variation in variations)
    if list(subjects) != [EVERYBODY] or any(own.members != first.members for own in others):
        return list(subjects)
    players, names = first.setup.players, first.setup.names
    unusual = unusual_seats(first) if first.game.speed_can_pay else set()
    parties = list(names) if len(unusual) == len(players) else _parties(first, unusual, ())
    parties.sort(key=lambda name: sum(players[first.members[name][0]].speed_range()))
    seats_matter = any(own.game.seats_matter(own.setup) for own in (first, *others))
    found = [*parties[:2], *parties[-2:]] or ([names[0], names[-1]] if seats_matter else [])
    return list(dict.fromkeys([EVERYBODY, *found]))


def who_differs(lines: Iterable[Sequence[Variation]]) -> list[str]:
    """The players or groups who themselves play otherwise at some step along any of the lines."""
    names: set[str] = set()
    named: dict[str, None] = {}
    for line in lines:
        named |= dict.fromkeys(_named_by_paths(line))
        for one, other in pairwise(line):
            names |= _differing(one.configuration, other.configuration)
        last = line[-1].configuration
    if not names:
        return []
    seats = {seat for seat, name in enumerate(last.setup.names) if name in names}
    return _parties(last, seats, list(named))


def ordinary_seats(configuration: Configuration) -> list[int]:
    """The seats that play at the scenario's own pace, or at one that half share; else all."""
    by_manner = defaultdict(list)
    for seat, name in enumerate(configuration.setup.names):
        by_manner[configuration.pace_labels[seat] and configuration.manners[name]].append(seat)
    everybody, commonest = range(len(configuration.setup.names)), max(by_manner.values(), key=len)
    return by_manner.get("") or (
        commonest if 2 * len(commonest) >= len(everybody) else [*everybody]
    )


def unusual_seats(configuration: Configuration) -> set[int]:
    """The seats that are not ordinary; or all, where no pace is common enough to be that."""
    everybody, ordinary = set(range(len(configuration.setup.names))), ordinary_seats(configuration)
    all_differ = len(ordinary) == len(everybody) and len(set(configuration.pace_labels)) > 1
    return everybody if all_differ else everybody - set(ordinary)


def alike_seats(configuration: Configuration) -> dict[tuple[int, ...], list[str]]:
    """Each set of two or more players whom nothing tells apart, with the fewest names for it."""
    if configuration.game.seats_matter(configuration.setup):
        return {}
    by_manner = defaultdict(list)
    for seat, name in enumerate(configuration.setup.names):
        by_manner[configuration.manners[name]].append(seat)
    several = (seats for seats in by_manner.values() if len(seats) > 1)
    return {tuple(seats): _parties(configuration, set(seats), ()) for seats in several}


def _always_present(variations: Sequence[Variation]) -> set[str]:
    return set.intersection(*(set(each.configuration.members) for each in variations))


def _named_by_paths(variations: Sequence[Variation]) -> list[str]:
    return [change.player for each in variations for change in each.changes if change.player]


def _differing(one: Configuration, other: Configuration) -> set[str]:
    names = {
        name for name, manner in one.manners.items() if other.manners.get(name, manner) != manner
    }
    if not names or _room(one) == _room(other):
        return names
    # A change to the whole room singles out nobody.
    own, theirs = _own_settings(one), _own_settings(other)
    return {name for name in names if own[name] != theirs[name]}


def _room(configuration: Configuration) -> str:
    return repr(
        [pair for pair in configuration.conditions if pair[0] not in _NOT_HOW_THE_ROOM_PLAYS]
    )


def _own_settings(configuration: Configuration) -> dict[str, str]:
    conditions = configuration.conditions
    found: dict[str, str] = {}
    for entry in conditions.players:
        named = conditions.strategies.get(entry.strategy) if isinstance(entry.strategy, str) else ""
        own = repr([named, [pair for pair in entry if pair[0] not in ("name", "count", "group")]])
        found |= dict.fromkeys(names_of(entry.name, entry.count), own)
    return found


def _parties(configuration: Configuration, seats: set[int], preferred: Sequence[str]) -> list[str]:
    """The fewest names that stand for those seats, so that a group is not told of by one member."""
    members, left, found = configuration.members, set(seats), []
    first = [name for name in (*preferred, EVERYBODY) if set(members.get(name, ())) == seats]
    for name in [*first, *sorted(members, key=lambda name: -len(members[name]))]:
        if left and left.issuperset(members[name]):
            left.difference_update(members[name])
            found.append(name)
    return sorted(found, key=lambda name: members[name][0])[:_MOST_PARTIES]


_PLAYER, _METRIC = "player or group of every point", "metric of every point"


@dataclass(frozen=True)
class Topic:
    """What a job is about: whose results, the `metrics` of every variation, and one to rank by."""

    subjects: Sequence[str]
    metrics: Sequence[Metric]
    metric: Metric
    metric_is_named: bool
    margins: Margin | dict[str, Margin]

    @property
    def subject(self) -> str:
        return self.subjects[0]

    @property
    def sign(self) -> int:
        """What the metric is multiplied by for more to be better."""
        return 1 if self.metric.better == "more" else -1

    def ranked(self, points: Sequence[Point]) -> list[int]:
        """Their numbers, the best first."""
        means = [mean_in(point, self.subject, self.metric.name) for point in points]
        return sorted(range(len(points)), key=lambda at: -self.sign * means[at])

    def smallest_effect(self, metric: Metric) -> Margin:
        given = self.margins
        if isinstance(given, dict):
            return given.get(metric.name, DEFAULT_SMALLEST_EFFECT)
        applies = {"%": True, "s": metric.kind == "seconds", "": metric == self.metric}
        return given if applies[given.unit] else DEFAULT_SMALLEST_EFFECT


def topic_of(
    scenario: Scenario,
    job: str,
    variations: Sequence[Variation],
    subjects: Sequence[str],
    metric: str | None = None,
    player_at: Steps = ("player",),
) -> Topic:
    """Builds the topic, and refuses a named player or metric that some variation lacks."""
    first, *others = ({m.name: m for m in each.configuration.metrics} for each in variations)
    everywhere = set(first).intersection(*others)
    shared = {name: own for name, own in first.items() if name in everywhere and not own.raw}
    players, problems = sorted(_always_present(variations)), list[Problem]()

    def check(steps: Steps, name: str | None, choices: Collection[str], what: str) -> None:
        if name is not None and name not in choices:
            cause = f"{name!r} is no {what}; {suggest(name, choices)}"
            problems.extend(scenario.refusal(steps, cause).problems)

    def check_unit(steps: Steps, size: Quantity, metric: Metric | None) -> None:
        if cause := metric and wrong_unit(size, metric):
            problems.extend(scenario.refusal(steps, cause).problems)

    check([job, *player_at], subjects[0], players, _PLAYER)
    check([job, "metric"], metric, shared, _METRIC)
    if precision := scenario.questions.precision:
        check(["precision", "player"], precision.player, players, _PLAYER)
        check(["precision", "metric"], precision.metric, shared, _METRIC)
        check_unit(["precision", "half_width"], precision.half_width, shared.get(precision.metric))
    margins, own = scenario.questions.smallest_effect, {m.name: m for m in scenario.base.metrics}
    for name, margin in margins.items() if isinstance(margins, dict) else ():
        check(["smallest_effect", name], name, own, "metric")
        check_unit(["smallest_effect", name], margin, own.get(name))
    if problems:
        raise InputError(*problems)
    # Where the job names no metric, another block of the scenario may say what it is about.
    named = [metric, *(getattr(block, "metric", None) for block in scenario.blocks.values())]
    usual = max(shared.values(), key=lambda each: each.headline)
    ranked = next((shared[name] for name in (*named, WINS) if name in shared), usual)
    return Topic(subjects, list(shared.values()), ranked, ranked.name in named, margins)


def wrong_unit(size: Quantity, metric: Metric) -> str:
    """Why that size cannot be one of the metric, if it cannot."""
    if size.unit == "s" and metric.kind != "seconds":
        return f"is a duration, and {metric.name} is no time"
    return ""


# A search plays replications from here on, so that no reported figure rests on one that it saw.
SEARCH_START = MOST_REPLICATIONS

# Differences that are tested together: by metric, with the shape [comparison, player].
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

    `parties` has, for each variation, the means of the experiment's `parties`.
    """

    header: Summary
    points: list[Point]
    tallies: Tally
    parties: list[dict[Seats, PartyMeans]]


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
        """Plays as many replications as the scenario asks for, or until `watched` is precise.

        `tally` gets each span of the topic's metrics, for `who` or else for the topic's subjects.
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
        """For each comparison in the family: each player's metrics, then those of the replication.

        `players` names the family's players, if those are not the topic's subjects.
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

    def judge(self, pairs: Pairs, metric: Metric, player: str = "") -> list[list[Difference]]:
        """Verdicts by [comparison, player]. Each row names `player`, or the topic's subject."""
        margin, confidence = self.topic.smallest_effect(metric), self._questions.confidence
        whose = (player or self.topic.subject) if metric.per == "player" else None
        return [
            [{"player": whose, "metric": metric.name, **row} for row in rows]
            for rows in judge_family(pairs, margin, confidence, true_zero=metric.true_zero)
        ]

    def best(self, runner: "Runner", result: AnyResult, leaders: int | None = None) -> list[int]:
        """The variations that are not clearly beaten. `leaders` limits the rivals to the top."""
        topic = self.topic
        reader = SeriesReader(self.configurations, [topic.metric], [topic.subject])
        rivals = topic.ranked(result.points)[:leaders]

        def work(count: int, played: Iterable[Columns]) -> list[Moments]:
            observed = reader.blank(count)
            for at, columns in enumerate(played):
                reader.fill(observed, at, columns)
            return leads(observed[topic.metric.name][:, 0] * topic.sign, rivals)

        # The leaders are known only now, so this takes a second pass, over the one metric.
        found = runner.tally(reader, result.header["replications"], work, reader.columns)
        return best_set(found, self._questions.confidence)

    def _play(
        self, runner: "Runner", reader: SeriesReader, tally: Callable[[Observed], Tally], count: int
    ) -> ExperimentResult[Tally]:
        def work(size: int, played: Iterable[Columns]) -> tuple[list[PointTally], Tally]:
            observed, points = reader.blank(size), []
            for at, columns in enumerate(played):
                reader.fill(observed, at, columns)
                points.append(self._points[at].tally(columns))
            return points, tally(observed)

        runner.keep(list(zip(self._labels, self.configurations, strict=True)), count)
        tallies, own = runner.tally(reader, count, work)
        described = [
            point.describe(tallied, self._questions.confidence)
            for point, tallied in zip(self._points, tallies, strict=True)
        ]
        subjects, engine = self.topic.subjects, runner.evaluator.engine
        played = header(self._job, self.configurations, subjects, count, engine, self._variations)
        points, parties = map(list, zip(*described, strict=True))
        return ExperimentResult(played, points, own, parties)

    def _every_point(self, result: AnyResult, precision: Precision) -> Watched:
        player = precision.player or self.topic.subject
        return filter(None, (estimate_in(each, player, precision.metric) for each in result.points))
