"""Say which of the scenario's assumptions an answer depends on, by Sobol's indices."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, TypedDict

import numpy as np
from pydantic import AfterValidator, Field

from dicenight.basics.errors import InputError
from dicenight.basics.limits import TooLongError
from dicenight.basics.values import REPLACED_WHOLE, Model, Name, Whole
from dicenight.jobs.common.experiment import SEARCH_START, choose_subjects, topic_of
from dicenight.jobs.common.header import header
from dicenight.jobs.common.job import Job, Size, Tidy
from dicenight.jobs.common.point import Observed, SeriesReader
from dicenight.jobs.common.space import Space, Vary
from dicenight.jobs.common.summary import Labels, Point, Summary
from dicenight.scenario.conditions import Keyword
from dicenight.scenario.document import dumped, plain
from dicenight.scenario.overrides import Override
from dicenight.scenario.scenario import Scenario
from dicenight.scenario.variation import Variation, stored_value, vary
from dicenight.stats import sobol
from dicenight.stats.estimates import Estimate
from dicenight.stats.series import Series, Values
from dicenight.stats.tallies import Moments

if TYPE_CHECKING:
    from dicenight.jobs.common.runner import Runner

# What a scenario says under `sensitivity`, and what the job answers.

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


class Index(TypedDict):
    """`slope` is the mean change from one end of a range to the other; choices have none."""

    path: str
    first: Estimate
    total: Estimate
    slope: Estimate | None


class SensitivitySummary(Summary):
    player: str
    metric: str
    vary: dict[str, Any]
    against: dict[str, Any]
    # In the order of `vary`.
    indices: list[Index]
    range: list[float]
    mean: Estimate
    variance: Estimate
    smallest_effect: float
    evaluated: int
    # Rows of the design that were left out, since the game refuses one of their points.
    refused: int
    samples: int


# Say which of the scenario's assumptions an answer depends on, by Sobol's indices.

# Unless the scenario gives `replications`, whose default is meant for a handful of points.
_USUAL_BUDGET = 300_000
_MOST_VALUES_A_ROW = 2_000_000
# Noted with each row: the metric's own size, and its variance with the luck and without.
_EXTRAS = 3


class Sensitivity(Job[SensitivityBlock, SensitivitySummary]):
    block_model = SensitivityBlock

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        block, questions = self.block, scenario.questions
        self._space = Space(self, block.vary)
        self._against = [
            Override(path, value, scenario.place_of(self.name, "against", path))
            for path, value in block.against.items()
        ]
        self._probes = self._probe()
        chosen = [block.player] if block.player else choose_subjects(scenario.base, self._probes)
        self._topic = topic_of(self.scenario, self.name, self._probes, chosen[:1], block.metric)
        self._row_size = (len(block.vary) + 2) * (2 if self._against else 1)
        points = block.samples * self._row_size
        counted = "replications" in questions.model_fields_set
        self._budget = block.budget or (None if counted else _USUAL_BUDGET)
        if self._budget and self._budget < 2 * points:
            cause = f"is too small for {points:,} points; give {2 * points:,}, or fewer samples"
            raise self.refusal(["budget"], cause)
        wanted = min(questions.replications, (self._budget or np.inf) / points)
        # Each point is measured twice over.
        self._count = max(2, int(wanted) // 2 * 2)
        if self._count * points > MOST_IN_ALL or self._count * self._row_size > _MOST_VALUES_A_ROW:
            most = min(MOST_IN_ALL // points, _MOST_VALUES_A_ROW // self._row_size)
            cause = f"{points:,} points can have {most:,} replications each, not {self._count:,}"
            raise self.refusal([], f"{cause}; give fewer, or a `budget`")
        if questions.precision:
            self.remarks.append(
                "The scenario's precision does not apply to a sensitivity analysis."
            )

    def _probe(self) -> list[Variation]:
        """The difference that `against` makes comes first, so that whom it moves is the subject."""
        probes = self._space.probes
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
        block, questions, dimensions = self.block, self.scenario.questions, self._space.dimensions
        shares = sobol.design(len(dimensions), block.samples, self.scenario.base.seed)
        runner.expect(block.samples * self._row_size * self._count)
        rows = shares.reshape(-1, *shares.shape[2:])
        measured = np.array([self._measure(runner, number, row) for number, row in enumerate(rows)])
        measured = measured.reshape(*shares.shape[:2], *measured.shape[1:])
        refused = np.isnan(measured[..., 0, 0])
        if refused.all(axis=1).any():
            raise self.refusal(
                ["vary"], "the game refuses most of these values together; narrow them"
            )
        found = sobol.indices(shares, measured[..., :-_EXTRAS], questions.confidence)
        size, raw, left = np.nanmean(measured[..., -_EXTRAS:], axis=(0, 1, 2))
        smallest = self._topic.smallest_effect(self._topic.metric).size(size)
        return {
            **header(
                self,
                [each.configuration for each in self._probes],
                self._topic.subjects,
                self._count,
                runner.evaluator.engine,
                self._probes,
            ),
            "player": self._topic.subject,
            "metric": self._topic.metric.name,
            "vary": self._space.as_written(),
            "against": plain(block.against),
            "indices": [
                {
                    "path": each.path,
                    "first": first,
                    "total": total,
                    "slope": slope if each.span else None,
                }
                for each, first, total, slope in zip(
                    dimensions, found.first, found.total, found.slopes, strict=True
                )
            ],
            "range": list(found.range),
            "mean": found.mean,
            "variance": found.variance,
            "smallest_effect": float(smallest),
            "luck_reduction": float(raw / left) if left > 0 else 1,
            "evaluated": int((~refused).sum()) * self._row_size,
            "refused": int(refused.sum()),
            "samples": block.samples,
        }

    def _measure(self, runner: "Runner", number: int, row: Values) -> Values:
        """By [repeat, point], as `sobol.indices` wants it, and then the extras."""
        changes = [self._space.changes(shares) for shares in row.tolist()]
        changes += [[*own, *self._against] for own in changes if self._against]
        first = SEARCH_START + number * self._count
        left_out = np.full((2, len(row) + _EXTRAS), np.nan)
        try:
            configurations = [vary(self.scenario, own).configuration for own in changes]
        except InputError:
            return left_out
        observer = SeriesReader(configurations, [self._topic.metric], self._topic.subjects)
        try:
            numbers = range(first, first + self._count)
            return runner.remembered(f"a row of {len(row)}", observer, numbers, self._twice_over)
        except TooLongError:
            return left_out

    def _twice_over(self, observed: Observed) -> Values:
        played = observed[self._topic.metric.name][:, 0]
        size = played.shape[0] // 2
        values = played[:size] - played[size:] if self._against else played
        parts: Sequence[Series] = [values[:1], values[1:] - values[:1], played[:1]]
        channels = np.concatenate([part.channels for part in parts])
        repeats = [Moments.of(Series(half)) for half in np.split(channels, 2, axis=-1)]
        noise = np.nan_to_num([[own.raw.variance[0], own.variance[0]] for own in repeats])
        return np.hstack([[own.mean for own in repeats], noise])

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
        paths = {"vary": self._space.as_stored(), "against": against}
        return dumped(plain_keys) | paths

    def size(self) -> Size:
        points = self.block.samples * self._row_size
        usual = np.mean([probe.configuration.rolls for probe in self._probes])
        rolls = round(points * self._count * float(usual))
        return {"points": points, "replications": self._count, "rolls": rolls, "values": []}


JOB = Sensitivity
