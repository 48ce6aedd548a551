"""Play every point of the scenario's `sweep`, and say what each axis does.

Each axis has a reference level: the scenario's own value if it is there, else the first.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, TypedDict

import numpy as np
from pydantic import ConfigDict, Field

from dicenight.basics.values import Model, Name, Whole, one_of
from dicenight.jobs.common.experiment import (
    Experiment,
    Family,
    choose_subjects,
    family_of,
    topic_of,
    who_differs,
    with_contrasts,
)
from dicenight.jobs.common.header import key_of
from dicenight.jobs.common.job import Job, Tidy
from dicenight.jobs.common.point import Observed
from dicenight.jobs.common.summary import Difference, Labels, Point, RankingSummary
from dicenight.model.metrics import Metric
from dicenight.scenario.conditions import Keyword
from dicenight.scenario.document import Steps
from dicenight.scenario.overrides import Override
from dicenight.scenario.questions import Range, range_or_choices
from dicenight.scenario.scenario import Scenario
from dicenight.scenario.variation import stored_value, value_at, vary_all, warn_of_covered_paths
from dicenight.stats.series import Series
from dicenight.stats.tallies import Pairs

if TYPE_CHECKING:
    from dicenight.jobs.common.runner import Runner

MOST_POINTS = 5_000
TOGETHER = "together"
# Few points are near the top, so each is tested against so many leaders alone.
_LEADERS = 16
# Pairs of axes grow with the square, and a reader takes in few.
_MOST_AXES_PAIRED = 6
_MOST_CHOICES = 3


class SteppedRange(Range):
    steps: Annotated[Whole, Field(ge=2, le=MOST_POINTS)]


if TYPE_CHECKING:
    Levels = SteppedRange | list[Any]
    Together = dict[str, Levels] | list[dict[str, Levels]]
else:
    Levels = range_or_choices(SteppedRange)
    _Paths = Annotated[dict[str, Levels], Field(min_length=1)]
    Together = one_of(
        lambda value: "several" if isinstance(value, list | tuple) else "one",
        one=_Paths,
        several=list[_Paths],
    )


class SweepBlock(Model):
    """Each further key is a path, with its values."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Levels] = Field(init=False)

    together: Together | None = Field(None, description="Paths that move as one axis.")
    player: Name | None = Field(None, description="Whose results to rank the points by.")
    metric: Keyword | None = Field(None, description="The metric to rank by.")


@dataclass(frozen=True)
class SweepAxis:
    """One path, or several that move together. Each level sets all of them."""

    levels: Sequence[tuple[Override, ...]]

    @property
    def paths(self) -> list[str]:
        return [override.path for override in self.levels[0]]

    def as_written(self, scenario: Scenario) -> dict[str, list[object]]:
        return {
            path: [stored_value(scenario, level[at]) for level in self.levels]
            for at, path in enumerate(self.paths)
        }


def read_axes(block: SweepBlock, scenario: Scenario) -> list[SweepAxis]:
    """The axes of a sweep, in the order in which they are written."""
    axes = []
    for key in scenario.source.document["sweep"]:
        if key in block.__pydantic_extra__:
            axes.append(_axis({key: block.__pydantic_extra__[key]}, ["sweep"], scenario))
        elif key == TOGETHER and isinstance(block.together, dict):
            axes.append(_axis(block.together, ["sweep", key], scenario))
        elif key == TOGETHER and isinstance(block.together, list):
            several = enumerate(block.together)
            axes += [_axis(paths, ["sweep", key, at], scenario) for at, paths in several]
    paths = [path for axis in axes for path in axis.paths]
    if len(set(paths)) < len(paths):
        raise scenario.refusal(["sweep"], f"{max(paths, key=paths.count)} is on two axes")
    if (points := math.prod(len(axis.levels) for axis in axes)) > MOST_POINTS:
        raise scenario.refusal(["sweep"], f"makes {points:,} points; the limit is {MOST_POINTS:,}")
    return axes


def _axis(paths: Mapping[str, Levels], within: Steps, scenario: Scenario) -> SweepAxis:
    columns = [
        [
            Override(path, value, scenario.place_of(*within, path, at))
            for at, value in enumerate(levels if isinstance(levels, list) else _steps(levels))
        ]
        for path, levels in paths.items()
    ]
    if len(lengths := {len(column) for column in columns}) > 1:
        counts = " and ".join(map(str, sorted(lengths)))
        cause = f"paths that move together need equally many values, not {counts}"
        raise scenario.refusal(within, cause)
    return SweepAxis(list(zip(*columns, strict=True)))


