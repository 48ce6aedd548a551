"""Figures, which are drawn only on request, and those that any job can show."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from dicenight.jobs.common.summary import ChartData, Difference, Point
from dicenight.report import Format, plots
from dicenight.report.changes import is_clear
from dicenight.report.words import Words
from dicenight.stats.estimates import Estimate, Spread

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Figure:
    """`name` is that of its file. `draw` gets empty axes, for the functions of `plots`.

    With `rows`, the axes are as high as so many labelled rows need.
    """

    name: str
    title: str
    caption: str
    draw: Callable[["Axes"], object]
    rows: int = 0

    @cached_property
    def svg(self) -> str:
        """An element to put in a page, which sets the title and the caption around it."""
        return "<svg" + self.as_file("svg").decode().partition("<svg")[2]

    def as_file(self, kind: Format) -> bytes:
        from dicenight.report import canvas

        labels = "" if kind == "svg" else self.svg
        return canvas.drawn(self.draw, self.rows, kind, self.title, self.caption, labels)


Item = TypeVar("Item")

_MOST_HISTOGRAMS = 4


def point_figures(words: Words, points: Mapping[str, Point]) -> Iterator[Figure]:
    """The game's charts, then the distributions. `points` are by their labels in a legend."""
    first = next(iter(points.values()))
    for name in first["charts"]:
        charts = {
            label: own["charts"][name] for label, own in points.items() if name in own["charts"]
        }
        yield chart_figure(name, charts)
    for metric in dict.fromkeys(spread["metric"] for spread in first["distributions"]):
        spreads = {
            label: spread
            for label, point in points.items()
            for spread in point["distributions"]
            if spread["metric"] == metric and spread["player"] in (words.subject, None)
        }
        yield distribution_figure(words, metric, spreads, words.title(metric, words.subject))


def chart_figure(name: str, charts: Mapping[str, ChartData], exact: Sequence[float] = ()) -> Figure:
    """`exact` goes with a single chart, which has no label."""
    first, shown = next(iter(charts.values())), _some(charts, plots.MOST_LINES)
    places = list(dict.fromkeys(x for chart in shown.values() for x in chart["x"]))
    numeric = all(isinstance(x, int) for x in places)
    at = {x: int(x) if numeric else number for number, x in enumerate(places)}

    def draw(axes: "Axes") -> None:
        series = {
            label: ([at[x] for x in chart["x"]], plots.bounds(chart["y"]))
            for label, chart in shown.items()
        }
        lines = plots.several(axes, series, joined=first["joined"])
        if exact:
            lines = {"simulated": lines[""], "exact": plots.rings(axes, [*at.values()], exact)}
        if numeric:
            axes.locator_params("x", integer=True)
        else:
            plots.word_axis(axes.xaxis, list(map(str, places)))
        plots.label_axes(axes, first["x_label"], first["y_label"])
        plots.legend(axes, lines)

    return Figure(f"chart-{name}", first["title"], first["caption"], draw)


def distribution_figure(
    words: Words, metric: str, spreads: Mapping[str, Spread], title: str
) -> Figure:
    unit, noun, shown = words.unit(metric), words.noun, _some(spreads, _MOST_HISTOGRAMS)
    caption = f"How single {noun}s vary."
    if len(spreads) == 1:
        most = next(iter(spreads.values()))["percentiles"]["90"]
        caption += f" 9 in 10 lie at or below the dashed line, {unit.plain(most)}."

    def draw(axes: "Axes") -> None:
        lines = {}
        for (label, spread), colour in zip(shown.items(), plots.COLOURS, strict=False):
            edges = np.array(spread["edges"]) * unit.scale
            heights = 100 * np.array(spread["shares"]) / np.diff(edges)
            lines[label] = axes.stairs(heights, edges, color=colour, linewidth=1.4)
            if len(shown) <= 2:
                axes.stairs(heights, edges, color=colour, alpha=0.15, fill=True)
        if len(shown) == 1:
            axes.axvline(most * unit.scale, color=plots.INK, linestyle="--", linewidth=1)
        else:
            plots.legend(axes, lines)
        per = unit.symbol.strip() or "unit"
        plots.label_axes(axes, unit.label(words.meaning(metric)), f"share of {noun}s (% per {per})")

    return Figure(f"distribution-{metric}", f"{title}, from {noun} to {noun}", caption, draw)


def _some(items: Mapping[str, Item], most: int) -> dict[str, Item]:
    """Evenly spread, with the first and the last."""
    labels = list(items)
    chosen = np.unique(np.linspace(0, len(labels) - 1, most).round().astype(int))
    return {labels[at]: items[labels[at]] for at in chosen}


# The figures that any job can show of paired differences.

_HOLLOW = "A hollow dot is not clearly different from 0."


def differences_figure(
    words: Words,
    name: str,
    title: str,
    rows: Mapping[str, Difference],
    *,
    marked: Collection[str] = (),
    remark: str = "",
) -> Figure:
    """A row for each label, all of one metric. The `remark` says what orange marks."""
    first = next(iter(rows.values()))
    unit = words.unit(first["metric"], first["baseline_mean"]).of_difference()
    hollow = [label for label, row in rows.items() if not is_clear(row)]

    def draw(axes: "Axes") -> None:
        plots.no_change(axes, first["smallest_effect"] * unit.scale)
        plots.forest(axes, rows, unit.scale, marked, hollow)
        plots.label_axes(axes, unit.label(f"difference in {words.meaning(first['metric'])}"))

    caption = [
        remark if rows.keys() & set(marked) else "",
        f"Lines are {words.confidence} intervals; the grey band is too small to matter.",
        _HOLLOW if hollow else "",
    ]
    return Figure(name, title, " ".join(filter(None, caption)), draw, len(rows))


def percent_figure(
    words: Words, name: str, title: str, differences: Sequence[Difference]
) -> Figure | None:
    """A bar for each metric of one comparison, in percent so that they share an axis."""
    rows = {words.meaning(row["metric"]): row for row in differences if row["percent"] is not None}
    hollow = [label for label, row in rows.items() if not is_clear(row)]

    def draw(axes: "Axes") -> None:
        lengths = [row["percent"] or 0 for row in rows.values()]
        axes.barh(range(len(rows)), lengths, 0.55, color=plots.COLOURS[0], alpha=0.25)
        axes.use_sticky_edges = False
        plots.no_change(axes)
        plots.forest(axes, {label: _in_percent(row) for label, row in rows.items()}, hollow=hollow)
        plots.notes_beside(axes, [*map(words.difference, rows.values())])
        plots.label_axes(axes, "difference (%)")

    caption = f"The difference in a {words.noun}, with {words.confidence} intervals."
    caption += f" {_HOLLOW}" if hollow else ""
    return Figure(name, title, caption, draw, 2 * len(rows)) if rows else None


def _in_percent(row: Difference) -> Estimate:
    """The difference's own interval, so that it reaches 0 only if that in the text does."""
    ends = (row["mean"], row["low"], row["high"])
    mean, low, high = (end and 100 * end / row["baseline_mean"] for end in ends)
    return {"mean": mean, "se": None, "low": low, "high": high}
