"""Say which of the scenario's assumptions an answer depends on, by Sobol's indices."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING, Annotated, Any, TypedDict

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, Field

from dicenight.basics.errors import InputError
from dicenight.basics.limits import TooLongError
from dicenight.basics.values import REPLACED_WHOLE, Model, Name, Whole
from dicenight.jobs.common.experiment import SEARCH_START, choose_subjects, topic_of
from dicenight.jobs.common.header import header
from dicenight.jobs.common.job import Job, Tidy, Workload
from dicenight.jobs.common.point import SeriesReader
from dicenight.jobs.common.space import Dimension, Space, Vary
from dicenight.jobs.common.summary import Labels, Point, Summary
from dicenight.scenario.conditions import Keyword
from dicenight.scenario.document import dumped, plain
from dicenight.scenario.overrides import Override
from dicenight.scenario.questions import Quantity
from dicenight.scenario.scenario import Scenario
from dicenight.scenario.variation import Variation, stored_value, vary
from dicenight.stats import sobol
from dicenight.stats.estimates import Estimate, as_rows, t_interval
from dicenight.stats.luck import HEAVIEST_WEIGHT
from dicenight.stats.series import Series, Values
from dicenight.stats.tallies import Moments

if TYPE_CHECKING:
    from dicenight.jobs.common.runner import Runner

MOST_SAMPLES = 8192
MOST_IN_ALL = 1_000_000_000


def _power_of_two(samples: int) -> int:
    if samples.bit_count() > 1:
        above = 1 << samples.bit_length()
        raise ValueError(f"Sobol's design needs a power of two, such as {above // 2} or {above}")
    return samples


class SensitivityBlock(Model):
    player: Name | None = Field(None, description="A player, a group, or * for the average.")
    metric: Keyword | None = Field(None, description="The metric whose mean is in question.")
    vary: Annotated[Vary, Field(min_length=1, description="The values that are in doubt.")]
    against: Annotated[dict[str, Any], REPLACED_WHOLE] = Field(
        {}, description="A variant; the metric's difference from it is then in question."
    )
    samples: Annotated[Whole, Field(ge=32, le=MOST_SAMPLES), AfterValidator(_power_of_two)] = Field(
        256, description="Rows of the design. Each has two points, and one more for each path."
    )
    budget: Annotated[Whole, Field(ge=1, le=MOST_IN_ALL)] | None = Field(
        None, description="The most replications in all."
    )


class Cell(TypedDict):
    """A choice, a whole number or a stretch of a range. It has no `mean` if it was never played."""

    start: object
    end: object
    mean: Estimate | None


class Index(TypedDict):
    """`slope` is the mean change from one end of a range to the other; choices have none."""

    path: str
    first: Estimate
    total: Estimate
    slope: Estimate | None


class Extreme(TypedDict):
    values: dict[str, Any]
    mean: Estimate


class SensitivitySummary(Summary):
    player: str
    metric: str
    vary: dict[str, Any]
    against: dict[str, Any]
    # In the order of `vary`.
    indices: list[Index]
    # By path: the mean along it, over the other assumptions.
    curves: dict[str, list[Cell]]
    range: list[float]
    # The lowest and the highest mean that a search found, played again on fresh replications.
    extremes: list[Extreme]
    mean: Estimate
    variance: Estimate
    smallest_effect: float
    evaluated: int
    # Rows of the design that were left out since the game refuses a point, and the first cause.
    refused: int
    refusal: str
    samples: int


# Most small numbers of choices divide this evenly.
_GRID_SIZE = 2520
_CELLS = 10


class Assumption:
    """One varied path. Its `grid` holds equally likely positions, which are shares of its range.

    All the shares that give the same value have one position: their middle.
    """

    def __init__(self, dimension: Dimension) -> None:
        self.path, self.is_range = dimension.path, bool(dimension.span)
        self._change = dimension.change
        shares = [0, *((step + 0.5) / _GRID_SIZE for step in range(1, _GRID_SIZE - 1)), 1]
        runs = [[*run] for _, run in groupby(shares, lambda share: self._change(share).value)]
        self.levels = np.array([(run[0] + run[-1]) / 2 for run in runs])
        self.grid = np.repeat(self.levels, [*map(len, runs)])

    def value(self, position: float) -> object:
        written = self._change(float(position)).value
        return Quantity.read(written).plain if self.is_range else plain(written)

    def cell_of(self, positions: Values) -> NDArray[np.intp]:
        if self.is_range and len(self.levels) > _CELLS:
            return np.minimum(positions * _CELLS, _CELLS - 1).astype(np.intp)
        return self.levels.searchsorted(positions)

    def basis(self, played: Values | None) -> sobol.Basis:
        """Over all its cells, or over those that were `played` if the game refused some."""
        cells = self.cell_of(self.grid)
        kept = np.isin(cells, cells if played is None else self.cell_of(played))
        return sobol.Basis(self.grid[kept], ordered=self.is_range)

    def curve(self, means: Mapping[int, Estimate]) -> list[Cell]:
        cells = self.cell_of(self.grid)
        stretches = {cell: self.grid[cells == cell] for cell in np.unique(cells).tolist()}
        return [
            {"start": self.value(own[0]), "end": self.value(own[-1]), "mean": means.get(cell)}
            for cell, own in stretches.items()
        ]


class Trials:
    """Plays sets of points, each set on replications of its own, and keeps few numbers of each.

    A point has one side, or two: itself and its `against`.
    """

    def __init__(self, job: "Sensitivity", runner: "Runner") -> None:
        self._job, self._runner, self._next = job, runner, SEARCH_START
        self.evaluated = 0
        self.refusals: list[str] = []

    def rows(self, rows: Values) -> tuple[Values, Values]:
        """The rows that the game accepts, and their means.

        The means are by [half of the replications, row, point, side, channel]. The channels are
        the metric and then its luck terms.
        """

        def halves(series: Series) -> Values:
            means = [half.mean(axis=-1) for half in np.split(series.channels, 2, axis=-1)]
            return np.reshape(means, (2, rows.shape[1], len(self._job.sides), -1))

        played = [
            self._play(f"halves of {len(row)} points", row, self._job.count, halves) for row in rows
        ]
        kept = {at: own for at, own in enumerate(played) if own is not None}
        return rows[[*kept]], np.stack([*kept.values()], axis=1) if kept else np.empty(0)

    def mean_at(self, point: Values, count: int, confidence: float) -> Estimate | None:
        def mean_and_error(series: Series) -> Values:
            moments = Moments.of(series[:1] - series[1:] if self._job.sides[1:] else series)
            return np.array([moments.mean, moments.standard_error])

        if (found := self._play("a mean", point[None], count, mean_and_error)) is None:
            return None
        estimate: Estimate = as_rows(t_interval(found[0], found[1], count, confidence))[0]
        return estimate

    def _play(
        self, what: str, points: Values, count: int, work: Callable[[Series], Values]
    ) -> Values | None:
        job, numbers = self._job, range(self._next, self._next + count)
        self._next, metric = numbers.stop, job.topic.metric
        changes = [[*job.space.changes(at), *side] for at in points.tolist() for side in job.sides]
        try:
            configurations = [vary(job.scenario, own).configuration for own in changes]
            reader = SeriesReader(configurations, [metric], job.topic.subjects)
            found = self._runner.remembered(
                what, reader, numbers, lambda observed: work(observed[metric.name][:, 0])
            )
        except InputError as error:
            self.refusals.append(str(replace(error.problems[0], file="", line=None)))
        except TooLongError as error:
            self.refusals.append(str(error))
        else:
            self.evaluated += len(changes)
            return found
        return None


# A smaller difference, relative to the metric's size, is left over from rounding.
_ROUNDING = 1e-10
# With fewer replications over all rows, what the luck terms miss may not have shown yet.
_FEWEST_TO_REMOVE_LUCK = 1000


def _in_question(means: Values) -> Values:
    """The point less its `against`, if it has one."""
    return np.asarray(means[..., 0, :] - means[..., 1:, :].sum(axis=-2))


def _luck_weights(means: Values, count: int) -> tuple[Values, float]:
    """What to multiply the channels by to take the luck out, and how much variance that saves.

    The two halves of a point differ by luck alone, so all points help to fit the weights.
    """
    noise = np.subtract(*_in_question(means)).reshape(-1, means.shape[-1])
    slopes = np.linalg.lstsq(noise[:, 1:], noise[:, 0])[0]
    is_safe = means.shape[1] * count >= _FEWEST_TO_REMOVE_LUCK
    weights = np.r_[1, -slopes.clip(-HEAVIEST_WEIGHT, HEAVIEST_WEIGHT) * is_safe]
    before, after = np.sum(noise[:, 0] ** 2), np.sum((noise @ weights) ** 2)
    return weights, float(before / after) if is_safe and after > _ROUNDING * before else 1


def _measurements(means: Values, weights: Values) -> Values:
    """Means without luck, by [half, row, point]. A point that always equals A is kept equal."""
    channels, rounding = _in_question(means), _ROUNDING * np.abs(means[..., 0]).max()
    values = channels @ weights
    same = [abs(own - own[..., :1]).max((0, 1)) <= rounding for own in (channels[..., 0], values)]
    return np.where(np.any(same, axis=0), values[..., :1], values)


# The budget unless the scenario gives `replications`, whose default suits a handful of points.
_USUAL_BUDGET = 300_000
_MOST_VALUES_A_ROW = 2_000_000
# The ends of each range, and the extremes, get the replications of an eighth of the rows, or of
# this many.
_FEWEST_CHECKS = 16
# `sobol.Expansion.highest` names two places for each extreme.
_CANDIDATES = 2
_UNKNOWN: Estimate = {"mean": None, "se": None, "low": None, "high": None}


class Sensitivity(Job[SensitivityBlock, SensitivitySummary]):
    block_model = SensitivityBlock

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        block, questions = self.block, scenario.questions
        self.space = Space(self, block.vary)
        self._against = [
            Override(path, value, scenario.place_of(self.name, "against", path))
            for path, value in block.against.items()
        ]
        self.sides = [[], self._against] if self._against else [[]]
        self._probes = self._probe()
        chosen = [block.player] if block.player else choose_subjects(scenario.base, self._probes)
        self.topic = topic_of(self.scenario, self.name, self._probes, chosen[:1], block.metric)
        counted = "replications" in questions.model_fields_set
        self._budget = block.budget or (None if counted else _USUAL_BUDGET)
        self._checks = max(_FEWEST_CHECKS, block.samples // 8)
        row_size = (len(block.vary) + 2) * len(self.sides)
        design = block.samples * row_size
        if self._budget and self._budget < 2 * design:
            cause = f"is too small for {design:,} points; give {2 * design:,}, or fewer samples"
            raise self.refusal(["budget"], cause)
        ranges = sum(bool(each.span) for each in self.space.dimensions)
        self._points = design + self._checks * 2 * (ranges + _CANDIDATES) * len(self.sides)
        wanted = min(questions.replications, (self._budget or np.inf) / self._points)
        # Each point is measured twice.
        self.count = max(2, int(wanted) // 2 * 2)
        if self.count > (most := min(MOST_IN_ALL // design, _MOST_VALUES_A_ROW // row_size)):
            cause = f"{design:,} points can have {most:,} replications each, not {self.count:,}"
            raise self.refusal([], f"{cause}; give fewer, or a `budget`")
        if questions.precision:
            remark = "The scenario's precision does not apply to a sensitivity analysis."
            self.remarks.append(remark)

    def _probe(self) -> list[Variation]:
        """The difference that `against` makes comes first, so that whom it moves is the subject."""
        probes = self.space.probes
        if not self._against:
            return probes
        errors = []
        for probe in probes:
            try:
                return [probe, vary(self.scenario, [*probe.changes, *self._against]), *probes]
            except InputError as error:
                errors.append(error)
        raise errors[0]

    def answer(self, runner: "Runner") -> SensitivitySummary:
        block, topic, confidence = self.block, self.topic, self.scenario.questions.confidence
        assumptions = [*map(Assumption, self.space.dimensions)]
        design = sobol.design(
            [own.grid for own in assumptions], block.samples, self.scenario.base.seed
        )
        runner.expect(self._points * self.count)
        trials = Trials(self, runner)
        rows, means = trials.rows(design)
        refused, refusal = len(trials.refusals), next(iter(trials.refusals), "")
        if len(rows) < sobol.FEWEST_ROWS:
            cause = f"the game refuses most of these values together; narrow them: {refusal}"
            raise self.refusal(["vary"], cause)
        weights, luck_reduction = _luck_weights(means, self.count)
        bases = [
            own.basis(rows[..., at] if refused else None) for at, own in enumerate(assumptions)
        ]
        fit = sobol.Expansion(bases, rows, _measurements(means, weights), confidence)
        found = fit.indices()

        def end_to_end(at: int) -> Estimate | None:
            """Plays both ends of one range, with the other assumptions as in the first rows."""
            pairs = rows[: self._checks, [0, 0]]
            pairs[..., at] = assumptions[at].grid[[0, -1]]
            pairs, means = trials.rows(pairs)
            if len(pairs) < 2:
                return None
            return fit.change(at, pairs, np.diff(_measurements(means, weights).mean(axis=0))[:, 0])

        def extreme(sign: int) -> Extreme | None:
            """The candidates are played afresh, with intervals that hold together."""
            count = min(self._checks * self.count, _MOST_VALUES_A_ROW)
            played: list[Extreme] = [
                {
                    "values": {
                        own.path: own.value(point[at]) for at, own in enumerate(assumptions)
                    },
                    "mean": mean,
                }
                for point in fit.highest(sign)
                if (mean := trials.mean_at(point, count, 1 - (1 - confidence) / _CANDIDATES))
            ]
            return max(played, key=lambda own: sign * (own["mean"]["mean"] or 0), default=None)

        indices: list[Index] = []
        for at, own in enumerate(assumptions):
            is_untried = len(bases[at].levels) == 1 < len(own.levels)
            first, total = (
                (_UNKNOWN, _UNKNOWN) if is_untried else (found.first[at], found.total[at])
            )
            slope = end_to_end(at) if own.is_range else None
            indices.append({"path": own.path, "first": first, "total": total, "slope": slope})
        extremes, as_played = [extreme(-1), extreme(1)], _in_question(means)[..., 0]
        probes = [each.configuration for each in self._probes]
        return {
            **header(
                self, probes, topic.subjects, self.count, runner.evaluator.engine, self._probes
            ),
            "player": topic.subject,
            "metric": topic.metric.name,
            "vary": self.space.as_written(),
            "against": plain(block.against),
            "indices": indices,
            "curves": {
                own.path: own.curve(fit.curve(at, own.cell_of))
                for at, own in enumerate(assumptions)
            },
            "range": fit.percentiles().clip(as_played.min(), as_played.max()).tolist(),
            "extremes": [each for each in extremes if each and all(extremes)],
            "mean": found.mean,
            "variance": found.variance,
            "smallest_effect": self._smallest_effect(means[..., -1, 0]),
            "luck_reduction": luck_reduction,
            "evaluated": trials.evaluated,
            "refused": refused,
            "refusal": refusal,
            "samples": block.samples,
        }

    def _smallest_effect(self, halves: Values) -> float:
        """A percentage is of the mean or, with no true zero, of a replication's spread."""
        metric = self.topic.metric
        spread = np.sqrt(np.mean(np.subtract(*halves) ** 2) * self.count / 4)
        has_size = metric.true_zero and halves.min() >= 0
        return self.topic.smallest_effect(metric).size(float(halves.mean() if has_size else spread))

    @staticmethod
    def points(summary: SensitivitySummary) -> list[tuple[Labels, Point]]:
        return []

    @staticmethod
    def tables(summary: SensitivitySummary) -> Mapping[str, Tidy]:
        rows = [
            {"path": index["path"], "index": name, **estimate}
            for index in summary["indices"]
            for name, estimate in (("first", index["first"]), ("total", index["total"]))
        ]
        return {"indices": rows}

    def as_written(self) -> Mapping[str, Any]:
        rest = self.block.model_copy(update={"vary": {}, "against": {}, "budget": self._budget})
        against = {change.path: stored_value(self.scenario, change) for change in self._against}
        return dumped(rest) | {"vary": self.space.as_stored(), "against": against}

    def size(self) -> Workload:
        usual = np.mean([probe.configuration.rolls for probe in self._probes])
        rolls = round(self._points * self.count * float(usual))
        return {"points": self._points, "replications": self.count, "rolls": rolls, "values": []}


JOB = Sensitivity