def _steps(span: SteppedRange) -> list[float | str]:
    return [span.written(span.number_at(step / (span.steps - 1))) for step in range(span.steps)]


class AxisInfo(TypedDict):
    """Each level has a value for each path. `reference` counts the levels from 0."""

    paths: list[str]
    levels: list[list[Any]]
    reference: int
    numeric: bool
    player: str


class SweepPoint(Point):
    values: dict[str, object]
    # Against the point that differs only in having the main axis at its reference level.
    changes: list[Difference]


class Effect(Difference):
    """A level against the reference, averaged over the other axes."""

    axis: str
    level: int
    value: object
    reference: object


class Peak(TypedDict):
    """A level inside a numeric axis that is clearly better than both of its ends."""

    axis: str
    level: int
    value: float
    player: str | None
    metric: str
    over_lowest: Difference
    over_highest: Difference


class Interaction(TypedDict):
    """Where the effect of `axis` depends most clearly on the axis `other`.

    `effects` has that of `level` for each level of the other axis, and `gap` is the one at
    `other_level` less the one at the other axis's reference.
    """

    axis: str
    level: int
    other: str
    other_level: int
    player: str | None
    metric: str
    effects: list[Difference]
    gap: Difference


class SweepSummary(RankingSummary):
    axes: list[AxisInfo]
    main_axis: int
    points: list[SweepPoint]
    effects: list[Effect]
    # The `values` of the points that cannot be told from the best, the highest first.
    best: list[dict[str, object]]
    peaks: list[Peak]
    interactions: list[Interaction]


def other_levels(axis: AxisInfo) -> list[int]:
    return [level for level in range(len(axis["levels"])) if level != axis["reference"]]


def ascending(axis: AxisInfo) -> list[int]:
    """The levels of an axis of numbers."""
    return sorted(range(len(axis["levels"])), key=lambda level: axis["levels"][level][0])


class Crossing(NamedTuple):
    """The effects of one axis by [level, level of another], and how they differ along that one."""

    effects: Pairs
    gaps: Pairs


class SweepTally(NamedTuple):
    """`effects` are by axis. `insides` have the inner levels of an axis against its two ends."""

    changes: Family
    effects: list[Family]
    insides: dict[int, Family]
    crossings: dict[tuple[int, int], dict[str, Crossing]]


