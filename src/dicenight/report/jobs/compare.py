"""The report of a comparison: which variant is best or fairest, and how each differs."""

from collections.abc import Iterator, Mapping, Sequence

from dicenight.basics.phrases import capitalised, counted, listed, quoted
from dicenight.jobs.common.header import opened
from dicenight.jobs.common.summary import Difference, estimate_in
from dicenight.jobs.compare import CompareSummary, VariantDifference
from dicenight.report.base import Report
from dicenight.report.changes import in_brief, in_full, is_clear, quantity, row_for, size, verdict
from dicenight.report.figure import Figure, differences_figure, percent_figure, point_figures
from dicenight.report.numbers import p_value, percent
from dicenight.report.tables import TextTable, means_table, ranked_first
from dicenight.report.words import Words

# A comparison's answer, in one sentence.

_MOST_NAMED = 3


def best(words: Words, summary: CompareSummary, changes: Mapping[str, Difference]) -> str:
    """`changes` are those of the ranked metric against the baseline, by variant."""
    winners, baseline = summary["best"], summary["baseline"]
    measure = words.measure(summary["metric"], words.subject)
    if len(winners) == len(summary["variants"]):
        if any(row["verdict"] == "undecided" for row in changes.values()):
            return f"There are too few {words.noun}s to tell which variant is best for {measure}."
        if not any(map(is_clear, changes.values())):
            return f"No variant makes a difference that matters to {measure}."
    if len(winners) > 1:
        return _tied(summary, winners, f"best for {measure}")
    (winner,) = winners
    if winner == baseline or not is_clear(changes[winner]):
        return f"{quoted(winner)} is best for {measure}."
    change = in_brief(words, changes[winner])
    if words.is_quantity(summary["metric"]):
        return f"{quoted(winner)} is best: {change} than with {quoted(baseline)}."
    return f"{quoted(winner)} is best: against {quoted(baseline)}, {change}."


def fairest(words: Words, summary: CompareSummary) -> str:
    pair, gaps = listed(summary["between"]), summary["gaps"]
    meaning = words.meaning(summary["metric"])
    winners = [gap for gap in gaps if gap["variant"] in summary["best"]]
    if len(winners) == len(gaps):
        return f"No variant is clearly fairer than another between {pair}, in {meaning}."
    if len(winners) > 1:
        return _tied(summary, [gap["variant"] for gap in winners], f"fairest between {pair}")
    (gap,) = winners
    apart = f"{size(words, gap, rough=True)} apart" if is_clear(gap) else "not clearly apart"
    return f"{quoted(gap['variant'])} is fairest: it leaves {pair} {apart} in {meaning}."


def gap_in_full(words: Words, summary: CompareSummary, gap: VariantDifference) -> str:
    lead, (first, second) = f"With {quoted(gap['variant'])}", map(words.player, summary["between"])
    if is_clear(gap):
        return f"{lead}, {first} gets {quantity(words, gap)} than {second}."
    between = f"in {words.meaning(gap['metric'])} between {listed(summary['between'])}"
    if gap["verdict"] == "undecided":
        return f"{lead}, there are too few {words.noun}s to tell of a gap {between}."
    return f"{lead}, there is no gap that matters {between}."


def _tied(summary: CompareSummary, winners: Sequence[str], honour: str) -> str:
    if len(winners) > _MOST_NAMED:
        return f"Any of {len(winners)} of the {len(summary['variants'])} variants may be {honour}."
    return f"{listed([*map(quoted, winners)], 'or')} is {honour}; they are too close to call."


# The tables of a comparison.

_ON_THE_TESTS = (
    "d is the difference in standard deviations, and p is adjusted by Holm's method. "
    "Pairing cut the variance by the factor shown."
)


def ranking(words: Words, summary: CompareSummary, changes: Mapping[str, Difference]) -> TextTable:
    """The best first."""
    metric, variants = summary["metric"], summary["variants"]

    def mean(name: str) -> float:
        estimate = estimate_in(variants[name], words.subject, metric)
        return (estimate and estimate["mean"]) or 0

    def row(name: str) -> list[str]:
        change = changes.get(name)
        judged = [words.difference(change), verdict(change)] if change else ["baseline", ""]
        own = words.mean(variants[name], words.subject, metric)
        return [name, own, judged[0], _honour(summary, name, "best") or judged[1]]

    order = sorted(variants, key=mean, reverse=words.metrics[metric]["better"] == "more")
    title = f"{words.title(metric, words.subject)}, the best first"
    return TextTable(title, ["variant", "mean", "difference", "verdict"], [*map(row, order)])


def gaps(words: Words, summary: CompareSummary) -> TextTable:
    metric, groups = summary["metric"], summary["between"]
    by_variant = {gap["variant"]: gap for gap in summary["gaps"]}
    return TextTable(
        f"{capitalised(words.meaning(metric))}, the smallest gap first",
        ["variant", *groups, "gap", "verdict"],
        [
            [
                name,
                *(words.mean(summary["variants"][name], group, metric) for group in groups),
                words.difference(gap),
                _honour(summary, name, "fairest"),
            ]
            for name, gap in by_variant.items()
        ],
    )


def tests(words: Words, baseline: str, changes: Mapping[str, Difference]) -> TextTable:
    metric = next(iter(changes.values()))["metric"]
    return TextTable(
        f"Tests of {words.meaning(metric)}, against {quoted(baseline)}",
        ["variant", "difference", "percent", "d", "p", "pairing", "verdict"],
        [
            [name, words.difference(row), percent(row["percent"]), *_tests(row), verdict(row)]
            for name, row in changes.items()
        ],
        _ON_THE_TESTS,
        detail=metric != words.summary.get("metric"),
    )


