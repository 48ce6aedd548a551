"""A plan, told to a host: the answer, and one sheet to print."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

from dicenight.basics.phrases import capitalised, counted, listed, shortened
from dicenight.basics.time_of_day import is_24_hour, minutes_of, time_text
from dicenight.jobs.plan import GroupChances, PlanSummary
from dicenight.model.metrics import ANY_PRIZE
from dicenight.report import plots
from dicenight.report.base import Report
from dicenight.report.figure import Figure
from dicenight.report.numbers import CHANCE, Unit
from dicenight.report.tables import TextTable, means_table
from dicenight.scenario.conditions import EVERYBODY
from dicenight.stats.estimates import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# People hardly differ from one another by more than this factor in how fast they roll.
_ODD_TEMPO = 3
_NAMES_IN_A_LABEL = 3
# What one printed sheet has room for.
_MOST_ROWS, _MOST_COLUMNS, _LONGEST_HEADING = 16, 10, 20
_MOST_TICKS, _MINUTES_BETWEEN_TICKS = 5, (1, 2, 5, 10, 15, 30, 60, 120, 240, 360, 720)


class PlanReport(Report[PlanSummary]):
    body = "plan.html"

    def __init__(self, summary: PlanSummary) -> None:
        super().__init__(summary)
        self._options = {option["sets"]: option for option in summary["options"]}
        # If nothing fits, one set comes nearest.
        self._chosen = self._options[max(summary["sets"], 1)]
        self._start, self._surely = minutes_of(summary["start"]), _how_often(summary["sure"])
        self._am_pm = not any(map(is_24_hour, (summary["start"], summary["end"])))
        self._end = self._time(summary["available"])

    def _time(self, seconds: float | None) -> str:
        """The time of day, so long after the start."""
        return time_text(self._start + round((seconds or 0) / 60), am_pm=self._am_pm)

    def _sets(self, count: int) -> str:
        return counted(count, self.summary["part"])

    def answer(self) -> str:
        sets, part = self.summary["sets"], self.summary["part"]
        if sets:
            return f"{self._sets(sets)} {'fits' if sets == 1 else 'fit'} before {self._end}."
        if (self._chosen["overrun"]["mean"] or 0) < 0.5:
            return f"Not even one {part} is sure enough to end by {self._end}."
        return f"Not even one {part} fits before {self._end}."

    def ending(self) -> list[str]:
        """When the night ends, and then what one set more would mean."""
        summary, chosen, surely = self.summary, self._chosen, capitalised(self._surely)
        sets, by = summary["sets"], self._time(chosen["ends_by"])
        if not sets:
            start = self._time(summary["available"] - chosen["ends_by"])
            return [f"{surely}, one ends by {by}. To be done by {self._end}, start at {start}."]
        usual = self._time(chosen["duration"]["mean"])
        ends = f"{surely}, the {self.words.noun} ends by {by}; on average, at {usual}."
        if sets == summary["most_sets"]:
            return [ends, f"The rules allow no more than {self._sets(sets)}."]
        more = self._options[sets + 1]
        extra, late = more["ends_by"] - summary["available"], _chance(more["overrun"])
        needs = f", and needs {_minutes(extra)} more to fit" if extra > 0 else ""
        return [ends, f"With one {summary['part']} more, it runs late {late} of the time{needs}."]

    def room(self) -> list[str]:
        """What the host must set up."""
        tables, ghosts = self.summary["tables"], len(self._chosen["ghosts"])
        players = counted(sum(group["size"] for group in self.summary["chances"]), "player")
        empty = counted(ghosts, "ghost") + " in the empty seat" + "s" * (ghosts > 1)
        seated = f"{players}, with {empty if ghosts else 'no ghost'}"
        return [f"It takes {counted(tables, 'table')} for the {seated}."] if tables else []

    def sentences(self) -> Iterator[str]:
        if last := self.summary["last_time"]:
            yield (
                f"The tempo was tuned to {self.summary['tempo']:g}, at which a {self.words.noun} "
                f"of {self._sets(last['sets'])} takes {_minutes(last['took'])} on average, "
                "with the pauses that the rules have."
            )

    def cautions(self) -> Iterator[str]:
        summary, noun, last = self.summary, self.words.noun, self.summary["last_time"]
        if last and not 1 / _ODD_TEMPO < summary["tempo"] < _ODD_TEMPO:
            yield (
                f"Last time implies a tempo of {summary['tempo']:g}, which is hard to believe. "
                "Check that the scenario has your pauses and breaks."
            )
        for sets, option in self._options.items():
            low, high = option["overrun"]["low"] or 0, option["overrun"]["high"] or 1
            if low < 1 - summary["sure"] < high and sets - summary["sets"] in (0, 1):
                yield (
                    f"For {self._sets(sets)} it is too close to call from "
                    f"{self.words.count(summary['replications'])}: the chance of running late "
                    f"lies between {100 * low:.1f}% and {100 * high:.1f}%."
                )
                break
        yield from super().notes()
        if last:
            spread, chosen = self._options[last["sets"]]["percentiles"], self._chosen
            late = _chance({**chosen["overrun"], "mean": chosen["cautious_overrun"]})
            yield (
                f"One {noun} proves little: at one tempo, a {noun} of {self._sets(last['sets'])} "
                f"takes from {spread['5'] / 60:,.0f} to {spread['95'] / 60:,.0f} min, 9 times in "
                f"10. Allowing for that, {self._sets(chosen['sets'])} would run late {late} of the "
                "time."
            )
        elif summary["assumed_timing"] and summary["tempo"] == 1:
            yield (
                "The speed of play is an assumption. "
                f"To fit it to your group, tell the plan how long a {noun} took last time."
            )

    def notes(self) -> list[str]:
        return [self.ending()[0], *self.room(), *self.cautions()]

    def findings(self) -> list[str]:
        return [self.answer(), *self.ending(), *self.room(), *self.sentences(), *self.cautions()]

    def table(self) -> TextTable:
        rows = [
            [
                self._sets(sets) + (" (plan)" if sets == self.summary["sets"] else ""),
                self._time(option["duration"]["mean"]),
                self._time(option["ends_by"]),
                _chance(option["overrun"]),
            ]
            for sets, option in self._options.items()
        ]
        header = ["", "ends on average", f"{self._surely}, by", "runs late"]
        return TextTable("The choices", header, rows)

    def tables(self) -> list[TextTable]:
        points = {self._sets(sets): option for sets, option in self._options.items()}
        length = Unit.of("seconds", self.summary["available"])
        rows = [
            [label, length.with_margin(option["duration"]), CHANCE.with_margin(option["overrun"])]
            for label, option in points.items()
        ]
        header = ["", "mean length", "chance of running late"]
        intervals = TextTable("The choices, with their intervals", header, rows, detail=True)
        means = means_table(self.words, "", points, EVERYBODY, detail=True)
        return [self._timetable(), self._prizes(), self._chances(), intervals, means]

    def sheet(self) -> tuple[list[TextTable], list[TextTable]]:
        """The tables to print, and those for the page below, with any that had to be cut."""
        timetable, prizes, chances, *details = self.tables()
        left_out = len(chances.header) - _MOST_COLUMNS
        narrow = replace(
            chances,
            header=[shortened(own, _LONGEST_HEADING) for own in chances.header[:_MOST_COLUMNS]],
            rows=[row[:_MOST_COLUMNS] for row in chances.rows],
            note=chances.note + f" {left_out} of the columns did not fit." * (left_out > 0),
        )
        printed = [timetable, prizes.first_rows(_MOST_ROWS), narrow.first_rows(_MOST_ROWS)]
        cut = [replace(table, detail=True) for table in (prizes, chances) if table not in printed]
        return printed, [*cut, *details]

    def _timetable(self) -> TextTable:
        stages, part, rows = self.summary["timetable"], self.summary["part"], []
        header = ["", "starts", "ends", f"{self._surely}, by"]
        if any(stage["breaks"] for stage in stages):
            header.append("breaks" if stages[0]["last"] > 1 else "then a break")
        for stage in stages:
            first, last = stage["first"], stage["last"]
            label = capitalised(f"{part} {first}" if first == last else f"{part}s {first}–{last}")
            times = map(self._time, (stage["starts"], stage["ends"], stage["ends_by"]))
            breaks = _minutes(stage["breaks"]) if stage["breaks"] else ""
            rows.append([label, *times, breaks][: len(header)])
        return TextTable("Timetable", header, rows, "Starts and ends are averages.")

    def _prizes(self) -> TextTable:
        prizes, money, pot = self.summary["prizes"], self.words.money, self.summary.get("pot", 0)
        total, notes = sum(prize["amount"] for prize in prizes), []
        if total and round(pot - total, 2) > 0:
            notes.append(f"That leaves {money(pot - total)} of the pot.")
        for name, estimate in self._chosen["overall"].items():
            info = self.words.metrics[name]
            before, slot, after = info["sentence"].rpartition("{}")
            if slot and info.get("money") and (amount := round(estimate["mean"] or 0, 2)):
                notes.append(before + money(amount) + after)
        rows = [
            [prize["name"], *([money(prize["amount"])] if total else []), prize["won_by"]]
            for prize in prizes
        ]
        title = f"Prizes, from a pot of {money(pot)}" if pot else "Prizes"
        return TextTable(title, ["", *(["pays"] if total else []), "for"], rows, " ".join(notes))

    def _chances(self) -> TextTable:
        groups, words = self.summary["chances"], self.words
        prizes = {prize["metric"]: prize["name"] for prize in self.summary["prizes"]}
        if len(prizes) > 1 and ANY_PRIZE in groups[0]["means"]:
            prizes[ANY_PRIZE] = "any prize"
        others = [name for name in groups[0]["means"] if name not in prizes]
        money = [name for name in others if words.metrics[name].get("money")]
        means = money[:1] if prizes else [name for name in others if name not in money]
        notes = ["A chance is that of one player, to win the prize or share it."] if prizes else []
        notes += [f"Amounts are a player's average for a {words.noun}."] if means else []
        rows = [
            [
                _label(group) if groups[1:] else f"Each of the {counted(group['size'], 'player')}",
                *(words.unit(name).plain(group["means"][name]["mean"]) for name in means),
                *(_chance(group["means"][name]) for name in prizes),
            ]
            for group in groups
        ]
        header = ["", *map(words.meaning, means), *prizes.values()]
        return TextTable("Chances" if prizes else "What to expect", header, rows, " ".join(notes))

    def picture(self) -> Figure:
        noun = self.words.noun
        caption = (
            f"A dot is the average. Its bar runs from the earliest {noun}s to the time by which "
            f"play is over {self._surely}. The dashed line is {self._end}."
        )
        return Figure("endings", f"When the {noun} ends", caption, self._draw, len(self._options))

    def _draw(self, axes: "Axes") -> None:
        from matplotlib.ticker import MultipleLocator

        available, options = self.summary["available"], self.summary["options"]
        rows, means = range(len(options)), [option["duration"]["mean"] or 0 for option in options]
        earliest = [option["percentiles"]["1"] for option in options]
        latest = [option["ends_by"] for option in options]
        colours = [plots.COLOURS[0 if by <= available else 1] for by in latest]
        axes.hlines(rows, earliest, latest, colours, linewidth=9, alpha=0.35)
        axes.scatter(means, rows, 26, colours, zorder=3)
        axes.axvline(available, color=plots.INK, linestyle="--", linewidth=1)
        axes.set_yticks(rows, [*map(self._sets, self._options)])
        axes.set_ylim(len(options) - 0.4, -0.6)
        axes.grid(False, axis="y")
        left, right = axes.get_xlim()
        fitting = (own for own in _MINUTES_BETWEEN_TICKS if right - left < 60 * own * _MOST_TICKS)
        step = next(fitting, (right - left) / 60 // _MOST_TICKS)
        axes.xaxis.set_major_locator(MultipleLocator(60 * step, offset=-60 * self._start))
        axes.xaxis.set_major_formatter(lambda seconds, _: self._time(seconds))

    def meanings(self) -> Mapping[str, str]:
        return {}

    def size(self) -> str:
        return f"{counted(len(self._options), 'choice')} of {super().size()}"

    def method(self) -> Iterator[str]:
        noun, part = self.words.noun, self.summary["part"]
        yield (
            f"Pilot {noun}s showed where the answer lies, and time the earlier "
            f"{part}s of the timetable. The choices were then played on other {noun}s, the same "
            f"for each. A choice fits if it ended in time {self._surely} or more."
        )
        if self.summary["last_time"]:
            yield (
                f"The tempo makes the remembered {noun} an average one. To allow for its having "
                f"been quick or slow, it was put at each place among such {noun}s in turn, with "
                "the time spent rolling scaled to match, and the chances of running late averaged."
            )


def _how_often(chance: float) -> str:
    """A chance in words, such as "9 times in 10"."""
    share = Fraction(str(chance))
    if share == Fraction(1, 2):
        return "half the time"
    if share.denominator - share.numerator == 1 or share.denominator <= 20:
        return f"{share.numerator:,} times in {share.denominator:,}"
    return f"{float(100 * share):g}% of the time"


def _chance(estimate: Estimate) -> str:
    """A chance in whole percent. Near 0 or 100%, the end of its interval is given instead."""
    mean, low, high = estimate["mean"] or 0, estimate["low"] or 0, estimate["high"] or 1
    if mean < 0.01:
        return f"under {math.ceil(100 * high)}%"
    return f"over {min(99, math.floor(100 * low))}%" if mean > 0.99 else f"{100 * mean:.0f}%"


def _minutes(seconds: float) -> str:
    return f"{seconds / 60:,.0f} min" if seconds >= 60 else f"{math.ceil(seconds)} s"


def _label(group: GroupChances) -> str:
    names, size = group["names"], group["size"]
    if len(names) > _NAMES_IN_A_LABEL:
        names = [*names[: _NAMES_IN_A_LABEL - 1], "others alike"]
    return listed(names) + ("" if size == len(names) == len(group["names"]) else f" ({size:,})")


REPORT = PlanReport
