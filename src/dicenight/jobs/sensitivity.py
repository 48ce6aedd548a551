"""Say which of the scenario's assumptions an answer depends on, by Sobol's indices."""

from collections.abc import Mapping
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
from dicenight.jobs.common.point import Observed, SeriesReader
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
from dicenight.stats.series import Values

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
    curve: list[Cell]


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


def _value_at(dimension: Dimension, position: float) -> object:
    written = dimension.change(float(position)).value
    return Quantity.read(written).plain if dimension.span else plain(written)


class Assumption:
    """One varied path. A position is a share of its range; equal values have equal positions."""

    def __init__(self, dimension: Dimension) -> None:
        self.dimension = dimension
        shares = (np.arange(_GRID_SIZE) + 0.5) / _GRID_SIZE
        shares[[0, -1]] = 0, 1
        self.grid = self.positions(shares)
        self.levels = np.unique(self.grid)

    def positions(self, shares: Values) -> Values:
        span, choices = self.dimension.span, len(self.dimension.choices)
        if not span:
            return (np.minimum(np.floor(shares * choices), choices - 1) + 0.5) / choices
        if not self.dimension.whole:
            return shares
        numbers = np.vectorize(self.value, [float])(shares)
        ends = np.array([self.value(0), self.value(1)], float) + np.array([-0.5, 0.5])
        if span.scale == "log":
            numbers, ends = np.log(numbers), np.log(ends)
        return np.asarray((numbers - ends[0]) / np.ptp(ends))

    def value(self, position: float) -> object:
        return _value_at(self.dimension, position)

    def cell_of(self, positions: Values) -> NDArray[np.intp]:
        if self.dimension.span and len(self.levels) > _CELLS:
            return np.minimum(positions * _CELLS, _CELLS - 1).astype(np.intp)
        return self.levels.searchsorted(positions)

    def basis(self, played: Values | None) -> sobol.Basis:
        """Over all its values, or over those that were `played` if the game refused some."""
        grid = self.grid
        if played is not None:
            grid = grid[np.isin(self.cell_of(grid), self.cell_of(played))]
        return sobol.Basis(grid, ordered=bool(self.dimension.span))

    def curve(self, means: Mapping[int, Estimate]) -> list[Cell]:
        cells = self.cell_of(self.grid)
        stretches = {cell: self.grid[cells == cell] for cell in np.unique(cells).tolist()}
        return [
            {"start": self.value(own[0]), "end": self.value(own[-1]), "mean": means.get(cell)}
            for cell, own in stretches.items()
        ]


# A smaller difference, relative to the metric's size, is left over from rounding.
_ROUNDING = 1e-10


class RowPlayer:
    """Plays rows of points, each row on replications of its own, and keeps few numbers of each."""

    def __init__(self, job: "Sensitivity", runner: "Runner") -> None:
        self._job, self._runner = job, runner
        self._next = SEARCH_START
        self.evaluated = 0
        self.refusal = ""

    def play(self, rows: Values) -> tuple[Values, Values]:
        """The rows that the game accepts, and their means.

        The means are by [half of the replications, row, point, side, channel]. The sides are the
        point itself and then its `against`; the channels are the metric and then its luck terms.
        """
        played = {at: own for at, row in enumerate(rows) if (own := self._row(row)) is not None}
        return rows[list(played)], np.stack([*played.values()], 1) if played else np.empty(0)

    def _row(self, row: Values) -> Values | None:
        job = self._job
        numbers = range(self._next, self._next + job.count)
        self._next = numbers.stop
        changes = [[*job.space.changes(at), *side] for at in row.tolist() for side in job.sides]
        try:
            configurations = [vary(job.scenario, own).configuration for own in changes]
            reader = SeriesReader(configurations, [job.topic.metric], job.topic.subjects)
            means = self._runner.remembered("means of two halves", reader, numbers, self._halves)
        except (InputError, TooLongError) as error:
            cause = error.problems[0].cause if isinstance(error, InputError) else str(error)
            self.refusal = self.refusal or cause
            return None
        self.evaluated += len(changes)
        return means.reshape(2, len(row), len(job.sides), -1)

    def _halves(self, observed: Observed) -> Values:
        channels = observed[self._job.topic.metric.name][:, 0].channels
        return np.array([half.mean(axis=-1) for half in np.split(channels, 2, axis=-1)])


def _in_question(means: Values) -> Values:
    """The point less its `against`, if it has one."""
    return means[..., 0, :] - means[..., 1:, :].sum(axis=-2)


def _luck_weights(means: Values) -> tuple[Values, float]:
    """What to multiply the channels by to take the luck out, and how much variance that saves.

    The two halves of a point differ by luck alone, so all points help to fit the weights.
    """
    noise = np.subtract(*_in_question(means)).reshape(-1, means.shape[-1])
    slopes = np.linalg.lstsq(noise[:, 1:], noise[:, 0])[0]
    weights = np.r_[1, -slopes.clip(-HEAVIEST_WEIGHT, HEAVIEST_WEIGHT)]
    before, after = np.sum(noise[:, 0] ** 2), np.sum((noise @ weights) ** 2)
    return weights, float(before / after) if after > _ROUNDING * before else 1


