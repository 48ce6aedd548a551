"""The report of a sweep: where the best point is, and what each axis does."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from math import prod
from typing import TYPE_CHECKING

import numpy as np

from dicenight.basics.phrases import counted, listed
from dicenight.jobs.common.summary import Difference, estimate_in
from dicenight.jobs.sweep import (
    AxisInfo,
    Effect,
    Interaction,
    Peak,
    SweepPoint,
    SweepSummary,
    other_levels,
)
from dicenight.report import plots
from dicenight.report.base import Report
from dicenight.report.changes import in_brief, in_full, is_clear, quantity, row_for
from dicenight.report.figure import Figure, point_figures
from dicenight.report.numbers import Interval
from dicenight.report.tables import TextTable, means_table
from dicenight.report.words import Words
from dicenight.stats.estimates import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A sweep's summary, as its sentences, tables and figures all read it.

_ROUNDING = 1e-9


class Grid:
    """`varied` holds the axes with more than one level, the main one first."""

    def __init__(self, summary: SweepSummary, words: Words) -> None:
        self.summary, self.words = summary, words
        self.axes = summary["axes"]
        self.main = self.axes[summary["main_axis"]]
        main_first = sorted(self.axes, key=lambda axis: axis is not self.main)
        self.varied = [axis for axis in main_first if other_levels(axis)]
        self._effects: dict[tuple[str, int], list[Effect]] = {}
        for row in summary["effects"]:
            self._effects.setdefault((row["axis"], row["level"]), []).append(row)

    @cached_property
    def metrics(self) -> list[str]:
        """The leading ones. That of the answer is first: the ranked one, if it tells anything.

        It does not if it never moves, or moves by arithmetic alone, as the average share of wins.
        """
        leading = self.words.leading
        ranked = self.summary.get("metric", leading[0])
        moves = (row for row in self.effects_on(ranked) if row["verdict"] != "negligible")
        if any(row["se"] is None or row["se"] > _ROUNDING for row in moves):
            return sorted(leading, key=lambda metric: metric != ranked)
        moving = [metric for metric in leading if any(map(is_clear, self.effects_on(metric)))]
        moving.sort(key=lambda metric: (metric == ranked, bool(self.words.per_player([metric]))))
        return list(dict.fromkeys([*moving[:1], ranked, *leading]))

    def ascending(self, axis: AxisInfo) -> list[int]:
        """The levels of an axis of numbers."""
        return sorted(range(len(axis["levels"])), key=lambda level: axis["levels"][level][0])

    def axis_of(self, path: str) -> AxisInfo:
        return next(axis for axis in self.axes if axis["paths"][0] == path)

    def effects(self, axis: AxisInfo, level: int) -> list[Effect]:
        """Those of one level on the axis's own player, and on the replication as a whole."""
        rows = self._effects.get((axis["paths"][0], level), ())
        return [row for row in rows if row["player"] in (axis["player"], None)]

    def effects_on(self, metric: str) -> list[Effect]:
        levels = ((axis, level) for axis in self.varied for level in other_levels(axis))
        rows = (row for axis, level in levels for row in self.effects(axis, level))
        return [row for row in rows if row["metric"] == metric]

    def mean(self, point: SweepPoint, player: str, metric: str) -> float:
        estimate = estimate_in(point, player, metric)
        return (estimate and estimate["mean"]) or 0

    def name(self, axis: AxisInfo) -> str:
        """In a sentence."""
        return listed([*map(self.words.path, axis["paths"])])

    def label(self, axis: AxisInfo, level: int) -> str:
        return ", ".join(map(self.words.value, axis["paths"], axis["levels"][level]))

    def labels(self, axis: AxisInfo) -> list[str]:
        return [self.label(axis, level) for level in range(len(axis["levels"]))]

    def value(self, axis: AxisInfo, level: int) -> str:
        """In a sentence."""
        return listed([*map(self.words.value_in_text, axis["paths"], axis["levels"][level])])

    def setting(self, axis: AxisInfo, level: int) -> str:
        chosen = dict(zip(axis["paths"], axis["levels"][level], strict=True))
        return self.words.settings(chosen) or "the game's usual rules"

    def point_label(self, point: SweepPoint) -> str:
        return ", ".join(self.words.value(*pair) for pair in point["values"].items())


