"""Find how many sets fit into an evening, and write a timetable.

A few pilot nights show where the answer lies, and only the choices around it are played in full.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, NotRequired, Self, TypedDict, cast

import numpy as np
from pydantic import Field, model_validator

from dicenight.basics.errors import InputError, RefusalError
from dicenight.basics.limits import TooLongError
from dicenight.basics.phrases import counted
from dicenight.basics.time_of_day import MINUTES_A_DAY, TimeOfDay, minutes_of
from dicenight.basics.values import Duration, Model, OrNone, Whole
from dicenight.jobs.common.experiment import (
    SEARCH_START,
    Experiment,
    ExperimentResult,
    alike_seats,
    topic_of,
)
from dicenight.jobs.common.job import Job, Tidy, Workload
from dicenight.jobs.common.point import Observed, Seats, SeriesReader
from dicenight.jobs.common.summary import ByMetric, Labels, Point, Summary
from dicenight.model.game import Game, Pause, Schedule
from dicenight.scenario.conditions import EVERYBODY
from dicenight.scenario.configuration import Configuration
from dicenight.scenario.questions import Confidence
from dicenight.scenario.scenario import Scenario
from dicenight.scenario.variation import Variation, changes_of, vary
from dicenight.stats import estimates
from dicenight.stats.estimates import Estimate
from dicenight.stats.series import Series, Values
from dicenight.stats.tallies import Frequencies, Moments

if TYPE_CHECKING:
    from dicenight.jobs.common.runner import Runner

# An end on the next day that is further off than this is taken for a slip.
_LONGEST_PAST_MIDNIGHT = 12 * 60
_FEWEST_TRIALS, _PILOT_NIGHTS, _TUNING_NIGHTS = 30, 500, 2_000
_NEIGHBOURS = (-1, 0, 1)
_MOST_STAGES = 12


class LastTime(Model):
    sets: Annotated[Whole, Field(ge=1)] = Field(
        title="Sets played", description="How many sets you played that time.", examples=[3]
    )
    took: Annotated[Duration, Field(gt=0)] = Field(
        title="They took",
        description="From the first roll to the last, breaks included.",
        examples=["95 min"],
    )


class PlanBlock(Model):
    start: TimeOfDay = Field(
        title="Start", description="The time of the first roll.", examples=["7:00 pm", "19:00"]
    )
    end: TimeOfDay = Field(
        title="End",
        description="When play must be over. It may be past midnight.",
        examples=["9:30 pm", "21:30", "midnight"],
    )
    sure: Confidence = Field(
        "90%",
        validate_default=True,
        title="How sure",
        description="The share of nights that must end in time.",
        examples=["90%", "75%", "99%"],
    )
    last_time: Annotated[LastTime | None, OrNone] = Field(
        None, title="Last time", description="A night that you remember, to tune the tempo by."
    )

    @property
    def seconds(self) -> int:
        """From the start to the end."""
        return 60 * ((minutes_of(self.end) - minutes_of(self.start)) % MINUTES_A_DAY)

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        start, end = minutes_of(self.start), minutes_of(self.end)
        if start == end:
            raise RefusalError("end", "is the same as the start, which leaves no time to play")
        if end < start and self.seconds > 60 * _LONGEST_PAST_MIDNIGHT and end:
            cause = (
                f"{self.end} comes before the start at {self.start}, or "
                f"{self.seconds / 3600:.3g} hours after it; check their order, and am and pm"
            )
            raise RefusalError("end", cause)
        return self


# The JSON of a plan. Times are in seconds from the start.


class Option(Point):
    """`ends_by` is the whole minute by which nights are over as surely as was asked."""

    sets: int
    duration: Estimate
    overrun: Estimate
    percentiles: dict[str, float]
    ends_by: float
    # With `last_time`: the chance of ending late, given that it may have been an unusual night.
    cautious_overrun: float | None


class Stage(TypedDict):
    """The sets from `first` to `last`, with their mean times, and the breaks in and after them."""

    first: int
    last: int
    starts: float
    ends: float
    ends_by: float
    breaks: float


class PrizeInfo(TypedDict):
    name: str
    won_by: str
    amount: float
    metric: str


class GroupChances(TypedDict):
    """A group, or players who are alike. `means` are those of one of its `size` players."""

    names: list[str]
    size: int
    means: ByMetric


class Remembered(TypedDict):
    sets: int
    took: float


class PlanSummary(Summary):
    """The timetable and the chances are those of `sets`, or of one set if none fits."""

    sets: int
    tempo: float
    options: list[Option]
    start: str
    end: str
    available: float
    sure: float
    # What the game calls a set, and the most that its rules allow.
    part: str
    most_sets: int
    tables: NotRequired[int | None]
    last_time: Remembered | None
    timetable: list[Stage]
    prizes: list[PrizeInfo]
    chances: list[GroupChances]


def whole_minutes(seconds: Values) -> Values:
    """Rounded up, and still in seconds."""
    return 60 * np.ceil(seconds / 60)


def surely_within(seconds: Values, sure: float, counts: Values | None = None) -> float:
    """The first whole minute by which that share of the nights are over."""
    # A share that is met exactly must not be missed by rounding.
    level = sure - 1e-12
    return float(np.quantile(whole_minutes(seconds), level, weights=counts, method="inverted_cdf"))


@dataclass(frozen=True)
class Nights:
    """The scenario at one tempo, with any number of sets."""

    scenario: Scenario
    schedule: Schedule
    tempo: float
    _piloted: dict[int, Values] = field(default_factory=dict, init=False)

    @property
    def most(self) -> int:
        return self.schedule.most(self.scenario.base.setup)

    def of(self, sets: int) -> Variation:
        values: dict[str, float] = {f"rules.{self.schedule.rule}": sets}
        if self.tempo != self.scenario.base.conditions.tempo:
            values["tempo"] = self.tempo
        return vary(self.scenario, changes_of(values, self.scenario.place_of("plan")))

    def pauses(self, sets: int) -> list[Pause]:
        return list(self.schedule.pauses(self.of(sets).configuration.setup))

    def idle(self, sets: int) -> float:
        """The seconds that no tempo changes."""
        return sum(pause.lasts for pause in self.pauses(sets))

    def trial(self, runner: "Runner", sets: int, most_nights: int) -> Values:
        """The lengths of some nights that no option is judged on."""
        count = min(max(self.scenario.questions.replications, _FEWEST_TRIALS), most_nights)
        configuration, name = self.of(sets).configuration.removing_luck(False), self.schedule.metric
        length = [metric for metric in configuration.metrics if metric.name == name]

        def lengths(observed: Observed) -> Values:
            return observed[name].values.ravel()

        reader = SeriesReader([configuration], length, [EVERYBODY])
        numbers = range(SEARCH_START, SEARCH_START + count)
        return runner.remembered("lengths", reader, numbers, lengths)

    def pilot(self, runner: "Runner", sets: int) -> Values:
        if sets not in self._piloted:
            self._piloted[sets] = self.trial(runner, sets, _PILOT_NIGHTS)
        return self._piloted[sets]

    def likely_answer(self, runner: "Runner", available: float, sure: float) -> int:
        """The most sets that fit by pilot nights. Each guess is in proportion to the last."""
        fitting, too_many, sets = 0, self.most + 1, 1
        while fitting + 1 < too_many:
            needed = surely_within(self.pilot(runner, sets), sure)
            fitting, too_many = (sets, too_many) if needed <= available else (fitting, sets)
            sets = min(max(math.floor(sets * available / needed), fitting + 1), too_many - 1)
        return fitting


# The tempo that a remembered night implies, and how little one night proves.

_MOST_STEPS = 16
# As factors on the scenario's own tempo.
_FURTHEST, _LARGEST_STEP = 10, 3
# As shares of the remembered length: when to stop, and what will do if nothing gets that close.
_CLOSE, _CLOSE_ENOUGH = 0.0005, 0.02
# In seconds. A night that short was probably meant in another unit.
_SHORT = 600
_LEVELS = (np.arange(200) + 0.5) / 200


class _Tried(NamedTuple):
    """The mean length is nearly a straight line in `slowness`, which is 1 over the tempo."""

    slowness: float
    length: float


def check_last_time(nights: Nights, last: LastTime) -> None:
    noun = nights.schedule.noun
    if last.sets > nights.most:
        raise RefusalError("sets", f"these rules allow at most {nights.most:,} {noun}s")
    if last.took <= (idle := nights.idle(last.sets)):
        cause = (
            f"{_span(last.took)} leaves no time to roll: "
            f"the pauses alone, which the rules set, take {_span(idle)}"
        )
        raise RefusalError("took", cause + _unit_hint(last))


def tuned(runner: "Runner", nights: Nights, last: LastTime) -> Nights:
    """By the secant method, on the same trial nights at each tempo, and kept within a bracket."""
    own = 1 / nights.tempo
    tried = [_Tried(0, nights.idle(last.sets))]
    slowness = own
    for _ in range(_MOST_STEPS):
        tried.append(_Tried(slowness, _mean_length(runner, _at(nights, slowness), last.sets)))
        if abs(tried[-1].length - last.took) <= _CLOSE * last.took:
            break
        slowness = min(max(_next_slowness(tried, last.took), own / _FURTHEST), own * _FURTHEST)
        if any(math.isclose(slowness, each.slowness, rel_tol=1e-4) for each in tried):
            break
    nearest = min(tried[1:], key=lambda each: abs(each.length - last.took))
    if abs(nearest.length - last.took) > _CLOSE_ENOUGH * last.took:
        cause = (
            f"no tempo within a factor of {_FURTHEST} makes it take {_span(last.took)} under these "
            f"rules; the nearest found is {_span(nearest.length)}"
        )
        raise RefusalError("took", cause + _unit_hint(last))
    return _at(nights, nearest.slowness)


def _at(nights: Nights, slowness: float) -> Nights:
    return replace(nights, tempo=float(f"{1 / slowness:.4g}"))


def _mean_length(runner: "Runner", nights: Nights, sets: int) -> float:
    try:
        return float(nights.trial(runner, sets, _TUNING_NIGHTS).mean())
    except (InputError, TooLongError):
        # So slow that play never ends, as when nobody meets a time limit.
        return math.inf


def _next_slowness(tried: list[_Tried], wanted: float) -> float:
    before, latest = tried[-2:]
    low = max(each.slowness for each in tried if each.length < wanted)
    high = min((each.slowness for each in tried if each.length > wanted), default=math.inf)
    rise = latest.length - before.length
    run = latest.slowness - before.slowness
    guess = latest.slowness + (wanted - latest.length) * run / rise if rise else math.nan
    if not low < guess < high:
        guess = (low + high) / 2
    return min(guess, _LARGEST_STEP * latest.slowness)


def cautious_overrun(
    lengths: Frequencies, idle: float, remembered: Frequencies, idle_then: float, available: float
) -> float:
    """The chance of ending late, if the remembered night may have been any of such nights.

    Had it been a quick one, the room is slower than it was tuned to be, and the time spent rolling
    grows in proportion. This averages the chance over all the places that it could have had.
    """
    if available <= idle:
        return 1
    then = np.quantile(remembered.values, _LEVELS, weights=remembered.counts, method="inverted_cdf")
    rolling = then - idle_then
    limits = idle + (available - idle) * rolling / rolling.mean()
    late = lengths.values > limits[:, None]
    return float((late @ lengths.counts).mean() / lengths.counts.sum())


def _span(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds < _SHORT else f"{seconds / 60:,.0f} min"


def _unit_hint(last: LastTime) -> str:
    """Both 95 and 1:35 are read as seconds."""
    return f"; if you mean minutes, write {last.took:g} min" if last.took < _SHORT else ""


class _Lengths(NamedTuple):
    """A tally of one option's nights. `seconds` keeps four digits, so minutes are counted apart."""

    late: Moments
    seconds: Frequencies
    minutes: Frequencies

    @classmethod
    def of(cls, seconds: Values, available: float) -> "_Lengths":
        late = Moments.of(Series.of([seconds > available]))
        return cls(late, Frequencies.of(seconds), Frequencies.of(whole_minutes(seconds) / 60))

    def ends_by(self, sure: float) -> float:
        return surely_within(60 * self.minutes.values, sure, self.minutes.counts.astype(float))


