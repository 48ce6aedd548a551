"""The report of a search: what is best, what it gains, and how far to trust that."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from dicenight.basics.phrases import capitalised, counted, listed
from dicenight.jobs import optimise
from dicenight.jobs.common.header import describe_lead, times_as_fast
from dicenight.jobs.common.summary import Difference
from dicenight.jobs.optimise import FoundPace, JudgedConstraint, OptimiseSummary, Profile, verdicts
from dicenight.jobs.optimise.domain import Band, leads_between
from dicenight.jobs.optimise.race import Kept
from dicenight.report import changes, plots
from dicenight.report.base import Report
from dicenight.report.figure import Figure
from dicenight.report.numbers import CHANCE, Interval
from dicenight.report.tables import TextTable, changes_table, means_table
from dicenight.scenario.yaml_writer import write_yaml
from dicenight.timing.strategy import Bounds

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LONGEST_ANSWER, _MOST_TIES_NAMED = 150, 3
_TABLES = {"head": "the head table", "side": "a side table", "any": ""}
_ON_A_CONSTRAINT = {
    "met": "As asked, it keeps {asked}: the figure is {found}.",
    "missed": "The nearest fails to keep {asked}: the figure is {found}.",
    "undecided": "With {found}, it is too close to tell if it keeps {asked}.",
}
_METHODS = {
    "every choice": "Every choice entered a race on the same {noun}s, and those that fell behind "
    "dropped out as it went on.",
    "evolution": "An evolution strategy (CMA-ES) explored the choices, each generation on the same "
    "{noun}s. Its result was made plainer a step at a time, wherever that was not clearly worse. "
    "It may miss a narrow peak far from the one that it found.",
}


class OptimiseReport(Report[OptimiseSummary]):
    def __init__(self, summary: OptimiseSummary) -> None:
        super().__init__(summary)
        self._gain = changes.row_for(summary["gains"], summary["metric"])
        self._measure = self.words.measure(summary["metric"], summary["player"])
        self._settings = {own["path"]: own["value"] for own in summary["profiles"]}
        self._best = "best" if summary["feasible"] else "nearest"
        self._changes = optimise.changes_to_make(summary)
        self._unit = self.words.unit(summary["metric"]).of_difference(" percentage points")
        # The verdicts on a step that does better than the best, and on one that does worse.
        self._better, self._worse = ("higher", "lower")[:: 1 if summary["goal"] == "most" else -1]

    def answer(self) -> str:
        if not self.summary["feasible"]:
            clearly = "" if "missed" in verdicts(self.summary, "best") else "clearly "
            return f"The search found no choice that {clearly}meets the constraints."
        if not self._changes:
            return "Nothing that was tried clearly beats the scenario as written."
        start = "within" if verdicts(self.summary, "best") == {"met"} else "at the edge of"
        start = f"{start} the constraints, " if self.summary["constraints"] else ""
        gain = changes.in_brief(self.words, self._gain)
        if changes.is_clear(self._gain) and changes.is_small(self._gain):
            under = self._unit.plain(self._gain["smallest_effect"], 2)
            gain = f"the change in {self._measure} is under {under}, too small to matter"
        *fuller, briefest = (f"{start}{way}: {gain}" for way in self._ways_to_say())
        fitting = (answer for answer in fuller if len(answer) <= _LONGEST_ANSWER)
        return self.words.sentence(next(fitting, briefest))

    def _ways_to_say(self) -> list[str]:
        """The fullest first. Each names all that the best changes, since the gain needs all."""
        pace, changed = self.summary["pace"], self._changes
        own = {path: value for path, value in changed.items() if path in self._settings}
        values = self.words.settings(own)
        if not (pace and pace["path"] in changed):
            return [f"the best choice has {values}"]
        whose = self.words.whose(self.summary["player"])
        if not own:
            return [advice(pace), f"{whose} best pace changes with the table or the lead"]
        return [
            f"with {values}, {advice(pace)}",
            f"the best choice has {values}, and changes {whose} pace",
        ]

    def sentences(self) -> Iterator[str]:
        summary, words = self.summary, self.words
        if self._settings and not self._changes:
            yield f"The {self._best} choice that was found has {words.settings(self._settings)}."
        if pace := summary["pace"]:
            is_advised = self._changes or _is_steady(pace["bands"])
            yield ("" if is_advised else f"The {self._best} pace was this. ") + in_detail(pace)
        if any(row["verdict"] != "same" for row in summary["gains"]):
            yield changes.in_full(words, "Against the scenario as written", summary["gains"])
        yield from self._on_constraints("met")
        yield from self._on_ties()

    def notes(self) -> list[str]:
        summary, search = self.summary, self.summary["search"]
        own = [*self._on_constraints("missed", "undecided"), *self._on_the_scenario_as_written()]
        own += self._on_better_values()
        if (pace := summary["pace"]) and self._changes:
            ends = {pace["slowest"]: "slowest", pace["fastest"]: "fastest"}
            if used := " and the ".join(ends[end] for end in pace.get("can_widen", ()) if end != 1):
                own.append(f"It uses the {used} pace allowed, so a wider range may gain more.")
        own += self._on_paths()
        if search["refused"]:
            own.append(
                f"The search passed over {counted(search['refused'], 'choice')} that the game "
                f"refused. The first reason was: {(search['refusal'] or '').rstrip('.')}."
            )
        return [*own, *super().notes()]

    def _on_constraints(self, *wanted: Kept) -> Iterator[str]:
        for constraint in self.summary["constraints"]:
            if (verdict := constraint["best"]["verdict"]) in wanted:
                found = self._figure(constraint, constraint["best"])
                yield _ON_A_CONSTRAINT[verdict].format(asked=self._asked(constraint), found=found)

    def _asked(self, constraint: JudgedConstraint) -> str:
        """The constraint in words: "the length of the night at most 120 min in 90% of nights"."""
        low, high, chance = constraint["at_least"], constraint["at_most"], constraint["chance"]
        unit = self.words.unit(constraint["metric"])
        ends = [unit.plain(end, 5) for end in (low, high) if end is not None]
        limit = "at most {}" if low is None else "at least {}" if high is None else "from {} to {}"
        how = f"in {CHANCE.plain(chance, 4)} of {self.words.noun}s" if chance else "on average"
        measure = self.words.measure(constraint["metric"], constraint["player"])
        return f"{measure} {limit.format(*ends)} {how}"

    def _figure(self, constraint: JudgedConstraint, estimate: Interval) -> str:
        unit = CHANCE if constraint["chance"] else self.words.unit(constraint["metric"])
        return unit.with_margin(estimate)

    def _on_the_scenario_as_written(self) -> Iterator[str]:
        own = verdicts(self.summary, "as_written")
        if not self.summary["feasible"]:
            yield from ["The scenario as written does meet them."] * (own == {"met"})
        elif "missed" in own:
            yield "The scenario as written does not meet the constraints."
        elif "undecided" in own and not self._changes:
            yield "It is too close to tell if the scenario as written meets the constraints."

    def _on_ties(self) -> Iterator[str]:
        """Names each tied choice by how it differs from the best, in the paths that matter."""
        summary = self.summary
        paths = [own["path"] for own in summary["profiles"] if own["matters"] is not False]
        differences = (
            {path: values[path] for path in paths if values[path] != self._settings[path]}
            for values in optimise.still_tied(summary["tied"], summary["profiles"])
        )
        others = list(dict.fromkeys(self.words.settings(own) for own in differences if own))
        if len(others) > _MOST_TIES_NAMED:
            yield f"The search could not tell it from {len(others):,} other choices."
        elif others:
            yield f"The search could not tell it from the choice with {', or with '.join(others)}."

    def _on_better_values(self) -> Iterator[str]:
        why = "keep the constraints safely" if self.summary["constraints"] else "be the best"
        for profile in self.summary["profiles"]:
            allowed = (step for step in profile["steps"] if step["within_limits"])
            if better := [step for step in allowed if step["verdict"] == self._better]:
                step = max(better, key=lambda own: abs(own["mean"] or 0))
                yield (
                    f"With {self.words.settings({profile['path']: step['value']})} the search saw "
                    f"a change of {self._unit.with_margin(step, signed=True)} in {self._measure}, "
                    f"but could not show that choice to {why}; a larger budget may."
                )

    def _on_paths(self) -> Iterator[str]:
        words, profiles = self.words, self.summary["profiles"]
        for own in profiles:
            # The steps run from the bound inwards. A plateau there promises nothing beyond it.
            end, way = ("low", 1) if own["bound"] == "from" else ("high", -1)
            seen = [step["verdict"] for step in own["steps"][::way]]
            if own.get("can_widen") and self._worse in seen and seen[1] != "same":
                place = f"{words.path(own['path'])} is at the {end} end of its range"
                yield words.sentence(f"{place}, so a wider range may do better")
        if idle := [own for own in profiles if own["matters"] is False]:
            names = listed([words.path(own["path"]) for own in idle])
            most = max(own.get("smallest_effect", 0) for own in idle)
            how = f": every value tried comes within {self._unit.plain(most, 2)}" * (most > 0)
            verb = "do" if idle[1:] else "does"
            yield f"Near the best, {names} {verb} not matter to {self._measure}{how}."
        if unknown := [x for x in profiles if x["matters"] is None and len(x["steps"]) != 1]:
            names = listed([words.path(own["path"]) for own in unknown])
            verb = "matter" if unknown[1:] else "matters"
            yield f"The search cannot tell whether {names} {verb}; a larger budget may."

    def to_paste(self) -> str:
        """Whole keys, since no part of one fits every way in which it may have been written."""
        if not (values := self._changes):
            return ""
        if not (written := self.summary["written"]):
            return f"# As a variant of `compare`:\n{write_yaml(values)}"
        keys = listed([f"`{key}`" for key in written])
        return f"# Put this in the scenario, in place of any {keys} there:\n{write_yaml(written)}"

    def picture(self) -> Figure | None:
        return next(iter(self._figures), None)

    def figures(self) -> list[Figure]:
        return self._figures[1:]

    @cached_property
    def _figures(self) -> list[Figure]:
        """The pace, and then the paths by how much difference they make."""
        summary, words, found = self.summary, self.words, []
        if pace := summary["pace"]:
            title = words.sentence(f"{words.whose(summary['player'])} {self._best} pace", end="")
            title += f", with {words.settings(self._settings)}" if self._settings else ""
            caption = "The factor on the speed. Orange is faster, purple slower, and white steady."
            rows = 2 + 2 * len(_by_table(pace))
            found.append(Figure("pace", title, caption, partial(_draw_pace, pace), rows))
        drawn = [(at, own) for at, own in enumerate(summary["profiles"], 1) if own["steps"][1:]]
        drawn.sort(key=lambda pair: -max(abs(step["mean"] or 0) for step in pair[1]["steps"]))
        for at, profile in drawn:
            title = words.title(summary["metric"], summary["player"])
            title += f", by {words.path(profile['path'])}"
            caption = f"The difference from the best (ringed), with {words.confidence} intervals."
            if len(summary["best"]["values"]) > 1:
                caption += " All else is held at the best."
            if not all(step["within_limits"] for step in profile["steps"]):
                caption += " A cross marks a value that breaks a constraint."
            found.append(Figure(f"path-{at}", title, caption, partial(self._draw_path, profile)))
        return found

    def _draw_path(self, profile: Profile, axes: "Axes") -> None:
        words, path, steps = self.words, profile["path"], profile["steps"]
        unit = words.unit(metric := self.summary["metric"]).of_difference()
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

    def table(self) -> TextTable:
        summary, words = self.summary, self.words
        gains = {row["metric"]: row for row in summary["gains"]}
        mean = partial(words.mean, summary["best"], summary["player"])
        limited = (own["metric"] for own in summary["constraints"])
        metrics = filter(gains.get, dict.fromkeys([summary["metric"], *limited, *words.leading]))
        rows = [[words.meaning(own), mean(own), words.difference(gains[own])] for own in metrics]
        title = f"Means of a {words.noun}, for {words.player(summary['player'])}"
        return TextTable(title, ["", f"{self._best} choice", "against as written"], rows)

    def tables(self) -> Iterator[TextTable]:
        summary, words, rows = self.summary, self.words, []
        for own in summary["constraints"]:
            both = own["as_written"], own["best"]
            cells = (f"{self._figure(own, each)}, {each['verdict']}" for each in both)
            rows.append([capitalised(self._asked(own)), *cells])
        yield TextTable("The constraints", ["", "as written", self._best], rows)
        rows = []
        for band in summary["pace"]["bands"] if summary["pace"] else ():
            when = _when(band["at_least"], band["at_most"]).strip() or "always"
            rows.append([capitalised(_at(band["table"], when)), f"× {band['factor']:g}"])
        yield TextTable(f"The {self._best} pace", ["", "speed"], rows, detail=True)
        points = {"as written": summary["as_written"], self._best: summary["best"]}
        yield means_table(words, "", points, summary["player"], detail=True)
        yield replace(changes_table(words, "All changes", summary["gains"]), detail=True)

    def method(self) -> Iterator[str]:
        summary, words, search = self.summary, self.words, self.summary["search"]
        yield (
            f"{_METHODS[search['method']].format(noun=words.noun)} Of the finalists that could not "
            f"be told apart, the plainest won. The goal was the {summary['goal']} of "
            f"{self._measure}, and the budget {words.count(search['budget'])}."
        )
        yield (
            f"The means and the gain come from {words.count(summary['replications'])} that the "
            "search never saw, so they are not flattered by a choice that was merely lucky."
        )

    def differences(self) -> list[Difference]:
        return [self._gain]

    def size(self) -> str:
        summary, played = self.summary, self.words.count(self.summary["search"]["played"])
        tried = counted(summary["evaluated"], "choice")
        return f"{tried} in {played}, then {summary['replications']:,} fresh"


def _by_table(pace: FoundPace) -> dict[str, list[Band]]:
    return {table: list(own) for table, own in groupby(pace["bands"], lambda band: band["table"])}


def advice(pace: FoundPace) -> str:
    """The pace with no factors, as in "at a side table, roll slowly unless you are behind"."""
    tables = [(table, own) for table, own in _by_table(pace).items() if not _is_steady(own)]
    return "; ".join(_at(table, _in_brief(own)) for table, own in tables) or "keep your usual pace"


def _in_brief(bands: Sequence[Band]) -> str:
    """Neighbours that are both fast, or both slow, count as one band."""
    runs = [(way, [*run]) for way, run in groupby(bands, lambda band: np.sign(band["factor"] - 1))]
    if [way for way, _ in runs] == [1, -1]:
        if (start := runs[1][1][0]["at_least"]) == 0:
            return "roll slowly unless you are behind, and then fast"
        return f"roll fast unless you are {_leads(start, None)}, and then slowly"
    parts = [
        ("fast" if way > 0 else "slowly") + _when(run[0]["at_least"], run[-1]["at_most"])
        for way, run in runs
        if way
    ]
    return f"roll {listed(parts)}"


def in_detail(pace: FoundPace) -> str:
    sentences = []
    for table, bands in _by_table(pace).items():
        parts = [
            ("at the usual speed" if band["factor"] == 1 else times_as_fast(band["factor"]))
            + _when(band["at_least"], band["at_most"])
            for band in bands
        ]
        said = "no change of pace clearly helps" if _is_steady(bands) else f"roll {listed(parts)}"
        sentences.append(f"{capitalised(_at(table, said))}.")
    return " ".join(sentences)


def _draw_pace(pace: FoundPace, axes: "Axes") -> None:
    tables = _by_table(pace)
    edges = sorted({0, 1, *(band["at_least"] or 0 for band in pace["bands"])})
    columns = leads_between(edges)
    factors = np.ones((len(tables), len(columns)))
    for row, bands in enumerate(tables.values()):
        for band in bands:  # Each fills all to its right, until the next takes over.
            first = 0 if band["at_least"] is None else 1 + edges.index(band["at_least"])
            factors[row, first:] = band["factor"]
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


def _is_steady(bands: Sequence[Band]) -> bool:
    return all(band["factor"] == 1 for band in bands)


def _at(table: str, said: str) -> str:
    return f"at {_TABLES[table]}, {said}" if _TABLES[table] else said


def _when(low: int | None, high: int | None) -> str:
    return f" when {leads}" if (leads := _leads(low, high)) else ""


def _leads(low: int | None, high: int | None) -> str:
    return describe_lead(Bounds.model_construct(at_least=low, at_most=high))


REPORT = OptimiseReport