# A sweep in words: its best point, its peaks, its interactions and the effect of each axis.

_MOST_LEVELS_TOLD = 8
_MOST_NUMBERS = 2
_MOST_CHOICES_NAMED = 2


def answer(grid: Grid) -> str:
    words, summary, metric = grid.words, grid.summary, grid.metrics[0]
    measure = words.measure(metric, words.subject)
    if not grid.varied:
        mean = words.rough_mean(summary["points"][0], words.subject, metric)
        return words.sentence(f"{measure} {words.verb(metric, 'are')} {mean} at the only point")
    if summary["replications"] == 1:
        return f"A single {words.noun} cannot tell what the values do."
    if trend := _trend(grid, metric):
        return trend
    if metric == summary.get("metric") and (where := _where_best(grid, _MOST_NUMBERS)):
        return _best(grid, where)
    effects = grid.effects_on(metric)
    if clear := [row for row in effects if is_clear(row)]:
        widest = max(clear, key=lambda row: abs(row["mean"]))
        lead = _short_lead(grid, grid.axis_of(widest["axis"]), widest["level"])
        return f"{lead}, {in_brief(words, widest)}."
    names = listed([*map(grid.name, grid.varied)], "or")
    if any(row["verdict"] == "undecided" for row in effects):
        return f"There are too few {words.noun}s to tell what {names} does to {measure}."
    return f"No change in {names} makes a difference that matters to {measure}."


def sentences(grid: Grid) -> Iterator[str]:
    summary = grid.summary
    if summary["replications"] > 1 and _where_best(grid):
        yield _best_in_full(grid)
    ranked = summary.get("metric")
    for peak in sorted(summary.get("peaks", ()), key=lambda peak: peak["metric"] != ranked):
        yield _peak(grid, peak)
    yield from _interactions(grid)
    for axis in grid.varied:
        levels = other_levels(axis)
        if axis["numeric"]:
            levels.sort(key=grid.ascending(axis).index)
            levels = list(dict.fromkeys([levels[-1], levels[0]]))
        others = listed([grid.name(other) for other in grid.varied if other is not axis])
        for level in levels[:_MOST_LEVELS_TOLD]:
            lead = _lead(grid, axis, level) + (f", averaged over {others}" if others else "")
            yield in_full(grid.words, lead, grid.effects(axis, level))


def _lead(grid: Grid, axis: AxisInfo, level: int) -> str:
    return f"With {grid.setting(axis, level)} in place of {grid.value(axis, axis['reference'])}"


def _short_lead(grid: Grid, axis: AxisInfo, level: int) -> str:
    """With one number at most."""
    if not axis["numeric"]:
        return _lead(grid, axis, level)
    path, value = axis["paths"][0], axis["levels"][level][0]
    way = "raised" if value > axis["levels"][axis["reference"]][0] else "lowered"
    return f"With {grid.words.path(path)} {way} to {grid.words.value(path, value)}"


def _trend(grid: Grid, metric: str) -> str:
    """Where a single axis of numbers moves the metric one way throughout."""
    words, axis = grid.words, grid.main
    if (
        len(grid.varied) > 1
        or not axis["numeric"]
        or not any(map(is_clear, grid.effects_on(metric)))
    ):
        return ""
    points = sorted(grid.summary["points"], key=lambda point: point["values"][axis["paths"][0]])
    steps = np.diff([grid.mean(point, words.subject, metric) for point in points])
    if len(points) < 3 or not ((steps >= 0).all() or (steps <= 0).all()):
        return ""
    ends = [words.rough_mean(points[at], words.subject, metric) for at in (0, -1)]
    if ends[0] == ends[1]:
        return ""
    verb = words.verb(metric, "rise" if steps.sum() > 0 else "fall")
    measure = words.measure(metric, words.subject)
    cause = words.path(axis["paths"][0])
    return f"With a rise in {cause}, {measure} {verb} from {ends[0]} to {ends[1]}."


