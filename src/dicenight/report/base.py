"""How a job's summary is told. Each job has one module in `report.jobs`, named as the job is."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from importlib import import_module
from statistics import median
from typing import Any, ClassVar, Generic

from dicenight.basics.phrases import capitalised, counted, listed, quoted
from dicenight.jobs.common.job import OwnSummary
from dicenight.jobs.common.summary import Difference, estimate_in
from dicenight.report.figure import Figure
from dicenight.report.numbers import Interval, about
from dicenight.report.tables import TextTable
from dicenight.report.words import Words
from dicenight.stats.tallies import FEWEST_TO_REMOVE_LUCK
from dicenight.storage.runs import Record

# Below this factor, taking the luck out has gained nothing worth a sentence.
_WORTH_TELLING = 1.1


def precision_notes(words: Words) -> Iterator[str]:
    if not (wanted := words.summary.get("precision")):
        return
    margin, metric = wanted["half_width"], wanted["metric"]
    if not isinstance(margin, str):
        margin = words.unit(metric).of_difference(" percentage points").plain(margin)
    target = f"± {margin} in {words.meaning(metric)}"
    count = words.count(words.summary["replications"])
    if wanted["reached"]:
        yield f"The precision of {target} was reached after {count}."
    else:
        yield f"The budget of {count} ran out before the precision of {target} was reached."


def luck_notes(words: Words, metrics: Iterable[str], rows: Sequence[Difference]) -> Iterator[str]:
    """What taking the luck out has gained for the answer's `metrics`, or might gain."""
    summary, count = words.summary, words.summary["replications"]
    lucky = [metric for metric in metrics if metric in summary["luck_metrics"]]
    if count < FEWEST_TO_REMOVE_LUCK:
        if lucky and summary["remove_luck"]:
            enough = words.count(FEWEST_TO_REMOVE_LUCK)
            yield f"The luck of the dice was left in, since taking it out safely needs {enough}."
    elif not summary["remove_luck"]:
        if any(row["metric"] in lucky and row["verdict"] == "undecided" for row in rows):
            yield (
                "Taking out the luck of the dice would help to decide this: "
                f"add {quoted('remove_luck: yes')} to the scenario."
            )
    else:
        factors = {metric: _typical_reduction(words, metric, rows) for metric in lucky}
        if metric := next((name for name in lucky if factors[name] >= _WORTH_TELLING), None):
            yield (
                f"With the luck of the dice taken out, for {words.meaning(metric)} these "
                f"{words.count(count)} are worth about {about(count * factors[metric])} "
                "ordinary ones."
            )


def _typical_reduction(words: Words, metric: str, differences: Iterable[Difference]) -> float:
    """The median factor by which luck removal cut the variance; 1 if the luck was left in."""
    own = [row for row in differences if row["metric"] == metric]
    means = filter(None, (estimate_in(point, words.subject, metric) for point in words.points))
    rows: Sequence[Interval] = own or [*means]
    if not rows and metric == words.summary.get("metric"):
        return words.summary.get("luck_reduction", 1)
    return median([row.get("luck_reduction", 1) for row in rows if row["se"]] or [1])


def _had_luck_taken_out(words: Words, metric: str, differences: Iterable[Difference]) -> bool:
    means = (own.get(metric) for point in words.points for own in point["players"].values())
    in_a_mean = any(own and own.get("luck_reduction", 1) != 1 for own in means)
    return in_a_mean or _typical_reduction(words, metric, differences) != 1


def meaning_notes(words: Words) -> dict[str, str]:
    """By label: what each varied path and value does, and each strategy that is played."""
    found = {}
    for path, about_path in words.summary["paths"].items():
        name = words.sentence(words.path(path), end="")
        if about_path["name"] == "strategy":
            continue
        if about_path["description"] and not about_path["meanings"]:
            found[name] = about_path["description"]
        for key, meaning in about_path["meanings"].items():
            found[f"{name} {quoted(words.value(path, key))}"] = f"{capitalised(meaning)}."
    for name, meaning in words.summary["strategies"].items():
        found[f"The strategy {quoted(words.strategy(name))}"] = f"Roll {meaning}."
    for player, meaning in words.summary["unnamed_strategies"].items():
        found[words.sentence(words.path(f"players.{player}.strategy"), end="")] = f"Roll {meaning}."
    return found


