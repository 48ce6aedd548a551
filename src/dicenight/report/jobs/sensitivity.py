"""A sensitivity analysis: which assumption moves the answer most, and how far it can move."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from dicenight.basics.phrases import capitalised, listed
from dicenight.jobs.sensitivity import Index, SensitivitySummary
from dicenight.report import plots
from dicenight.report.base import Report
from dicenight.report.figure import Figure
from dicenight.report.numbers import CHANCE
from dicenight.report.tables import TextTable
from dicenight.scenario.questions import Quantity

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A share of the variance that is not worth a reader's attention.
_NEGLIGIBLE = 0.05


class SensitivityReport(Report[SensitivitySummary]):
    def __init__(self, summary: SensitivitySummary) -> None:
        super().__init__(summary)
        self._ranked = sorted(summary["indices"], key=lambda index: -(index["total"]["mean"] or 0))
        self._unit = self.words.unit(summary["metric"], summary["mean"]["mean"])
        self._measure = self.words.measure(summary["metric"], summary["player"])
        if summary["against"]:
            self._unit = self._unit.of_difference()
            self._measure = f"the difference in {self._measure}"
        self._varies = (summary["variance"]["low"] or 0) > 0

    def answer(self) -> str:
        if not self._varies:
            certain = self.summary["variance"]["high"] == 0
            does = "changes" if certain else "can be seen to change"
            return f"None of these assumptions {does} {self._measure}."
        top = self._ranked[0]
        share = min(top["total"]["mean"] or 0, 1)
        return (
            f"{capitalised(self._name(top))} matters most for {self._measure}: "
            f"it accounts for {share:.0%} of the variation."
        )

    def sentences(self) -> Iterator[str]:
        summary, words = self.summary, self.words
        low, high = (self._unit.plain(end) for end in summary["range"])
        if summary["against"]:
            variant = words.settings(summary["against"])
            yield f"The difference is measured against a {words.noun} with {variant}."
        if self._varies:
            yield f"For 9 in 10 of the assumptions, {self._measure} is between {low} and {high}."
        else:
            yield f"On average, it is {self._unit.with_margin(summary['mean'])}."
        if summary["against"]:
            yield self._survival()
        if self._varies:
            yield from self._on_each_assumption()
        if summary["refused"]:
            yield (
                f"The game refuses some of these values together, so {summary['refused']} of "
                f"{summary['samples']} samples were left out. The shares are rough for that reason."
            )

    def _survival(self) -> str:
        (low, high), smallest = self.summary["range"], self.summary["smallest_effect"]
        if not self._varies and self.summary["mean"]["se"]:
            # The range allows for as much variation as the data could still hide.
            hidden = 2 * max(self.summary["variance"]["high"] or 0, 0) ** 0.5
            low = (self.summary["mean"]["low"] or 0) - hidden
            high = (self.summary["mean"]["high"] or 0) + hidden
            if low <= 0 <= high and max(-low, high) > smallest:
                return f"There are too few {self.words.noun}s to tell whether it keeps its sign."
        if max(-low, high) <= smallest:
            return "Under these assumptions it is too small to matter."
        if low <= 0 <= high:
            return "Its sign depends on the assumptions, so the finding does not survive them."
        if min(abs(low), abs(high)) <= smallest:
            return "It keeps its sign, but under some assumptions it is too small to matter."
        return "It keeps its sign, so the finding survives these assumptions."

    def _on_each_assumption(self) -> Iterator[str]:
        idle = [each for each in self._ranked if (each["total"]["high"] or 0) < _NEGLIGIBLE]
        if idle:
            names = capitalised(listed([self._name(each) for each in idle]))
            yield f"{names} hardly {'matter' if idle[1:] else 'matters'}."
        unsure = [
            each for each in self._ranked if each not in idle and (each["total"]["low"] or 0) <= 0
        ]
        if unsure:
            names = listed([self._name(each) for each in unsure])
            yield f"There are too few {self.words.noun}s or samples to tell about {names}."
        for index in self._ranked:
            shared = (index["total"]["low"] or 0) - (index["first"]["high"] or 0)
            if shared > _NEGLIGIBLE:
                yield f"What {self._name(index)} does depends on the other assumptions."

    def picture(self) -> Figure | None:
        if not self._varies:
            return None
        ranked = self._ranked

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

    def table(self) -> TextTable:
        """Shares of a variation that cannot be told from none would be noise."""
        if not self._varies:
            return self._assumptions()
        rows = [
            [
                self._name(index),
                CHANCE.with_margin(index["first"]),
                CHANCE.with_margin(index["total"]),
            ]
            for index in self._ranked
        ]
        return TextTable("Shares of the variation", ["assumption", "on its own", "in all"], rows)

    def tables(self) -> list[TextTable]:
        return [self._assumptions()] if self._varies else []

    def _assumptions(self) -> TextTable:
        unit = self._unit.of_difference()
        rows = [
            [
                self._name(index),
                self._tried(index["path"]),
                unit.with_margin(index["slope"], signed=True) if index["slope"] else "",
            ]
            for index in self._ranked
        ]
        return TextTable("The assumptions", ["assumption", "tried", "change from end to end"], rows)

    def method(self) -> Iterator[str]:
        yield (
            f"These are Sobol's indices of the mean, from {self.summary['samples']} rows of a "
            "quasi-random design. Every value within a range counts as equally likely. Each point "
            "is measured twice, so that the luck of the simulation adds nothing to the variation. "
            "The intervals come from the spread of eight parts of the design."
        )

    def size(self) -> str:
        return f"{self.summary['evaluated']:,} points of {super().size()}"

    def _name(self, index: Index) -> str:
        return self.words.path(index["path"])

    def _tried(self, path: str) -> str:
        values = self.summary["vary"][path]
        if isinstance(values, list):
            return ", ".join(self.words.value(path, value) for value in values)
        ends = (Quantity.read(values[end]).plain for end in ("from", "to"))
        return " to ".join(self.words.value(path, end) for end in ends)


REPORT = SensitivityReport