def _where_best(grid: Grid, most_numbers: float = np.inf) -> list[str]:
    """What the best points have in common, axis by axis, within so many numbers."""
    best = grid.summary.get("best", [])
    found: list[str] = []
    numbers = 0
    for axis in grid.varied if best else ():
        levels = _levels_among(axis, best)
        if len(levels) == len({str(level) for level in axis["levels"]}):
            continue
        if len(levels) == 1:
            phrase, count = grid.setting(axis, levels[0]), len(axis["paths"])
        elif axis["numeric"]:
            phrase, count = _stretch(grid, axis, levels)
        elif len(levels) <= _MOST_CHOICES_NAMED:
            choices = listed([grid.value(axis, level) for level in levels], "or")
            phrase, count = f"{grid.name(axis)} {choices}", 0
        else:
            continue
        numbers += count if axis["numeric"] else 0
        if numbers <= most_numbers or not found:
            found.append(phrase)
    return found


def _stretch(grid: Grid, axis: AxisInfo, levels: Sequence[int]) -> tuple[str, int]:
    """Words for some levels of numbers, the best first, and how many numbers the words hold."""
    ordered = grid.ascending(axis)
    first, *_, last = sorted(map(ordered.index, levels))
    if last - first >= len(levels):
        return f"{grid.name(axis)} near {grid.value(axis, levels[0])}", 1
    low, high = grid.value(axis, ordered[first]), grid.value(axis, ordered[last])
    return f"{grid.name(axis)} between {low} and {high}", 2


def _levels_among(axis: AxisInfo, points: Sequence[Mapping[str, object]]) -> list[int]:
    chosen = ([values[path] for path in axis["paths"]] for values in points)
    return list(dict.fromkeys(map(axis["levels"].index, chosen)))


def _extreme(grid: Grid, metric: str, player: str | None) -> str:
    """Such as "Ann's rounds won are highest"."""
    words = grid.words
    end = "highest" if words.metrics[metric]["better"] == "more" else "lowest"
    return f"{words.measure(metric, player)} {words.verb(metric, 'are')} {end}"


def _best(grid: Grid, where: Sequence[str]) -> str:
    extreme = _extreme(grid, grid.summary["metric"], grid.words.subject)
    return grid.words.sentence(f"{extreme} with {listed(where)}")


def _best_in_full(grid: Grid) -> str:
    words, summary = grid.words, grid.summary
    first, *others = summary["best"]
    point = next(point for point in summary["points"] if point["values"] == first)
    metric = summary["metric"]
    measure, mean = words.measure(metric, words.subject), words.mean(point, words.subject, metric)
    told = f"The best point for {measure} ({mean}) is that with {words.settings(first)}."
    if not others:
        return told
    rest = "One other point" if len(others) == 1 else f"{len(others):,} other points"
    return f"{told} {rest} cannot be told from it."


def _peak(grid: Grid, peak: Peak) -> str:
    words, axis = grid.words, grid.axis_of(peak["axis"])
    levels = grid.ascending(axis)
    ends = {levels[0]: peak["over_lowest"], levels[-1]: peak["over_highest"]}
    margins = [
        f"{words.difference(row)} against {grid.value(axis, at)}" for at, row in ends.items()
    ]
    return words.sentence(
        f"{_extreme(grid, peak['metric'], peak['player'])} inside the range, "
        f"with {grid.setting(axis, peak['level'])}: {listed(margins)}"
    )


def _interactions(grid: Grid) -> Iterator[str]:
    """For each pair of axes, the answer's metric in full, and the others by name."""
    by_pair: dict[tuple[str, str], list[Interaction]] = {}
    for crossing in grid.summary.get("interactions", ()):
        by_pair.setdefault((crossing["axis"], crossing["other"]), []).append(crossing)
    for crossings in by_pair.values():
        first, *rest = sorted(crossings, key=lambda own: own["metric"] != grid.metrics[0])
        others = listed([grid.words.measure(own["metric"], own["player"]) for own in rest])
        yield _interaction(grid, first) + (f" It matters for {others} too." if others else "")


