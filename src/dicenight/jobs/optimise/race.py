"""Plays candidates within a budget, and races them: those left behind drop out as it goes."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dicenight.basics.errors import InputError
from dicenight.basics.limits import TooLongError
from dicenight.jobs.common.experiment import SEARCH_START
from dicenight.jobs.common.point import Observed, SeriesReader
from dicenight.jobs.optimise.domain import Candidate, Domain
from dicenight.model.metrics import Metric
from dicenight.scenario.configuration import Configuration
from dicenight.stats.differences import best_set, leads
from dicenight.stats.estimates import Estimate, critical_value
from dicenight.stats.luck import without_luck
from dicenight.stats.series import Series, Values

if TYPE_CHECKING:
    from dicenight.jobs.common.runner import Runner

# The share by which a limit may be passed, as when a sum of durations meets it exactly.
_ROUNDING = 1e-9
# The confidence with which a candidate is dropped during a race, and passed over at its end.
_SURE_TO_DROP, _SURE_TO_PASS_OVER = 0.995, 0.97
# A safe candidate keeps its limits by so many standard errors, of the final race and of a usual
# count of fresh replications together. That count is not `-n`, so that a larger `-n` resumes.
_SAFE_ERRORS, _USUAL_FRESH, _SHARE_OF_A_FINALIST = 2.5, 10_000, 1 / 30
# Batches are even in size, since the luck is taken out by even and odd replications.
_SMALLEST_BATCH, _LARGEST_BATCH = 2, 4096
_FEWEST_BATCHES, _USUAL_BATCHES = 8, 24
FEWEST_REPLICATIONS = _FEWEST_BATCHES * _SMALLEST_BATCH
_CANDIDATES_AT_ONCE, _REPLICATIONS_AT_ONCE = 16, 16_384
_FEWEST_HEATS, _FEWEST_KEPT = 3, 4

Kept = Literal["met", "missed", "undecided"]


@dataclass(frozen=True)
class Limit:
    """A constraint on a mean; or, with `chance`, on that share of single replications."""

    metric: Metric
    player: str
    at_least: float | None
    at_most: float | None
    chance: float | None

    @property
    def ends(self) -> tuple[float | None, float | None]:
        return (self.at_least, self.at_most) if self.chance is None else (self.chance, None)

    def judged(self, series: Series) -> Series:
        """The series whose mean must lie within `ends`."""
        return series if self.chance is None else Series.of(self.excess(series) <= _ROUNDING)

    def excess(self, series: Series) -> Values:
        """How far outside each replication is."""
        return np.asarray((-slacks(series.values, self.at_least, self.at_most)).max(0, initial=0))

    def verdict(self, estimate: Estimate) -> Kept:
        """A limit is met or missed only if the estimate's whole interval is."""
        if estimate["low"] is None or estimate["high"] is None:
            return "undecided"
        # The shape is [end of the limit, end of the interval].
        keeps = slacks(np.array([estimate["low"], estimate["high"]]), *self.ends) >= -_ROUNDING
        return "met" if keeps.all() else "undecided" if keeps.any(axis=1).all() else "missed"


def slacks(values: Values, at_least: float | None, at_most: float | None) -> Values:
    """The room left at each end, as a share of that end, so that limits can be added up."""
    ends = [(way, end) for way, end in ((1, at_least), (-1, at_most)) if end is not None]
    return np.array([way * (values - end) / (abs(end) or 1) for way, end in ends])


@dataclass(frozen=True)
class Objective:
    """The most of `sign` times a player's metric, within limits on others."""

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

    def series(self, observed: Observed, limit: Limit) -> Series:
        row = self.who.index(limit.player) if limit.metric.per == "player" else 0
        return observed[limit.metric.name][:, row]

    def read(self, observed: Observed) -> Values:
        """Values by [configuration, quantity, replication]: the metric, the excess, each slack.

        Where no replication keeps a limit with a chance, only the excess shows the way towards it.
        """
        values = without_luck(observed[self.metric.name][:, 0])
        excess, room = np.zeros_like(values), list[Values]()
        for limit in self.limits:
            series = self.series(observed, limit)
            room.extend(slacks(without_luck(limit.judged(series)), *limit.ends))
            if limit.chance:
                excess += limit.excess(series)
        return np.stack([values, excess, *room], axis=1)


class RaceResult(NamedTuple):
    """`tied` are the others that could not be told from the winner."""

    winner: Candidate
    tied: Sequence[Candidate] = ()
    within_limits: bool = False


