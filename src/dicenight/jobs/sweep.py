"""Play every point of the scenario's `sweep`, and say what each axis does.

Each axis has a reference level: the scenario's own value if it is there, else the first.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import TYPE_CHECKING, Annotated, Any, NotRequired, TypedDict

import numpy as np
from pydantic import ConfigDict, Field

from dicenight.basics.values import Model, Name, Whole, one_of
from dicenight.jobs.common.experiment import (
    Experiment,
    Outcome,
    Topic,
    choose_subjects,
    paired,
    topic_of,
    who_differs,
)
from dicenight.jobs.common.job import Job, Tidy
from dicenight.jobs.common.point import Observed
from dicenight.jobs.common.summary import Difference, Labels, Point, Summary
from dicenight.model.metrics import Metric
from dicenight.scenario.conditions import Keyword
from dicenight.scenario.document import Steps
from dicenight.scenario.overrides import Override
from dicenight.scenario.questions import Range, range_or_choices
from dicenight.scenario.scenario import Scenario
from dicenight.scenario.variation import stored_value, value_at, vary_all, warn_of_covered_paths
from dicenight.stats.series import Series
from dicenight.stats.tallies import Pairs, Tallies

if TYPE_CHECKING:
    from dicenight.jobs.common.runner import Runner

# The `sweep` block, and the axes that it spans.

MOST_POINTS = 5_000
TOGETHER = "together"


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
class Axis:
    """One path, or several that move together. Each level sets all of them."""

    levels: Sequence[tuple[Override, ...]]

    @property
    def paths(self) -> list[str]:
        return [override.path for override in self.levels[0]]

    def as_written(self, scenario: Scenario) -> dict[str, list[Any]]:
        return {
            path: [stored_value(scenario, level[at]) for level in self.levels]
            for at, path in enumerate(self.paths)
        }


def read_axes(block: SweepBlock, scenario: Scenario) -> list[Axis]:
    """In the order in which they are written."""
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


def _axis(paths: Mapping[str, Levels], within: Steps, scenario: Scenario) -> Axis:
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
    return Axis(list(zip(*columns, strict=True)))


def _steps(span: SteppedRange) -> list[float | str]:
    return [span.written(span.number_at(step / (span.steps - 1))) for step in range(span.steps)]


def axes_as_written(axes: Sequence[Axis], scenario: Scenario) -> dict[str, Any]:
    written: dict[str, Any] = {}
    for axis in axes:
        if len(axis.paths) == 1:
            written |= axis.as_written(scenario)
        else:
            written.setdefault(TOGETHER, []).append(axis.as_written(scenario))
    return written


# The JSON of a sweep.


class AxisInfo(TypedDict):
    """Each level has a value for each path. `reference` counts the levels from 0."""

    paths: list[str]
    levels: list[list[Any]]
    reference: int
    numeric: bool
    player: str


class SweepPoint(Point):
    values: dict[str, Any]
    # Against the point that differs only in having the main axis at its reference level.
    changes: list[Difference]


class Effect(Difference):
    """A level against the reference, averaged over the other axes."""

    axis: str
    level: int
    value: Any
    reference: Any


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


class SweepSummary(Summary):
    axes: list[AxisInfo]
    main_axis: int
    points: list[SweepPoint]
    effects: list[Effect]
    player: NotRequired[str]
    metric: NotRequired[str]
    # The `values` of the points that cannot be told from the best, the highest first.
    best: NotRequired[list[dict[str, Any]]]
    peaks: NotRequired[list[Peak]]
    interactions: NotRequired[list[Interaction]]


def other_levels(axis: AxisInfo) -> list[int]:
    return [level for level in range(len(axis["levels"])) if level != axis["reference"]]


# What the ends of an axis do not tell: a peak inside it, and how it depends on another axis.

# Pairs of axes grow with the square, and a reader takes in few.
_MOST_AXES_PAIRED = 6


def along(series: Series, axes: Sequence[AxisInfo], *kept: int) -> Series:
    """From [point, who] to [each kept axis, who], averaged over the other axes."""
    grid = series.reshape(*(len(axis["levels"]) for axis in axes), -1)
    averaged = grid.mean(*(at for at in range(len(axes)) if at not in kept))
    return averaged.transpose(*(sorted(kept).index(at) for at in kept), len(kept))


class Shape:
    """Of the headline metrics and the one to rank by, each for the player of its axis."""

    def __init__(self, axes: Sequence[AxisInfo], main: int, topic: Topic) -> None:
        self._axes, self._topic = axes, topic
        self._metrics = [each for each in topic.metrics if each.headline or each == topic.metric]
        varied = [at for at, axis in enumerate(axes) if other_levels(axis)]
        main_first = sorted(varied, key=lambda at: at != main)
        self._crossed = list(combinations(main_first[:_MOST_AXES_PAIRED], 2))
        # The levels of each axis that has an inside, from the lowest value to the highest.
        self._ordered = {
            at: sorted(range(len(axis["levels"])), key=lambda level: axis["levels"][level][0])
            for at, axis in enumerate(axes)
            if axis["numeric"] and len(axis["levels"]) > 2
        }

    def tally(self, observed: Observed) -> Tallies:
        found = Tallies()
        for metric in self._metrics:
            for at, (lowest, *inside, highest) in self._ordered.items():
                levels = along(self._own(observed, metric, at), self._axes, at)[:, 0]
                ends = Pairs.of(levels[inside, None], levels[None, [lowest, highest]])
                found.pairs["peak", metric.name, at] = ends
            for at, other in self._crossed:
                grid = along(self._own(observed, metric, at), self._axes, at, other)[:, :, 0]
                axis, against = self._axes[at], self._axes[other]
                moved, still = grid[other_levels(axis)], grid[[axis["reference"]]]
                found.pairs["effects by level", metric.name, at, other] = Pairs.of(moved, still)
                effects, others = moved - still, other_levels(against)
                at_reference = effects[:, [against["reference"]] * len(others)]
                gaps = Pairs.of(effects[:, others].reshape(-1, 1), at_reference.reshape(-1, 1))
                found.pairs["gaps", metric.name, at, other] = gaps
        return found

    def peaks(self, experiment: Experiment, outcome: Outcome) -> Iterator[Peak]:
        for metric in self._metrics:
            sign, better = (1, "higher") if metric.better == "more" else (-1, "lower")
            for at, (_, *inside, _) in self._ordered.items():
                judged = experiment.judge(outcome.tallies.pairs["peak", metric.name, at], metric)
                top = int(np.argmax([sign * over_lowest["mean"] for over_lowest, _ in judged]))
                if all(row["verdict"] == better for row in judged[top]):
                    over_lowest, over_highest = self._named(judged[top], at)
                    yield {
                        "axis": self._axes[at]["paths"][0],
                        "level": inside[top],
                        "value": self._axes[at]["levels"][inside[top]][0],
                        "player": over_lowest["player"],
                        "metric": metric.name,
                        "over_lowest": over_lowest,
                        "over_highest": over_highest,
                    }

    def interactions(self, experiment: Experiment, outcome: Outcome) -> Iterator[Interaction]:
        pairs = outcome.tallies.pairs
        for metric in self._metrics:
            for at, other in self._crossed:
                gaps = [
                    row
                    for (row,) in experiment.judge(pairs["gaps", metric.name, at, other], metric)
                ]
                clear = [n for n, gap in enumerate(gaps) if gap["verdict"] in ("higher", "lower")]
                if not clear:
                    continue
                widest = max(clear, key=lambda n: abs(gaps[n]["mean"]))
                levels, others = other_levels(self._axes[at]), other_levels(self._axes[other])
                row, column = divmod(widest, len(others))
                by_level = pairs["effects by level", metric.name, at, other]
                effects = self._named(experiment.judge(by_level, metric)[row], at)
                # A gap between two effects matters by the size of the metric, not of an effect.
                gap = self._named([gaps[widest]], at)[0]
                gap["smallest_effect"] = effects[others[column]]["smallest_effect"]
                if abs(gap["mean"]) > gap["smallest_effect"]:
                    yield {
                        "axis": self._axes[at]["paths"][0],
                        "level": levels[row],
                        "other": self._axes[other]["paths"][0],
                        "other_level": others[column],
                        "player": gap["player"],
                        "metric": metric.name,
                        "effects": effects,
                        "gap": gap,
                    }

    def _own(self, observed: Observed, metric: Metric, axis: int) -> Series:
        who = (
            self._topic.subjects.index(self._axes[axis]["player"]) if metric.per == "player" else 0
        )
        return observed[metric.name][:, who : who + 1]

    def _named(self, rows: Sequence[Difference], axis: int) -> list[Difference]:
        return [{**row, "player": row["player"] and self._axes[axis]["player"]} for row in rows]


# Play every point of the scenario's `sweep`, and say what each axis does.
#
# Each axis has a reference level: the scenario's own value if it is there, else the first.

# Of these, few are near the top, so each is tested against the leaders alone.
_LEADERS = 16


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
        named = [self.block.player] if self.block.player else []
        subjects = named + choose_subjects(self.scenario.base, self.variations, changed)
        subjects = list(dict.fromkeys(subjects))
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
        axes = [self._describe_axis(at) for at in range(self._grid.ndim)]
        if not axes:
            raise self.refusal([], "has no paths; add one with its values, or use `run`")
        main = max(range(len(axes)), key=lambda at: (self._grid.shape[at] > 1, axes[at]["numeric"]))
        references = self._grid.take([axes[main]["reference"]], main)
        against = enumerate(np.broadcast_to(references, self._grid.shape).ravel().tolist())
        changed = {point: reference for point, reference in against if point != reference}
        shape = Shape(axes, main, self._topic)

        def tally(observed: Observed) -> Tallies:
            found = paired("changes", observed, list(changed), list(changed.values()))
            for at, axis in enumerate(axes):
                levels = {metric: along(series, axes, at) for metric, series in observed.items()}
                found |= paired(at, levels, other_levels(axis), [axis["reference"]])
            return found | shape.tally(observed)

        labels: list[Labels] = [
            {"point": at, **each.values} for at, each in enumerate(self.variations)
        ]
        experiment = Experiment(self, self._topic, self.variations, labels)
        outcome = experiment.play(runner, tally)
        changes = dict(zip(changed, experiment.differences(outcome, "changes"), strict=True))
        best = experiment.ranked(outcome, experiment.best(runner, outcome, _LEADERS))
        return {
            **outcome.header,
            "axes": axes,
            "main_axis": main,
            "points": [
                {"values": variation.values, **outcome.points[at], "changes": changes.get(at, [])}
                for at, variation in enumerate(self.variations)
            ],
            "effects": _effects(experiment, outcome, axes),
            "player": self._topic.subject,
            "metric": self._topic.metric.name,
            "best": [self.variations[at].values for at in best],
            "peaks": list(shape.peaks(experiment, outcome)),
            "interactions": list(shape.interactions(experiment, outcome)),
        }

    def _describe_axis(self, at: int) -> AxisInfo:
        axis = self._written[at]
        points = [int(self._grid.take(level, at).flat[0]) for level in range(len(axis.levels))]
        levels = [[self.variations[point].values[path] for path in axis.paths] for point in points]
        own = [value_at(self.scenario.base, change) for change in axis.levels[0]]
        return {
            "paths": axis.paths,
            "levels": levels,
            "reference": levels.index(own) if own in levels else 0,
            "numeric": all(type(level[0]) in (int, float) for level in levels),
            "player": self._players[at],
        }

    @staticmethod
    def points(summary: SweepSummary) -> list[tuple[Labels, Point]]:
        return [
            ({"point": at, **each["values"]}, each) for at, each in enumerate(summary["points"])
        ]

    @staticmethod
    def tables(summary: SweepSummary) -> Mapping[str, Tidy]:
        return {"effects": summary["effects"]}

    def as_written(self) -> Mapping[str, Any]:
        topic = {"player": self.block.player, "metric": self.block.metric}
        axes = axes_as_written(self._written, self.scenario)
        return {key: name for key, name in topic.items() if name} | axes


def _effects(experiment: Experiment, outcome: Outcome, axes: list[AxisInfo]) -> list[Effect]:
    return [
        {
            "axis": axis["paths"][0],
            "level": level,
            "value": axis["levels"][level][0],
            "reference": axis["levels"][axis["reference"]][0],
            **row,
        }
        for at, axis in enumerate(axes)
        for level, rows in zip(other_levels(axis), experiment.differences(outcome, at), strict=True)
        for row in rows
    ]


JOB = Sweep