def _interaction(grid: Grid, crossing: Interaction) -> str:
    words = grid.words
    axis, other = grid.axis_of(crossing["axis"]), grid.axis_of(crossing["other"])
    levels = other["reference"], crossing["other_level"]
    first, second = (crossing["effects"][level] for level in levels)
    link = f"with {grid.name(other)} at" if other["numeric"] else "under"
    return (
        f"What {grid.name(axis)} does depends on {grid.name(other)}. "
        f"{_lead(grid, axis, crossing['level'])}, {in_brief(words, first)} "
        f"{link} {grid.value(other, levels[0])}, but {_in_short(grid, first, second)} "
        f"{link} {grid.value(other, levels[1])}."
    )


def _in_short(grid: Grid, told: Difference, row: Difference) -> str:
    """Without the subject, where the clause before it has the same."""
    if is_clear(told) and is_clear(row) and grid.words.is_quantity(row["metric"]):
        return quantity(grid.words, row, rough=True)
    return in_brief(grid.words, row)


# The tables of a sweep.

_MOST_PLAYERS = 4
_SMALL_COLUMNS, _SMALL_ROWS = 4, 12
_SMALL_METRICS = 3


def small(grid: Grid) -> TextTable:
    """Two axes cross if they fit; otherwise there is a row a point, and of many the best first."""
    words, metric, points = grid.words, grid.metrics[0], grid.summary["points"]
    sizes = [len(axis["levels"]) for axis in grid.varied]
    if len(sizes) == 2 and sizes[0] <= _SMALL_ROWS and sizes[1] <= _SMALL_COLUMNS:
        return _crossed(grid, metric)
    title = f"Means of a {words.noun}, for {words.player(words.subject)}"
    if len(points) > _SMALL_ROWS or len(sizes) > 1:
        title += "; the best first"
        most = words.metrics[metric]["better"] == "more"
        points = sorted(points, key=lambda own: grid.mean(own, words.subject, metric), reverse=most)
    metrics = grid.metrics[:_SMALL_METRICS]
    return TextTable(
        title,
        [_heading(grid), *map(words.meaning, metrics)],
        [
            [grid.point_label(point), *(words.mean(point, words.subject, own) for own in metrics)]
            for point in points
        ],
    )


def _crossed(grid: Grid, metric: str) -> TextTable:
    words, (down, across) = grid.words, grid.varied
    later = (grid.axes[grid.axes.index(axis) + 1 :] for axis in (down, across))
    step_down, step_across = (prod(len(axis["levels"]) for axis in axes) for axes in later)

    def cell(row: int, column: int) -> str:
        point = grid.summary["points"][row * step_down + column * step_across]
        return words.mean(point, words.subject, metric)

    return TextTable(
        f"{words.title(metric, words.subject)}, by {grid.name(down)} and {grid.name(across)}",
        [words.axis(*down["paths"]), *grid.labels(across)],
        [
            [label, *(cell(row, column) for column in range(len(across["levels"])))]
            for row, label in enumerate(grid.labels(down))
        ],
    )


def further(grid: Grid) -> Iterator[TextTable]:
    words = grid.words
    for axis in grid.varied:
        others = listed([grid.name(other) for other in grid.varied if other is not axis])
        effects = {level: grid.effects(axis, level) for level in other_levels(axis)}
        yield TextTable(
            f"The effect of {grid.name(axis)} on {words.player(axis['player'])}, "
            f"against {grid.value(axis, axis['reference'])}",
            [words.axis(*axis["paths"]), *map(words.meaning, grid.metrics)],
            [
                [
                    grid.label(axis, level),
                    *(words.difference(row_for(rows, own)) for own in grid.metrics),
                ]
                for level, rows in effects.items()
            ],
            f"Averaged over {others}." if others else "",
        )
    points = by_label(grid)
    for player in grid.summary["subjects"][:_MOST_PLAYERS]:
        yield means_table(words, _heading(grid), points, player)
    yield means_table(words, _heading(grid), points, words.subject, detail=True)