@dataclass(frozen=True)
class Standings:
    """How some candidates did on the same replications.

    `batches` has the means of batches of them, laid out as by `Objective.read`. A candidate is
    safe if it keeps each limit by `caution` standard deviations of a batch.
    """

    candidates: Sequence[Candidate]
    batches: Values
    sign: int
    caution: float

    def after(self, earlier: Self) -> Self:
        """These standings, with the batches that their candidates played in earlier heats."""
        before = earlier.batches[[*map(earlier.candidates.index, self.candidates)]]
        return replace(self, batches=np.concatenate([before, self.batches], axis=-1))

    @property
    def metric(self) -> Values:
        return self.batches[:, 0]

    @property
    def within_limits(self) -> NDArray[np.bool_]:
        return np.asarray((self._slacks.mean(axis=-1) >= -_ROUNDING).all(axis=-1))

    @property
    def noise(self) -> float:
        """The share of the candidates' variance that is chance, in the metric or any one slack."""
        apart = np.delete(self.batches - self.batches.mean(axis=0), 1, axis=1)
        chance = apart.var(axis=-1, ddof=1).sum(axis=0) / apart.shape[-1]
        spread = (apart.mean(axis=-1) ** 2).sum(axis=0)
        return float(np.divide(chance, spread, out=np.zeros_like(chance), where=spread > 0).max())

    def ranking(self) -> list[Candidate]:
        """The best first. Limits go before the metric."""
        return [self.candidates[at] for at in self._order(0)]

    def in_the_running(self) -> list[Candidate]:
        """The candidates that more replications could show to be best, the likeliest first."""
        grace = critical_value(1 - _SURE_TO_DROP, self.batches.shape[-1])
        return [self.candidates[at] for at in self._unbeaten(grace, _SURE_TO_DROP)]

    def beats(self, candidate: Candidate) -> bool:
        """Does it clearly break a limit, or does one that is safe clearly do better?"""
        at, merit = self.candidates.index(candidate), self.sign * self.metric
        safe = [own for own in self._order(0) if self._shortfall(0)[own] == 0]
        among = list(range(len(merit)))
        behind = safe and at not in _not_clearly_behind(merit, among, safe[0], _SURE_TO_PASS_OVER)
        return bool(behind) or candidate not in self.in_the_running()

    def result(self, domain: Domain) -> RaceResult:
        """The simplest wins, of those that cannot be told from the best."""
        kept, within = self._unbeaten(0, _SURE_TO_PASS_OVER), self.within_limits
        if self._shortfall(0).all() and within[kept].any():
            # None is safe, and their limits do not tell these apart, so the metric must.
            merit = self.sign * self.metric
            kept = sorted((at for at in kept if within[at]), key=lambda at: -merit[at].mean())
            kept = _not_clearly_behind(merit, kept, kept[0], _SURE_TO_PASS_OVER)
        best = min(kept, key=lambda at: domain.complexity(self.candidates[at]))
        tied = [self.candidates[at] for at in kept if at != best]
        return RaceResult(self.candidates[best], tied, bool(within[best]))

    def _unbeaten(self, grace: float, confidence: float) -> list[int]:
        """Who is not clearly behind: on the metric if any may be safe, else on the limits."""
        order = self._order(grace)
        at_best, at_worst = self._shortfall(grace), self._shortfall(-grace)
        if hopeful := [at for at in order if at_best[at] == 0]:
            if not (surely_safe := [at for at in hopeful if at_worst[at] == 0]):
                return hopeful
            return _not_clearly_behind(self.sign * self.metric, hopeful, surely_safe[0], confidence)
        # The slack in the limits that each one breaks, shifted so that its mean is the shortfall.
        nearness = (self._slacks * (self._room(0) < 0)[..., None]).sum(axis=1)
        nearness -= (nearness.mean(axis=-1) + self._shortfall(0))[:, None]
        return _not_clearly_behind(nearness, order, order[0], confidence)

    def _order(self, grace: float) -> list[int]:
        """The candidates' indices, sorted by their distance from safe and then by the metric."""
        shortfall = self._shortfall(grace)
        excess = np.where(shortfall > 0, self.batches[:, 1].mean(axis=-1), 0)
        keys = -self.sign * self.metric.mean(axis=-1), excess, shortfall
        return list(np.lexsort(keys).tolist())

    @property
    def _slacks(self) -> Values:
        return self.batches[:, 2:]

    def _room(self, grace: float) -> Values:
        """Each slack beyond what is safe, given the benefit of `grace` standard errors."""
        allowed = grace / self.batches.shape[-1] ** 0.5 - self.caution
        return np.asarray(
            self._slacks.mean(-1) + allowed * self._slacks.std(-1, ddof=1) + _ROUNDING
        )

    def _shortfall(self, grace: float) -> Values:
        return np.asarray(np.maximum(0, -self._room(grace)).sum(axis=-1))


def _not_clearly_behind(merit: Values, among: list[int], leader: int, sure: float) -> list[int]:
    kept = best_set(leads(Series.of(merit[among]), [among.index(leader)]), sure)
    return [among[at] for at in kept]


