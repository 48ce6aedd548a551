"""The report of a sweep: where the best point is, and what each axis does."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from dicenight.basics.phrases import counted, listed
from dicenight.jobs.common.summary import Difference, estimate_in, mean_in
from dicenight.jobs.sweep import (
    AxisInfo,
    Effect,
    Interaction,
    Peak,
    SweepPoint,
    SweepSummary,
    ascending,
    other_levels,
)
from dicenight.report import changes, plots
from dicenight.report.base import Report
from dicenight.report.changes import in_brief, is_small, matters, row_for
from dicenight.report.figure import Figure, point_figures
from dicenight.report.numbers import Interval
from dicenight.report.tables import TextTable, means_table
from dicenight.scenario.conditions import EVERYBODY
from dicenight.stats.estimates import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LEVELS_TOLD = 8
_MOST_NUMBERS = 2
_MOST_CHOICES_NAMED = 2
_MOST_PLAYERS = 5
_SMALL_COLUMNS, _SMALL_ROWS, _SMALL_METRICS = 4, 12, 3
_NO_CHANGE: Estimate = {"mean": 0, "se": 0, "low": 0, "high": 0}


class SweepReport(Report[SweepSummary]):
    def __init__(self, summary: SweepSummary) -> None:
        super().__init__(summary)
        self._axes = {axis["paths"][0]: axis for axis in summary["axes"]}
        main = summary["axes"][summary["main_axis"]]
        # The axes with more than one level, the main one first.
        self._varied = sorted(filter(other_levels, summary["axes"]), key=lambda own: own != main)
        self._by_level: dict[tuple[str, int], list[Effect]] = {}
        rows: list[Difference] = []
        for row in summary["effects"]:
            self._by_level.setdefault((row["axis"], row["level"]), []).append(row)
            if not row["player"] or self._axes[row["axis"]]["player"] in (row["player"], EVERYBODY):
                rows.append(row)
        # Effects that differ along another axis may cancel in their average.
        rows += [row for own in summary["interactions"] for row in own["effects"]]
        self._gist = changes.gist_of(self.words, summary, rows)
        self._metrics = sorted(self.words.leading, key=lambda name: name != self._gist.metric)

    def size(self) -> str:
        return f"{counted(len(self.summary['points']), 'point')} of {super().size()}"

    def differences(self) -> list[Difference]:
        return self._gist.rows

    def _player(self, axis: AxisInfo) -> str:
        """Whose results the axis is told by."""
        return self._gist.player if axis["player"] == EVERYBODY else axis["player"]

    def _effects(self, axis: AxisInfo, level: int) -> list[Effect]:
        """The effects of one level on the axis's player, and on the replication as a whole."""
        rows = self._by_level[axis["paths"][0], level]
        return [row for row in rows if row["player"] in (self._player(axis), None)]

    def _effects_on(self, metric: str) -> list[Effect]:
        levels = ((axis, level) for axis in self._varied for level in other_levels(axis))
        return [row_for(self._effects(axis, level), metric) for axis, level in levels]

    def _on_grid(self, *kept: AxisInfo) -> NDArray[np.int_]:
        """The numbers of the points, by [each kept axis, all the others]."""
        axes = self.summary["axes"]
        grid = np.arange(len(self.summary["points"])).reshape([len(own["levels"]) for own in axes])
        grid = np.moveaxis(grid, [*map(axes.index, kept)], range(len(kept)))
        return grid.reshape(*grid.shape[: len(kept)], -1)

    # Axes and points in words. A label is for a cell or a tick, and the rest for sentences.

    def _name(self, axis: AxisInfo) -> str:
        return listed([*map(self.words.path, axis["paths"])])

    def _averaged(self, *told: AxisInfo) -> str:
        others = listed([self._name(axis) for axis in self._varied if axis not in told])
        return others and f", averaged over {others}"

    def _labels(self, axis: AxisInfo) -> list[str]:
        return [", ".join(map(self.words.value, axis["paths"], own)) for own in axis["levels"]]

    def _point_label(self, point: SweepPoint) -> str:
        return ", ".join(self.words.value(*pair) for pair in point["values"].items())

    def _value(self, axis: AxisInfo, level: int) -> str:
        return listed([*map(self.words.value_in_text, axis["paths"], axis["levels"][level])])

    def _setting(self, axis: AxisInfo, level: int) -> str:
        chosen = dict(zip(axis["paths"], axis["levels"][level], strict=True))
        return self.words.settings(chosen) or "the game's usual rules"

    def _in_place(self, axis: AxisInfo, level: int) -> str:
        reference = self._value(axis, axis["reference"])
        return f"With {self._setting(axis, level)} in place of {reference}"

    def _extreme(self, metric: str, player: str | None) -> str:
        """Such as "Ann's rounds won are highest"."""
        end = "highest" if self.words.metrics[metric]["better"] == "more" else "lowest"
        return f"{self.words.measure(metric, player)} {self.words.verb(metric, 'are')} {end}"

    @cached_property
    def _points(self) -> dict[str, SweepPoint]:
        """The points, by label."""
        found: dict[str, SweepPoint] = {}
        for at, point in enumerate(self.summary["points"]):
            label = self._point_label(point)
            found[f"{label} (point {at})" if label in found else label] = point
        return found

    # The answer.

    def answer(self) -> str:
        words, gist, summary = self.words, self._gist, self.summary
        measure = words.measure(gist.metric, gist.player)
        names = listed([*map(self._name, self._varied)], "or")
        if not self._varied:
            mean = words.rough_mean(summary["points"][0], gist.player, gist.metric)
            verb = words.verb(gist.metric, "are")
            return words.sentence(f"{measure} {verb} {mean} at the only point")
        if summary["replications"] == 1:
            return f"A single {words.noun} cannot tell what the values do."
        if gist.largest:
            return self._trend() or self._best() or self._widest_effect() or self._dependence()
        if not all(map(is_small, gist.rows)):
            return f"There are too few {words.noun}s to tell whether {names} matters to {measure}."
        told = changes.no_difference(words, gist, f"change in {names}")
        return words.sentence(f"on average, {told}" if self._varied[1:] else told)

    def _trend(self) -> str:
        """A sentence on the trend, if a single path moves the metric one way throughout."""
        words, player, metric = self.words, self._gist.player, self._gist.metric
        axis, *others = self._varied
        if others or axis["paths"][1:] or not axis["numeric"] or len(axis["levels"]) < 3:
            return ""
        points = [self.summary["points"][at] for at in ascending(axis)]
        steps = np.diff([mean_in(point, player, metric) for point in points])
        first, last = (words.rough_mean(points[at], player, metric) for at in (0, -1))
        if first == last or steps.min() < 0 < steps.max():
            return ""
        verb = words.verb(metric, "rise" if steps.sum() > 0 else "fall")
        measure = words.measure(metric, player)
        return f"With a rise in {self._name(axis)}, {measure} {verb} from {first} to {last}."

    def _best(self) -> str:
        """What the best points have in common, axis by axis, within two numbers."""
        best = self.summary["best"]
        found: list[str] = []
        numbers = 0
        for axis in self._varied if best and self._gist.is_ranked else ():
            chosen = ([values[path] for path in axis["paths"]] for values in best)
            levels = list(dict.fromkeys(map(axis["levels"].index, chosen)))
            phrase, count = self._among(axis, levels)
            numbers += count if axis["numeric"] else 0
            if phrase and (numbers <= _MOST_NUMBERS or not found):
                found.append(phrase)
        extreme = self._extreme(self._gist.metric, self._gist.player)
        return self.words.sentence(f"{extreme} with {listed(found)}") if found else ""

    def _among(self, axis: AxisInfo, levels: Sequence[int]) -> tuple[str, int]:
        """Words for some levels, the best first, and how many values they hold. None for all."""
        name = self._name(axis)
        if len(levels) == len({str(level) for level in axis["levels"]}):
            return "", 0
        if len(levels) == 1:
            return self._setting(axis, levels[0]), len(axis["paths"])
        if axis["numeric"]:
            ordered = ascending(axis)
            first, *_, last = sorted(map(ordered.index, levels))
            if last - first < len(ordered) - 1:
                low, high = (self._value(axis, ordered[at]) for at in (first, last))
                return f"{name} between {low} and {high}", 2
        if len(levels) > _MOST_CHOICES_NAMED:
            return "", 0
        return f"{name} {listed([self._value(axis, level) for level in levels], 'or')}", 2

    def _widest_effect(self) -> str:
        effects = self._effects_on(self._gist.metric)
        rows = [row for row in effects if row["player"] in (self._gist.player, None)]
        if not (row := max(filter(matters, rows), key=lambda own: abs(own["mean"]), default=None)):
            return ""
        axis, level = self._axes[row["axis"]], row["level"]
        lead = self._in_place(axis, level)
        if axis["numeric"] and not axis["paths"][1:]:
            value, reference = (axis["levels"][at] for at in (level, axis["reference"]))
            way = "raised" if value > reference else "lowered"
            lead = f"With {self._name(axis)} {way} to {self._value(axis, level)}"
        return f"{lead}, {in_brief(self.words, row)}{' on average' if self._varied[1:] else ''}."

    def _dependence(self) -> str:
        gist = self._gist
        found = next(own for own in self.summary["interactions"] if gist.largest in own["effects"])
        axis, other = (self._name(self._axes[path]) for path in (found["axis"], found["other"]))
        measure = self.words.measure(gist.metric, gist.player)
        return f"What {axis} does to {measure} depends on {other}."

    # The other sentences.

    def sentences(self) -> Iterator[str]:
        summary, gist = self.summary, self._gist
        if gist.is_ranked and 0 < len(summary["best"]) < len(summary["points"]):
            yield self._best_in_full()
        peaks, interactions = summary["peaks"], summary["interactions"]
        yield from map(self._peak, sorted(peaks, key=lambda own: own["metric"] != gist.metric))
        by_pair: dict[tuple[str, str], list[Interaction]] = {}
        for own in sorted(interactions, key=lambda own: own["metric"] != gist.metric):
            by_pair.setdefault((own["axis"], own["other"]), []).append(own)
        yield from (self._interaction(*own) for own in by_pair.values())
        for axis in self._varied:
            levels = other_levels(axis)
            if axis["numeric"]:
                levels.sort(key=ascending(axis).index)
                levels = list(dict.fromkeys([levels[-1], levels[0]]))
            for level in levels[:_MOST_LEVELS_TOLD]:
                lead = self._in_place(axis, level) + self._averaged(axis)
                yield changes.in_full(self.words, lead, self._effects(axis, level))

    def _best_in_full(self) -> str:
        words, player, metric = self.words, self._gist.player, self._gist.metric
        first, *others = self.summary["best"]
        point = next(point for point in self.summary["points"] if point["values"] == first)
        extreme, mean = self._extreme(metric, player), words.mean(point, player, metric)
        told = words.sentence(f"{extreme}, at {mean}, with {words.settings(first)}")
        rest = "One other point" if len(others) == 1 else f"{len(others):,} other points"
        return f"{told} {rest} cannot be told from it." if others else told

    def _peak(self, peak: Peak) -> str:
        words, axis = self.words, self._axes[peak["axis"]]
        lowest, *_, highest = ascending(axis)
        ends = {lowest: peak["over_lowest"], highest: peak["over_highest"]}
        gains = [
            f"{words.difference(row)} against {self._value(axis, at)}" for at, row in ends.items()
        ]
        return words.sentence(
            f"{self._extreme(peak['metric'], peak['player'])} inside the range, "
            f"with {self._setting(axis, peak['level'])}{self._averaged(axis)}: {listed(gains)}"
        )

    def _interaction(self, told: Interaction, *named: Interaction) -> str:
        """All are of the same two axes. One metric is told in full, and the others by name."""
        words, axis, other = self.words, self._axes[told["axis"]], self._axes[told["other"]]
        levels = other["reference"], told["other_level"]
        first, second = (told["effects"][level] for level in levels)
        link = f"with {self._name(other)} at" if other["numeric"] else "under"
        rest = listed([words.measure(own["metric"], own["player"]) for own in named])
        return (
            f"What {self._name(axis)} does depends on {self._name(other)}. "
            f"{self._in_place(axis, told['level'])}, {in_brief(words, first)} "
            f"{link} {self._value(other, levels[0])}, but {in_brief(words, second, first)} "
            f"{link} {self._value(other, levels[1])}."
        ) + (f" It matters for {rest} too." if rest else "")

    def method(self) -> Iterator[str]:
        yield (
            f"All points share their random numbers, so differences are paired by "
            f"{self.words.noun}. Each axis is measured against the scenario's own value, or "
            "against its first where that is not among them."
        )
        if self.summary["best"]:
            yield (
                "A point cannot be told from the best unless one of the leaders beats it in a "
                "paired test at Bonferroni's level. A peak is clearly better than both ends of "
                "its axis. One axis is said to depend on another where its effect differs clearly, "
                "and by enough to matter."
            )

    # Tables.

    @property
    def _heading(self) -> str:
        return self.words.axis(*(path for axis in self.summary["axes"] for path in axis["paths"]))

    def table(self) -> TextTable:
        """Two axes cross if they fit; otherwise a row a point, and of many the best first."""
        words, player, metric = self.words, self._gist.player, self._gist.metric
        points, sizes = self.summary["points"], [len(axis["levels"]) for axis in self._varied]
        if len(sizes) == 2 and sizes[0] <= _SMALL_ROWS and sizes[1] <= _SMALL_COLUMNS:
            down, across = self._varied
            cells = zip(self._labels(down), self._on_grid(down, across)[..., 0], strict=True)
            return TextTable(
                f"{words.title(metric, player)}, by {self._name(down)} and {self._name(across)}",
                [words.axis(*down["paths"]), *self._labels(across)],
                [
                    [own, *(words.mean(points[at], player, metric) for at in row)]
                    for own, row in cells
                ],
            )
        title, metrics = f"Means of a {words.noun}, for {words.player(player)}", self._metrics
        if len(points) > _SMALL_ROWS or len(sizes) > 1:
            title += "; the best first"
            most = words.metrics[metric]["better"] == "more"
            points = sorted(points, key=lambda own: mean_in(own, player, metric), reverse=most)
        worthy = [own for own in metrics if own == metric or words.is_worth_telling(player, own)]
        metrics = worthy[:_SMALL_METRICS]
        return TextTable(
            title,
            [self._heading, *map(words.meaning, metrics)],
            [
                [self._point_label(point), *(words.mean(point, player, own) for own in metrics)]
                for point in points
            ],
        )

    def tables(self) -> Iterator[TextTable]:
        words = self.words
        for axis in self._varied:
            labels = self._labels(axis)
            effects = {level: self._effects(axis, level) for level in other_levels(axis)}
            yield TextTable(
                f"The effect of {self._name(axis)} on {words.player(self._player(axis))}, "
                f"against {self._value(axis, axis['reference'])}{self._averaged(axis)}",
                [words.axis(*axis["paths"]), *map(words.meaning, self._metrics)],
                [
                    [labels[at], *(words.difference(row_for(rows, own)) for own in self._metrics)]
                    for at, rows in effects.items()
                ],
            )
        for player in self.summary["subjects"][:_MOST_PLAYERS]:
            yield means_table(words, self._heading, self._points, player)
        yield means_table(words, self._heading, self._points, self._gist.player, detail=True)

    # Figures.

    def picture(self) -> Figure | None:
        return self._along(self._varied[0], self._gist.metric) if self._varied else None

    def figures(self) -> Iterator[Figure]:
        first, *rest = self._metrics
        moved = [own for own in rest if changes.ever_differs(self._effects_on(own))]
        yield from (self._along(self._varied[0], metric) for metric in moved)
        if self._varied[1:]:
            yield from map(self._heat_map, (first, *moved))
        for axis in self._varied[1:]:
            yield from (self._along(axis, metric) for metric in (first, *moved) if axis["numeric"])
        yield from point_figures(self.words, self._points)

    def _lines(self, axis: AxisInfo, metric: str) -> dict[str, list[Estimate]]:
        """The means along the main axis, for each combination of the others if those are few."""
        (main, *others), points = self._varied, self.summary["points"]
        if axis is not main or not 1 < len(points) / len(main["levels"]) <= plots.MOST_LINES:
            return {}
        lines, paths = {}, [path for own in others for path in own["paths"]]
        for numbers in self._on_grid(main).T:
            values = points[numbers[0]]["values"]
            means = (estimate_in(points[at], self._player(main), metric) for at in numbers)
            label = ", ".join(self.words.value(path, values[path]) for path in paths)
            lines[label] = list(filter(None, means))
        return lines

    def _along(self, axis: AxisInfo, metric: str) -> Figure:
        """Several lines show means, so that they can be compared; a single one shows effects."""
        words, unit, path = self.words, self.words.unit(metric), axis["paths"][0]
        lines: Mapping[str, Sequence[Interval]] = self._lines(axis, metric)
        shown, caption = words.meaning(metric), f"The mean of a {words.noun}"
        if of_effects := not lines:
            effects = {at: row_for(self._effects(axis, at), metric) for at in other_levels(axis)}
            lines = {"": [effects.get(at, _NO_CHANGE) for at in range(len(axis["levels"]))]}
            unit, shown = unit.of_difference(), f"change in {shown}"
            against = self._setting(axis, axis["reference"])
            caption = f"The change against {against}{self._averaged(axis)}"

        def draw(axes: "Axes") -> None:
            if of_effects:
                axes.axhline(0, color=plots.GREY, linewidth=1)
            x = [own[0] if axis["numeric"] else at for at, own in enumerate(axis["levels"])]
            series = {label: (x, plots.bounds(line, unit.scale)) for label, line in lines.items()}
            drawn = plots.several(axes, series, joined=axis["numeric"])
            if axis["numeric"]:
                plots.number_axis(axes, x, lambda tick: words.value(path, tick))
            else:
                plots.word_axis(axes.xaxis, self._labels(axis))
                axes.set_xlim(-0.5, len(x) - 0.5)
            plots.label_axes(axes, words.axis(*axis["paths"]), unit.label(shown))
            paths = (path for own in self._varied[1:] for path in own["paths"])
            plots.legend(axes, drawn, words.axis(*paths))

        return Figure(
            f"effect-{self.summary['axes'].index(axis) + 1}-{metric}",
            f"{words.title(metric, self._player(axis))}, by {self._name(axis)}",
            f"{caption}, with {words.confidence} intervals.",
            draw,
        )

    def _heat_map(self, metric: str) -> Figure:
        words, (across, up, *_) = self.words, self._varied
        unit, player = words.unit(metric).of_difference(), self._player(across)

        def draw(axes: "Axes") -> None:
            means = np.array([mean_in(point, player, metric) for point in self.summary["points"]])
            cells = means[self._on_grid(up, across)].mean(axis=2) * unit.scale
            smallest = self._effects_on(metric)[0]["smallest_effect"] * unit.scale
            column, row = across["reference"], up["reference"]
            plots.heat_map(axes, cells - cells[row, column], unit.label("change"), smallest)
            x, y = np.array([[0, 1, 1, 0, 0], [0, 0, 1, 1, 0]]) - 0.5
            axes.plot(x + column, y + row, color=plots.INK, linewidth=1, clip_on=False)
            plots.word_axis(axes.xaxis, self._labels(across))
            plots.word_axis(axes.yaxis, self._labels(up))
            plots.label_axes(axes, words.axis(*across["paths"]), words.axis(*up["paths"]))

        start = listed([self._setting(axis, axis["reference"]) for axis in (across, up)])
        averaged = self._averaged(across, up)
        return Figure(
            f"heat-map-{metric}",
            f"{words.title(metric, player)}, all against one point",
            f"Every cell is measured against the framed one, with {start}{averaged}.",
            draw,
        )


REPORT = SweepReport
