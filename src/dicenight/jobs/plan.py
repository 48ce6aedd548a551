"""Find how many sets fit into an evening, and write a timetable.

A remembered night tunes the tempo. A few pilot nights then show where the answer lies, and only
the options around it are played in full.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self, TypedDict, cast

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
from dicenight.jobs.run import PrizeMetric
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
_FEWEST_PILOTS, _PILOT_NIGHTS, _TUNING_NIGHTS = 30, 500, 2_000
_USUAL_OPTIONS, _MOST_STAGES = 4, 12
# Limits on tuning the tempo: the steps, the factor in all, and the factor of one step.
_MOST_STEPS, _FURTHEST, _LARGEST_STEP = 16, 10, 3
# The relative error in the remembered length at which tuning stops, and the most that it accepts.
_CLOSE, _CLOSE_ENOUGH = 0.0005, 0.02
# A night of fewer seconds than this was probably meant in another unit.
_SHORT = 600
_LEVELS = (np.arange(200) + 0.5) / 200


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
        """The time available, from the start to the end."""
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


class PrizeInfo(PrizeMetric):
    won_by: str
    amount: float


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
    tables: int | None
    last_time: Remembered | None
    timetable: list[Stage]
    prizes: list[PrizeInfo]
    chances: list[GroupChances]


class _Lengths(NamedTuple):
    """A tally of one option's nights. `seconds` keeps four digits, so minutes are counted apart."""

    late: Moments
    seconds: Frequencies
    minutes: Frequencies

    @classmethod
    def of(cls, seconds: Values, available: float) -> "_Lengths":
        late = Moments.of(Series.of([seconds > available]))
        return cls(late, Frequencies.of(seconds), Frequencies.of(np.ceil(seconds / 60)))

    def ends_by(self, sure: float) -> float:
        """The first whole minute by which that share of the nights are over, in seconds."""
        # A share that is met exactly must not be missed by rounding.
        return 60 * float(_quantile(self.minutes, sure - 1e-12))


# The lengths of each option, by its count of sets.
_Tally = dict[int, _Lengths]