def by_label(grid: Grid) -> dict[str, SweepPoint]:
    found: dict[str, SweepPoint] = {}
    for at, point in enumerate(grid.summary["points"]):
        label = grid.point_label(point)
        found[f"{label} (point {at})" if label in found else label] = point
    return found


def _heading(grid: Grid) -> str:
    return grid.words.axis(*(path for axis in grid.axes for path in axis["paths"]))


# The figures of a sweep: the effect along each axis, and a heat map of two.

_NO_CHANGE: Estimate = {"mean": 0, "se": 0, "low": 0, "high": 0}


def figures(grid: Grid) -> Iterator[Figure]:
    """The first shows the answer."""
    if not grid.varied:
        return
    main, *others = grid.varied
    first, *rest = grid.metrics
    moved = [first]
    moved += [own for own in rest if any(row["verdict"] != "same" for row in grid.effects_on(own))]
    for metric in moved:
        yield _along(grid, main, metric, _lines(grid, metric), others)
    for metric in moved if others else ():
        yield _heat_map(grid, main, others[0], metric)
    for axis in others:
        for metric in moved if axis["numeric"] else ():
            yield _along(grid, axis, metric, {"": _effects(grid, axis, metric)}, [])


def _effects(grid: Grid, axis: AxisInfo, metric: str) -> list[Interval]:
    return [
        _NO_CHANGE if level == axis["reference"] else row_for(grid.effects(axis, level), metric)
        for level in range(len(axis["levels"]))
    ]


def _lines(grid: Grid, metric: str) -> dict[str, list[Interval]]:
    """One for each combination of the other axes if they are few, else their average."""
    (main, *others), points = grid.varied, grid.summary["points"]
    if len(points) > plots.MOST_LINES * len(main["levels"]):
        return {"": _effects(grid, main, metric)}
    # By level of the main axis, since a repeated level of another gives the same line twice.
    lines: dict[str, dict[int, Interval]] = {}
    cells = np.ndindex(*(len(axis["levels"]) for axis in grid.axes))
    for levels, point in zip(cells, points, strict=True):
        label = ", ".join(grid.label(axis, levels[grid.axes.index(axis)]) for axis in others)
        own = [row for row in point["changes"] if row["player"] in (main["player"], None)]
        change = row_for(own, metric) if own else _NO_CHANGE
        lines.setdefault(label, {})[levels[grid.axes.index(main)]] = change
    return {label: list(line.values()) for label, line in lines.items()}


def _along(
    grid: Grid,
    axis: AxisInfo,
    metric: str,
    lines: Mapping[str, Sequence[Interval]],
    others: Sequence[AxisInfo],
) -> Figure:
    words, path = grid.words, axis["paths"][0]
    unit = words.unit(metric).of_difference()

    def draw(axes: "Axes") -> None:
        axes.axhline(0, color=plots.GREY, linewidth=1)
        x = np.array(
            [own[0] if axis["numeric"] else at for at, own in enumerate(axis["levels"])], float
        )
        drawn = {}
        for number, (label, line) in enumerate(lines.items()):
            values = plots.bounds(line, unit.scale)
            if axis["numeric"]:
                drawn[label] = plots.curve(axes, np.sort(x), values[:, np.argsort(x)], number)
            else:
                aside = 0.08 * (number - (len(lines) - 1) / 2)
                drawn[label] = plots.dots(axes, x + aside, values, number)
        if axis["numeric"]:
            plots.number_axis(axes, list(x), lambda tick: words.value(path, tick))
        else:
            plots.word_axis(axes.xaxis, grid.labels(axis))
            axes.set_xlim(-0.5, len(x) - 0.5)
        y_label = unit.label(f"change in {words.meaning(metric)}")
        plots.label_axes(axes, words.axis(*axis["paths"]), y_label)
        plots.legend(axes, drawn, words.axis(*(path for own in others for path in own["paths"])))

    rest = [grid.name(other) for other in grid.varied if other is not axis]
    against = f"against {grid.setting(axis, axis['reference'])}"
    if len(lines) > 1:
        caption = f"Each line is measured {against} on that same line"
    else:
        caption = f"The change {against}" + (f", averaged over {listed(rest)}" if rest else "")
    return Figure(
        f"effect-{grid.axes.index(axis) + 1}-{metric}",
        f"{words.title(metric, axis['player'])}, by {grid.name(axis)}",
        f"{caption}, with {words.confidence} intervals.",
        draw,
    )


