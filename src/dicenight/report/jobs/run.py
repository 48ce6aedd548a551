"""The report of a run: what an unusual pace gains, and what the room can expect."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import TYPE_CHECKING

from dicenight.basics.phrases import capitalised, listed
from dicenight.jobs.common.summary import ByMetric, ChartData, Difference
from dicenight.jobs.run import AlikePlayers, RunSummary
from dicenight.report import plots
from dicenight.report.base import Report
from dicenight.report.changes import in_full, is_better, is_clear, quantity, row_for, verdict
from dicenight.report.figure import Figure, chart_figure, distribution_figure, percent_figure
from dicenight.report.numbers import Unit, percent, time_span
from dicenight.report.tables import TextTable
from dicenight.report.words import Words
from dicenight.scenario.conditions import EVERYBODY
from dicenight.stats.estimates import PERCENTILES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The players of a run as a reader meets them: those who are alike appear once.

# Standard errors between the highest and the lowest player that chance alone hardly ever gives.
_CLEAR_GAP = 5
_MOST_NAMED = 3
# A group that the scenario names is told of first, unless one player gains so many times as much.
_GROUP_WEIGHT = 3


@dataclass(frozen=True)
class Entry:
    """One player, or several. `who` is a singular subject, and `label` is for a row."""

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


class Room:
    def __init__(self, summary: RunSummary, words: Words) -> None:
        self.summary, self.words = summary, words
        self.seats_matter = summary.get("seats_matter", False)
        self._gains: dict[str | None, list[Difference]] = {}
        for row in summary["gains"]:
            self._gains.setdefault(row["player"], []).append(row)

    @cached_property
    def metrics(self) -> list[str]:
        """The leading metrics of players. Money is what a room that plays for it asks about."""
        own = self.words.per_player(self.words.leading)
        return sorted(own, key=lambda name: not self.words.metrics[name].get("money"))

    @cached_property
    def players(self) -> list[Entry]:
        """Each real player is in exactly one, in the order of their seats."""
        parties = [party for party in self._parties() if not self._differ(party["players"])]
        party_of = {name: party for party in parties for name in party["players"]}
        found = []
        for name in self.summary["pace_labels"]:
            if name not in party_of:
                found.append(self.named(name))
            elif name == party_of[name]["players"][0]:
                found.append(self._together(party_of[name]))
        return found

    @cached_property
    def groups(self) -> list[Entry]:
        """The scenario's groups whose members are not all alike."""
        everybody = len(self.summary["pace_labels"])
        entry_of = {name: entry.label for entry in self.players for name in entry.players}
        return [
            self.named(group)
            for group, members in self.summary["members"].items()
            if len(members) < everybody and len({entry_of[name] for name in members}) > 1
        ]

    @cached_property
    def ghosts(self) -> list[Entry]:
        return [self.named(name) for name in self.summary["ghosts"]]

    @property
    def entries(self) -> list[Entry]:
        return [*self.groups, *self.players, *self.ghosts]

    @cached_property
    def gainers(self) -> list[Entry]:
        """Those with an unusual pace, the farthest from the others first."""

        def distance(entry: Entry) -> float:
            metric = self.metrics[0] if self.metrics else entry.gains[0]["metric"]
            weight = _GROUP_WEIGHT if any(entry is group for group in self.groups) else 1
            return weight * abs(row_for(entry.gains, metric)["mean"])

        return sorted((own for own in self.entries if own.gains), key=distance, reverse=True)

    @property
    def yardstick(self) -> str:
        """Whom the gains are measured against."""
        ordinary, everybody = self.summary["ordinary"], len(self.summary["pace_labels"])
        if len(ordinary) == 1:
            return ordinary[0]
        if len(ordinary) == everybody:
            return self.words.player(EVERYBODY)
        for group, members in self.summary["members"].items():
            if members == ordinary:
                return self.words.player(group)
        pace = self._pace(ordinary)
        return f"a player with {pace}" if pace else "an ordinary player"

    def exact(self, metric: str) -> dict[str, float]:
        """By player, if the game can work it out."""
        values = self.summary["exact"].get(metric)
        return (
            dict(zip(self.summary["players"], values, strict=False))
            if isinstance(values, list)
            else {}
        )

    def exact_means(self, entries: Sequence[Entry], metric: str) -> list[float]:
        exact = self.exact(metric)
        return [fmean(exact[name] for name in own.players) for own in entries] if exact else []

    def extremes(self, names: Sequence[str], metric: str) -> tuple[str, str] | None:
        """The lowest and the highest of those players, if they clearly differ."""
        own = {name: self.summary["players"][name][metric] for name in names}
        exact = self.exact(metric)
        means = {name: exact.get(name, own[name]["mean"] or 0) for name in names}
        least, most = min(means, key=means.__getitem__), max(means, key=means.__getitem__)
        errors = [math.inf if (se := own[name]["se"]) is None else se for name in (least, most)]
        noise = 0 if exact else _CLEAR_GAP * math.hypot(*errors)
        return (least, most) if means[most] - means[least] > noise + 1e-9 else None

    def label_of(self, name: str) -> str:
        """What is true of one player is true of all who are like her."""
        return next(
            (own.label for own in self.players if name in own.players), self.named(name).label
        )

    def named(self, name: str) -> Entry:
        """A player, a group or everybody."""
        summary = self.summary
        players = (
            list(summary["pace_labels"])
            if name == EVERYBODY
            else summary["members"].get(name, [name])
        )
        label = "everybody" if name == EVERYBODY else name
        if len(players) > 1:
            label += f" (all {len(players):,})"
        means, rates = (
            own["players"].get(name) or own["groups"].get(name, {})
            for own in (summary, summary["rates"])
        )
        gains = self._gains.get(name, [])
        return Entry(
            label, self.words.player(name), self._pace(players), players, means, rates, gains
        )

    def _together(self, party: AlikePlayers) -> Entry:
        names, players = party["names"], party["players"]
        if len(names) == 1:
            return self.named(names[0])
        owner = "such a player"
        if len(names) <= _MOST_NAMED:
            label = listed([self.named(name).label for name in names])
            who, owner = f"each of {listed(names)}", listed(names)
        elif set(players) == set(self.summary["ordinary"]):
            label, who = f"the {len(players):,} others", self.yardstick
        else:
            label = f"{len(players):,} players"
            who = f"a player with {self._pace(players)}"
        pace = self._pace(players)
        gains: list[Difference] = [{**row, "player": owner} for row in party["gains"]]
        return Entry(label, who, pace, players, party["means"], party["rates"], gains)

    def _pace(self, players: Sequence[str]) -> str:
        paces = {self.summary["pace_labels"].get(name, "") for name in players}
        return paces.pop() if len(paces) == 1 else ""

    def _differ(self, players: Sequence[str]) -> bool:
        """A game may not have said that its seats matter."""
        return any(self.extremes(players, metric) for metric in self.metrics)

    def _parties(self) -> Iterator[AlikePlayers]:
        if "alike" in self.summary:
            yield from self.summary["alike"]
            return
        # Format 1 tells only the groups.
        paces = self.summary["pace_labels"]
        for name, players in self.summary["members"].items():
            if len({paces[player] for player in players}) == 1 < len(players):
                yield {"names": [name], "players": players, "means": {}, "rates": {}, "gains": []}


