"""The report of a run: what an unusual pace gains, and what the room can expect."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

from dicenight.basics.phrases import capitalised, listed, with_article
from dicenight.jobs.common.summary import ByMetric, Difference
from dicenight.jobs.run import AlikePlayers, RunSummary
from dicenight.model.metrics import ANY_PRIZE, DURATION
from dicenight.report import changes, plots
from dicenight.report.base import Report
from dicenight.report.changes import is_better, row_for
from dicenight.report.figure import Figure, chart_figure, distribution_figure, percent_figure
from dicenight.report.numbers import CHANCE, Unit, margin_of, time_span
from dicenight.report.tables import TextTable, changes_table
from dicenight.report.words import Words
from dicenight.scenario.conditions import EVERYBODY
from dicenight.stats.estimates import PERCENTILES, Spread

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Standard errors between the highest and the lowest player that chance alone hardly ever gives.
_CLEAR_GAP = 5
# A group that the scenario names is told of first, unless one player gains so many times as much.
_GROUP_WEIGHT = 3
_MOST_NAMED, _MOST_DETAILED, _MOST_TOLD = 3, 4, 8
_FEWEST_FOR_PERCENTILES = 10
_EXACT_DIGITS = 5


@dataclass(frozen=True)
class PlayerRow:
    """One player, or several. `who` is a singular subject, and `name` is one in the scenario."""

    name: str
    label: str
    who: str
    pace: str
    players: Sequence[str]
    means: ByMetric
    rates: ByMetric
    gains: Sequence[Difference]

    @property
    def full_label(self) -> str:
        return f"{self.label}, {self.pace}" if self.pace else self.label

    @property
    def in_full(self) -> str:
        return self.who if self.pace in self.who else f"{self.who} ({self.pace})"


class PlayerRows:
    """The players of a run as a reader meets them: those who are alike share their figures."""

    def __init__(self, summary: RunSummary, words: Words) -> None:
        self.summary, self.words = summary, words
        self.metrics = words.per_player(words.leading)
        self._gains: dict[str | None, list[Difference]] = {}
        for row in summary["gains"]:
            self._gains.setdefault(row["player"], []).append(row)

    @cached_property
    def by_player(self) -> dict[str, PlayerRow]:
        """The row that each real player is in, in the order of their seats."""
        shared: dict[str, PlayerRow] = {}
        for party in self.summary["alike"]:
            # A game may not have said that its seats matter.
            if not any(self.extremes(party["players"], metric) for metric in self.metrics):
                shared |= dict.fromkeys(party["players"], self._together(party))
        return {name: shared.get(name) or self.named(name) for name in self.summary["pace_labels"]}

    @cached_property
    def players(self) -> list[PlayerRow]:
        """A row for each player, or one for several who are alike."""
        return [row for name, row in self.by_player.items() if name == row.players[0]]

    @cached_property
    def as_seated(self) -> list[PlayerRow]:
        """Names and order that do not depend on anybody's pace. Guest 1 to 9 are still one row."""
        rows = {name: replace(row, label=name) for name, row in self.by_player.items()}
        for group, (first, *others) in self.summary["members"].items():
            if all(
                name.startswith(group) and self.by_player[name] is self.by_player[first]
                for name in (first, *others)
            ):
                rows[first] = replace(rows[first], label=self.named(group).label)
                for name in others:
                    del rows[name]
        return list(rows.values())

    @cached_property
    def groups(self) -> list[PlayerRow]:
        """The scenario's groups whose members are not all alike."""
        return [
            self.named(group)
            for group, members in self.summary["members"].items()
            if len({self.by_player[name].name for name in members}) > 1
            if len(members) < len(self.by_player)
        ]

    @cached_property
    def ghosts(self) -> list[PlayerRow]:
        return [self.named(name) for name in self.summary["ghosts"]]

    @property
    def all(self) -> list[PlayerRow]:
        return [*self.groups, *self.players, *self.ghosts]

    @cached_property
    def gainers(self) -> list[PlayerRow]:
        """The players with an unusual pace, from the largest gain or loss that matters down."""

        def order(row: PlayerRow) -> tuple[int, float]:
            weight = _GROUP_WEIGHT if any(row is group for group in self.groups) else 1
            large = self.gains_that_matter(row)
            gain = large[0] if large else row_for(row.gains, self.metrics[0])
            rank = self.metrics.index(gain["metric"]) if large else len(self.metrics)
            return rank, -weight * abs(gain["mean"])

        return sorted((row for row in self.all if row.gains and self.metrics), key=order)

    def gains_that_matter(self, row: PlayerRow) -> list[Difference]:
        gains = [row_for(row.gains, metric) for metric in self.metrics]
        return [gain for gain in gains if changes.stands_out(self.words, gain, len(gains))]

    @property
    def yardstick(self) -> str:
        """Whom the gains are measured against."""
        ordinary = self.summary["ordinary"]
        if len(ordinary) == 1:
            return ordinary[0]
        groups = {EVERYBODY: list(self.summary["pace_labels"])} | self.summary["members"]
        for group, members in groups.items():
            if members == ordinary:
                return self.words.player(group)
        pace = self._pace(ordinary)
        return f"a player with {pace}" if pace else "an ordinary player"

    def exact(self, metric: str) -> dict[str, float]:
        """Each player's exact mean, if the game can work it out."""
        values, names = self.summary["exact"].get(metric), self.summary["players"]
        return dict(zip(names, values, strict=False)) if isinstance(values, list) else {}

    def exact_means(self, rows: Sequence[PlayerRow], metric: str) -> list[float]:
        exact = self.exact(metric)
        return [fmean(exact[name] for name in row.players) for row in rows] if exact else []

    def extremes(self, names: Sequence[str], metric: str) -> tuple[str, str] | None:
        """The lowest and the highest of those players, if they differ clearly and enough."""
        own = {name: self.summary["players"][name][metric] for name in names}
        exact = self.exact(metric)
        means = {name: exact.get(name, own[name]["mean"] or 0) for name in names}
        least, most = min(means, key=means.__getitem__), max(means, key=means.__getitem__)
        errors = [math.inf if (se := own[name]["se"]) is None else se for name in (least, most)]
        noise = 1e-9 if exact else 1e-9 + _CLEAR_GAP * math.hypot(*errors)
        smallest = self.summary["smallest_effects"].get(metric, 0)
        return (least, most) if means[most] - means[least] > max(noise, smallest) else None

    def named(self, name: str) -> PlayerRow:
        """A player, a group or everybody."""
        summary, label = self.summary, "everybody" if name == EVERYBODY else name
        players = summary["members"].get(name, [name])
        if name == EVERYBODY:
            players = list(summary["pace_labels"])
        if len(players) > 1:
            label += f" (all {len(players):,})"
        means, rates = (
            own["players"].get(name) or own["groups"].get(name, {})
            for own in (summary, summary["rates"])
        )
        who, gains = self.words.player(name), self._gains.get(name, [])
        return PlayerRow(name, label, who, self._pace(players), players, means, rates, gains)

    def _together(self, party: AlikePlayers) -> PlayerRow:
        names, players, pace = party["names"], party["players"], self._pace(party["players"])
        if len(names) == 1:
            return self.named(names[0])
        if len(names) <= _MOST_NAMED:
            label = listed([self.named(name).label for name in names])
            who, owner = f"each of {listed(names)}", listed(names)
        else:
            label, owner = f"{players[0]} and {len(players) - 1:,} others", "such a player"
            is_ordinary = set(players) == set(self.summary["ordinary"])
            who = self.yardstick if is_ordinary else f"a player with {pace}"
        gains: list[Difference] = [{**row, "player": owner} for row in party["gains"]]
        return PlayerRow(names[0], label, who, pace, players, party["means"], party["rates"], gains)

    def _pace(self, players: Sequence[str]) -> str:
        paces = {self.summary["pace_labels"].get(name, "") for name in players}
        return paces.pop() if len(paces) == 1 else ""