def _heat_map(grid: Grid, across: AxisInfo, up: AxisInfo, metric: str) -> Figure:
    words = grid.words
    unit = words.unit(metric).of_difference()

    def draw(axes: "Axes") -> None:
        means = [grid.mean(point, across["player"], metric) for point in grid.summary["points"]]
        cells = np.reshape(means, [len(axis["levels"]) for axis in grid.axes]) * unit.scale
        cells = np.moveaxis(cells, [grid.axes.index(up), grid.axes.index(across)], [0, 1])
        cells = cells.reshape(*cells.shape[:2], -1).mean(axis=2)
        smallest = row_for(grid.effects(across, other_levels(across)[0]), metric)["smallest_effect"]
        column, row = across["reference"], up["reference"]
        plots.heat_map(
            axes, cells - cells[row, column], unit.label("change"), smallest * unit.scale
        )
        corners = np.array([[0, 1, 1, 0, 0], [0, 0, 1, 1, 0]]) - 0.5
        axes.plot(
            corners[0] + column, corners[1] + row, color=plots.INK, linewidth=1, clip_on=False
        )
        plots.word_axis(axes.xaxis, grid.labels(across))
        plots.word_axis(axes.yaxis, grid.labels(up))
        plots.label_axes(axes, words.axis(*across["paths"]), words.axis(*up["paths"]))

    start = listed([grid.setting(axis, axis["reference"]) for axis in (across, up)])
    rest = [grid.name(axis) for axis in grid.varied[2:]]
    averaged = f", and averaged over {listed(rest)}" if rest else ""
    return Figure(
        f"heat-map-{metric}",
        f"{words.title(metric, across['player'])}, all against one point",
        f"Every cell is measured against the framed one, with {start}{averaged}.",
        draw,
    )


# The report of a sweep: where the best point is, and what each axis does.


class SweepReport(Report[SweepSummary]):
    def __init__(self, summary: SweepSummary) -> None:
        super().__init__(summary)
        self._grid = Grid(summary, self.words)

    def size(self) -> str:
        return f"{counted(len(self.summary['points']), 'point')} of {super().size()}"

    def answer(self) -> str:
        return answer(self._grid)

    def sentences(self) -> Iterator[str]:
        return sentences(self._grid)

    def differences(self) -> list[Effect]:
        return self._grid.effects_on(self._grid.metrics[0])

    def picture(self) -> Figure | None:
        return next(figures(self._grid), None)

    def figures(self) -> Iterator[Figure]:
        yield from islice(figures(self._grid), 1, None)
        yield from point_figures(self.words, by_label(self._grid))

    def table(self) -> TextTable:
        return small(self._grid)

    def tables(self) -> Iterator[TextTable]:
        return further(self._grid)

    def method(self) -> Iterator[str]:
        yield (
            f"All points share their random numbers, so differences are paired by "
            f"{self.words.noun}. Each axis is measured against the scenario's own value, or "
            "against its first where that is not among them."
        )
        if "best" in self.summary:
            yield (
                "A point cannot be told from the best unless one of the leaders beats it in a "
                "paired test at Bonferroni's level. A peak is clearly better than both ends of "
                "its axis. One axis is said to depend on another where its effect differs clearly, "
                "and by enough to matter."
            )


REPORT = SweepReport