def _honour(summary: CompareSummary, name: str, best: str) -> str:
    if name not in summary["best"] or len(summary["best"]) == len(summary["variants"]):
        return ""
    return best if len(summary["best"]) == 1 else f"may be {best}"


def _tests(row: Difference) -> list[str]:
    standardised, reduction = row["standardised"], row["variance_reduction"]
    return [
        "" if standardised is None else f"{standardised:+z.2f}",
        p_value(row["p_adjusted"]),
        "" if reduction is None else f"{reduction:,.1f}×",
    ]


# The report of a comparison: which variant is best or fairest, and how each differs.

_MOST_TOLD = 8


class ComparisonReport(Report[CompareSummary]):
    def __init__(self, summary: CompareSummary) -> None:
        super().__init__(summary)
        self._gaps = {gap["variant"]: gap for gap in summary.get("gaps", ())}
        self._rivals: dict[str, list[VariantDifference]] = {}
        for row in summary["differences"]:
            self._rivals.setdefault(row["variant"], []).append(row)

    def size(self) -> str:
        return f"{counted(len(self.summary['variants']), 'variant')} of {super().size()}"

    def answer(self) -> str:
        if self.summary["replications"] == 1:
            return f"A single {self.words.noun} cannot tell which variant is best."
        if self._gaps:
            return fairest(self.words, self.summary)
        return best(self.words, self.summary, self._changes(self.summary["metric"]))

    def sentences(self) -> Iterator[str]:
        summary = self.summary
        for gap in list(self._gaps.values())[:_MOST_TOLD]:
            yield gap_in_full(self.words, summary, gap)
        best_first = sorted(self._rivals, key=lambda name: name not in summary["best"])
        for name in best_first[:_MOST_TOLD]:
            lead = f"With {quoted(name)} in place of {quoted(summary['baseline'])}"
            yield in_full(self.words, lead, self._rivals[name])

    def differences(self) -> list[VariantDifference]:
        return list((self._gaps or self._changes(self.summary["metric"])).values())

    def meanings(self) -> Mapping[str, str]:
        words, found = self.words, {}
        for name, variant in self.summary["variants"].items():
            values = opened(variant["values"])
            if [*map(words.value, values, values.values())] != [name]:
                settings = words.settings(values) or (
                    "the usual rules" if variant["values"] else ""
                )
                found[f"The variant {quoted(name)}"] = f"With {settings or 'nothing changed'}."
        return {**found, **super().meanings()}

    def picture(self) -> Figure:
        if not self._gaps:
            return self._one_against_one() or self._changes_figure(self.summary["metric"])
        first, second = self.summary["between"]
        title = f"{capitalised(self.words.meaning(self.summary['metric']))}: {first} less {second}"
        return differences_figure(
            self.words,
            "gaps",
            title,
            self._gaps,
            marked=self.summary["best"],
            remark=self._what_orange_marks("fairest"),
        )

    def figures(self) -> Iterator[Figure]:
        ranked_is_shown = not (self._gaps or self._one_against_one())
        for metric in ranked_first(self.words)[1 if ranked_is_shown else 0 :]:
            if any(row["verdict"] != "same" for row in self._changes(metric).values()):
                yield self._changes_figure(metric)
        yield from point_figures(self.words, self.summary["variants"])

    def table(self) -> TextTable:
        if self._gaps:
            return gaps(self.words, self.summary)
        return ranking(self.words, self.summary, self._changes(self.summary["metric"]))

    def tables(self) -> Iterator[TextTable]:
        words, variants = self.words, self.summary["variants"]
        yield means_table(words, "variant", variants, words.subject)
        compared = (row["metric"] for row in self.summary["differences"])
        for metric in dict.fromkeys([*ranked_first(words), *compared]):
            yield tests(words, self.summary["baseline"], self._changes(metric))

    def method(self) -> Iterator[str]:
        yield (
            f"All variants share their random numbers, so differences are paired by "
            f"{self.words.noun}. A variant cannot be told from the "
            f"{'fairest' if self._gaps else 'best'} unless another beats it in a paired test at "
            f"Bonferroni's level; those that remain include it with {self.words.confidence} "
            "confidence."
        )

    def _changes(self, metric: str) -> dict[str, VariantDifference]:
        return {name: row_for(rows, metric) for name, rows in self._rivals.items()}

    def _one_against_one(self) -> Figure | None:
        """Of two variants, a figure of one metric would be a single dot."""
        (name, changes), *others = self._rivals.items()
        rows = [row_for(changes, metric) for metric in ranked_first(self.words)]
        if others or rows[0]["percent"] is None:
            return None
        pair = f"{quoted(name)} against {quoted(self.summary['baseline'])}"
        title = f"{pair}, for {self.words.player(self.words.subject)}"
        return percent_figure(self.words, "differences", title, rows)

    def _changes_figure(self, metric: str) -> Figure:
        summary, words = self.summary, self.words
        ranks = metric == summary["metric"] and not self._gaps
        rows = self._changes(metric)
        return differences_figure(
            words,
            f"differences-{metric}",
            f"{words.title(metric, words.subject)}, against {quoted(summary['baseline'])}",
            rows,
            marked=summary["best"] if ranks and any(map(is_clear, rows.values())) else (),
            remark=self._what_orange_marks("best"),
        )

    def _what_orange_marks(self, best: str) -> str:
        if len(self.summary["best"]) == 1:
            return f"Orange is the {best}."
        return f"Orange cannot be told from the {best}."


REPORT = ComparisonReport