# A run in words: who gains what, or else how players differ, or else what all can expect.

_MOST_TOLD = 8
_FEWEST_FOR_PERCENTILES = 10
DURATION = "duration"


def answer(room: Room) -> str:
    if credits_pace(room):
        return _gain(room, room.gainers[0])
    for metric in room.metrics:
        if told := _extremes(room, metric, rough=True) or _by_speed(room, metric):
            return told
    return _typical(room)


def credits_pace(room: Room) -> bool:
    """Where seats matter, a difference between two players is no gain of either's pace."""
    return bool(room.gainers and room.metrics) and not room.seats_matter


def sentences(room: Room) -> Iterator[str]:
    words = room.words
    if credits_pace(room):
        for entry in room.gainers[:_MOST_TOLD]:
            yield in_full(words, f"Compared with {room.yardstick}", entry.gains, entry.in_full)
        if untold := len(room.gainers[_MOST_TOLD:]):
            yield f"The gains of {untold} more are in the table of gains."
    else:
        yield from (_extremes(room, metric) for metric in room.metrics)
        means = [
            _average(room, metric, words.mean(room.summary, EVERYBODY, metric))
            for metric in room.metrics
        ]
        if means:
            yield f"In a {words.noun}, the average player has {listed(means)}."
    yield from (_by_speed(room, metric) for metric in room.metrics[1:])
    if room.seats_matter:
        yield "In this game, where a player sits makes a difference." + (
            " A comparison tells that apart from how she plays." if room.gainers else ""
        )
    yield from _the_whole(room)