class _Tally(NamedTuple):
    """`lengths` is by the count of sets. `groups` is by metric, for the count that is planned."""

    lengths: dict[int, _Lengths]
    groups: dict[str, Moments]


def _groups(configuration: Configuration) -> dict[Seats, list[str]]:
    """Seats, with the names that fill them. Those who are alike join; a mixed group stays whole."""
    names = configuration.setup.names
    alike = {seat: seats[0] for seats in alike_seats(configuration) for seat in seats}
    group_of = {seat: name for name, seats in configuration.groups.items() for seat in seats}
    named: dict[str, list[int]] = defaultdict(list)
    for seat, name in enumerate(names):
        named[group_of.get(seat, name)].append(seat)
    joined: dict[frozenset[int] | str, list[str]] = defaultdict(list)
    for name, seats in named.items():
        kinds = frozenset(alike.get(seat, seat) for seat in seats)
        joined[kinds if len(kinds) == 1 else name].append(name)
    return {tuple(seat for name in own for seat in named[name]): own for own in joined.values()}


def timetable(
    runner: "Runner", nights: Nights, sets: int, options: Sequence[Option], sure: float
) -> list[Stage]:
    """A set ends when a night of that many sets would. Pilots time those that are no option."""
    times = {each["sets"]: (each["duration"]["mean"] or 0, each["ends_by"]) for each in options}
    pauses, step = nights.pauses(sets), math.ceil(sets / _MOST_STAGES)
    stages: list[Stage] = []
    starts = 0.0
    for first in range(1, sets + 1, step):
        last = min(first + step - 1, sets)
        if last not in times:
            lengths = nights.pilot(runner, last)
            times[last] = float(lengths.mean()), surely_within(lengths, sure)
        ends, ends_by = times[last]
        breaks = sum(each.lasts for each in pauses if each.is_break and first <= each.after <= last)
        stages.append(
            Stage(first=first, last=last, starts=starts, ends=ends, ends_by=ends_by, breaks=breaks)
        )
        starts = ends + sum(each.lasts for each in pauses if each.after == last)
    return stages


