"""Plays choices for a search: each call on replications of its own, and all within one budget."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from dicenight.basics.errors import DicenightError, InputError
from dicenight.basics.limits import TooLongError
from dicenight.jobs.common.experiment import SEARCH_START
from dicenight.jobs.common.point import Observed, SeriesReader
from dicenight.jobs.optimise.domain import Choice, Domain
from dicenight.model.metrics import Metric
from dicenight.scenario.configuration import Configuration
from dicenight.stats.differences import best_set, leads
from dicenight.stats.estimates import critical_value
from dicenight.stats.luck import without_luck
from dicenight.stats.series import Series, Values

if TYPE_CHECKING:
    from dicenight.jobs.common.runner import Runner

# What a search wants: most or least of one metric, within limits on others.

# Of a limit's size. Sums of durations that meet it exactly may pass it by rounding.
ROUNDING = 1e-9


@dataclass(frozen=True)
class Limit:
    """On the mean; or, with `chance`, on that share of single replications."""

    metric: Metric
    player: str
    at_least: float | None
    at_most: float | None
    chance: float | None

    def judged(self, series: Series) -> Series:
        """That whose mean must lie within `ends`."""
        return series if self.chance is None else Series.of(self.excess(series) <= ROUNDING)

    @property
    def ends(self) -> tuple[float | None, float | None]:
        return (self.at_least, self.at_most) if self.chance is None else (self.chance, None)

    def slacks(self, judged: Values) -> list[Values]:
        """The room left at each end, as a share of it, so that limits can be weighed together."""
        return _slacks(judged, *self.ends)

    def excess(self, series: Series) -> Values:
        """How far outside each replication is."""
        slack = np.min(_slacks(series.values, self.at_least, self.at_most), axis=0)
        return np.asarray(np.maximum(0, -slack))


def _slacks(values: Values, at_least: float | None, at_most: float | None) -> list[Values]:
    ends = ((1, at_least), (-1, at_most))
    return [sign * (values - end) / (abs(end) or 1) for sign, end in ends if end is not None]


@dataclass(frozen=True)
class Aim:
    """`sign` is what the metric is multiplied by for more to be better."""

    player: str
    metric: Metric
    sign: int
    limits: Sequence[Limit]

    @property
    def who(self) -> list[str]:
        return list(dict.fromkeys([self.player, *(limit.player for limit in self.limits)]))

    @property
    def metrics(self) -> list[Metric]:
        return list(dict.fromkeys([self.metric, *(limit.metric for limit in self.limits)]))

    @property
    def quantities(self) -> int:
        return 2 + sum(end is not None for limit in self.limits for end in limit.ends)

    def fits(self, configuration: Configuration) -> bool:
        """Whether it has the players and metrics that are asked about."""
        names = {metric.name for metric in configuration.metrics}
        present = all(name in configuration.members for name in self.who)
        return present and all(metric.name in names for metric in self.metrics)

    def observer(self, configurations: Sequence[Configuration]) -> SeriesReader:
        return SeriesReader(configurations, self.metrics, self.who)

    def series(self, observed: Observed, limit: Limit) -> Series:
        row = self.who.index(limit.player) if limit.metric.per == "player" else 0
        return observed[limit.metric.name][:, row]

    def read(self, observed: Observed) -> Values:
        """By [configuration, quantity, replication]: the metric, the excess, then each slack.

        The excess leads a search to a limit on a chance from where no replication keeps to it.
        """
        values = without_luck(observed[self.metric.name][:, 0])
        excess, slacks = np.zeros_like(values), []
        for limit in self.limits:
            series = self.series(observed, limit)
            slacks += limit.slacks(without_luck(limit.judged(series)))
            if limit.chance:
                excess += limit.excess(series)
        return np.stack([values, excess, *slacks], axis=1)


# How some choices did on the same replications, and which of them are still in the running.

Places = list[int]
Flags = NDArray[np.bool_]

# Of a choice that is dropped halfway through a race, and of one that is passed over at its end.
_SURE_TO_DROP, _SURE_TO_PASS_OVER = 0.995, 0.97


@dataclass(frozen=True)
class Scores:
    """`batches` has means of `size` replications each, by [choice, quantity of `Aim`, batch].

    A choice is safe if it keeps each limit by `caution` standard deviations of a replication.
    """

    batches: Values
    size: int
    sign: int
    caution: float

    def __getitem__(self, places: Places) -> "Scores":
        return replace(self, batches=self.batches[places])

    def __add__(self, later: "Scores") -> "Scores":
        return replace(self, batches=np.concatenate([self.batches, later.batches], axis=-1))

    @property
    def metric(self) -> Values:
        return self.batches[:, 0]

    @property
    def played(self) -> Places:
        """Those that the game did not refuse."""
        return [at for at, own in enumerate(self.metric) if not np.isnan(own).any()]

    @property
    def within_limits(self) -> Flags:
        return np.asarray((self._slacks.mean(axis=-1) >= -ROUNDING).all(axis=-1))

    @property
    def noise(self) -> float:
        """The share of the choices' variance that is chance, in the metric or any one slack."""
        apart = np.delete(self.batches - self.batches.mean(axis=0), 1, axis=1)
        chance = apart.var(axis=-1, ddof=1).sum(axis=0) / apart.shape[-1]
        spread = (apart.mean(axis=-1) ** 2).sum(axis=0)
        return float(np.divide(chance, spread, out=np.zeros_like(chance), where=spread > 0).max())

    def ranking(self, hope: float = 0) -> Places:
        """The best first. Limits go before the metric, with `hope` standard errors of grace."""
        shortfall = self._shortfall(hope)
        excess = np.where(shortfall > 0, self.batches[:, 1].mean(axis=-1), 0)
        order: Places = np.lexsort((-self._merit.mean(axis=-1), excess, shortfall)).tolist()
        return order

    def in_the_running(self) -> Places:
        """Those that further replications could still show to be best, the likeliest first."""
        hope = critical_value(1 - _SURE_TO_DROP, self.batches.shape[-1])
        return self._unbeaten(hope, _SURE_TO_DROP)

    def as_good_as_any(self) -> Places:
        """The safe ones that cannot be told from the best; or else those nearest to safe."""
        return self._unbeaten(0, _SURE_TO_PASS_OVER)

    def _unbeaten(self, hope: float, confidence: float) -> Places:
        order = self.ranking(hope)
        hopeful, sure = self._shortfall(hope) == 0, self._shortfall(-hope) == 0
        if hopeful.any():
            merit, order = self._merit, [at for at in order if hopeful[at]]
            rivals = [at for at in order if sure[at]][:1]
        else:
            broken = (self._room(0) < 0)[..., None]
            merit, rivals = (self._slacks * broken).sum(axis=1), order[:1]
            # Each is judged on the limits that it breaks, less what caution asks of it.
            merit = merit - (merit.mean(axis=-1) + self._shortfall(0))[:, None]
        if not rivals:
            return order
        kept = best_set(leads(Series.of(merit[order]), [order.index(rivals[0])]), confidence)
        return [order[at] for at in kept]

    @property
    def _merit(self) -> Values:
        return self.sign * self.metric

    @property
    def _slacks(self) -> Values:
        return self.batches[:, 2:]

    @cached_property
    def _deviations(self) -> Values:
        return np.asarray(self._slacks.std(axis=-1, ddof=1))

    def _room(self, hope: float) -> Values:
        allowed = hope / self.batches.shape[-1] ** 0.5 - self.caution * self.size**0.5
        return np.asarray(self._slacks.mean(axis=-1) + allowed * self._deviations + ROUNDING)

    def _shortfall(self, hope: float) -> Values:
        return np.asarray(np.maximum(0, -self._room(hope)).sum(axis=-1))