def shown_gains(room: Room, entry: Entry) -> list[Difference]:
    """The first that is clear, and one that goes the other way if any does."""
    clear = [row for metric in room.metrics if is_clear(row := row_for(entry.gains, metric))]
    side = [is_better(room.words, row) for row in clear]
    opposite = [row for row, better in zip(clear, side, strict=True) if better != side[0]]
    return [*clear[:1], *(opposite or clear[1:])[:1]]


def speed_chart(room: Room, metric: str) -> ChartData | None:
    return room.summary["charts"].get(f"{metric}_by_speed")


def _gain(room: Room, entry: Entry) -> str:
    words, than = room.words, f"than {room.yardstick}"
    if not (rows := shown_gains(room, entry)):
        if any(row_for(entry.gains, metric)["verdict"] == "undecided" for metric in room.metrics):
            return f"There are too few {words.noun}s to tell {entry.who} from {room.yardstick}."
        return words.sentence(f"{entry.who} does neither better nor worse {than}")
    first, *second = (quantity(words, row, rough=True) for row in rows)
    link = "and" if is_better(words, rows[0]) == is_better(words, rows[-1]) else "but"
    more = f", {link} {second[0]}" if second else ""
    return words.sentence(f"{entry.who} gets {first} {than}{more}")


def _extremes(room: Room, metric: str, *, rough: bool = False) -> str:
    words, exact = room.words, room.exact(metric)
    entries = {entry.players[0]: entry for entry in room.players}
    if not (ends := room.extremes(list(entries), metric)):
        return ""

    def told(name: str) -> str:
        estimate, unit = entries[name].means[metric], words.unit(metric)
        if exact or rough:
            value = unit.plain(exact.get(name, estimate["mean"]), 3 if rough else 4)
        else:
            value = unit.with_margin(estimate)
        return f"{value} for {entries[name].who}"

    exactly = "exactly " if exact and not rough else ""
    runs = words.verb(metric, "run")
    return f"The {words.meaning(metric)} {runs} {exactly}from {told(ends[0])} to {told(ends[1])}."


def _by_speed(room: Room, metric: str) -> str:
    """Where speeds are drawn, and the slowest and the fastest clearly differ."""
    words = room.words
    if not (chart := speed_chart(room, metric)):
        return ""
    slow, fast = chart["y"][0], chart["y"][-1]
    lower, higher = sorted((slow, fast), key=lambda band: band["mean"] or 0)
    if lower["high"] is None or higher["low"] is None or lower["high"] >= higher["low"]:
        return ""
    values = [words.unit(metric).plain(band["mean"]) for band in (slow, fast)]
    verb = words.verb(metric, "rise" if higher is fast else "fall")
    return (
        f"The {words.meaning(metric)} {verb} from {values[0]} for the slowest players "
        f"to {values[1]} for the fastest."
    )


def _typical(room: Room) -> str:
    words, summary = room.words, room.summary
    whole = [name for name in words.leading if name not in room.metrics]
    clauses = []
    if DURATION in summary["overall"]:
        length = words.rough_mean(summary, None, DURATION, digits=2)
        clauses.append(f"a {words.noun} lasts about {length}")
    elif whole:
        mean = words.rough_mean(summary, None, whole[0])
        clauses.append(f"a {words.noun} has {_average(room, whole[0], mean)}")
    for metric in room.metrics[:1]:
        mean = words.rough_mean(summary, EVERYBODY, metric)
        clauses.append(f"the average player has {_average(room, metric, mean)}")
    return words.sentence(", and ".join(clauses))


def _average(room: Room, metric: str, mean: str) -> str:
    words, meaning = room.words, room.words.meaning(metric)
    if words.metrics[metric].get("money"):
        return f"{mean} in {meaning}"
    if words.metrics[metric]["kind"] == "chance":
        return f"a {mean} {meaning}"
    return f"{mean} {meaning}" if words.is_quantity(metric) else f"a {meaning} of {mean}"


def _the_whole(room: Room) -> Iterator[str]:
    words, summary = room.words, room.summary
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


# The tables of a run.

_MOST_DETAILED = 4
_EXACT_DIGITS = 5