class Report(ABC, Generic[OwnSummary]):
    """Words and figures for one summary. Nothing is worded or drawn until it is asked for."""

    # The top of the page, above the assumptions and the method. It is given `report`.
    body: ClassVar[str] = "body.html"

    def __init__(self, summary: OwnSummary) -> None:
        self.summary = summary
        self.words = Words(summary)

    @abstractmethod
    def answer(self) -> str:
        """One short sentence, with two numbers at most."""

    @abstractmethod
    def picture(self) -> Figure | None:
        """The figure that shows the answer."""

    @abstractmethod
    def table(self) -> TextTable:
        """A few columns to go with the answer. The terminal shows the first rows."""

    def sentences(self) -> Iterable[str]:
        """What else there is to say, the most important first."""
        return ()

    def figures(self) -> Iterable[Figure]:
        return ()

    def tables(self) -> Iterable[TextTable]:
        return ()

    def method(self) -> Iterable[str]:
        """Paragraphs on what this job does that others do not."""
        return ()

    def differences(self) -> Iterable[Difference]:
        """The differences behind the answer. With any, the page explains their tests."""
        return ()

    def answer_metrics(self) -> Iterable[str]:
        """The metrics that the answer speaks of."""
        ranked = [name for name in self.words.metrics if name == self.summary.get("metric")]
        return dict.fromkeys(row["metric"] for row in self.differences()) or ranked

    def to_paste(self) -> str:
        """YAML for the reader's scenario, which begins with a comment on where it goes."""
        return ""

    def size(self) -> str:
        """How much was played, such as "6 variants of 10,000 nights"."""
        return self.words.count(self.summary["replications"])

    def meanings(self) -> Mapping[str, str]:
        """What each strategy and rule value in the job does, by its label."""
        return meaning_notes(self.words)

    # The rest is the same for every job.

    def notes(self) -> list[str]:
        """What a reader of the answer alone should know too, the most pressing first."""
        return [
            *precision_notes(self.words),
            *self.summary["remarks"],
            *luck_notes(self.words, self.answer_metrics(), list(self.differences())),
        ]

    def findings(self) -> list[str]:
        """All the sentences, the answer first."""
        return [self.answer(), *filter(None, self.sentences()), *self.notes()]

    def outline(self) -> str:
        """What was played, and how to read a margin."""
        summary, noun = self.summary, self.words.noun
        margins = (
            f"{self.words.confidence} intervals"
            if summary["replications"] > 1
            else f"a single {noun} gives no interval"
        )
        game = capitalised(summary["game"].replace("_", " "))
        return f"{game}, {self.size()}, seed {summary['seed']}; {margins}."

    def assumptions(self) -> list[str]:
        default_timing = (
            "Some or all durations of a roll are dicenight's defaults, which nobody has measured. "
            "The command “dicenight fit” makes a timing from your own stopwatch times."
        )
        found = self.summary["assumptions"]
        return [default_timing, *found] if self.summary["assumed_timing"] else [*found]

    def glossary(self) -> dict[str, str]:
        """The metrics that need more words than their meaning."""
        own = self.words.metrics.values()
        return {capitalised(info["meaning"]): told for info in own if (told := info["explanation"])}

    def other_names(self) -> dict[str, str]:
        """The meaning of each metric that scenarios and data files call otherwise."""
        meanings = {name: info["meaning"] for name, info in self.words.metrics.items()}
        return {name: own for name, own in meanings.items() if name.replace("_", " ") != own}

    # These are kept, so that no figure is drawn twice.

    @cached_property
    def lead_figure(self) -> Figure | None:
        return self.picture()

    @cached_property
    def further_figures(self) -> list[Figure]:
        return list(self.figures())

    def all_figures(self) -> list[Figure]:
        return list(filter(None, [self.lead_figure, *self.further_figures]))

    def all_tables(self) -> list[TextTable]:
        return list(filter(None, [self.table(), *self.tables()]))


# For code that lays out the report of every job.
AnyReport = Report[Any]


def report_of(summary: Mapping[str, Any]) -> AnyReport:
    module = import_module(f"dicenight.report.jobs.{summary['job']}")
    report: AnyReport = module.REPORT(summary)
    return report


def method(report: AnyReport, record: Record | None) -> list[str]:
    """How the job was done. With no `record`, nothing is claimed of an audit."""
    words = report.words
    found = [
        " ".join(_playing(report, record)),
        *report.method(),
        f"A {words.noun} is the unit of analysis: a group's figure is averaged within each "
        f"{words.noun} first. The {words.confidence} intervals are Student's, or Clopper and "
        "Pearson's for a chance. They cover the luck of the simulation, not errors in the "
        "assumptions.",
    ]
    if any(True for _ in report.differences()):
        found.append(
            "An interval holds on its own. Verdicts hold together for one metric: “higher” and "
            "“lower” by Holm's method, and “too small to matter” where Bonferroni's interval lies "
            "within the smallest effect of interest."
        )
    lucky = [
        words.meaning(name)
        for name in words.summary["luck_metrics"]
        if name in words.metrics and _had_luck_taken_out(words, name, report.differences())
    ]
    if lucky:
        found.append(
            "Wherever it was safe, the luck of the dice, whose mean is exactly 0, was subtracted "
            f"from the {listed(lucky)}, as a control variate. Percentiles and histograms keep it."
        )
    return found


def _playing(report: AnyReport, record: Record | None) -> Iterator[str]:
    compiled = report.summary["engine"] != "simpy"
    yield f"{'The compiled engine' if compiled else 'SimPy'} played {report.size()}."
    if record and record["reused"]:
        yield f"Of the {report.words.noun}s, {record['reused']:,} came from earlier runs."
    if record and compiled:
        yield _audit(report, record)


def _audit(report: AnyReport, record: Record) -> str:
    words, simpy = report.words, "SimPy, the model of record,"
    if not record["audited"]:
        return f"{simpy} did not check this run."
    rooms = {len(point["players"]) - len(point["ghosts"]) for point in words.points}
    smaller = [size for size in record.get("audited_players", ()) if rooms and size not in rooms]
    checks = []
    if whole := record["audited"] - len(smaller):
        checks.append(f"{whole:,} of them again")
    if smaller:
        checks.append(
            f"{words.count(len(smaller))} with only {counted(max(smaller), 'player')} of the "
            "room, which is too large for it"
        )
    return f"{simpy} played {listed(checks)}, and the two engines agreed on every value."