@dataclass
class Trials:
    """Plays for a search: each call on replications of its own, and all within one budget."""

    runner: "Runner"
    domain: Domain
    objective: Objective
    budget: int
    spent: int
    evaluated: set[Candidate] = field(default_factory=set)
    refused: dict[Candidate, str] = field(default_factory=dict)  # With the reason.
    _next: int = SEARCH_START

    @property
    def left(self) -> int:
        return self.budget - self.spent

    def accepted(self, candidates: Iterable[Candidate]) -> dict[Candidate, Configuration]:
        """The distinct candidates that the game accepts. The others are noted in `refused`."""
        found = {}
        for candidate in dict.fromkeys(candidates):
            try:
                if candidate not in self.refused:
                    found[candidate] = self._configuration(candidate)
            except InputError as error:
                self.refused[candidate] = error.problems[0].cause
        return found

    def play(
        self, candidates: Iterable[Candidate], replications: float, size: int = 0
    ) -> Standings | None:
        """Plays each for up to `replications`, in batches of `size`. None if all are refused."""
        size = size or _batch_size(replications)
        numbers = range(self._next, self._next + max(1, int(replications // size)) * size)
        self._next = numbers.stop
        accepted, played = list(self.accepted(candidates).items()), dict[Candidate, Values]()
        for at in range(0, len(accepted), _CANDIDATES_AT_ONCE):
            played |= self._together(dict(accepted[at : at + _CANDIDATES_AT_ONCE]), numbers, size)
        if not played:
            return None
        error = (1 / _USUAL_FRESH + 1 / _SHARE_OF_A_FINALIST / self.budget) ** 0.5
        caution = _SAFE_ERRORS * error * size**0.5
        return Standings([*played], np.stack([*played.values()]), self.objective.sign, caution)

    def _configuration(self, candidate: Candidate) -> Configuration:
        found = self.domain.variation(candidate).configuration
        _ = found.setup.paces  # Some timings are refused only as they are tabulated.
        lacking = {own.name for own in self.objective.metrics} - {own.name for own in found.metrics}
        if lacking or self.objective.who - found.members.keys():
            raise InputError("it lacks a player or a metric that the search is about")
        return found

    def _together(
        self, some: dict[Candidate, Configuration], numbers: range, size: int
    ) -> dict[Candidate, Values]:
        def batch_means(observed: Observed) -> Values:
            values = objective.read(observed)
            return np.asarray(values.reshape(*values.shape[:2], -1, size).mean(axis=-1))

        objective, what = self.objective, f"{self.objective} in batches of {size}"
        reader = SeriesReader(list(some.values()), objective.metrics, objective.who)
        parts = math.ceil(len(numbers) / _REPLICATIONS_AT_ONCE)
        step = math.ceil(len(numbers) / size / parts) * size
        pieces = (numbers[start : start + step] for start in range(0, len(numbers), step))
        try:
            means = [self.runner.remembered(what, reader, piece, batch_means) for piece in pieces]
        except TooLongError as error:
            if len(some) > 1:  # Find out whose fault it is.
                alone = (self._together(dict([one]), numbers, size) for one in some.items())
                return dict(pair for played in alone for pair in played.items())
            self.refused |= dict.fromkeys(some, str(error))
            self.evaluated -= some.keys()
            return {}
        self.spent += len(some) * len(numbers)
        self.evaluated.update(some)
        return dict(zip(some, np.concatenate(means, axis=-1), strict=True))


def _batch_size(replications: float) -> int:
    """The size of a batch, where each candidate plays about so many replications."""
    return min(max(int(replications / _USUAL_BATCHES) // 2 * 2, _SMALLEST_BATCH), _LARGEST_BATCH)


def race(trials: Trials, entrants: Iterable[Candidate], allowance: float) -> RaceResult | None:
    """Selects the best entrant by successive halving. None if the game refuses them all.

    Each heat has an equal part of the allowance, so the fewer are left, the more each plays.
    Where the allowance is too small for all, the first entrants race, or the very first wins.
    """
    allowance = min(allowance, trials.left)
    running = list(trials.accepted(entrants))[: max(1, int(allowance // FEWEST_REPLICATIONS))]
    if not running or allowance < FEWEST_REPLICATIONS:
        return RaceResult(running[0]) if running else None
    starters, stop = len(running), trials.spent + allowance
    heats = max(_FEWEST_HEATS, math.ceil(math.log2(starters)))
    heats = min(heats, int(allowance / starters // FEWEST_REPLICATIONS))
    size = _batch_size(allowance / heats / starters)
    standings: Standings | None = None
    for heat in range(heats):
        each = (stop - trials.spent) / (heats - heat) / len(running)
        if not (latest := trials.play(running, each, size)):
            return None
        standings = latest.after(standings) if standings else latest
        if heat < heats - 1:
            running = _going_on(standings, trials.domain, starters >> heat + 1)
            if len(running) == 1 and not trials.objective.limits:
                return RaceResult(running[0], within_limits=True)
    assert standings
    return standings.result(trials.domain)


def _going_on(standings: Standings, domain: Domain, half: int) -> list[Candidate]:
    """The better half and, whatever their places, the simplest and the best that are safe."""
    hopeful, half = standings.in_the_running(), max(_FEWEST_KEPT, half)
    # Many may hover at a limit. They must not crowd out all that keep it.
    safer = [candidate for candidate in standings.ranking() if candidate in hopeful][: half // 2]
    simplest = min(hopeful, key=domain.complexity)
    return list(dict.fromkeys([simplest, *safer, *hopeful]))[: half + 1]