def small(room: Room) -> TextTable:
    title = f"Means of a {room.words.noun}"
    if pot := room.summary.get("pot"):
        title += f", with a pot of {room.words.money(pot)}"
    # A narrow terminal drops the last columns, which must not be those of the answer.
    told = shown_gains(room, room.gainers[0]) if credits_pace(room) else []
    metrics = list(dict.fromkeys([*(row["metric"] for row in told), *room.metrics]))
    return _by_player(room, title, room.entries, metrics) or _overall(room)


def further(room: Room) -> Iterator[TextTable]:
    words = room.words
    if room.metrics:
        yield _overall(room)
    everything = words.per_player(words.metrics)
    chances = [
        name
        for name in everything
        if name not in room.metrics and words.metrics[name]["kind"] == "chance"
    ]
    if len(chances) > 1:
        yield _by_player(room, "Chances", [*room.groups, *room.players], chances)
    for at, entry in enumerate(room.gainers[:_MOST_DETAILED]):
        yield _gains(room, entry, detail=at > 0)
    if room.gainers[_MOST_DETAILED:]:
        yield _all_gains(room)
    yield _by_player(room, "All means", room.entries, everything, detail=True).upright()
    yield _rates(room)
    yield _percentiles(room)


def _by_player(
    room: Room,
    title: str,
    entries: Sequence[Entry],
    metrics: Sequence[str],
    *,
    detail: bool = False,
) -> TextTable:
    words = room.words
    columns = [["player", *(entry.full_label for entry in entries)]]
    for metric in metrics:
        means = (words.number(metric, entry.means[metric]) for entry in entries)
        columns.append([words.meaning(metric), *means])
        if exact := room.exact_means(entries, metric):
            heading = f"exact {words.meaning(metric)}" if detail else "exact"
            columns.append(
                [heading, *(words.unit(metric).plain(own, _EXACT_DIGITS) for own in exact)]
            )
    header, *rows = zip(*columns, strict=True)
    return TextTable(title, header, rows, detail=detail)


def _gains(room: Room, entry: Entry, *, detail: bool) -> TextTable:
    words = room.words
    return TextTable(
        words.sentence(f"{entry.who}, against {room.yardstick}", end=""),
        ["", "mean", "difference", "percent", "verdict"],
        [
            [
                words.meaning(row["metric"]),
                words.number(row["metric"], entry.means[row["metric"]]),
                words.difference(row),
                percent(row["percent"]),
                verdict(row),
            ]
            for row in entry.gains
        ],
        detail=detail,
    )


def _all_gains(room: Room) -> TextTable:
    words = room.words
    metrics = [row["metric"] for row in room.gainers[0].gains if row["metric"] in room.metrics]
    return TextTable(
        f"Gains, against {room.yardstick}",
        ["player", *map(words.meaning, metrics)],
        [
            [
                entry.full_label,
                *(words.difference(row) for row in entry.gains if row["metric"] in metrics),
            ]
            for entry in room.entries
            if entry.gains
        ],
    )


def _overall(room: Room) -> TextTable:
    words, summary = room.words, room.summary
    means = [
        (name, words.meaning(name), words.unit(name), own)
        for name, own in summary["overall"].items()
    ]
    means += [
        (name, summary["rate_meanings"][name], Unit(), own)
        for name, own in summary["rates"]["overall"].items()
    ]
    exact = {name: own for name, own in summary["exact"].items() if not isinstance(own, list)}
    header = ["", "mean", "exact"] if any(name in exact for name, *_ in means) else ["", "mean"]
    rows = [
        [meaning, unit.with_margin(own), unit.plain(exact[name], 6) if name in exact else ""]
        for name, meaning, unit, own in means
    ]
    return TextTable(f"The {words.noun} as a whole", header, [row[: len(header)] for row in rows])


def _rates(room: Room) -> TextTable:
    meanings = room.summary["rate_meanings"]
    return TextTable(
        "Rates",
        ["player", *(meanings[name] for name in room.entries[0].rates)],
        [[own.full_label, *map(Unit().with_margin, own.rates.values())] for own in room.entries],
        detail=True,
    )


def _percentiles(room: Room) -> TextTable:
    words, rows = room.words, []
    for spread in room.summary["distributions"]:
        metric, player = spread["metric"], spread["player"]
        whose = f", {room.label_of(player)}" if player else ""
        values = (words.unit(metric).plain(value, 4) for value in spread["percentiles"].values())
        rows.append([words.meaning(metric) + whose, *values])
    return TextTable(
        "Percentiles", ["", *(f"{share}%" for share in PERCENTILES)], rows, detail=True
    )