def _measurements(means: Values, weights: Values) -> Values:
    """By [half, row, point]. Points that gave the same as the first of their row stay the same."""
    channels, rounding = _in_question(means), _ROUNDING * np.abs(means[..., 0]).max()
    values = channels @ weights
    same = np.zeros(values.shape[-1], bool)
    for own in (channels[..., 0], values):
        same |= np.all(abs(own - own[..., :1]) <= rounding, axis=(0, 1))
    return np.where(same, values[..., :1], values)


# Unless the scenario gives `replications`, whose default is meant for a handful of points.
_USUAL_BUDGET = 300_000
_MOST_VALUES_A_ROW = 2_000_000
# The ends of each range, and the extremes, are played for an eighth of the rows, or this many.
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
        block, topic = self.block, self.topic
        assumptions = [*map(Assumption, self.space.dimensions)]
        design = sobol.design(len(assumptions), block.samples, self.scenario.base.seed)
        for at, assumption in enumerate(assumptions):
            design[..., at] = assumption.positions(design[..., at])
        runner.expect(self._points * self.count)
        player = RowPlayer(self, runner)
        rows, means = player.play(design)
        refused, refusal = len(design) - len(rows), player.refusal
        if len(rows) < sobol.FEWEST_ROWS:
            cause = f"the game refuses most of these values together; narrow them: {refusal}"
            raise self.refusal(["vary"], cause)
        weights, luck_reduction = _luck_weights(means)
        bases = [
            own.basis(rows[..., at] if refused else None) for at, own in enumerate(assumptions)
        ]
        confidence = self.scenario.questions.confidence
        fit = sobol.Expansion(bases, rows, _measurements(means, weights), confidence)
        found = fit.indices()

        def end_to_end(at: int) -> Estimate | None:
            """With the other assumptions as in the first rows."""
            pairs = rows[: self._checks, [0, 0]]
            pairs[..., at] = assumptions[at].grid[[0, -1]]
            pairs, means = player.play(pairs)
            if len(pairs) < 2:
                return None
            return fit.change(at, pairs, np.diff(_measurements(means, weights).mean(axis=0))[:, 0])

        indices: list[Index] = []
        for at, each in enumerate(assumptions):
            untried = len(bases[at].levels) == 1 < len(each.levels)
            indices.append(
                {
                    "path": each.dimension.path,
                    "first": _UNKNOWN if untried else found.first[at],
                    "total": _UNKNOWN if untried else found.total[at],
                    "slope": end_to_end(at) if each.dimension.span else None,
                    "curve": each.curve(fit.curve(at, each.cell_of)),
                }
            )
        extremes = [self._extreme(player, fit, weights, sign) for sign in (-1, 1)]
        configurations, engine = (
            [each.configuration for each in self._probes],
            runner.evaluator.engine,
        )
        return {
            **header(self, configurations, topic.subjects, self.count, engine, self._probes),
            "player": topic.subject,
            "metric": topic.metric.name,
            "vary": self.space.as_written(),
            "against": plain(block.against),
            "indices": indices,
            "range": list(fit.range()),
            "extremes": [each for each in extremes if each and all(extremes)],
            "mean": found.mean,
            "variance": found.variance,
            "smallest_effect": self._smallest_effect(means[..., -1, 0]),
            "luck_reduction": luck_reduction,
            "evaluated": player.evaluated,
            "refused": refused,
            "refusal": refusal,
            "samples": block.samples,
        }

    def _extreme(
        self, player: RowPlayer, fit: sobol.Expansion, weights: Values, sign: int
    ) -> Extreme | None:
        """Both candidates are played afresh, with intervals that hold together."""
        confidence = 1 - (1 - self.scenario.questions.confidence) / _CANDIDATES
        found: list[Extreme] = []
        for point in fit.highest(sign):
            rows, means = player.play(np.tile(point, (self._checks, 1, 1)))
            if len(rows):
                halves = _measurements(means, weights).ravel()
                error = halves.std(ddof=1) / np.sqrt(len(halves))
                (mean,) = as_rows(t_interval(halves.mean(), error, len(halves), confidence))
                positions = zip(self.space.dimensions, point, strict=True)
                values = {each.path: _value_at(each, at) for each, at in positions}
                found.append({"values": values, "mean": mean})
        return max(found, key=lambda each: sign * (each["mean"]["mean"] or 0), default=None)

    def _smallest_effect(self, halves: Values) -> float:
        """As for any difference, a percentage is of the mean or else of a replication's spread."""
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
        plain_keys = self.block.model_copy(
            update={"vary": {}, "against": {}, "budget": self._budget}
        )
        against = {change.path: stored_value(self.scenario, change) for change in self._against}
        paths = {"vary": self.space.as_stored(), "against": against}
        return dumped(plain_keys) | paths

    def size(self) -> Workload:
        usual = np.mean([probe.configuration.rolls for probe in self._probes])
        rolls = round(self._points * self.count * float(usual))
        return {"points": self._points, "replications": self.count, "rolls": rolls, "values": []}


JOB = Sensitivity