class Headline(NamedTuple):
    """The answer, whom and what it speaks of, and the name of the figure that shows it."""

    sentence: str
    player: str
    metrics: list[str]
    figure: str


class RunReport(Report[RunSummary]):
    def __init__(self, summary: RunSummary) -> None:
        super().__init__(summary)
        self._rows = rows = PlayerRows(summary, self.words)
        # Where seats matter, a difference between two players is no gain of either's pace.
        self._gainers = [] if summary["seats_matter"] else rows.gainers

    # The answer: who gains what, or else how players differ, or else what all can expect.

    def answer(self) -> str:
        return self._headline.sentence

    def answer_metrics(self) -> list[str]:
        return self._headline.metrics

    def on_show(self) -> tuple[str, list[str]]:
        """The player or group, and the metrics, that the answer speaks of."""
        return self._headline.player, self._headline.metrics

    def differences(self) -> list[Difference]:
        return [row_for(row.gains, own) for row in self._gainers[:1] for own in self._rows.metrics]

    @cached_property
    def _headline(self) -> Headline:
        if self._gainers:
            return self._gain(self._gainers[0])
        for metric in self._rows.metrics:
            if told := self._extremes(metric, rough=True):
                return Headline(told, EVERYBODY, [metric], f"players-{metric}")
            if told := self._by_speed(metric):
                return Headline(told, EVERYBODY, [metric], f"chart-{metric}_by_speed")
        return self._typical()

    def _gain(self, row: PlayerRow) -> Headline:
        """The first gain that matters. Then the chance of a prize, or else a second gain."""
        words, yardstick = self.words, self._rows.yardstick
        large = self._rows.gains_that_matter(row)
        metrics = [gain["metric"] for gain in large[:1]] or self._rows.metrics[:1]
        if large:
            gain = changes.quantity(words, large[0], rough=True)
            told = f"{row.who} {changes.gets(words, large[0])} {gain} than {yardstick}"
        elif all(map(changes.is_small, self.differences())):
            told = f"{row.who} does about as well as {yardstick}"
        else:
            told = f"there are too few {words.noun}s to tell {row.who} from {yardstick}"
            return Headline(words.sentence(told), row.name, metrics, "gains")
        if ANY_PRIZE in row.means and ANY_PRIZE not in metrics:
            told += f", and has {self._amount(ANY_PRIZE, CHANCE.rough(row.means[ANY_PRIZE], 2))}"
            metrics.append(ANY_PRIZE)
        elif large[1:]:
            opposite = [own for own in large if is_better(words, own) != is_better(words, large[0])]
            link, second = ("but", opposite[0]) if opposite else ("and", large[1])
            told += f", {link} {changes.quantity(words, second, rough=True)}"
            metrics.append(second["metric"])
        return Headline(words.sentence(told), row.name, metrics, "gains")

    def _extremes(self, metric: str, *, rough: bool = False) -> str:
        words, rows, exact = self.words, self._rows, self._rows.exact(metric)
        if not (ends := rows.extremes([row.players[0] for row in rows.players], metric)):
            return ""

        def told(name: str) -> str:
            row, unit = rows.by_player[name], words.unit(metric)
            value = (unit.rough if rough else unit.with_margin)(row.means[metric])
            return f"{unit.plain(exact[name], 3 if rough else 4) if exact else value} for {row.who}"

        runs = words.verb(metric, "run") + (" exactly" if exact and not rough else "")
        return f"The {words.meaning(metric)} {runs} from {told(ends[0])} to {told(ends[1])}."

    def _by_speed(self, metric: str) -> str:
        """How drawn speeds change the metric, if the slowest and fastest differ enough."""
        words = self.words
        if not (chart := self.summary["charts"].get(f"{metric}_by_speed")):
            return ""
        slow, fast = chart["y"][0], chart["y"][-1]
        rise = (fast["mean"] or 0) - (slow["mean"] or 0)
        noise = margin_of(slow) + margin_of(fast) or math.inf
        if abs(rise) <= max(noise, self.summary["smallest_effects"].get(metric, 0)):
            return ""
        values = [words.unit(metric).rough(band) for band in (slow, fast)]
        verb = words.verb(metric, "rise" if rise > 0 else "fall")
        return (
            f"The {words.meaning(metric)} {verb} from {values[0]} for the slowest players "
            f"to {values[1]} for the fastest."
        )

    def _typical(self) -> Headline:
        """What the scenario itself measures; or else the length, and the average player."""
        words, summary, of_players = self.words, self.summary, self._rows.metrics
        whole = [name for name in words.leading if name not in of_players][:1]
        whole = [DURATION] if DURATION in summary["overall"] else whole
        averages = sorted(self._averages, key=lambda name: name != ANY_PRIZE)
        own = averages[:1] or ([] if whole else of_players[:1])
        asked = [name for name in words.leading if name in summary["own_metrics"]][:2]
        clauses = [*map(self._on_average, asked or whole + own)]
        if summary["seats_matter"] and of_players and not (own or asked):
            clauses.append(f"no player stands out in {words.meaning(of_players[0])}")
        told = words.sentence(", and ".join(clauses))
        return Headline(told, EVERYBODY, asked or own + whole, f"distribution-{DURATION}")

    def _on_average(self, metric: str) -> str:
        if metric == DURATION:
            return self._length()
        who = "the average player" if metric in self._rows.metrics else f"a {self.words.noun}"
        mean = self.words.rough_mean(self.summary, EVERYBODY, metric)
        return f"{who} has {self._amount(metric, mean)}"

    @property
    def _averages(self) -> list[str]:
        """The leading metrics whose average over the players is worth telling."""
        return [name for name in self._rows.metrics if self.words.is_worth_telling(EVERYBODY, name)]

    def _length(self) -> str:
        mean = self.words.rough_mean(self.summary, None, DURATION, digits=2)
        return f"a {self.words.noun} lasts about {mean}"

    def _amount(self, metric: str, mean: str) -> str:
        words, meaning = self.words, self.words.meaning(metric)
        if words.metrics[metric]["money"]:
            return f"{mean} in {meaning}"
        if words.metrics[metric]["kind"] == "chance":
            return with_article(f"{mean} {meaning}")
        plural = words.is_plural(metric)
        return f"{mean} {meaning}" if plural else with_article(f"{meaning} of {mean}")

    # The other sentences.

    def sentences(self) -> Iterator[str]:
        words, summary, rows = self.words, self.summary, self._rows
        for row in self._gainers[:_MOST_TOLD]:
            yield changes.in_full(words, f"Compared with {rows.yardstick}", row.gains, row.in_full)
        if untold := len(self._gainers[_MOST_TOLD:]):
            yield f"The gains of {untold} more are in the table of gains."
        if not self._gainers:
            yield from map(self._extremes, rows.metrics)
            means = [
                self._amount(own, words.mean(summary, EVERYBODY, own)) for own in self._averages
            ]
            yield f"In a {words.noun}, the average player has {listed(means)}." if means else ""
        yield from (told for told in map(self._by_speed, rows.metrics) if told != self.answer())
        yield " ".join(self._of_the_whole())
        if summary["seats_matter"]:
            yield "In this game, where a player sits can make a difference." + (
                " Use “compare” to see what a way of playing does." if rows.gainers else ""
            )
        if pot := summary.get("pot"):
            yield f"The pot is {words.money(pot)}."
        for spread in summary["distributions"]:
            if spread["metric"] == DURATION and summary["replications"] >= _FEWEST_FOR_PERCENTILES:
                median, most = (time_span(spread["percentiles"][key]) for key in ("50", "90"))
                yield f"9 {words.noun}s in 10 end within {most}, and half within {median}."
        for name in summary["overall"]:
            before, slot, after = words.metrics[name]["sentence"].rpartition("{}")
            if slot and summary["overall"][name]["mean"]:
                yield before + words.mean(summary, None, name) + after

    def _of_the_whole(self) -> Iterator[str]:
        """The leading metrics of the replication, but for its length, in no need of grammar."""
        for name in self.words.leading:
            if name in self.summary["overall"] and name != DURATION:
                mean = self.words.mean(self.summary, None, name)
                yield f"{capitalised(self.words.meaning(name))}: {mean}."

    def method(self) -> Iterator[str]:
        if self._rows.gainers:
            yield (
                f"A player is compared with {self._rows.yardstick} of the same {self.words.noun}, "
                "not with how she would have done at another pace."
            )
        if any(len(row.players) > 1 for row in self._rows.players):
            yield "Players who are alike are shown by their common mean. The data files have each."

    # Tables.

    def table(self) -> TextTable:
        rows = self._rows
        # A ghost wins no prize.
        rest = [*rows.groups, *([] if self.summary["prizes"] else rows.ghosts)]
        tabulate = self._prizes if self.summary["prizes"] else self._means
        full, condensed = (tabulate([*own, *rest]) for own in (rows.as_seated, rows.players))
        note = " ".join(filter(None, [full.note, *self._of_the_whole()]))
        return replace(full, note=note, condensed=replace(condensed, note=note)) or self._overall()

    def tables(self) -> Iterator[TextTable]:
        words, rows = self.words, self._rows
        if self.summary["prizes"]:
            yield self._means(rows.all)
        if rows.metrics:
            yield self._overall()
        everything = words.per_player(words.metrics)
        others = [name for name in everything if name not in rows.metrics]
        if len(chances := [name for name in others if words.metrics[name]["kind"] == "chance"]) > 1:
            yield self._by_player("Chances", [*rows.groups, *rows.players], chances)
        for at, row in enumerate(rows.gainers[:_MOST_DETAILED]):
            title = words.sentence(f"{row.who}, against {rows.yardstick}", end="")
            yield replace(changes_table(words, title, row.gains), detail=at > 0)
        if rows.gainers[_MOST_DETAILED:]:
            yield self._all_gains()
        yield replace(self._by_player("All means", rows.all, everything).upright(), detail=True)
        yield self._rates()
        yield self._percentiles()

    def _means(self, rows: Sequence[PlayerRow]) -> TextTable:
        return self._by_player(f"Means of a {self.words.noun}", rows, self._rows.metrics)

    def _prizes(self, rows: Sequence[PlayerRow]) -> TextTable:
        """Margins go into the note, so that every prize fits on the first screen."""
        words, summary = self.words, self.summary
        headings = {prize["metric"]: prize["name"] for prize in summary["prizes"]}
        if ANY_PRIZE in words.metrics and len(headings) > 1:
            headings = {ANY_PRIZE: "any prize"} | headings
        money = [name for name in self._rows.metrics if words.metrics[name]["money"]]
        cells = [
            [
                row.full_label,
                *(CHANCE.rough(row.means[name], 2) for name in headings),
                *(words.number(name, row.means[name]) for name in money),
            ]
            for row in rows
        ]
        widest = max(margin_of(row.means[name]) for row in rows for name in headings)
        notes = [capitalised(f"{self._length()}.")] if DURATION in summary["overall"] else []
        within = f", ± {CHANCE.of_difference().plain(widest, 1)} at most" if widest else ""
        notes.append(f"A chance is to win or share{within}.")
        pot = f", with a pot of {words.money(summary['pot'])}" if "pot" in summary else ""
        header = ["player", *headings.values(), *map(words.meaning, money)]
        return TextTable(f"Chances of a prize{pot}", header, cells, " ".join(notes)).upright()

    def _by_player(self, title: str, rows: Sequence[PlayerRow], metrics: list[str]) -> TextTable:
        words = self.words
        columns = [["player", *(row.full_label for row in rows)]]
        for metric in metrics:
            meaning, unit = words.meaning(metric), words.unit(metric)
            columns.append([meaning, *(words.number(metric, row.means[metric]) for row in rows)])
            if exact := self._rows.exact_means(rows, metric):
                solved = (unit.plain(own, _EXACT_DIGITS) for own in exact)
                columns.append([f"exact {meaning}", *solved])
        header, *cells = zip(*columns, strict=True)
        return TextTable(title, header, cells)

    def _all_gains(self) -> TextTable:
        words, metrics = self.words, self._rows.metrics
        return TextTable(
            f"Gains, against {self._rows.yardstick}",
            ["player", *map(words.meaning, metrics)],
            [
                [row.full_label, *(words.difference(row_for(row.gains, own)) for own in metrics)]
                for row in self._rows.all
                if row.gains
            ],
        )

    def _overall(self) -> TextTable:
        words, summary, rows = self.words, self.summary, []
        for name, estimate in (summary["overall"] | summary["rates"]["overall"]).items():
            unit = words.unit(name) if name in words.metrics else Unit()
            exact = summary["exact"].get(name)
            meaning = summary["rate_meanings"].get(name) or words.meaning(name)
            solved = unit.plain(exact, 6) if isinstance(exact, int | float) else ""
            rows.append([meaning, unit.with_margin(estimate), solved])
        header = ["", "mean", "exact"] if any(row[2] for row in rows) else ["", "mean"]
        cells = [row[: len(header)] for row in rows]
        return TextTable(f"The {words.noun} as a whole", header, cells)

    def _rates(self) -> TextTable:
        rows, meanings = self._rows.all, self.summary["rate_meanings"]
        cells = [[row.full_label, *map(Unit().with_margin, row.rates.values())] for row in rows]
        header = ["player", *(meanings[name] for name in rows[0].rates)]
        return TextTable("Rates", header, cells, detail=True)

    def _percentiles(self) -> TextTable:
        words, rows = self.words, []
        for spread in self.summary["distributions"]:
            metric, whose = spread["metric"], self._label_of(spread["player"])
            values = (words.unit(metric).plain(own, 4) for own in spread["percentiles"].values())
            rows.append([words.meaning(metric) + (whose and f", {whose}"), *values])
        header = ["", *(f"{share}%" for share in PERCENTILES)]
        return TextTable("Percentiles", header, rows, detail=True)

    def _label_of(self, name: str | None) -> str:
        """What is true of one player is true of all who are like her."""
        return (self._rows.by_player.get(name) or self._rows.named(name)).label if name else ""

    # Figures.

    def picture(self) -> Figure | None:
        return next(iter(self._figures), None)

    def figures(self) -> list[Figure]:
        return self._figures[1:]

    @cached_property
    def _figures(self) -> list[Figure]:
        words, rows, found = self.words, self._rows, []
        for row in self._gainers[:1]:
            title = words.sentence(f"{row.in_full}, against {rows.yardstick}", end="")
            found.append(percent_figure(words, "gains", title, self.differences()))
        for name, chart in self.summary["charts"].items():
            exact = self.summary["exact"].get(name)
            found.append(chart_figure(name, {"": chart}, exact if isinstance(exact, list) else ()))
        by_metric: dict[str, dict[str, Spread]] = {}
        for spread in self.summary["distributions"]:
            by_metric.setdefault(spread["metric"], {})[self._label_of(spread["player"])] = spread
        for metric, spreads in by_metric.items():
            title = capitalised(words.meaning(metric))
            found.append(distribution_figure(words, metric, dict(reversed(spreads.items())), title))
        found += [self._by_player_figure(metric) for metric in rows.metrics if rows.all[1:]]
        return sorted(filter(None, found), key=lambda figure: figure.name != self._headline.figure)

    def _by_player_figure(self, metric: str) -> Figure:
        words, rows = self.words, self._rows.all
        unit, meaning = words.unit(metric), words.meaning(metric)
        means = {row.full_label: row.means[metric] for row in rows}
        unusual = [row.full_label for row in rows if row.gains]
        marked: Sequence[str] = unusual if 2 * len(unusual) <= len(rows) else ()
        exact = self._rows.exact_means(rows, metric) if len(rows) <= plots.MOST_LABELS else []

        def draw(axes: "Axes") -> None:
            plots.label_axes(axes, unit.label(meaning))
            plots.forest(axes, means, unit.scale, marked)
            if exact:
                plots.rings(axes, [value * unit.scale for value in exact], range(len(rows)))

        caption = f"The mean of a {words.noun}, with its {words.confidence} interval."
        caption += " Rings mark the exact values." if exact else ""
        caption += " Orange marks an unusual way of playing." if marked else ""
        title = f"{capitalised(meaning)}, by player"
        return Figure(f"players-{metric}", title, caption, draw, len(rows))


REPORT = RunReport