@dataclass(frozen=True)
class Nights:
    """The scenario at one tempo, with any number of sets."""

    scenario: Scenario
    schedule: Schedule
    tempo: float

    def of(self, sets: int) -> Variation:
        values: dict[str, float] = {f"rules.{self.schedule.rule}": sets}
        if self.tempo != self.scenario.base.conditions.tempo:
            values["tempo"] = self.tempo
        return vary(self.scenario, changes_of(values, self.scenario.place_of("plan")))

    def pauses(self, sets: int) -> Sequence[Pause]:
        return self.schedule.pauses(self.of(sets).configuration.setup)

    def idle(self, sets: int) -> float:
        """The seconds that no tempo changes."""
        return sum(pause.lasts for pause in self.pauses(sets))

    def pilot(self, runner: "Runner", sets: int, most_nights: int = _PILOT_NIGHTS) -> Values:
        """The lengths of some nights that no option is judged on."""
        count = min(max(self.scenario.questions.replications, _FEWEST_PILOTS), most_nights)
        configuration, name = self.of(sets).configuration.removing_luck(False), self.schedule.metric
        length = [metric for metric in configuration.metrics if metric.name == name]
        reader = SeriesReader([configuration], length, [EVERYBODY])
        numbers = range(SEARCH_START, SEARCH_START + count)
        return runner.remembered("lengths", reader, numbers, lambda seen: seen[name].values.ravel())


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
        base, last = self.scenario.base, self.block.last_time
        assert base.game.schedule
        self._schedule, self._most = base.game.schedule, base.game.schedule.most(base.setup)
        self.variations = [vary(self.scenario)]
        self._topic = topic_of(self.scenario, self.name, self.variations, [EVERYBODY])
        self._nights = Nights(self.scenario, self._schedule, base.conditions.tempo)
        if last and last.sets > self._most:
            cause = f"these rules allow at most {self._most:,} {self._schedule.noun}s"
            raise self.refusal(["last_time", "sets"], cause)
        if last and last.took <= (idle := self._nights.idle(last.sets)):
            cause = f"the pauses alone, which the rules set, take {_span(idle)}"
            raise self._not_believed(last, f"{_span(last.took)} leaves no time to roll: {cause}")

    def answer(self, runner: "Runner") -> PlanSummary:
        block, last, base = self.block, self.block.last_time, self.scenario.base
        nights = self._tuned(runner, last) if last else self._nights
        sets, result = self._settle(runner, nights, self._likely_answer(runner, nights))
        points = dict(zip(result.tallies, result.points, strict=True))
        options = [self._option(nights, count, points[count], result.tallies) for count in points]
        planned, prizes = max(sets, 1), base.game.stakes(base.setup).prizes
        shown = {own.name for own in self._topic.metrics if own.headline or own.money}
        shown.update(prize.metric for prize in prizes)
        means = {
            seats: {name: mean for name, mean in party.means.items() if name in shown}
            for seats, party in result.parties[list(points).index(planned)].items()
        }
        return {
            **result.header,
            "sets": sets,
            "tempo": nights.tempo,
            "start": block.start,
            "end": block.end,
            "available": block.seconds,
            "sure": block.sure,
            "part": self._schedule.noun,
            "most_sets": self._most,
            "tables": self._schedule.tables(base.setup),
            "last_time": {"sets": last.sets, "took": last.took} if last else None,
            "timetable": list(self._timetable(runner, nights, planned, options)),
            "prizes": [cast(PrizeInfo, prize._asdict()) for prize in prizes],
            "chances": [
                {"names": names, "size": len(seats), "means": means[seats]}
                for seats, names in _groups(base).items()
            ],
            "options": options,
        }

    def _tuned(self, runner: "Runner", last: LastTime) -> Nights:
        """The scenario at the tempo that makes the remembered night an average one."""

        def at(slowness: float) -> Nights:
            return replace(self._nights, tempo=float(f"{1 / slowness:.4g}"))

        def mean_length(slowness: float) -> float:
            try:
                return float(at(slowness).pilot(runner, last.sets, _TUNING_NIGHTS).mean())
            except (InputError, TooLongError):
                return math.inf  # Play never ends, as when nobody meets a time limit.

        idle = self._nights.idle(last.sets)
        slowness, length = _secant(mean_length, 1 / self._nights.tempo, idle, last.took)
        if abs(length - last.took) > _CLOSE_ENOUGH * last.took:
            cause = f"no tempo within a factor of {_FURTHEST} makes it take {_span(last.took)}"
            nearest = f"the nearest found is {_span(length)}"
            raise self._not_believed(last, f"{cause} under these rules; {nearest}")
        return at(slowness)

    def _not_believed(self, last: LastTime, cause: str) -> InputError:
        """Refuses the remembered length, with a hint: both 95 and 1:35 are read as seconds."""
        hint = f"; if you mean minutes, write {last.took:g} min" if last.took < _SHORT else ""
        return self.refusal(["last_time", "took"], cause + hint)

    def _likely_answer(self, runner: "Runner", nights: Nights) -> int:
        """The most sets that fit by pilot nights. Each guess is in proportion to the last."""
        available, fitting, too_many, sets = self.block.seconds, 0, self._most + 1, 1
        while fitting + 1 < too_many:
            needed = _Lengths.of(nights.pilot(runner, sets), available).ends_by(self.block.sure)
            fitting, too_many = (sets, too_many) if needed <= available else (fitting, sets)
            sets = min(max(math.floor(sets * available / needed), fitting + 1), too_many - 1)
        return fitting

    def _settle(
        self, runner: "Runner", nights: Nights, sets: int
    ) -> tuple[int, ExperimentResult[_Tally]]:
        """Plays around the pilot's answer, and moves by a set while the full count overrules it."""
        available, sure, too_many = self.block.seconds, self.block.sure, self._most + 1
        while True:
            result = self._play_around(runner, nights, sets)
            fits = {count: own.ends_by(sure) <= available for count, own in result.tallies.items()}
            if sets and not fits[sets]:
                sets, too_many = sets - 1, sets
            elif sets + 1 < too_many and fits[sets + 1]:
                sets += 1
            else:
                return sets, result

    def _play_around(self, runner: "Runner", nights: Nights, sets: int) -> ExperimentResult[_Tally]:
        """`sets` and its neighbours, the count of last time, and the rules' own if it is near."""
        base, last = self.scenario.base, self.block.last_time
        own = getattr(base.setup.rules, self._schedule.rule)
        near = {sets - 1, sets, sets + 1, last.sets if last else 0, own if own <= 2 * sets else 0}
        counts = sorted(count for count in near if 1 <= count <= self._most)

        def tally(observed: Observed) -> _Tally:
            lengths = zip(counts, observed[self._schedule.metric].values[:, 0], strict=True)
            return {count: _Lengths.of(seconds, self.block.seconds) for count, seconds in lengths}

        labels: list[Labels] = [{"sets": count} for count in counts]
        variations, groups = [*map(nights.of, counts)], [*_groups(base)]
        return Experiment(self, self._topic, variations, labels, groups).play(runner, tally)

    def _option(self, nights: Nights, sets: int, point: Point, lengths: _Tally) -> Option:
        own, cautious = lengths[sets], None
        if last := self.block.last_time:
            # The remembered night may have been any of such nights. Had it been a quick one, the
            # room is slower than it was tuned to be, and fits less rolling into the evening.
            rolling = _quantile(lengths[last.sets].seconds, _LEVELS) - nights.idle(last.sets)
            idle = nights.idle(sets)
            limits = idle + (self.block.seconds - idle) * rolling / rolling.mean()
            late = np.average(own.seconds.values > limits[:, None], 1, own.seconds.counts)
            cautious = float(late.mean()) if idle < self.block.seconds else 1
        return {
            "sets": sets,
            "duration": point["overall"][self._schedule.metric],
            "overrun": estimates.chances(own.late, self.scenario.questions.confidence)[0],
            "percentiles": estimates.spread(own.seconds, whole=False)["percentiles"],
            "ends_by": own.ends_by(self.block.sure),
            "cautious_overrun": cautious,
            **point,
        }

    def _timetable(
        self, runner: "Runner", nights: Nights, sets: int, options: Sequence[Option]
    ) -> Iterator[Stage]:
        """A set ends when a night of that many sets would. Pilots time those that are no option."""
        times = {own["sets"]: (own["duration"]["mean"] or 0, own["ends_by"]) for own in options}
        pauses, step, starts = nights.pauses(sets), math.ceil(sets / _MOST_STAGES), 0.0
        for first in range(1, sets + 1, step):
            if (last := min(first + step - 1, sets)) not in times:
                pilot = nights.pilot(runner, last)
                times[last] = float(pilot.mean()), _Lengths.of(pilot, 0).ends_by(self.block.sure)
            ends, by = times[last]
            breaks = sum(own.lasts for own in pauses if own.is_break and first <= own.after <= last)
            yield Stage(first=first, last=last, starts=starts, ends=ends, ends_by=by, breaks=breaks)
            starts = ends + sum(own.lasts for own in pauses if own.after == last)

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
        one, points = super().size(), _USUAL_OPTIONS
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


