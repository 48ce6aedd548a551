"""An equilibrium: what the room settles at, who would gain by deviating, and what it all costs."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from dicenight.basics.phrases import capitalised, listed
from dicenight.jobs.equilibrium import Cost, EquilibriumSummary, Payoff
from dicenight.report import changes, plots
from dicenight.report.base import Report
from dicenight.report.figure import Figure
from dicenight.report.numbers import CHANCE
from dicenight.report.tables import TextTable
from dicenight.scenario.conditions import EVERYBODY

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A smaller share would be told as 0%.
_LEAST_SHARE = 0.005


class EquilibriumReport(Report[EquilibriumSummary]):
    def __init__(self, summary: EquilibriumSummary) -> None:
        super().__init__(summary)
        self._metric, self._names = summary["metric"], list(summary["rooms"])
        self._payoffs = {(row["room"], row["deviant"]): row for row in summary["payoffs"]}
        self._sign = 1 if summary["metrics"][self._metric]["better"] == "more" else -1
        shares = summary["shares"]
        played = [name for name in shares if shares[name] >= _LEAST_SHARE]
        self._played = sorted(played, key=lambda name: -shares[name])

    def answer(self) -> str:
        summary, start = self.summary, f"Playing for {self.words.meaning(self._metric)}"
        if summary["stable"] == self._names:
            return f"{start}, nobody gains by leaving any of these strategies."
        if summary["stable"]:
            settled = f"{start}, the room settles at {self._quoted(self._played[0])}"
            felt = [row for row in self._costs() if abs(row["mean"]) > row["smallest_effect"]]
            most = max(
                filter(changes.is_clear, felt),
                key=lambda row: abs(row["percent"] or 0),
                default=None,
            )
            return (
                f"{settled}, and {changes.in_brief(self.words, most)}." if most else f"{settled}."
            )
        if summary["undecided"]:
            candidates = " or ".join(map(self._quoted, summary["undecided"]))
            return f"{start}, the room may settle at {candidates}; it is too early to tell."
        shares = [f"{summary['shares'][name]:.0%} {self._quoted(name)}" for name in self._played]
        mix = listed(shares) if len(shares) <= 2 else f"{shares[0]} and less of the others"
        return f"{start}, no strategy is stable: the room settles at {mix}."

    def sentences(self) -> Iterator[str]:
        summary, words = self.summary, self.words
        if len(summary["stable"]) > 1:
            stable = listed([self._quoted(name) for name in summary["stable"]])
            yield f"A room that plays one of {stable} stays with it, so habit decides among these."
        yield self._cost()
        for room in self._names:
            best, among = self._best_deviation(room), f"Where all play {self._quoted(room)}"
            gain = f"{self._quoted(best['deviant'])} changes her {words.meaning(self._metric)}"
            gain += f" by {words.difference(best)}"
            if room in summary["stable"]:
                yield f"{among}, nobody gains by deviating: at best, {gain}."
            elif room in summary["undecided"]:
                yield f"{among}, the {words.noun}s played cannot decide: {gain}."
            else:
                yield f"{among}, one player gains by deviating: {gain}."

    def _cost(self) -> str:
        words, lead = self.words, "Against the scenario as written"
        if mix := self.summary["mix"]:
            costs = [
                f"{words.measure(metric, EVERYBODY)} by "
                + words.unit(metric).of_difference().with_margin(cost, signed=True)
                for metric, cost in mix["costs"].items()
                if cost["mean"] or cost["se"]
            ]
            return f"{lead}, this mix changes {listed(costs)}." if costs else ""
        moved = [row for row in self._costs() if row["verdict"] != "same"]
        lead = f"With all playing {self._quoted(self._played[0])}, against the scenario as written"
        return changes.in_full(words, lead, moved) if moved else ""

    def _costs(self) -> list[Cost]:
        """Those of the room that players settle at, in the leading metrics."""
        rows = (row for row in self.summary["costs"] if row["room"] == self._played[0])
        return [row for row in rows if row["metric"] in self.words.leading]

    def picture(self) -> Figure:
        words, names = self.words, self._names
        unit = words.unit(self._metric).of_difference()
        gains = np.zeros((len(names), len(names)))
        for (room, deviant), row in self._payoffs.items():
            gains[names.index(room), names.index(deviant)] = row["mean"] * unit.scale
        smallest = max(row["smallest_effect"] for row in self._payoffs.values()) * unit.scale

        def draw(axes: "Axes") -> None:
            label = unit.label(f"change in her {words.meaning(self._metric)}")
            plots.heat_map(axes, gains, label, smallest)
            plots.word_axis(axes.xaxis, [words.strategy(name) for name in names])
            plots.word_axis(axes.yaxis, [self._room_label(name) for name in names])
            plots.label_axes(axes, "one player plays", "all the others play")
            axes.invert_yaxis()

        caption = f"A row with no gain above {unit.plain(smallest / unit.scale, 2)} is stable."
        return Figure("payoffs", "What one player gains by deviating", caption, draw)

    def figures(self) -> Iterator[Figure]:
        if mix := self.summary["mix"]:
            rows = {self.words.strategy(name): share for name, share in mix["shares"].items()}

            def draw(axes: "Axes") -> None:
                plots.forest(axes, rows, 100)
                plots.label_axes(axes, "share of the players (%)")

            caption = f"With {self.words.confidence} intervals."
            yield Figure("mix", "The mix that the room settles at", caption, draw, len(rows))

    def table(self) -> TextTable:
        words = self.words
        rows = []
        for room in self._names:
            best = self._best_deviation(room)
            deviation = [words.strategy(best["deviant"]), words.difference(best)]
            rows.append([words.strategy(room), *deviation, self._verdict(room)])
        title = f"What one player gains in {words.meaning(self._metric)}"
        return TextTable(
            title, ["all the others play", "her best deviation", "gain", "stable"], rows
        )

    def tables(self) -> Iterator[TextTable]:
        words, names, summary = self.words, self._names, self.summary
        labels = [words.strategy(name) for name in names]
        cells = {pair: words.difference(row) for pair, row in self._payoffs.items()}
        yield TextTable(
            "Every deviation",
            ["all the others play", *(f"she plays {label}" for label in labels)],
            [
                [label, *(cells.get((room, deviant), "") for deviant in names)]
                for room, label in zip(names, labels, strict=True)
            ],
        )
        yield TextTable(
            f"A {words.noun} in which all play alike, for the average player",
            ["all play", *map(words.meaning, words.leading)],
            [
                [label, *(words.mean(room, EVERYBODY, metric) for metric in words.leading)]
                for label, room in zip(labels, summary["rooms"].values(), strict=True)
            ],
        )
        if mix := summary["mix"]:
            shares = zip(labels, mix["shares"].values(), strict=True)
            rows = [[label, CHANCE.with_margin(share)] for label, share in shares]
            yield TextTable("The mix", ["strategy", "share of the players"], rows)

    def method(self) -> Iterator[str]:
        words = self.words
        yield (
            f"{capitalised(words.player(self.summary['player']))} deviates from each room, on the "
            f"same {words.noun}s. A strategy is stable if the simultaneous intervals of all "
            "deviations from it stay below the smallest effect of interest. Only the strategies "
            "listed were tried."
        )
        if mix := self.summary["mix"]:
            yield (
                f"The mix comes from {mix['rooms']} further rooms, with different numbers of "
                f"players for each strategy, and {words.count(mix['replications'])} each. If each "
                "player picks her strategy by these shares, none does better than the mix."
            )

    def differences(self) -> list[Payoff]:
        return [self._best_deviation(room) for room in self.summary["undecided"] or self._names]

    def size(self) -> str:
        return f"{len(self._names) ** 2} rooms of {super().size()}"

    def _best_deviation(self, room: str) -> Payoff:
        rows = (row for row in self.summary["payoffs"] if row["room"] == room)
        return max(rows, key=lambda row: self._sign * row["mean"])

    def _verdict(self, room: str) -> str:
        if room in self.summary["undecided"]:
            return "undecided"
        return "yes" if room in self.summary["stable"] else "no"

    def _room_label(self, name: str) -> str:
        return self.words.strategy(name) + (" (stable)" if name in self.summary["stable"] else "")

    def _quoted(self, name: str) -> str:
        return f"“{self.words.strategy(name)}”"


REPORT = EquilibriumReport