class Plan(Job[PlanBlock, PlanSummary]):
    block_model = PlanBlock
    # The chance of ending late is one of single nights, luck and all.
    removes_luck = False

    @staticmethod
    def obstacle(game: Game) -> str:
        if game.schedule:
            return ""
        return (
            f"{game.name} has no rule, such as a number of sets, that could be fitted to the time; "
            f"`run` tells how long a {game.noun} takes"
        )

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        base = self.scenario.base
        assert base.game.schedule
        self.variations = [vary(self.scenario)]
        self._topic = topic_of(self.scenario, self.name, self.variations, [EVERYBODY])
        self._nights = Nights(self.scenario, base.game.schedule, base.conditions.tempo)
        if last := self.block.last_time:
            with self._about_last_time():
                check_last_time(self._nights, last)

    def answer(self, runner: "Runner") -> PlanSummary:
        block, last, base = self.block, self.block.last_time, self.scenario.base
        nights = replace(self._nights)  # A copy has no pilot nights from another runner.
        if last:
            with self._about_last_time():
                nights = tuned(runner, nights, last)
        sets, result = self._settle(runner, nights)
        options = [
            self._option(nights, count, point, result.tallies.lengths)
            for count, point in zip(result.tallies.lengths, result.points, strict=True)
        ]
        prizes = base.game.stakes(base.setup).prizes
        return {
            **result.header,
            "sets": sets,
            "tempo": nights.tempo,
            "start": block.start,
            "end": block.end,
            "available": block.seconds,
            "sure": block.sure,
            "part": nights.schedule.noun,
            "most_sets": nights.most,
            "tables": nights.schedule.tables(base.setup),
            "last_time": {"sets": last.sets, "took": last.took} if last else None,
            "timetable": timetable(runner, nights, max(sets, 1), options, block.sure),
            "prizes": [cast(PrizeInfo, prize._asdict()) for prize in prizes],
            "chances": self._chances(result.tallies.groups),
            "options": options,
        }

    def _settle(self, runner: "Runner", nights: Nights) -> tuple[int, ExperimentResult[_Tally]]:
        """Where the full count of nights overrules the pilot, moves on by one set."""
        available, sure = self.block.seconds, self.block.sure
        sets, too_many = nights.likely_answer(runner, available, sure), nights.most + 1
        while True:
            result = self._play(runner, nights, sets)
            lengths = result.tallies.lengths
            fitting = [count for count in lengths if lengths[count].ends_by(sure) <= available]
            if sets and sets not in fitting:
                sets, too_many = sets - 1, sets
            elif sets + 1 in fitting and sets + 1 < too_many:
                sets += 1
            else:
                return sets, result

    def _play(self, runner: "Runner", nights: Nights, sets: int) -> ExperimentResult[_Tally]:
        counts, base = self._counts(nights, sets), self.scenario.base
        planned = counts.index(max(sets, 1))
        prizes = {prize.metric for prize in base.game.stakes(base.setup).prizes}
        metrics = [
            metric.name
            for metric in self._topic.metrics
            if metric.per == "player" and (metric.headline or metric.money or metric.name in prizes)
        ]

        def tally(observed: Observed) -> _Tally:
            seconds = zip(counts, observed[nights.schedule.metric].values[:, 0], strict=True)
            return _Tally(
                {count: _Lengths.of(own, self.block.seconds) for count, own in seconds},
                {name: Moments.of(observed[name][planned]) for name in metrics},
            )

        labels: list[Labels] = [{"sets": count} for count in counts]
        experiment = Experiment(self, self._topic, [*map(nights.of, counts)], labels)
        return experiment.play(runner, tally, who=list(_groups(base)))

    def _option(
        self, nights: Nights, sets: int, point: Point, lengths: Mapping[int, _Lengths]
    ) -> Option:
        own, cautious = lengths[sets], None
        if last := self.block.last_time:
            then = lengths[last.sets].seconds, nights.idle(last.sets)
            cautious = cautious_overrun(own.seconds, nights.idle(sets), *then, self.block.seconds)
        return {
            "sets": sets,
            "duration": point["overall"][nights.schedule.metric],
            "overrun": estimates.chances(own.late, self.scenario.questions.confidence)[0],
            "percentiles": estimates.spread(own.seconds, whole=False)["percentiles"],
            "ends_by": own.ends_by(self.block.sure),
            "cautious_overrun": cautious,
            **point,
        }

    def _chances(self, tallies: Mapping[str, Moments]) -> list[GroupChances]:
        means = {
            metric.name: (estimates.chances if metric.kind == "chance" else estimates.means)(
                tallies[metric.name], self.scenario.questions.confidence
            )
            for metric in self._topic.metrics
            if metric.name in tallies
        }
        return [
            {"names": names, "size": len(seats), "means": {key: means[key][at] for key in means}}
            for at, (seats, names) in enumerate(_groups(self.scenario.base).items())
        ]

    def _counts(self, nights: Nights, sets: int) -> list[int]:
        """`sets` and its neighbours, the count of last time, and the rules' own if it is near."""
        counts = {sets + step for step in _NEIGHBOURS}
        own = getattr(self.scenario.base.setup.rules, nights.schedule.rule)
        if own <= 2 * sets:
            counts.add(own)
        if self.block.last_time:
            counts.add(self.block.last_time.sets)
        return sorted(count for count in counts if 1 <= count <= nights.most)

    @contextmanager
    def _about_last_time(self) -> Iterator[None]:
        try:
            yield
        except RefusalError as refusal:
            raise self.refusal(["last_time", refusal.key], refusal.cause) from None

    def found(self, summary: PlanSummary) -> Mapping[str, Mapping[str, Any]]:
        nights = replace(self._nights, tempo=summary["tempo"])
        counts = [max(summary["sets"], 1), *(option["sets"] for option in summary["options"])]
        return {f"sets={count}": nights.of(count).values for count in counts}

    def choices(self, summary: PlanSummary) -> Mapping[str, Mapping[str, Any]]:
        sets, nights = summary["sets"], replace(self._nights, tempo=summary["tempo"])
        values = nights.of(sets).minimal.values if sets else {}
        label = counted(sets, summary["part"]) + " at the tuned tempo" * ("tempo" in values)
        return {label: values} if values else {}

    def size(self) -> Workload:
        """A guess, since the choices are known only after the pilot."""
        one, points = super().size(), len(_NEIGHBOURS) + 1
        return {**one, "points": points, "rolls": points * one["rolls"], "values": []}

    @staticmethod
    def points(summary: PlanSummary) -> list[tuple[Labels, Point]]:
        return [({"sets": option["sets"]}, option) for option in summary["options"]]

    @staticmethod
    def tables(summary: PlanSummary) -> Mapping[str, Tidy]:
        options = [
            {
                "sets": option["sets"],
                **{f"duration_{key}": value for key, value in option["duration"].items()},
                **{f"overrun_{key}": value for key, value in option["overrun"].items()},
                "ends_by": option["ends_by"],
            }
            for option in summary["options"]
        ]
        return {"options": options, "timetable": summary["timetable"]}


JOB = Plan
