"""A plan, told to a host: the answer, and one sheet to print."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from dicenight.basics.phrases import capitalised, counted, listed, shortened
from dicenight.jobs.plan import Option, Party, PlanSummary, Stage, is_24_hour, minutes_of, time_text
from dicenight.report import plots
from dicenight.report.base import Report
from dicenight.report.figure import Figure
from dicenight.report.numbers import CHANCE, Unit
from dicenight.report.tables import TextTable, means_table
from dicenight.report.words import Words
from dicenight.scenario.conditions import EVERYBODY
from dicenight.stats.estimates import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The words that all parts of a plan share: times of day, sets and chances.


class Evening:
    def __init__(self, summary: PlanSummary, words: Words) -> None:
        self.summary, self.words = summary, words
        self.options = {option["sets"]: option for option in summary["options"]}
        self.start = minutes_of(summary["start"])
        self._am_pm = not any(map(is_24_hour, (summary["start"], summary["end"])))
        self.end = self.time(summary["available"])

    @property
    def chosen(self) -> Option:
        """If nothing fits, what comes nearest."""
        return self.options[max(self.summary["sets"], 1)]

    @property
    def surely(self) -> str:
        """Such as "9 times in 10"."""
        share = Fraction(str(self.summary["sure"]))
        if share == Fraction(1, 2):
            return "half the time"
        if share.denominator - share.numerator == 1 or share.denominator <= 20:
            return f"{share.numerator:,} times in {share.denominator:,}"
        return f"{float(100 * share):g}% of the time"

    def time(self, seconds: float | None) -> str:
        """The time of day, so long after the start."""
        return time_text(self.start + round((seconds or 0) / 60), am_pm=self._am_pm)

    def sets(self, count: int) -> str:
        return counted(count, self.summary["part"])


def chance(share: float | None) -> str:
    """In whole percent, and never as a certainty."""
    percent = 100 * (share or 0)
    return "under 1%" if percent < 1 else "over 99%" if percent > 99 else f"{percent:.0f}%"


def estimated_chance(estimate: Estimate) -> str:
    """Too few nights cannot show that it is under 1%."""
    mean, high = estimate["mean"] or 0, estimate["high"] or 1
    return f"under {math.ceil(100 * high)}%" if mean < 0.01 and high > 0.02 else chance(mean)


def minutes(seconds: float) -> str:
    return f"{seconds / 60:,.0f} min" if seconds >= 60 else f"{math.ceil(seconds)} s"


# A plan in sentences.

# People hardly differ from one another by more than this factor in how fast they roll.
_ODD_TEMPO = 3


def answer(evening: Evening) -> str:
    sets, part = evening.summary["sets"], evening.summary["part"]
    if sets:
        return f"{evening.sets(sets)} {'fits' if sets == 1 else 'fit'} before {evening.end}."
    if (evening.chosen["overrun"]["mean"] or 0) < 0.5:
        return f"Not even one {part} is sure enough to end by {evening.end}."
    return f"Not even one {part} fits before {evening.end}."


def ending(evening: Evening) -> str:
    chosen, surely = evening.chosen, capitalised(evening.surely)
    by, usual = evening.time(chosen["ends_by"]), evening.time(chosen["duration"]["mean"])
    if evening.summary["sets"]:
        return f"{surely}, the {evening.words.noun} ends by {by}; on average, at {usual}."
    earlier = evening.time(evening.summary["available"] - chosen["ends_by"])
    return f"{surely}, one ends by {by}. To be done by {evening.end}, start at {earlier}."


def one_more(evening: Evening) -> Iterator[str]:
    summary = evening.summary
    if summary["sets"] == summary["most_sets"]:
        yield f"The rules allow no more than {evening.sets(summary['sets'])}."
    elif summary["sets"]:
        more = evening.options[summary["sets"] + 1]
        extra = more["ends_by"] - summary["available"]
        needs = f", and needs {minutes(extra)} more to fit" if extra > 0 else ""
        late = estimated_chance(more["overrun"])
        yield f"With one {summary['part']} more, it runs late {late} of the time{needs}."


def close_call(evening: Evening) -> Iterator[str]:
    summary = evening.summary
    for option in summary["options"]:
        low, high = option["overrun"]["low"] or 0, option["overrun"]["high"] or 1
        if low < 1 - summary["sure"] < high and option["sets"] - summary["sets"] in (0, 1):
            yield (
                f"For {evening.sets(option['sets'])} it is too close to call from "
                f"{evening.words.count(summary['replications'])}: the chance of running late "
                f"lies between {100 * low:.1f}% and {100 * high:.1f}%."
            )
            return


def doubt(evening: Evening) -> str:
    """What the tempo rests on."""
    summary, noun = evening.summary, evening.words.noun
    if not (last := summary["last_time"]):
        if not summary["assumed_timing"] or summary["tempo"] != 1:
            return ""
        return (
            "The speed of play is an assumption. "
            f"To fit it to your group, say under “last_time” how long a {noun} took."
        )
    spread, chosen = evening.options[last["sets"]]["percentiles"], evening.chosen
    told = (
        f"One {noun} proves little: at one tempo, a {noun} of {evening.sets(last['sets'])} takes "
        f"from {spread['5'] / 60:,.0f} to {spread['95'] / 60:,.0f} min, 9 times in 10."
    )
    late = chance(chosen["cautious_overrun"])
    sets = evening.sets(chosen["sets"])
    return f"{told} Allowing for that, {sets} would run late {late} of the time."


def odd_tempo(evening: Evening) -> Iterator[str]:
    summary = evening.summary
    if summary["last_time"] and not 1 / _ODD_TEMPO < summary["tempo"] < _ODD_TEMPO:
        yield (
            f"Last time implies a tempo of {summary['tempo']:g}, which is hard to believe. "
            "Check that the scenario has your pauses and breaks."
        )


def tuning(evening: Evening) -> Iterator[str]:
    if last := evening.summary["last_time"]:
        yield (
            f"The tempo was tuned to {evening.summary['tempo']:g}, at which a {evening.words.noun} "
            f"of {evening.sets(last['sets'])} takes {minutes(last['took'])} on average, "
            "with the pauses that the rules have."
        )


# A plan's tables.

_NAMES_IN_A_LABEL = 3


def choices(evening: Evening) -> TextTable:
    summary = evening.summary
    return TextTable(
        "The choices",
        ["", "ends on average", f"{evening.surely}, by", "runs late"],
        [
            [
                evening.sets(sets) + (" (plan)" if sets == summary["sets"] else ""),
                evening.time(option["duration"]["mean"]),
                evening.time(option["ends_by"]),
                estimated_chance(option["overrun"]),
            ]
            for sets, option in evening.options.items()
        ],
    )


def timetable(evening: Evening) -> TextTable:
    stages, part = evening.summary["timetable"], evening.summary["part"]
    columns = 5 if any(stage["breaks"] for stage in stages) else 4
    several = any(stage["first"] < stage["last"] for stage in stages)

    def row(stage: Stage) -> list[str]:
        first, last = stage["first"], stage["last"]
        return [
            capitalised(f"{part} {first}" if first == last else f"{part}s {first}–{last}"),
            *map(evening.time, (stage["starts"], stage["ends"], stage["ends_by"])),
            minutes(stage["breaks"]) if stage["breaks"] else "",
        ]

    header = [
        "",
        "starts",
        "ends",
        f"{evening.surely}, by",
        "breaks" if several else "then a break",
    ]
    return TextTable(
        "Timetable",
        header[:columns],
        [row(stage)[:columns] for stage in stages],
        "Starts and ends are averages.",
    )


def prizes(evening: Evening) -> TextTable:
    summary, money = evening.summary, evening.words.money
    total, pot = sum(prize["amount"] for prize in summary["prizes"]), summary.get("pot", 0)
    notes = []
    if total and round(pot - total, 2) > 0:
        notes.append(f"That leaves {money(pot - total)} of the pot.")
    for name, estimate in evening.chosen["overall"].items():
        info = evening.words.metrics[name]
        before, slot, after = info["sentence"].rpartition("{}")
        if slot and info.get("money") and (amount := round(estimate["mean"] or 0, 2)):
            notes.append(before + money(amount) + after)
    return TextTable(
        f"Prizes, from a pot of {money(pot)}" if pot else "Prizes",
        ["", *(["pays"] if total else []), "for"],
        [
            [prize["name"], *([money(prize["amount"])] if total else []), prize["won_by"]]
            for prize in summary["prizes"]
        ],
        " ".join(notes),
    )


def chances(evening: Evening) -> TextTable:
    summary, words = evening.summary, evening.words
    prize_names = {prize["metric"]: prize["name"] for prize in summary["prizes"]}
    others = [name for name in summary["chances"][0]["means"] if name not in prize_names]
    money = [name for name in others if words.metrics[name].get("money")]
    means = money[:1] if prize_names else [name for name in others if name not in money]
    notes = ["A chance is that of one player, to win the prize or share it."] if prize_names else []
    if means:
        notes.append(f"Amounts are a player's average for a {words.noun}.")
    return TextTable(
        "Chances" if prize_names else "What to expect",
        ["", *map(words.meaning, means), *prize_names.values()],
        [
            [
                _label(party, alone=len(summary["chances"]) == 1),
                *(words.unit(name).plain(party["means"][name]["mean"]) for name in means),
                *(estimated_chance(party["means"][name]) for name in prize_names),
            ]
            for party in summary["chances"]
        ],
        " ".join(notes),
    )


def _label(party: Party, *, alone: bool) -> str:
    names, size = party["names"], party["size"]
    if alone:
        return f"Each of the {counted(size, 'player')}"
    if len(names) > _NAMES_IN_A_LABEL:
        names = [*names[: _NAMES_IN_A_LABEL - 1], "others alike"]
    return listed(names) + ("" if size == len(names) == len(party["names"]) else f" ({size:,})")


def intervals(evening: Evening) -> TextTable:
    length = Unit.of("seconds", evening.summary["available"])
    return TextTable(
        "The choices, with their intervals",
        ["", "mean length", "chance of running late"],
        [
            [
                evening.sets(sets),
                length.with_margin(option["duration"]),
                CHANCE.with_margin(option["overrun"]),
            ]
            for sets, option in evening.options.items()
        ],
        detail=True,
    )


def all_means(evening: Evening) -> TextTable:
    points = {evening.sets(sets): option for sets, option in evening.options.items()}
    return means_table(evening.words, "", points, EVERYBODY, detail=True)


# As much of a plan's tables as one printed sheet has room for.

_MOST_ROWS = 16
_MOST_COLUMNS = 10
_LONGEST_HEADING = 20
# With more rows than this, one below the other, the sheet is printed smaller.
_ROWS_AT_FULL_SIZE = 16


class Sheet(NamedTuple):
    """`below` follows on the page, unprinted. It has in full whatever table had to be cut."""

    timetable: TextTable
    prizes: TextTable
    chances: TextTable
    below: list[TextTable]

    @classmethod
    def of(
        cls,
        timetable: TextTable,
        prizes: TextTable,
        chances: TextTable,
        details: Sequence[TextTable],
    ) -> "Sheet":
        shown = prizes.first_rows(_MOST_ROWS), _narrowed(chances).first_rows(_MOST_ROWS)
        cut = [replace(table, detail=True) for table in (prizes, chances) if table not in shown]
        return cls(timetable, *shown, [*cut, *details])

    @property
    def is_crowded(self) -> bool:
        side_by_side = max(len(self.timetable.rows), len(self.prizes.rows))
        return side_by_side + len(self.chances.rows) > _ROWS_AT_FULL_SIZE


def _narrowed(table: TextTable) -> TextTable:
    left_out = len(table.header) - _MOST_COLUMNS
    return replace(
        table,
        header=[shortened(heading, _LONGEST_HEADING) for heading in table.header[:_MOST_COLUMNS]],
        rows=[row[:_MOST_COLUMNS] for row in table.rows],
        note=table.note + (f" {left_out} of the columns did not fit." if left_out > 0 else ""),
    )


# When the night ends under each choice.

_MINUTES_BETWEEN_TICKS = (1, 2, 5, 10, 15, 30, 60, 120, 240, 360, 720)
_MOST_TICKS = 5


def endings(evening: Evening) -> Figure:
    noun = evening.words.noun
    caption = (
        f"A dot is the average. Its bar runs from the earliest {noun}s to the time by which play "
        f"is over {evening.surely}. The dashed line is {evening.end}."
    )
    draw = partial(_draw, evening)
    return Figure("endings", f"When the {noun} ends", caption, draw, len(evening.options))


def _draw(evening: Evening, axes: "Axes") -> None:
    available, options = evening.summary["available"], evening.summary["options"]
    rows = range(len(options))
    earliest = [option["percentiles"]["1"] for option in options]
    latest = [option["ends_by"] for option in options]
    colours = [plots.COLOURS[0 if by <= available else 1] for by in latest]
    axes.hlines(rows, earliest, latest, colours, linewidth=9, alpha=0.35)
    axes.scatter([each["duration"]["mean"] or 0 for each in options], rows, 26, colours, zorder=3)
    axes.axvline(available, color=plots.INK, linestyle="--", linewidth=1)
    axes.set_yticks(rows, [evening.sets(option["sets"]) for option in options])
    axes.set_ylim(len(options) - 0.4, -0.6)
    axes.grid(False, axis="y")
    ticks = _round_times(evening.start, *axes.get_xlim())
    axes.set_xticks(ticks, [evening.time(tick) for tick in ticks])


def _round_times(start: int, left: float, right: float) -> list[int]:
    """In seconds from the `start`, which is in minutes since midnight."""
    first, last = start + left / 60, start + right / 60
    fitting = (step for step in _MINUTES_BETWEEN_TICKS if last - first < step * _MOST_TICKS)
    step = next(fitting, math.ceil((last - first) / _MOST_TICKS))
    steps = range(math.ceil(first / step), math.floor(last / step) + 1)
    return [60 * (step * number - start) for number in steps]


# A plan, told to a host: the answer, and one sheet to print.


class PlanReport(Report[PlanSummary]):
    body = "plan.html"

    def __init__(self, summary: PlanSummary) -> None:
        super().__init__(summary)
        self.evening = Evening(summary, self.words)

    def answer(self) -> str:
        return answer(self.evening)

    def ending(self) -> list[str]:
        return [ending(self.evening), *one_more(self.evening)]

    def cautions(self) -> list[str]:
        evening = self.evening
        doubts = (*odd_tempo(evening), *close_call(evening))
        return list(filter(None, [*doubts, *super().notes(), doubt(evening)]))

    def notes(self) -> list[str]:
        return [ending(self.evening), *self.cautions()]

    def sentences(self) -> Iterator[str]:
        yield from tuning(self.evening)

    def findings(self) -> list[str]:
        return [self.answer(), *self.ending(), *self.sentences(), *self.cautions()]

    def picture(self) -> Figure:
        return endings(self.evening)

    def table(self) -> TextTable:
        return choices(self.evening)

    def tables(self) -> list[TextTable]:
        parts = (
            timetable,
            prizes,
            chances,
            intervals,
            all_means,
        )
        return [part(self.evening) for part in parts]

    def sheet(self) -> Sheet:
        timetable, prizes, chances, *details = self.tables()
        return Sheet.of(timetable, prizes, chances, details)

    def meanings(self) -> Mapping[str, str]:
        return {}

    def size(self) -> str:
        return f"{counted(len(self.summary['options']), 'choice')} of {super().size()}"

    def method(self) -> Iterator[str]:
        noun, part = self.words.noun, self.summary["part"]
        yield (
            f"Pilot {noun}s showed where the answer lies, and time the earlier "
            f"{part}s of the timetable. The choices were then played on other {noun}s, the same "
            f"for each. A choice fits if it ended in time {self.evening.surely} or more."
        )
        if self.summary["last_time"]:
            yield (
                f"The tempo makes the remembered {noun} an average one. To allow for its having "
                f"been quick or slow, it was put at each place among such {noun}s in turn, with "
                "the time spent rolling scaled to match, and the chances of running late averaged."
            )


REPORT = PlanReport