# The figures of a run.


def figures(room: Room) -> list[Figure]:
    """The first shows the answer."""
    gains = _gains_figure(room, room.gainers[0]) if credits_pace(room) else []
    by_player = [
        _by_player_figure(room, metric) for metric in room.metrics if len(room.entries) > 1
    ]
    found = [*gains, *_charts(room), *_distributions(room), *by_player]
    lead = _lead(room)
    return sorted(found, key=lambda figure: figure.name != lead)


def _lead(room: Room) -> str:
    if credits_pace(room):
        return "gains"
    players = [entry.players[0] for entry in room.players]
    for metric in room.metrics:
        if room.extremes(players, metric):
            return f"players-{metric}"
        if speed_chart(room, metric):
            return f"chart-{metric}_by_speed"
    return f"distribution-{DURATION}"


def _gains_figure(room: Room, entry: Entry) -> list[Figure]:
    title = room.words.sentence(f"{entry.in_full}, against {room.yardstick}", end="")
    rows = [row_for(entry.gains, metric) for metric in room.metrics]
    return list(filter(None, [percent_figure(room.words, "gains", title, rows)]))


def _by_player_figure(room: Room, metric: str) -> Figure:
    words, entries = room.words, room.entries
    unit, meaning = words.unit(metric), words.meaning(metric)
    rows = {entry.full_label: entry.means[metric] for entry in entries}
    unusual = [entry.full_label for entry in entries if entry.gains]
    marked: Sequence[str] = unusual if 2 * len(unusual) <= len(rows) else ()
    exact = room.exact_means(entries, metric) if len(rows) <= plots.MOST_LABELS else []

    def draw(axes: "Axes") -> None:
        plots.label_axes(axes, unit.label(meaning))
        plots.forest(axes, rows, unit.scale, marked)
        if exact:
            plots.rings(axes, [value * unit.scale for value in exact], range(len(rows)))

    caption = f"The mean of a {words.noun}, with its {words.confidence} interval."
    caption += " Rings mark the exact values." if exact else ""
    caption += " Orange marks an unusual way of playing." if marked else ""
    return Figure(
        f"players-{metric}", f"{capitalised(meaning)}, by player", caption, draw, len(rows)
    )


def _charts(room: Room) -> Iterator[Figure]:
    for name, chart in room.summary["charts"].items():
        exact = room.summary["exact"].get(name)
        yield chart_figure(name, {"": chart}, exact if isinstance(exact, list) else None)


def _distributions(room: Room) -> Iterator[Figure]:
    spreads = room.summary["distributions"]
    for metric in dict.fromkeys(spread["metric"] for spread in spreads):
        own = {
            room.label_of(spread["player"]) if spread["player"] else "": spread
            for spread in reversed(spreads)
            if spread["metric"] == metric
        }
        yield distribution_figure(room.words, metric, own, capitalised(room.words.meaning(metric)))


# The report of a run: what an unusual pace gains, and what the room can expect.


class RunReport(Report[RunSummary]):
    def __init__(self, summary: RunSummary) -> None:
        super().__init__(summary)
        self._room = Room(summary, self.words)

    def answer(self) -> str:
        return answer(self._room)

    def sentences(self) -> Iterator[str]:
        return sentences(self._room)

    def differences(self) -> list[Difference]:
        room = self._room
        told = room.gainers[:1] if credits_pace(room) else ()
        return [row_for(entry.gains, metric) for entry in told for metric in room.metrics]

    def picture(self) -> Figure | None:
        return next(iter(figures(self._room)), None)

    def figures(self) -> list[Figure]:
        return figures(self._room)[1:]

    def table(self) -> TextTable:
        return small(self._room)

    def tables(self) -> Iterator[TextTable]:
        return further(self._room)

    def method(self) -> Iterator[str]:
        if self._room.gainers:
            yield (
                f"A player is compared with {self._room.yardstick} of the same {self.words.noun}, "
                "not with how she would have done at another pace."
            )
        if any(len(entry.players) > 1 for entry in self._room.players):
            yield "Players who are alike are shown once, by their mean. The data files have each."


REPORT = RunReport
