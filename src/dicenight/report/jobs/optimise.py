"""A search, told: what is best, what it gains, and how far to trust that."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np
import yaml

from dicenight.basics.phrases import capitalised, counted, listed
from dicenight.jobs.common.header import describe_lead, times_as_fast
from dicenight.jobs.common.summary import Difference
from dicenight.jobs.optimise.block import (
    Band,
    JudgedConstraint,
    Judgement,
    Kept,
    OptimiseSummary,
    Pace,
    Profile,
)
from dicenight.report import changes, plots
from dicenight.report.base import Report
from dicenight.report.figure import Figure
from dicenight.report.numbers import CHANCE
from dicenight.report.tables import TextTable, changes_table, means_table
from dicenight.report.words import Words
from dicenight.scenario.conditions import EVERYBODY
from dicenight.timing.strategy import Bounds

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A search's constraints in words, and how the fresh replications bore them out.


def asked(words: Words, constraint: JudgedConstraint) -> str:
    """Such as "the length of the night at most 120 min, in 90% of nights"."""
    low, high = constraint["at_least"], constraint["at_most"]
    unit = words.unit(constraint["metric"])
    ends = [unit.plain(end, 5) for end in (low, high) if end is not None]
    limit = "at most {}" if low is None else "at least {}" if high is None else "from {} to {}"
    chance = constraint["chance"]
    how = f"in {CHANCE.plain(chance, 4)} of {words.noun}s" if chance else "on average"
    measure = words.measure(constraint["metric"], constraint["player"])
    return f"{measure} {limit.format(*ends)} {how}"


def constraint_sentences(words: Words, summary: OptimiseSummary, *verdicts: Kept) -> Iterator[str]:
    for constraint in summary["constraints"]:
        if constraint["best"]["verdict"] not in verdicts:
            continue
        found, wanted = _found(words, constraint, constraint["best"]), asked(words, constraint)
        yield {
            "met": f"As asked, it keeps {wanted}: the figure is {found}.",
            "missed": f"The nearest fails to keep {wanted}: the figure is {found}.",
            "undecided": f"With {found}, it is too close to tell if it keeps {wanted}.",
        }[constraint["best"]["verdict"]]


def constraints_table(words: Words, summary: OptimiseSummary) -> TextTable:
    def cell(constraint: JudgedConstraint, judgement: Judgement) -> str:
        return f"{_found(words, constraint, judgement)}, {judgement['verdict']}"

    rows = [
        [capitalised(asked(words, each)), cell(each, each["as_written"]), cell(each, each["best"])]
        for each in summary["constraints"]
    ]
    return TextTable("The constraints", ["", "as written", "best"], rows)


def _found(words: Words, constraint: JudgedConstraint, judgement: Judgement) -> str:
    unit = CHANCE if constraint["chance"] else words.unit(constraint["metric"])
    return unit.with_margin(judgement)


# A found strategy in a sentence, and as a map of table and lead.

_TABLES = {"head": "the head table", "side": "a side table", "any": ""}


def by_table(pace: Pace) -> dict[str, list[Band]]:
    return {table: list(own) for table, own in groupby(pace["bands"], lambda band: band["table"])}


def advice(pace: Pace) -> str:
    """With no factors, such as "at a side table, roll slowly unless you are behind"."""
    tables = {table: own for table, own in by_table(pace).items() if not _is_steady(own)}
    if not tables:
        return "keep your usual pace"
    return "; ".join(_at(table, _in_brief(_moods(own))) for table, own in tables.items())


def in_detail(pace: Pace) -> str:
    sentences = []
    for table, bands in by_table(pace).items():
        parts = [f"{_factor(band['factor'])} {_when(band)}".strip() for band in bands]
        said = "no change of pace clearly helps" if _is_steady(bands) else f"roll {listed(parts)}"
        sentences.append(f"{capitalised(_at(table, said))}.")
    return " ".join(sentences)


def on_bounds(pace: Pace) -> str:
    used = {band["factor"] for band in pace["bands"]} - {1}
    ends = {"slowest": pace["slowest"], "fastest": pace["fastest"]}
    if not (reached := [name for name, factor in ends.items() if factor in used]):
        return ""
    return f"It uses the {' and the '.join(reached)} pace allowed, so a wider range may gain more."


def bands_table(pace: Pace) -> TextTable:
    rows = [
        [capitalised(_at(band["table"], _when(band) or "always")), f"× {band['factor']:g}"]
        for band in pace["bands"]
    ]
    return TextTable("The best pace", ["", "speed"], rows, detail=True)


def pace_map(pace: Pace, title: str) -> Figure:
    caption = "The factor on the usual speed. Orange is faster, purple slower, and white steady."
    rows = 2 + 2 * len(by_table(pace))
    return Figure("pace", title, caption, partial(_draw_pace, pace), rows)


def _draw_pace(pace: Pace, axes: "Axes") -> None:
    tables = by_table(pace)
    edges = sorted({0, 1, *(band["at_least"] or 0 for band in pace["bands"])})
    columns = list(zip((None, *edges), (*(edge - 1 for edge in edges), None), strict=True))
    leads = [edges[0] - 1, *edges]
    factors = np.array([[_factor_at(own, lead) for lead in leads] for own in tables.values()])
    shades = np.log(factors) / np.abs(np.log([pace["slowest"], pace["fastest"]])).max()
    axes.pcolormesh(shades, cmap="PuOr_r", vmin=-1.4, vmax=1.4, edgecolor=plots.GREY, linewidth=0.4)
    for (row, column), factor in np.ndenumerate(factors):
        colour = "white" if abs(shades[row, column]) > 0.7 else plots.INK
        size = min(11, 50 / len(columns))
        place = column + 0.5, row + 0.5
        axes.text(*place, f"×{factor:g}", ha="center", va="center", color=colour, size=size)
    labels = [plots.wrapped(_leads(*ends), max(8, 48 // len(columns)), 3) for ends in columns]
    axes.set_xticks(np.arange(len(columns)) + 0.5, labels, size=min(8, 48 / len(columns)))
    names = [_TABLES[table].partition(" ")[2] for table in tables]
    axes.set_yticks(np.arange(len(tables)) + 0.5, names)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.grid(False)


def _factor_at(bands: Sequence[Band], lead: int) -> float:
    reaching = (band for band in bands if band["at_most"] is None or lead <= band["at_most"])
    return next(reaching)["factor"]


def _is_steady(bands: Sequence[Band]) -> bool:
    return all(band["factor"] == 1 for band in bands)


def _moods(bands: Sequence[Band]) -> list[Band]:
    """Neighbours that are both fast, or both slow, as one band."""
    runs = (list(run) for _, run in groupby(bands, lambda band: np.sign(band["factor"] - 1)))
    return [{**run[0], "at_most": run[-1]["at_most"]} for run in runs]


def _in_brief(moods: Sequence[Band]) -> str:
    if len(moods) == 2 and moods[0]["factor"] > 1 > moods[1]["factor"]:
        if moods[1]["at_least"] == 0:
            return "roll slowly unless you are behind, and then fast"
        return f"roll fast unless you are {_leads(moods[1]['at_least'], None)}, and then slowly"
    parts = [
        f"{'fast' if band['factor'] > 1 else 'slowly'} {_when(band)}".strip()
        for band in moods
        if band["factor"] != 1
    ]
    return f"roll {listed(parts)}"


def _at(table: str, said: str) -> str:
    return f"at {_TABLES[table]}, {said}" if _TABLES[table] else said


def _factor(factor: float) -> str:
    return "at the usual speed" if factor == 1 else times_as_fast(factor)


def _when(band: Band) -> str:
    leads = _leads(band["at_least"], band["at_most"])
    return leads and f"when {leads}"


def _leads(low: int | None, high: int | None) -> str:
    return describe_lead(Bounds.model_construct(at_least=low, at_most=high))


# What each varied path does around the best, in sentences and curves.

_ENDS = {"from": "low", "to": "high"}


def path_sentences(words: Words, summary: OptimiseSummary) -> Iterator[str]:
    profiles, measure = summary["profiles"], words.measure(summary["metric"], summary["player"])
    for profile in profiles:
        if profile["bound"] and profile["matters"]:
            yield (
                f"{capitalised(words.path(profile['path']))} is at the {_ENDS[profile['bound']]} "
                "end of its range, so a wider range may do better."
            )
    idle = [words.path(each["path"]) for each in profiles if each["matters"] is False]
    if idle:
        verb = "does" if len(idle) == 1 else "do"
        yield f"{capitalised(listed(idle))} {verb} not matter to {measure}."
    if unknown := [words.path(each["path"]) for each in profiles if each["matters"] is None]:
        verb = "matters" if len(unknown) == 1 else "matter"
        yield f"The search cannot tell whether {listed(unknown)} {verb}; a larger budget may."


def path_figures(words: Words, summary: OptimiseSummary) -> list[Figure]:
    """The path that makes the most difference goes first."""
    drawn = [(at, each) for at, each in enumerate(summary["profiles"]) if len(each["steps"]) > 1]
    drawn.sort(key=lambda pair: -max(abs(step["mean"] or 0) for step in pair[1]["steps"]))
    return [_figure(words, summary, at, profile) for at, profile in drawn]


def _figure(words: Words, summary: OptimiseSummary, at: int, profile: Profile) -> Figure:
    title = f"{words.title(summary['metric'], summary['player'])}, by {words.path(profile['path'])}"
    caption = f"The difference from the best, which is ringed, with {words.confidence} intervals."
    if len(summary["best"]["values"]) > 1:
        caption += " All else is held at the best."
    if not all(step["within_limits"] for step in profile["steps"]):
        caption += " A cross marks a value that breaks a constraint."
    return Figure(f"path-{at + 1}", title, caption, partial(_draw, words, summary, profile))


def _draw(words: Words, summary: OptimiseSummary, profile: Profile, axes: "Axes") -> None:
    path, steps, metric = profile["path"], profile["steps"], summary["metric"]
    unit = words.unit(metric).of_difference()
    heights, values = plots.bounds(steps, unit.scale), [step["value"] for step in steps]
    axes.axhline(0, color=plots.GREY, linewidth=1)
    if profile["ranged"] and all(isinstance(value, int | float) for value in values):
        x = values
        plots.curve(axes, x, heights)
        plots.number_axis(axes, x, partial(words.value, path))
    else:
        x = list(range(len(steps)))
        plots.dots(axes, x, heights)
        plots.word_axis(axes.xaxis, [words.value(path, value) for value in values])
        axes.set_xlim(-0.5, len(x) - 0.5)
    outside = [at for at, step in enumerate(steps) if not step["within_limits"]]
    axes.plot([x[at] for at in outside], heights[0, outside], "x", color=plots.COLOURS[1], ms=9)
    plots.rings(axes, [x[values.index(profile["value"])]], [0])
    label = unit.label(f"change in {words.meaning(metric)}")
    plots.label_axes(axes, words.axis(path), label)


# The best choice as YAML, for the reader's own scenario.

_WIDEST = 200


class _AsPeopleWrite(yaml.SafeDumper):
    """Each item of a list on one line, and no decimal point in a whole number."""

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> Any:
        node = super().represent_sequence(tag, sequence, flow_style)
        for item in node.value:
            item.flow_style = True
        return node

    def represent_data(self, data: Any) -> Any:
        whole = isinstance(data, float) and data.is_integer()
        return super().represent_data(int(data) if whole else data)


def as_yaml(summary: OptimiseSummary) -> str:
    values, where = summary["best"]["values"], "As a variant of `compare`"
    if summary["pace"] and len(values) == 1 and summary["player"] != EVERYBODY:
        values = {"strategy": values[summary["pace"]["path"]]}
        where = f"For {summary['player']}, under `players`"
    text = yaml.dump(
        values, Dumper=_AsPeopleWrite, sort_keys=False, allow_unicode=True, width=_WIDEST
    )
    return f"# {where}:\n{text.rstrip()}"


# A search, told: what is best, what it gains, and how far to trust that.

_LONGEST_ANSWER = 150
_MOST_TIES_NAMED = 4
_METHODS = {
    "every choice": "Every choice entered a race on the same {noun}s, and those that fell behind "
    "dropped out as it went on.",
    "evolution": "An evolution strategy (CMA-ES) explored the choices, each generation on the same "
    "{noun}s. Its result was made plainer a step at a time, wherever that was not clearly worse. "
    "It may miss a narrow peak far from the one that it found.",
}


class Optimum(Report[OptimiseSummary]):
    def answer(self) -> str:
        summary = self.summary
        if not summary["feasible"]:
            missed = any(each["best"]["verdict"] == "missed" for each in summary["constraints"])
            found = "meets" if missed else "was shown to meet"
            return f"No choice that was tried {found} the constraints."
        if self._is_futile:
            if self._gain["verdict"] == "undecided":
                return "Nothing that was tried clearly beats the scenario as written."
            return "Nothing that was tried beats the scenario as written."
        return next(filter(_is_short, self._answers()), f"With the best choice, {self._brief}.")

    def _answers(self) -> Iterator[str]:
        """The fullest first."""
        found, within = self.summary["pace"], "within the constraints, "
        start = within if self.summary["constraints"] else ""
        if found and not self._settings:
            yield self.words.sentence(f"{start}{advice(found)}: {self._brief}")
            yield self.words.sentence(f"{start}{advice(found)}")
            yield f"{self._whose_pace} depends on the lead, and with it {self._brief}."
        elif not found:
            best = f"{start}the best choice has {self.words.settings(self._settings)}"
            yield from map(self.words.sentence, (f"{best}: {self._brief}", best))

    def sentences(self) -> Iterator[str]:
        summary, words = self.summary, self.words
        if self._settings and words.settings(self._settings) not in self.answer():
            yield f"The {self._best} choice has {words.settings(self._settings)}."
        if summary["pace"]:
            yield in_detail(summary["pace"])
        if any(row["verdict"] != "same" for row in summary["gains"]):
            yield changes.in_full(words, "Against the scenario as written", summary["gains"])
        yield from constraint_sentences(words, summary, "met")
        yield self._ties()

    def notes(self) -> list[str]:
        summary, words, search = self.summary, self.words, self.summary["search"]
        own = [*constraint_sentences(words, summary, "missed", "undecided")]
        if summary["feasible"] and self._written_fails:
            own.append("The scenario as written does not meet the constraints.")
        if summary["pace"] and not self._is_futile:
            own.append(on_bounds(summary["pace"]))
        own += path_sentences(words, summary)
        if search["refused"]:
            own.append(
                f"The search passed over {counted(search['refused'], 'choice')} that the game "
                f"refused. The first reason was: {(search['refusal'] or '').rstrip('.')}."
            )
        return [*filter(None, own), *super().notes()]

    def to_paste(self) -> str:
        return "" if self._is_futile or not self.summary["feasible"] else as_yaml(self.summary)

    def picture(self) -> Figure | None:
        return next(iter(self._figures), None)

    def figures(self) -> list[Figure]:
        return self._figures[1:]

    def table(self) -> TextTable:
        summary, words = self.summary, self.words
        gains = {row["metric"]: row for row in summary["gains"]}
        rows = [
            [
                words.meaning(metric),
                words.mean(summary["best"], summary["player"], metric),
                words.difference(gains[metric]),
            ]
            for metric in sorted(words.leading, key=lambda name: name != summary["metric"])
            if metric in gains
        ]
        title = f"Means of a {words.noun}, for {words.player(summary['player'])}"
        return TextTable(title, ["", f"{self._best} choice", "against as written"], rows)

    def tables(self) -> Iterator[TextTable]:
        yield constraints_table(self.words, self.summary)
        if self.summary["pace"]:
            yield bands_table(self.summary["pace"])
        points = {"as written": self.summary["as_written"], self._best: self.summary["best"]}
        yield means_table(self.words, "", points, self.summary["player"], detail=True)
        yield replace(changes_table(self.words, "All changes", self.summary["gains"]), detail=True)

    def method(self) -> Iterator[str]:
        summary, words, search = self.summary, self.words, self.summary["search"]
        yield (
            f"{_METHODS[search['method']].format(noun=words.noun)} Of the finalists that could not "
            f"be told apart, the plainest won. The budget was {words.count(search['budget'])}."
        )
        yield (
            f"The means and the gain come from {words.count(summary['replications'])} that the "
            "search never saw, so they are not flattered by a choice that was merely lucky."
        )

    def differences(self) -> list[Difference]:
        return [self._gain]

    def size(self) -> str:
        summary = self.summary
        tried, played = counted(summary["evaluated"], "choice"), summary["search"]["played"]
        return f"{tried} in {self.words.count(played)}, then {summary['replications']:,} fresh"

    @cached_property
    def _gain(self) -> Difference:
        return changes.row_for(self.summary["gains"], self.summary["metric"])

    @cached_property
    def _settings(self) -> dict[str, Any]:
        return {each["path"]: each["value"] for each in self.summary["profiles"]}

    @cached_property
    def _figures(self) -> list[Figure]:
        found = self.summary["pace"]
        maps = [pace_map(found, self._whose_pace)] if found else []
        return [*maps, *path_figures(self.words, self.summary)]

    @property
    def _written_fails(self) -> bool:
        constraints = self.summary["constraints"]
        return any(each["as_written"]["verdict"] == "missed" for each in constraints)

    @property
    def _is_futile(self) -> bool:
        return not (self.summary["improves"] or self._written_fails)

    @property
    def _brief(self) -> str:
        return changes.in_brief(self.words, self._gain)

    @property
    def _whose_pace(self) -> str:
        return self.words.sentence(f"{self.words.whose(self.summary['player'])} best pace", end="")

    @property
    def _best(self) -> str:
        return "best" if self.summary["feasible"] else "nearest"

    def _ties(self) -> str:
        tied = self.summary["tied"]
        if not tied or all(each["matters"] is False for each in self.summary["profiles"]):
            return ""
        if len(tied) > _MOST_TIES_NAMED or len(self._settings) > 1:
            return f"The search could not tell it from {counted(len(tied), 'other choice')}."
        (path,) = self._settings
        others = listed([self.words.value_in_text(path, values[path]) for values in tied])
        return f"The search could not tell it from {others}."


def _is_short(answer: str) -> bool:
    return len(answer) <= _LONGEST_ANSWER and len(re.findall(r"\d[\d.,]*", answer)) <= 2


REPORT = Optimum
