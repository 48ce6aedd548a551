"""The few kinds of plot that figures are made of. Each draws on the axes that it is given."""

import textwrap
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from dicenight.basics.phrases import shortened
from dicenight.report.numbers import Interval
from dicenight.stats.series import Values

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

# Okabe and Ito's colours, which stay apart under each kind of colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
MARKERS = "osD^vP"
MOST_LINES = len(COLOURS)
MOST_LABELS = 40
INK, GREY = "#1f2430", "#7b8190"

_LONGEST_LABEL = 30
_SHADES = 31


def wrapped(label: str, width: int, lines: int) -> str:
    return textwrap.fill(label, width, max_lines=lines, placeholder="…")


def label_axes(axes: "Axes", x: str = "", y: str = "") -> None:
    axes.set(xlabel=wrapped(x, 48, 2), ylabel=wrapped(y, 34, 2))


def bounds(estimates: Sequence[Interval], scale: float = 1) -> Values:
    """Means, lows and highs, with NaN for what is undefined."""
    rows = [(each["mean"], each["low"], each["high"]) for each in estimates]
    return np.multiply(np.array(rows, np.float64).reshape(-1, 3).T, scale)


def forest(
    axes: "Axes",
    rows: Mapping[str, Interval],
    scale: float = 1,
    marked: Collection[str] = (),
    hollow: Collection[str] = (),
) -> None:
    """A dot and an interval in each row. Too many to label are ranked, and the marked labelled."""
    labels = list(rows)
    crowded = len(labels) > MOST_LABELS
    if crowded:
        labels.sort(key=lambda label: -(rows[label]["mean"] or 0))
    mean, low, high = bounds([rows[label] for label in labels], scale)
    colours = [COLOURS[1] if label in marked else COLOURS[0] for label in labels]
    at = np.arange(len(labels))
    axes.hlines(at, low, high, colours, linewidth=0.5 if crowded else 1.6, alpha=0.6)
    sizes = [22 if label in marked or not crowded else 4 for label in labels]
    fills = [
        "white" if label in hollow else own for label, own in zip(labels, colours, strict=True)
    ]
    axes.scatter(mean, at, sizes, fills, edgecolors=colours, zorder=3)
    ticks: list[int] = []
    for row, label in enumerate(labels):
        if not crowded or (label in marked and (not ticks or row - ticks[-1] > len(labels) / 15)):
            ticks.append(row)
    axes.set_yticks(ticks, [shortened(labels[row], _LONGEST_LABEL) for row in ticks])
    room = 0.04 * len(labels) if crowded else 0.6
    axes.set_ylim(len(labels) - 1 + room, -room)
    axes.locator_params("x", nbins=5, steps=[1, 2, 5, 10])
    axes.grid(False, axis="y")
    if crowded:
        axes.set_ylabel(f"all {len(labels):,}, highest first")


def no_change(axes: "Axes", smallest: float = 0) -> None:
    """The line at 0 behind a forest of differences, and a band of those too small to matter."""
    axes.axvspan(-smallest, smallest, color=GREY, alpha=0.12, linewidth=0)
    axes.axvline(0, color=GREY, linewidth=1)


def notes_beside(axes: "Axes", texts: Sequence[str]) -> None:
    """One to the right of each row of a forest."""
    for row, text in enumerate(texts if len(texts) <= MOST_LABELS else ()):
        axes.text(1.02, row, text, transform=axes.get_yaxis_transform(), va="center")


def curve(axes: "Axes", x: ArrayLike, values: Values, number: int = 0) -> "Artist":
    """A line with its band. `values` is as `bounds` gives it."""
    colour, marker = COLOURS[number], MARKERS[number] if values.shape[1] <= 25 else ""
    axes.fill_between(x, values[1], values[2], color=colour, alpha=0.2, linewidth=0)
    return axes.plot(x, values[0], color=colour, marker=marker)[0]


def dots(axes: "Axes", x: ArrayLike, values: Values, number: int = 0) -> "Artist":
    axes.vlines(x, values[1], values[2], COLOURS[number], alpha=0.6)
    return axes.plot(x, values[0], MARKERS[number], color=COLOURS[number])[0]