# Plays choices for a search: each call on replications of its own, and all within one budget.

# Batches are even in size, since the luck is taken out by even and odd replications.
_SMALLEST_BATCH, _LARGEST_BATCH = 2, 4096
_FEWEST_BATCHES, _USUAL_BATCHES = 8, 24
FEWEST_REPLICATIONS = _FEWEST_BATCHES * _SMALLEST_BATCH
_CHOICES_AT_ONCE, _REPLICATIONS_AT_ONCE = 16, 16_384

# The best must keep its limits by so many standard errors, of the final race and of a usual
# count of fresh replications together. It does not go by `-n`, so that a larger one resumes.
_SAFE_ERRORS, _USUAL_FRESH, _SHARE_OF_A_FINALIST = 2.5, 10_000, 1 / 30


def batch_size(replications: float) -> int:
    """For about so many replications of each choice."""
    return min(max(int(replications / _USUAL_BATCHES) // 2 * 2, _SMALLEST_BATCH), _LARGEST_BATCH)


class Trials:
    def __init__(self, runner: "Runner", domain: Domain, aim: Aim, budget: int) -> None:
        self.domain, self.aim, self.budget = domain, aim, budget
        self.spent = 0
        self.evaluated: set[Choice] = set()
        # Each with the reason.
        self.refused: dict[Choice, str] = {}
        self._runner, self._next = runner, SEARCH_START
        self._caution = _SAFE_ERRORS * (1 / _USUAL_FRESH + 1 / _SHARE_OF_A_FINALIST / budget) ** 0.5

    @property
    def left(self) -> int:
        return self.budget - self.spent

    def accepted(self, choices: Sequence[Choice]) -> list[Choice]:
        """Each once, without those that the game refuses."""
        return [choice for choice in dict.fromkeys(choices) if self._configuration(choice)]

    def play(self, choices: Sequence[Choice], replications: float, size: int = 0) -> Scores:
        """At most so many of each, in batches of `size`. What the game refuses scores NaN."""
        size = size or batch_size(replications)
        count = max(1, int(replications // size)) * size
        numbers = range(self._next, self._next + count)
        self._next += count
        distinct, scored = list(dict.fromkeys(choices)), dict[Choice, Values]()
        for start in range(0, len(distinct), _CHOICES_AT_ONCE):
            scored |= self._play_together(distinct[start : start + _CHOICES_AT_ONCE], numbers, size)
        blank = np.full((self.aim.quantities, count // size), np.nan)
        batches = np.stack([scored.get(choice, blank) for choice in choices])
        return Scores(batches, size, self.aim.sign, self._caution)

    def differ(self, observer: SeriesReader, replications: int) -> list[bool]:
        """For each configuration but the first, whether anything observed differs from that."""

        def work(observed: Observed) -> Values:
            changed = [series.values[1:] != series.values[:1] for series in observed.values()]
            return np.concatenate(changed, axis=1).any(axis=(1, 2)).astype(float)

        self.spent += len(observer.configurations) * replications
        numbers = range(SEARCH_START, SEARCH_START + replications)
        return list(map(bool, self._runner.remembered("differ", observer, numbers, work)))

    def _play_together(
        self, choices: Sequence[Choice], numbers: range, size: int
    ) -> dict[Choice, Values]:
        found = {choice: own for choice in choices if (own := self._configuration(choice))}
        if not found:
            return {}
        try:
            batches = self._batches(list(found.values()), numbers, size)
        except TooLongError as error:
            if len(found) > 1:
                alone = (self._play_together([choice], numbers, size) for choice in found)
                return {choice: own for scored in alone for choice, own in scored.items()}
            self._refuse(next(iter(found)), error)
            return {}
        self.spent += len(found) * len(numbers)
        self.evaluated.update(found)
        return dict(zip(found, batches, strict=True))

    def _batches(self, configurations: list[Configuration], numbers: range, size: int) -> Values:
        def work(observed: Observed) -> Values:
            values = self.aim.read(observed)
            return np.asarray(values.reshape(*values.shape[:2], -1, size).mean(axis=-1))

        observer, what = self.aim.observer(configurations), f"{self.aim} in batches of {size}"
        parts = -(-len(numbers) // _REPLICATIONS_AT_ONCE)
        step = -(-len(numbers) // size // parts) * size
        pieces = (numbers[start : start + step] for start in range(0, len(numbers), step))
        scored = [self._runner.remembered(what, observer, piece, work) for piece in pieces]
        return np.concatenate(scored, axis=-1)

    def _configuration(self, choice: Choice) -> Configuration | None:
        if choice in self.refused:
            return None
        try:
            configuration = self.domain.variation(choice).configuration
            # Some timings are refused only as they are tabulated.
            _ = configuration.setup.paces
            if not self.aim.fits(configuration):
                raise InputError("it lacks a player or a metric that the search is about")
        except InputError as error:
            self._refuse(choice, error)
            return None
        return configuration

    def _refuse(self, choice: Choice, error: DicenightError) -> None:
        cause = error.problems[0].cause if isinstance(error, InputError) else str(error)
        self.refused[choice] = cause
        self.evaluated.discard(choice)


# Selection: choices play the same replications, and those left behind drop out as it goes.

_FEWEST_HEATS = 3
_FEWEST_KEPT = 4


@dataclass(frozen=True)
class Result:
    """`tied` are the others that cannot be told from the best."""

    winner: Choice
    tied: Sequence[Choice] = ()
    within_limits: bool = False


def race(trials: Trials, entrants: Sequence[Choice], allowance: float) -> Result | None:
    """The plainest of those that cannot be told from the best; None if the game refuses all.

    Each heat has an equal part of the allowance, so the fewer are left, the more each plays.
    Where the allowance is too small for all, the first entrants race, or the very first wins.
    """
    allowance = min(allowance, trials.left)
    runners = trials.accepted(entrants)[: max(1, int(allowance // FEWEST_REPLICATIONS))]
    if not runners or allowance < FEWEST_REPLICATIONS:
        return Result(runners[0]) if runners else None
    starters, stop = len(runners), trials.spent + allowance
    heats = max(_FEWEST_HEATS, math.ceil(math.log2(starters)))
    heats = min(heats, int(allowance / starters // FEWEST_REPLICATIONS))
    size = batch_size(allowance / heats / starters)
    scores: Scores | None = None
    for heat in range(heats):
        latest = trials.play(runners, (stop - trials.spent) / (heats - heat) / len(runners), size)
        scores = scores + latest if scores else latest
        runners, scores = _only(scores.played, runners, scores)
        if not runners:
            return None
        if heat < heats - 1:
            going_on = _going_on(trials, runners, scores, starters >> heat + 1)
            runners, scores = _only(going_on, runners, scores)
        if len(runners) == 1 and not trials.aim.limits:
            break
    assert scores
    runners, scores = _only(scores.as_good_as_any(), runners, scores)
    winner = min(runners, key=trials.domain.fuss)
    tied = [runner for runner in runners if runner != winner]
    return Result(winner, tied, bool(scores.within_limits[runners.index(winner)]))


def _going_on(trials: Trials, runners: list[Choice], scores: Scores, most: int) -> Places:
    """The better half; and whatever their places, the plainest, and the best that is safe."""
    hopeful = scores.in_the_running()
    plainest = min(hopeful, key=lambda at: trials.domain.fuss(runners[at]))
    half = max(_FEWEST_KEPT, most)
    # Many may hover at a limit. They must not crowd out all that keep it.
    safer = [at for at in scores.ranking() if at in hopeful][: half // 2]
    kept = list(dict.fromkeys([plainest, *safer, *hopeful]))
    return kept[: half + 1]


def _only(places: Places, runners: list[Choice], scores: Scores) -> tuple[list[Choice], Scores]:
    return [runners[at] for at in places], scores[places]
