"""Find how many sets fit between the start and the end under `plan`, and write a timetable.

A few pilot nights show where the answer lies, and only the choices around it are played in full.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self, TypedDict, cast

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from dicenight.basics.errors import InputError, RefusalError
from dicenight.basics.limits import TooLongError
from dicenight.basics.values import Duration, Model, OrNone, Whole, shown
from dicenight.jobs.common.experiment import (
    SEARCH_START,
    Experiment,
    Outcome,
    alike_seats,
    topic_of,
)
from dicenight.jobs.common.job import Job, Size, Tidy
from dicenight.jobs.common.point import Observed, SeriesReader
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
from dicenight.stats.tallies import Frequencies, Moments, Tallies

if TYPE_CHECKING:
    from dicenight.jobs.common.runner import Runner

# Times of day as people write them.

MINUTES_A_DAY = 24 * 60

_NAMED = {"midnight": 0, "noon": 12 * 60, "midday": 12 * 60}
_BY_NAME = re.compile(rf"(?:12(?:[:.]00)? ?)?({'|'.join(_NAMED)})")
# Without am or pm, 1320 is refused: other YAML readers turn 22:00 into that number.
_TIME = re.compile(
    r"(?P<hour>\d{1,2})(?:(?:[:.h]|(?=\d\d ?[ap]))(?P<minute>[0-5]\d)(?::00)?)? ?"
    r"(?:o['’]? ?clock ?)?(?:(?P<half>[ap])\.?(?: ?m\.?)?|h)?"
)


def minutes_of(value: Any) -> int:
    """Since midnight."""
    text = " ".join(str(value).lower().split())
    if named := _BY_NAME.fullmatch(text):
        return _NAMED[named[1]]
    unknown = ValueError(f"expected a time such as 7:00 pm, 7pm or 19:00, not {shown(value)}")
    if not (found := _TIME.fullmatch(text)):
        raise unknown
    hour, minute = int(found["hour"]), int(found["minute"] or 0)
    if half := found["half"]:
        # 19:00 pm says the same thing twice.
        if hour > 23 or (hour > 12 and half == "a") or (hour == 0 and half == "p"):
            raise unknown
        return 60 * (hour % 12 + (12 if half == "p" else 0)) + minute
    if 60 * hour + minute > MINUTES_A_DAY:
        raise unknown
    if 1 <= hour <= 12 and not found["hour"].startswith("0"):
        time = f"{hour}:{minute:02}"
        when = "midday or midnight" if hour == 12 else "morning or evening"
        raise ValueError(f"{text} could mean {when}; write {time} pm or {time} am")
    return (60 * hour + minute) % MINUTES_A_DAY


def time_text(minutes: int, *, am_pm: bool) -> str:
    hour, minute = divmod(minutes % MINUTES_A_DAY, 60)
    if not am_pm:
        return f"{hour:02}:{minute:02}"
    if minute == 0 and hour % 12 == 0:
        return "noon" if hour else "midnight"
    return f"{hour % 12 or 12}:{minute:02} {'pm' if hour >= 12 else 'am'}"


def is_24_hour(time: str) -> bool:
    """Of a `TimeOfDay`."""
    return time[-1].isdigit()


def _tidied(value: Any) -> str:
    minutes = minutes_of(value)
    in_words = re.search("[apn]|midday", str(value).lower())
    return time_text(minutes, am_pm=bool(in_words))


TimeOfDay = Annotated[str, BeforeValidator(_tidied)]


# The `plan` block of a scenario.

# An end on the next day that is further off than this is taken for a slip.
_LONGEST_PAST_MIDNIGHT = 12 * 60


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


class Party(TypedDict):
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
    last_time: Remembered | None
    timetable: list[Stage]
    prizes: list[PrizeInfo]
    chances: list[Party]


# The scenario with any number of sets at any tempo, and trial nights of it.

_FEWEST_TRIALS = 30
_PILOT_NIGHTS = 500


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

        observer = SeriesReader([configuration], length, [EVERYBODY])
        numbers = range(SEARCH_START, SEARCH_START + count)
        return runner.remembered("lengths", observer, numbers, lengths)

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

_TUNING_NIGHTS = 2_000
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


# How long the nights of each option were, and how often too long.


def tally_lengths(sets: int, seconds: Values, block: PlanBlock) -> Tallies:
    """Frequencies keep four digits, so the minutes, which must be exact, are counted apart."""
    return Tallies(
        moments={("late", sets): Moments.of(Series.of([seconds > block.seconds]))},
        frequencies={
            ("seconds", sets): Frequencies.of(seconds),
            ("minutes", sets): Frequencies.of(whole_minutes(seconds) / 60),
        },
    )


def lengths_in(tallies: Tallies, sets: int) -> Frequencies:
    return tallies.frequencies["seconds", sets]


def describe_option(
    sets: int, point: Point, metric: str, tallies: Tallies, block: PlanBlock, confidence: float
) -> Option:
    minutes = tallies.frequencies["minutes", sets]
    return {
        "sets": sets,
        "duration": point["overall"][metric],
        "overrun": estimates.chances(tallies.moments["late", sets], confidence)[0],
        "percentiles": estimates.spread(lengths_in(tallies, sets), whole=False)["percentiles"],
        "ends_by": surely_within(
            60 * minutes.values, block.sure, minutes.counts.astype(np.float64)
        ),
        "cautious_overrun": None,
        **point,
    }


# What each group can expect. Players who are alike count as one group.


class Chances:
    def __init__(self, configuration: Configuration) -> None:
        prizes = {prize.metric for prize in configuration.game.stakes(configuration.setup).prizes}
        self._metrics = [
            metric
            for metric in configuration.metrics
            if metric.per == "player" and (metric.headline or metric.money or metric.name in prizes)
        ]
        self.parties = _parties(configuration)

    def tally(self, observed: Observed, at: int) -> Tallies:
        """Of the configuration `at`, where `parties` were observed."""
        names = (metric.name for metric in self._metrics)
        return Tallies(moments={("party", name): Moments.of(observed[name][at]) for name in names})

    def describe(self, tallies: Tallies, confidence: float) -> list[Party]:
        means = {
            metric.name: (estimates.chances if metric.kind == "chance" else estimates.means)(
                tallies.moments["party", metric.name], confidence
            )
            for metric in self._metrics
        }
        return [
            Party(names=names, size=len(seats), means={key: own[at] for key, own in means.items()})
            for at, (seats, names) in enumerate(self.parties.items())
        ]


def _parties(configuration: Configuration) -> dict[tuple[int, ...], list[str]]:
    """Seats, with the players and groups that fill them. A mixed group is kept together."""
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


# When each set starts and ends. A set ends when a night of that many sets would.

_MOST_STAGES = 12


def timetable(
    runner: "Runner", nights: Nights, sets: int, options: Sequence[Option], sure: float
) -> list[Stage]:
    """With many sets, a stage holds several. Those that end with no option are piloted."""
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


# Find how many sets fit between the start and the end under `plan`, and write a timetable.
#
# A few pilot nights show where the answer lies, and only the choices around it are played in full.

_NEIGHBOURS = (-1, 0, 1)


class _Played(NamedTuple):
    outcome: Outcome
    options: dict[int, Option]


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
        if self.block.last_time:
            with self._about_last_time():
                check_last_time(self._nights, self.block.last_time)

    def answer(self, runner: "Runner") -> PlanSummary:
        block, last, base = self.block, self.block.last_time, self.scenario.base
        nights, chances = self._tuned(runner), Chances(base)
        sets, (outcome, options) = self._settle(runner, nights, chances)
        summary: PlanSummary = {
            **outcome.header,
            "sets": sets,
            "tempo": nights.tempo,
            "start": block.start,
            "end": block.end,
            "available": block.seconds,
            "sure": block.sure,
            "part": nights.schedule.noun,
            "most_sets": nights.most,
            "last_time": {"sets": last.sets, "took": last.took} if last else None,
            "timetable": timetable(runner, nights, max(sets, 1), [*options.values()], block.sure),
            "prizes": [
                cast(PrizeInfo, prize._asdict()) for prize in base.game.stakes(base.setup).prizes
            ],
            "chances": chances.describe(outcome.tallies, self.scenario.questions.confidence),
            "options": list(options.values()),
        }
        if last:
            then = lengths_in(outcome.tallies, last.sets), nights.idle(last.sets)
            for count, option in options.items():
                now = lengths_in(outcome.tallies, count), nights.idle(count)
                option["cautious_overrun"] = cautious_overrun(*now, *then, block.seconds)
        return summary

    def _tuned(self, runner: "Runner") -> Nights:
        if not self.block.last_time:
            # A copy, whose pilot nights are those of this runner alone.
            return Nights(self.scenario, self._nights.schedule, self._nights.tempo)
        with self._about_last_time():
            return tuned(runner, self._nights, self.block.last_time)

    def _settle(self, runner: "Runner", nights: Nights, chances: Chances) -> tuple[int, _Played]:
        """Where the full count of nights overrules the pilot, moves on by one set."""
        available = self.block.seconds
        sets = nights.likely_answer(runner, available, self.block.sure)
        too_many = nights.most + 1
        while True:
            played = self._play(runner, nights, chances, sets)
            fitting = [
                count for count, own in played.options.items() if own["ends_by"] <= available
            ]
            if sets and sets not in fitting:
                sets, too_many = sets - 1, sets
            elif sets + 1 in fitting and sets + 1 < too_many:
                sets += 1
            else:
                return sets, played

    def _play(self, runner: "Runner", nights: Nights, chances: Chances, sets: int) -> _Played:
        counts, length = self._choices(nights, sets), nights.schedule.metric

        def tally(observed: Observed) -> Tallies:
            found = chances.tally(observed, counts.index(max(sets, 1)))
            for count, seconds in zip(counts, observed[length].values[:, 0], strict=True):
                found |= tally_lengths(count, seconds, self.block)
            return found

        labels: list[Labels] = [{"sets": count} for count in counts]
        experiment = Experiment(self, self._topic, [*map(nights.of, counts)], labels)
        outcome = experiment.play(runner, tally, who=list(chances.parties))
        confidence = self.scenario.questions.confidence
        options = {
            count: describe_option(count, point, length, outcome.tallies, self.block, confidence)
            for count, point in zip(counts, outcome.points, strict=True)
        }
        return _Played(outcome, options)

    def _choices(self, nights: Nights, sets: int) -> list[int]:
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
        nights = Nights(self.scenario, self._nights.schedule, summary["tempo"])
        counts = [max(summary["sets"], 1), *(option["sets"] for option in summary["options"])]
        return {f"sets={count}": nights.of(count).values for count in counts}

    def size(self) -> Size:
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
