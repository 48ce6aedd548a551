"""An equilibrium: what the room settles at, who would gain by deviating, and what it all costs."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np

from dicenight.basics.phrases import capitalised, listed, quoted
from dicenight.jobs.equilibrium import Cost, EquilibriumSummary, Payoff
from dicenight.report import changes, plots
from dicenight.report.base import Report
from dicenight.report.figure import Figure
from dicenight.report.numbers import CHANCE, Interval
from dicenight.report.tables import TextTable
from dicenight.scenario.conditions import EVERYBODY

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A smaller share would be told as 0%.
_LEAST_SHARE = 0.005
# A share with a wider interval is no answer.
_WIDEST_INTERVAL = 0.3


class EquilibriumReport(Report[EquilibriumSummary]):
    def __init__(self, summary: EquilibriumSummary) -> None:
        super().__init__(summary)
        self._metric, self._names = summary["metric"], list(summary["rooms"])
        self._payoffs = {(row["room"], row["deviant"]): row for row in summary["payoffs"]}
        self._sign = 1 if summary["metrics"][self._metric]["better"] == "more" else -1
        self._unit = self.words.unit(self._metric).of_difference()

    def answer(self) -> str:
        return f"Playing for {self.words.meaning(self._metric)}, {self._outcome()}."

    def _outcome(self) -> str:
        summary, stable = self.summary, self.summary["stable"]
        too_few = f"there are too few {self.words.noun}s to tell"
        if stable == self._names:
            gaining = [row for row in summary["payoffs"] if self._gains(row)]
            for name in self._names:
                if sum(row["deviant"] == name for row in gaining) == len(self._names) - 1:
                    small = self._too_small(max(row["smallest_effect"] for row in gaining))
                    return f"{self._quoted(name)} does better, but the gain is {small}"
        if reached := summary["reached"]:
            felt = filter(changes.matters, self._costs(reached))
            most = max(felt, key=lambda row: abs(row["percent"] or 0), default=None)
            start = "a room that starts from equal shares" if stable[1:] else "the room"
            cost = f", and {changes.in_brief(self.words, most)}" if most else ""
            return f"{start} settles at {self._quoted(reached)}{cost}"
        if stable and not summary["mix"]:
            stays = f"a room that plays {self._either(stable)} has no reason to change"
            return f"{stays}; where a mixed room ends up cannot be told"
        if not stable and summary["undecided"]:
            return f"{too_few} whether the room settles at {self._either(summary['undecided'])}"
        start = "from equal shares" if stable else "no strategy is stable:"
        if not (mix := summary["mix"]):
            return "no strategy is stable, and no mix was found that holds when it is played"
        if np.ptp(plots.bounds([*mix["shares"].values()])[1:], axis=0).max() > _WIDEST_INTERVAL:
            return f"{start} the room ends up mixed, in shares that cannot be told yet"
        shares = self._shares(summary["shares"])
        told = listed(shares) if len(shares) <= 2 else f"{shares[0]} and less of the others"
        return f"{start} the room settles at {told}"

    def sentences(self) -> Iterator[str]:
        yield self._checked()
        yield self._cost()
        for room in self._names:
            best, among = self._best_deviation(room), f"Where all play {self._quoted(room)}"
            gain = self._change(best["deviant"], best)
            if room in self.summary["undecided"]:
                yield f"{among}, the {self.words.noun}s played cannot decide: {gain}."
            elif room not in self.summary["stable"]:
                yield f"{among}, one player gains by deviating: {gain}."
            elif all(self._most(row) <= 0 for row in self._deviations(room)):
                yield f"{among}, nobody gains by deviating: at best, {gain}."
            else:
                what = "the gain" if self._gains(best) else "any gain"
                small = self._too_small(best["smallest_effect"])
                yield f"{among}, {what} from deviating is {small}: at best, {gain}."

    def notes(self) -> list[str]:
        unchecked = self.summary["mix"] and not self.summary["check"]
        older = "An older version found this mix, and did not check it; run the scenario again."
        return [older, *super().notes()] if unchecked else super().notes()

    def _checked(self) -> str:
        words, check = self.words, self.summary["check"]
        if not check:
            return ""
        gains, shares = check["gains"], check["shares"]
        fresh = f"{check['replications']:,} fresh {words.noun}s"
        played = f"With a mix of {listed(self._shares(shares))} played on {fresh}"
        if not check["passed"]:
            suspects = [name for name in gains if shares[name] or self._mean(gains[name]) > 0]
            worst = max(suspects, key=lambda name: abs(self._mean(gains[name])))
            return f"{played}, {self._change(worst, gains[worst])}, so it was not accepted."
        best = max(gains, key=lambda name: self._mean(gains[name]))
        verdict = "no strategy clearly gains enough to matter"
        if max(map(self._most, gains.values())) <= check["smallest_effect"]:
            verdict = f"any gain from leaving it is {self._too_small(check['smallest_effect'])}"
        return f"{played}, {verdict}: at best, {self._change(best, gains[best])}."

    def _cost(self) -> str:
        words, lead = self.words, "Against the scenario as written"
        if mix := self.summary["mix"]:
            costs = [
                f"{words.measure(metric, EVERYBODY)} by "
                + words.unit(metric).of_difference().with_margin(cost, signed=True)
                for metric, cost in mix["costs"].items()
                if cost["mean"] or cost["se"]
            ]
            return f"{lead}, the mix changes {listed(costs)}." if costs else ""
        if not (reached := self.summary["reached"]):
            return ""
        moved = [row for row in self._costs(reached) if row["verdict"] != "same"]
        lead = f"With all playing {self._quoted(reached)}, against the scenario as written"
        return changes.in_full(words, lead, moved) if moved else ""

    def _costs(self, room: str) -> list[Cost]:
        rows = (row for row in self.summary["costs"] if row["room"] == room)
        return [row for row in rows if row["metric"] in self.words.leading]

    def picture(self) -> Figure:
        words, names, unit, stable = self.words, self._names, self._unit, self.summary["stable"]
        gains = np.zeros((len(names), len(names)))
        for (room, deviant), row in self._payoffs.items():
            gains[names.index(room), names.index(deviant)] = row["mean"] * unit.scale
        smallest = max(row["smallest_effect"] for row in self._payoffs.values())

        def draw(axes: "Axes") -> None:
            label = unit.label(f"change in her {words.meaning(self._metric)}")
            plots.heat_map(axes, gains, label, smallest * unit.scale)
            plots.word_axis(axes.xaxis, [*map(words.strategy, names)])
            rooms = [words.strategy(own) + (" (stable)" if own in stable else "") for own in names]
            plots.word_axis(axes.yaxis, rooms)
            plots.label_axes(axes, "one player plays", "all the others play")
            axes.invert_yaxis()

        way = "rise" if self._sign > 0 else "fall"
        caption = f"A row is stable if it surely has no {way} of over {unit.plain(smallest, 2)}."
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
        words, rows = self.words, []
        verdicts = dict.fromkeys(self.summary["stable"], "yes")
        verdicts |= dict.fromkeys(self.summary["undecided"], "undecided")
        for room in self._names:
            best = self._best_deviation(room)
            deviation = [words.strategy(best["deviant"]), words.difference(best)]
            rows.append([words.strategy(room), *deviation, verdicts.get(room, "no")])
        title = f"How deviating changes one player's {words.meaning(self._metric)}"
        columns = ["all the others play", "her best deviation", "change", "stable"]
        return TextTable(title, columns, rows)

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
        if (mix := self.summary["mix"]) and self.summary["check"]:
            yield (
                f"The mix comes from {mix['rooms']} further rooms, of {mix['replications']:,} "
                f"{words.noun}s on average, each weighted by its chance if every player picks her "
                "strategy by the shares. Its intervals come from a bootstrap."
            )

    def differences(self) -> list[Payoff]:
        return [self._best_deviation(room) for room in self.summary["undecided"] or self._names]

    def size(self) -> str:
        return f"{len(self._names) ** 2} rooms of {super().size()}"

    def _deviations(self, room: str) -> list[Payoff]:
        return [row for row in self.summary["payoffs"] if row["room"] == room]

    def _best_deviation(self, room: str) -> Payoff:
        return max(self._deviations(room), key=self._mean)

    def _mean(self, change: Interval) -> float:
        """The mean change, signed so that a change for the better is positive."""
        return self._sign * (change["mean"] or 0)

    def _most(self, change: Interval) -> float:
        """The largest gain within its interval."""
        return max(self._sign * (change["low"] or 0), self._sign * (change["high"] or 0))

    def _gains(self, row: Payoff) -> bool:
        return changes.is_clear(row) and self._mean(row) > 0

    def _change(self, strategy: str, change: Interval) -> str:
        size = self._unit.with_margin(change, signed=True)
        return f"{self._quoted(strategy)} changes her {self.words.meaning(self._metric)} by {size}"

    def _too_small(self, smallest: float) -> str:
        return f"too small to matter (under {self._unit.plain(smallest, 2)})"

    def _shares(self, shares: Mapping[str, float]) -> list[str]:
        """The largest first."""
        ranked = sorted(shares.items(), key=lambda pair: -pair[1])
        return [f"{own:.0%} {self._quoted(name)}" for name, own in ranked if own >= _LEAST_SHARE]

    def _either(self, names: list[str]) -> str:
        return listed([*map(self._quoted, names)], "or")

    def _quoted(self, name: str) -> str:
        return quoted(self.words.strategy(name))


REPORT = EquilibriumReport