def _secant(
    length_at: Callable[[float], float], start: float, at_zero: float, wanted: float
) -> tuple[float, float]:
    """The slowness whose length comes nearest to the one `wanted`, with that length.

    Slowness is 1 over the tempo, so the length is nearly a straight line in it.
    """
    lengths, slowness = {0.0: at_zero}, start
    for _ in range(_MOST_STEPS):
        before = next(reversed(lengths))
        length = lengths[slowness] = length_at(slowness)
        if abs(length - wanted) <= _CLOSE * wanted:
            break
        low = max(own for own in lengths if lengths[own] < wanted)
        high = min((own for own in lengths if lengths[own] > wanted), default=math.inf)
        rise = length - lengths[before]
        guess = slowness + (wanted - length) * (slowness - before) / rise if rise else math.nan
        guess = guess if low < guess < high else (low + high) / 2
        slowness = min(max(guess, start / _FURTHEST), start * _FURTHEST, _LARGEST_STEP * slowness)
        if any(math.isclose(slowness, own, rel_tol=1e-4) for own in lengths):
            break
    del lengths[0]
    return min(lengths.items(), key=lambda pair: abs(pair[1] - wanted))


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


def _quantile(seen: Frequencies, levels: float | Values) -> Values:
    return np.asarray(np.quantile(seen.values, levels, weights=seen.counts, method="inverted_cdf"))


def _span(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds < _SHORT else f"{seconds / 60:,.0f} min"


JOB = Plan