class Sweep(Job[SweepBlock, SweepSummary]):
    block_model = SweepBlock
    removes_luck = False

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        self._written = read_axes(self.block, scenario)
        # The last axis changes fastest.
        wanted = [("", sum(levels, ())) for levels in product(*(a.levels for a in self._written))]
        self.variations = vary_all(self.scenario, wanted, self.name)
        self.remarks += warn_of_covered_paths(self.variations)
        self._grid = np.arange(len(wanted)).reshape([len(axis.levels) for axis in self._written])
        moved = [self._who_moves(at) for at in range(self._grid.ndim)]
        changed = [name for names in moved for name in names]
        chosen = choose_subjects(self.scenario.base, self.variations, changed)
        named = [self.block.player] if self.block.player else []
        subjects = list(dict.fromkeys(named + chosen))
        if not named:
            subjects = with_contrasts(subjects, self.variations)
        self._topic = topic_of(
            self.scenario, self.name, self.variations, subjects, self.block.metric
        )
        self._players = [
            next(name for name in (*named, *own, *subjects) if name in subjects) for own in moved
        ]

    def _who_moves(self, axis: int) -> list[str]:
        lines = np.moveaxis(self._grid, axis, -1).reshape(-1, self._grid.shape[axis])
        return who_differs([self.variations[point] for point in line] for line in lines)

    def answer(self, runner: "Runner") -> SweepSummary:
        axes, topic = self._axes, self._topic
        if not axes:
            raise self.refusal([], "has no paths; add one with its values, or use `run`")
        labels: list[Labels] = [
            {"point": at, **each.values} for at, each in enumerate(self.variations)
        ]
        experiment = Experiment(self, topic, self.variations, labels)
        result = experiment.play(runner, self._tally)
        tally = result.tallies
        changes = dict(zip(self._references, experiment.judge_all(tally.changes), strict=True))
        best = set(experiment.best(runner, result, _LEADERS))
        return {
            **result.header,
            "axes": axes,
            "main_axis": self._main,
            "points": [
                {"values": variation.values, **result.points[at], "changes": changes.get(at, [])}
                for at, variation in enumerate(self.variations)
            ],
            "effects": list(self._effects(experiment, tally)),
            "player": topic.subject,
            "metric": topic.metric.name,
            "metric_is_named": topic.metric_is_named,
            "best": [
                self.variations[at].values for at in topic.ranked(result.points) if at in best
            ],
            "peaks": list(self._peaks(experiment, tally)),
            "interactions": list(self._interactions(experiment, tally)),
        }

    @cached_property
    def _axes(self) -> list[AxisInfo]:
        found: list[AxisInfo] = []
        for at, axis in enumerate(self._written):
            points = np.moveaxis(self._grid, at, 0).reshape(len(axis.levels), -1)[:, 0].tolist()
            levels = [[self.variations[own].values[path] for path in axis.paths] for own in points]
            usual = [value_at(self.scenario.base, change) for change in axis.levels[0]]
            found.append(
                {
                    "paths": axis.paths,
                    "levels": levels,
                    "reference": levels.index(usual) if usual in levels else 0,
                    "numeric": all(type(level[0]) in (int, float) for level in levels),
                    "player": self._players[at],
                }
            )
        return found

    @cached_property
    def _main(self) -> int:
        axes = self._axes
        return max(range(len(axes)), key=lambda at: (self._grid.shape[at] > 1, axes[at]["numeric"]))

    @cached_property
    def _references(self) -> dict[int, int]:
        """Each point's reference: the same but for the main axis, at its reference level."""
        references = self._grid.take([self._axes[self._main]["reference"]], self._main)
        against = enumerate(np.broadcast_to(references, self._grid.shape).ravel().tolist())
        return {point: reference for point, reference in against if point != reference}

    @property
    def _leading(self) -> list[Metric]:
        """The metrics in which peaks and interactions are looked for."""
        return [own for own in self._topic.metrics if own.headline or own == self._topic.metric]

    def _tally(self, observed: Observed) -> SweepTally:
        changes = family_of(observed, list(self._references), list(self._references.values()))
        found, axes = SweepTally(changes, [], {}, {}), self._axes
        for at, axis in enumerate(axes):
            levels = {metric: self._along(series, at) for metric, series in observed.items()}
            found.effects.append(family_of(levels, other_levels(axis), [axis["reference"]]))
            if axis["numeric"] and len(axis["levels"]) > 2:
                lowest, *inside, highest = ascending(axis)
                found.insides[at] = {
                    metric: Pairs.of(own[inside, None], own[None, [lowest, highest]])
                    for metric, own in self._leading_along(observed, at).items()
                }
        varied = [at for at, axis in enumerate(axes) if other_levels(axis)]
        main_first = sorted(varied, key=lambda at: at != self._main)
        for at, other in combinations(main_first[:_MOST_AXES_PAIRED], 2):
            found.crossings[at, other] = {
                metric: _crossing(grid, axes[at], axes[other])
                for metric, grid in self._leading_along(observed, at, other).items()
            }
        return found

    def _along(self, series: Series, *kept: int) -> Series:
        """From [point, who] to [each kept axis, who], averaged over the other axes."""
        grid = series.reshape(*self._grid.shape, -1)
        averaged = grid.mean(*(at for at in range(self._grid.ndim) if at not in kept))
        return averaged.transpose(*(sorted(kept).index(at) for at in kept), len(kept))

    def _leading_along(self, observed: Observed, *kept: int) -> dict[str, Series]:
        """The leading metrics' series along the kept axes, for the player of the first."""
        who = self._topic.subjects.index(self._players[kept[0]])
        found = {}
        for metric in self._leading:
            own = observed[metric.name][:, who if metric.per == "player" else 0]
            found[metric.name] = self._along(own, *kept)[..., 0]
        return found

    def _effects(self, experiment: Experiment, tally: SweepTally) -> Iterator[Effect]:
        for axis, family in zip(self._axes, tally.effects, strict=True):
            for level, rows in zip(other_levels(axis), experiment.judge_all(family), strict=True):
                value, reference = (axis["levels"][at][0] for at in (level, axis["reference"]))
                for row in rows:
                    yield {
                        "axis": axis["paths"][0],
                        "level": level,
                        "value": value,
                        "reference": reference,
                        **row,
                    }

    def _peaks(self, experiment: Experiment, tally: SweepTally) -> Iterator[Peak]:
        for metric, (at, family) in product(self._leading, tally.insides.items()):
            axis = self._axes[at]
            sign, better = (1, "higher") if metric.better == "more" else (-1, "lower")
            judged = experiment.judge(family[metric.name], metric, axis["player"])
            top = int(np.argmax([sign * over_lowest["mean"] for over_lowest, _ in judged]))
            if all(row["verdict"] == better for row in judged[top]):
                level, (over_lowest, over_highest) = ascending(axis)[top + 1], judged[top]
                yield {
                    "axis": axis["paths"][0],
                    "level": level,
                    "value": axis["levels"][level][0],
                    "player": over_lowest["player"],
                    "metric": metric.name,
                    "over_lowest": over_lowest,
                    "over_highest": over_highest,
                }

    def _interactions(self, experiment: Experiment, tally: SweepTally) -> Iterator[Interaction]:
        for metric, (pair, crossings) in product(self._leading, tally.crossings.items()):
            (axis, other), crossing = (self._axes[at] for at in pair), crossings[metric.name]
            gaps = [row for (row,) in experiment.judge(crossing.gaps, metric, axis["player"])]
            clear = [at for at, gap in enumerate(gaps) if gap["verdict"] in ("higher", "lower")]
            if not clear:
                continue
            widest = max(clear, key=lambda at: abs(gaps[at]["mean"]))
            row, column = divmod(widest, len(other_levels(other)))
            effects = experiment.judge(crossing.effects, metric, axis["player"])[row]
            gap, other_level = gaps[widest], other_levels(other)[column]
            # A gap between two effects matters by the size of the metric, not of an effect.
            gap["smallest_effect"] = effects[other_level]["smallest_effect"]
            if abs(gap["mean"]) > gap["smallest_effect"]:
                yield {
                    "axis": axis["paths"][0],
                    "level": other_levels(axis)[row],
                    "other": other["paths"][0],
                    "other_level": other_level,
                    "player": gap["player"],
                    "metric": metric.name,
                    "effects": effects,
                    "gap": gap,
                }

    @staticmethod
    def points(summary: SweepSummary) -> list[tuple[Labels, Point]]:
        return [
            ({"point": at, **each["values"]}, each) for at, each in enumerate(summary["points"])
        ]

    @staticmethod
    def tables(summary: SweepSummary) -> Mapping[str, Tidy]:
        return {"effects": summary["effects"]}

    def choices(self, summary: SweepSummary) -> Mapping[str, Mapping[str, object]]:
        """Nothing, where no point can be told from the best."""
        best = summary["best"] if len(summary["best"]) < len(summary["points"]) else []
        return {_label(values): values for values in best[:_MOST_CHOICES]}

    def as_written(self) -> Mapping[str, object]:
        axes = [axis.as_written(self.scenario) for axis in self._written]
        together = [axis for axis in axes if len(axis) > 1]
        topic = {"player": self.block.player, "metric": self.block.metric}
        written: dict[str, object] = {key: name for key, name in topic.items() if name}
        for axis in axes:
            written |= axis if len(axis) == 1 else {TOGETHER: together}
        return written


def _crossing(grid: Series, axis: AxisInfo, other: AxisInfo) -> Crossing:
    moved, still = grid[other_levels(axis)], grid[[axis["reference"]]]
    effects, others = moved - still, other_levels(other)
    at_reference = effects[:, [other["reference"]] * len(others)]
    gaps = Pairs.of(effects[:, others].reshape(-1, 1), at_reference.reshape(-1, 1))
    return Crossing(Pairs.of(moved, still), gaps)


def _label(values: Mapping[str, object]) -> str:
    told = (f"{path.rpartition('.')[2]} {key_of(value)}" for path, value in values.items())
    return ", ".join(told).replace("_", " ")


JOB = Sweep