def several(
    axes: "Axes", series: Mapping[str, tuple[Sequence[float], Values]], *, joined: bool
) -> dict[str, "Artist"]:
    """Draws a curve with its `bounds` for each label; or else dots, side by side."""
    drawn = {}
    for number, (label, (x, values)) in enumerate(series.items()):
        if joined:
            drawn[label] = curve(axes, np.sort(x), values[:, np.argsort(x)], number)
        else:
            aside = 0.08 * (number - (len(series) - 1) / 2)
            drawn[label] = dots(axes, np.add(x, aside), values, number)
    return drawn


def rings(axes: "Axes", x: ArrayLike, y: ArrayLike) -> "Artist":
    return axes.plot(x, y, "o", markersize=8, fillstyle="none", color=INK, markeredgewidth=0.7)[0]


def legend(axes: "Axes", lines: Mapping[str, "Artist"], title: str = "") -> None:
    labels = [shortened(label, 44) for label in lines]
    if any(labels):
        axes.legend(
            list(lines.values()),
            labels,
            loc="lower center",
            bbox_to_anchor=(0.5, 1),
            borderaxespad=0.2,
            ncols=max(1, min(len(labels), 54 // (max(map(len, labels)) + 7))),
            title=shortened(title, 54) or None,
        )


def number_axis(
    axes: "Axes", x: Sequence[float], label: Callable[[float], str] = "{:,.4g}".format
) -> None:
    """Logarithmic where the values grow by a factor. `label` words a tick."""
    ordered = np.sort(x)
    steps = np.diff(ordered)
    if len(x) > 2 and ordered[0] > 0 and steps[-1] > 2.5 * steps[0]:
        axes.set_xscale("log")
        axes.minorticks_off()
        axes.set_xticks(ordered[:: -(-len(x) // 6)])
    else:
        whole = all(float(value).is_integer() for value in x)
        axes.locator_params("x", integer=whole, nbins=6)
    axes.xaxis.set_major_formatter(
        lambda tick, _: label(float(f"{tick:.3g}" if abs(tick) < 100 else tick))
    )


def word_axis(axis: "Axis", labels: Sequence[str], most: int = 12) -> None:
    step = -(-len(labels) // most)
    shown = [wrapped(label, 16, 3 if len(labels) <= 5 else 1) for label in labels[::step]]
    axis.set_ticks(range(0, len(labels), step), shown)
    if axis is axis.axes.xaxis and len(shown) * min(16, max(map(len, shown))) > 48:
        for label in axis.get_ticklabels():
            label.set(rotation=35, horizontalalignment="right", rotation_mode="anchor")


def heat_map(axes: "Axes", values: Values, label: str, smallest: float = 0) -> None:
    """Differences, by [row, column]. The scale is white at 0, and pale up to `smallest`."""
    from matplotlib import ticker

    reach = max(float(np.abs(values).max()), 2 * smallest) or 1
    rows, columns = values.shape
    mesh = axes.pcolormesh(
        range(columns), range(rows), values, cmap="PuOr", vmin=-reach, vmax=reach
    )
    beside = axes.inset_axes((1.03, 0, 0.04, 1))
    edges = np.linspace(-reach, reach, _SHADES + 1)
    bar = axes.figure.colorbar(mesh, beside, label=wrapped(label, 34, 2), boundaries=edges)
    bar.locator = ticker.MaxNLocator(5, symmetric=True)
    bar.solids.set(rasterized=False, edgecolor="face")  # type: ignore[union-attr]
    axes.grid(False)
    if columns <= 9 and rows <= 10:
        decimals = int(np.clip(1 - np.floor(np.log10(reach)), 0, 3))
        for (row, column), value in np.ndenumerate(values):
            colour = "white" if abs(value) > 0.55 * reach else INK
            text = f"{value:z.{decimals}f}"
            axes.text(column, row, text, ha="center", va="center", size=6.5, color=colour)
