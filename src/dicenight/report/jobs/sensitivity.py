"""A sensitivity analysis: which assumption moves the answer most, and how far it can move."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from dicenight.basics.phrases import capitalised, listed
from dicenight.jobs.sensitivity import Cell, Extreme, Index, SensitivitySummary
from dicenight.report import plots
from dicenight.report.base import Report
from dicenight.report.figure import Figure
from dicenight.report.numbers import CHANCE
from dicenight.report.tables import TextTable
from dicenight.scenario.questions import Quantity
from dicenight.stats.estimates import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A share of the variance that is not worth a reader's attention.
_NEGLIGIBLE = 0.05


def _low(share: Estimate) -> float:
    return share["low"] or 0


def _high(share: Estimate) -> float:
    return share["high"] or 0


class SensitivityReport(Report[SensitivitySummary]):
    def __init__(self, summary: SensitivitySummary) -> None:
        super().__init__(summary)
        # By path, the cells that were played. A share says nothing if all but one were refused.
        curves = summary["curves"]
        self._played = {path: [own for own in curves[path] if own["mean"]] for path in curves}
        untried = [path for path in curves if len(self._played[path]) == 1 < len(curves[path])]
        tried = (index for index in summary["indices"] if index["path"] not in untried)
        self._ranked = sorted(tried, key=lambda index: -(index["total"]["mean"] or 0))
        self._unit = self.words.unit(summary["metric"], summary["mean"]["mean"])
        self._measure = self.words.measure(summary["metric"], summary["player"])
        if summary["against"]:
            self._unit = self._unit.of_difference()
            self._measure = f"the difference in {self._measure}"
        self._varies = (summary["variance"]["low"] or 0) > 0
        # Shares of a variation that cannot be told from none would be noise.
        self._has_shares = self._varies and len(self._ranked) > 1
        # Rows for the mean, low and high; columns for the lowest extreme and the highest.
        self._extremes = plots.bounds([each["mean"] for each in summary["extremes"]])

    def answer(self) -> str:
        all_tried = len(self._ranked) == len(self.summary["indices"])
        none = f"None of {'these assumptions' if all_tried else 'the assumptions tried'}"
        if not self._ranked:
            return "The game refuses all these values but one, so nothing could be compared."
        if self.summary["variance"]["high"] == 0:
            return f"{none} changes {self._measure} in any {self.words.noun} played."
        if self._extremes.size and np.ptp(self._extremes) <= self.summary["smallest_effect"]:
            return f"{none} changes {self._measure} by enough to matter ({self._smallest()})."
        if not self._varies:
            too_few = f"There are too few {self.words.noun}s to tell"
            return f"{too_few} how much these assumptions change {self._measure}."
        top, *others = self._ranked
        if not others:
            return f"{capitalised(self._name(top))} changes {self._measure}: {self._between()}."
        rivals = [each for each in others if _high(each["total"]) >= _low(top["total"])]
        if rivals:
            names = listed([self._name(each) for each in (top, *rivals)], "or")
            which = f"whether {names}" if len(rivals) <= 2 else "which assumption"
            return f"It cannot be told {which} matters most for {self._measure}."
        about = "roughly " if self.summary["refused"] else ""
        return (
            f"{capitalised(self._name(top))} matters most for {self._measure}: "
            f"it has a part in {about}{top['total']['mean']:.0%} of the variation."
        )

    def sentences(self) -> Iterator[str]:
        summary, words = self.summary, self.words
        if summary["against"]:
            variant = words.settings(summary["against"])
            yield f"The difference is measured against a {words.noun} with {variant}."
        average = f"On average, {self._measure} is {self._unit.with_margin(summary['mean'])}"
        yield f"{average}; {self._between()}." if self._has_shares else f"{average}."
        if self._varies and summary["extremes"]:
            lowest, highest = map(self._at, summary["extremes"])
            yield f"The lowest found is {lowest}. The highest is {highest}."
        if self._has_shares:
            yield from self._on_each_assumption()

    def notes(self) -> list[str]:
        """Not the usual note on luck, which is taken out over all points together here."""
        survival = [self._survival()] if self.summary["against"] else []
        return [*self._left_out(), *survival, *self.summary["remarks"]]

    def _between(self) -> str:
        low, high = (self._unit.plain(end) for end in self.summary["range"])
        return f"for 9 in 10 of the values tried, it is between {low} and {high}"

    def _at(self, extreme: Extreme) -> str:
        """The extreme's mean, and its values of the assumptions that may matter."""
        paths = [each["path"] for each in self._ranked if _high(each["total"]) > 0]
        settings = self.words.settings({path: extreme["values"][path] for path in paths})
        return self._unit.with_margin(extreme["mean"]) + (f", with {settings}" if paths else "")

    def _smallest(self) -> str:
        return self._unit.of_difference().plain(self.summary["smallest_effect"], 2)

    def _survival(self) -> str:
        """Judges a finding at the least favourable values, since it may fail in a small corner."""
        summary, smallest = self.summary, self.summary["smallest_effect"]
        if not summary["extremes"]:
            return "Whether the finding holds at the ends of the ranges was not checked."
        sign = 1 if (summary["mean"]["mean"] or 0) >= 0 else -1
        worst = summary["extremes"][sign < 0]
        # The intervals at the worst values and at the best, positive in the finding's direction.
        (least, most), (best, _) = np.sort(sign * self._extremes[1:].T[::sign])
        where = f"At the least favourable values found, the difference is {self._at(worst)}"
        small = f"too small to matter (under {self._smallest()})"
        if np.abs(self._extremes).max() <= smallest:
            return f"Wherever it was measured, the difference is {small}."
        if most < 0 < best:
            return f"The difference changes its sign within these ranges: it is {self._at(worst)}."
        if max(-least, most) <= smallest:
            return f"{where}: {small}."
        # A search is blind where the variation is lost in the noise, so that must be small too.
        hidden = 0 if self._varies else 2 * max(_high(summary["variance"]), 0) ** 0.5
        if least > smallest and abs(summary["mean"]["mean"] or 0) - hidden > smallest:
            return f"{where}, so the finding survives these assumptions."
        unknown = "is always large enough to matter" if least > hidden else "keeps its sign"
        return f"{where}; there are too few {self.words.noun}s to tell whether it {unknown}."

    def _left_out(self) -> Iterator[str]:
        summary = self.summary
        for path, cells in summary["curves"].items():
            if missed := [self._label(path, cell) for cell in cells if not cell["mean"]]:
                yield f"Nothing was played with {self.words.path(path)} at {listed(missed, 'or')}."
        if summary["refused"]:
            cause = summary["refusal"] and f" ({summary['refusal']})"
            yield (
                f"{summary['refused']} of {summary['samples']} samples were left out, since the "
                f"game refuses some of these values{cause}. That makes the answer rough."
            )

    def _on_each_assumption(self) -> Iterator[str]:
        idle = [self._name(each) for each in self._ranked if _high(each["total"]) < _NEGLIGIBLE]
        if idle:
            have = "each have" if idle[1:] else "has"
            small = f"a part in less than {_NEGLIGIBLE:.0%} of the variation"
            yield f"{capitalised(listed(idle))} {have} {small}."
        for index in self._ranked:
            if _low(index["total"]) - _high(index["first"]) > _NEGLIGIBLE:
                yield f"What {self._name(index)} does depends on the other assumptions."

    def picture(self) -> Figure | None:
        ranked = self._ranked
        if not self._has_shares:
            return next(self._curves(), None)

        def draw(axes: "Axes") -> None:
            rows = np.arange(len(ranked))
            first = plots.bounds([index["first"] for index in ranked], 100).clip(0, 100)
            total = plots.bounds([index["total"] for index in ranked], 100).clip(0, 100)
            both = axes.barh(rows, total[0], 0.6, color=plots.COLOURS[5])[0]
            alone = axes.barh(rows, np.minimum(first[0], total[0]), 0.6, color=plots.COLOURS[0])[0]
            axes.hlines(rows, total[1], total[2], plots.INK, linewidth=1)
            axes.set_yticks(rows, [plots.wrapped(self._name(each), 24, 2) for each in ranked])
            axes.set(xlim=(0, 100), ylim=(len(ranked) - 0.4, -0.6))
            axes.grid(False, axis="y")
            plots.label_axes(axes, "share of the variation (%)")
            plots.legend(axes, {"on its own": alone, "with others": both})

        caption = f"The lines are {self.words.confidence} intervals of the whole bars."
        return Figure("shares", "What the answer depends on", caption, draw, 2 * len(ranked))

    def figures(self) -> list[Figure]:
        return [*self._curves()][0 if self._has_shares else 1 :]

    def _curves(self) -> Iterator[Figure]:
        caption = f"With {self.words.confidence} intervals."
        if self._ranked[1:]:
            caption += " The mean over the other assumptions, on one scale in all these figures."
        for number, index in enumerate(self._ranked if self._played else (), start=1):
            draw = partial(self._draw_curve, index["path"])
            yield Figure(f"curve-{number}", f"What {self._name(index)} does", caption, draw)

    def _draw_curve(self, path: str, axes: "Axes") -> None:
        heights = {
            own: plots.bounds([cell["mean"] for cell in cells if cell["mean"]], self._unit.scale)
            for own, cells in self._played.items()
        }
        cells, means, every = self._played[path], heights[path], np.hstack([*heights.values()])
        if isinstance(span := self.summary["vary"][path], list):
            plots.dots(axes, range(len(cells)), means)
            plots.word_axis(axes.xaxis, [self.words.value(path, cell["start"]) for cell in cells])
            axes.set_xlim(-0.5, len(cells) - 0.5)
        else:
            ends = np.array([(cell["start"], cell["end"]) for cell in cells], float)
            x = np.sqrt(ends.prod(axis=1)) if span.get("scale") == "log" else ends.mean(axis=1)
            plots.curve(axes, x, means)
            plots.number_axis(axes, x.tolist(), partial(self.words.value, path))
        axes.update_datalim([(1, every.min()), (1, every.max())], updatex=False)
        axes.autoscale_view()
        label = self._unit.label(self._measure.removeprefix("the "))
        plots.label_axes(axes, self.words.axis(path), label)

    def table(self) -> TextTable:
        if not self._has_shares:
            return self._assumptions()
        rows = [
            [self._name(each), *map(CHANCE.with_margin, (each["first"], each["total"]))]
            for each in self._ranked
        ]
        return TextTable("Shares of the variation", ["assumption", "on its own", "in all"], rows)

    def tables(self) -> list[TextTable]:
        return [self._assumptions()] if self._has_shares else []

    def _assumptions(self) -> TextTable:
        rows = [[self._name(own), self._tried(own), self._end_to_end(own)] for own in self._ranked]
        # Results without curves are older, and hold the slope of a regression.
        ends = "from end to end" if self._played else "along a fitted line"
        return TextTable("The assumptions", ["assumption", "tried", f"change {ends}"], rows)

    def method(self) -> Iterator[str]:
        yield (
            f"These are Sobol's indices of the mean, from {self.summary['samples']} rows of a "
            "quasi-random design. Every value within a range counts as equally likely. Each point "
            "is measured twice, so that the luck of the simulation adds nothing to the variation. "
            "The intervals come from a jackknife."
        )
        if self.summary["extremes"]:
            yield (
                "A polynomial is fitted to the rows, and what it misses is measured from its "
                "residuals. The ends of each range, and the values with the lowest and the highest "
                f"mean that a search found, were played on fresh {self.words.noun}s."
            )

    def size(self) -> str:
        return f"{self.summary['evaluated']:,} points of {super().size()}"

    def _name(self, index: Index) -> str:
        return self.words.path(index["path"])

    def _end_to_end(self, index: Index) -> str:
        if index["slope"]:
            return self._unit.of_difference().with_margin(index["slope"], signed=True)
        return "" if isinstance(self.summary["vary"][index["path"]], list) else "an end is refused"

    def _label(self, path: str, cell: Cell) -> str:
        ends = (self.words.value_in_text(path, end) for end in (cell["start"], cell["end"]))
        return " to ".join(dict.fromkeys(ends))

    def _tried(self, index: Index) -> str:
        path, values = index["path"], self.summary["vary"][index["path"]]
        if isinstance(values, list):
            return ", ".join(self.words.value(path, value) for value in values)
        ends = (Quantity.read(values[end]).plain for end in ("from", "to"))
        return " to ".join(self.words.value(path, end) for end in ends)


REPORT = SensitivityReport
