"""The report of a comparison: which variant is best or fairest, and how each differs."""

from collections.abc import Iterator, Mapping, Sequence

from dicenight.basics.phrases import capitalised, counted, listed, quoted
from dicenight.jobs.common.header import opened
from dicenight.jobs.common.summary import Difference, mean_in
from dicenight.jobs.compare import CompareSummary, VariantDifference
from dicenight.report import changes
from dicenight.report.base import Report
from dicenight.report.changes import in_brief, is_clear, is_small, matters, row_for, verdict
from dicenight.report.figure import Figure, differences_figure, percent_figure, point_figures
from dicenight.report.numbers import p_value, percent
from dicenight.report.tables import TextTable, means_table

_MOST_NAMED = 3
_MOST_TOLD = 8
_ON_THE_TESTS = (
    "d is the difference in standard deviations, and p is adjusted by Holm's method. "
    "Pairing cut the variance by the factor shown."
)


class ComparisonReport(Report[CompareSummary]):
    def __init__(self, summary: CompareSummary) -> None:
        super().__init__(summary)
        self._baseline = quoted(summary["baseline"])
        self._gaps = {gap["variant"]: gap for gap in summary["gaps"]}
        rows = [*summary["differences"], *summary["other_differences"]]
        # A question about gaps is about the ranked metric, whatever else differs.
        self._gist = changes.gist_of(self.words, summary, [] if self._gaps else rows)
        self._metrics = sorted(self.words.leading, key=lambda name: name != self._gist.metric)
        self._rivals: dict[str, list[VariantDifference]] = {}
        for row in rows:
            if row["player"] in (self._gist.player, None):
                self._rivals.setdefault(row["variant"], []).append(row)

    def _changes(self, metric: str) -> dict[str, VariantDifference]:
        """Each variant's difference from the baseline."""
        return {name: row_for(rows, metric) for name, rows in self._rivals.items()}

    def _in_place(self, variant: str) -> str:
        return f"With {quoted(variant)} in place of {self._baseline}"

    def size(self) -> str:
        return f"{counted(len(self.summary['variants']), 'variant')} of {super().size()}"

    def differences(self) -> list[VariantDifference]:
        return list(self._gaps.values()) or self._gist.rows

    # Sentences.

    def answer(self) -> str:
        words, gist, summary = self.words, self._gist, self.summary
        measure = words.measure(gist.metric, gist.player)
        if summary["replications"] == 1:
            return f"A single {words.noun} cannot tell which variant is best."
        if self._gaps:
            return self._fairest()
        if gist.largest and gist.is_ranked:
            return self._best(measure)
        if gist.largest:
            return f"{self._in_place(gist.largest['variant'])}, {in_brief(words, gist.largest)}."
        if all(map(is_small, gist.rows)):
            return words.sentence(changes.no_difference(words, gist, "variant"))
        is_open = gist.is_ranked and len(summary["best"]) == len(summary["variants"])
        what = "which variant is best for" if is_open else "whether the variants matter to"
        return f"There are too few {words.noun}s to tell {what} {measure}."

    def effect(self, metrics: Sequence[str]) -> str:
        """In place of the answer: what the second variant did to those metrics, better or not.

        If it did nothing that matters to them, a change that does matter is told first.
        """
        words, (name, rows) = self.words, next(iter(self._rivals.items()))
        told = [row for metric in metrics for row in rows if row["metric"] == metric]
        if not any(map(matters, told)):
            told = [*filter(None, [self._gist.largest]), *told] or self._gist.rows
        first, *rest = sorted(told, key=lambda row: not matters(row))[:2]
        more = "".join(f", and {in_brief(words, row, first)}" for row in rest)
        return f"{self._in_place(name)}, {in_brief(words, first)}{more}."

    def _best(self, measure: str) -> str:
        words, (winner, *others) = self.words, self.summary["best"]
        if others:
            return self._tied(self.summary["best"], f"best for {measure}")
        by_variant = self._changes(self._gist.metric)
        # The winner is told against the baseline, and the baseline against the runner-up.
        rival = self.summary["baseline"] if winner in by_variant else self._ranking()[1]
        change = by_variant.get(winner) or by_variant[rival]
        if not matters(change):
            return f"{quoted(winner)} is best for {measure}, but {quoted(rival)} comes close."
        if winner not in by_variant:
            return f"{quoted(winner)} is best: with {quoted(rival)}, {in_brief(words, change)}."
        if words.is_quantity(change["metric"]):
            return f"{quoted(winner)} is best: {in_brief(words, change)} than with {quoted(rival)}."
        return f"{quoted(winner)} is best: against {quoted(rival)}, {in_brief(words, change)}."

    def _fairest(self) -> str:
        pair, meaning = listed(self.summary["between"]), self.words.meaning(self.summary["metric"])
        winners = [name for name in self._gaps if name in self.summary["best"]]
        if len(winners) == len(self._gaps):
            return f"No variant is clearly fairer than another between {pair}, in {meaning}."
        if len(winners) > 1:
            return self._tied(winners, f"fairest between {pair}")
        gap = self._gaps[winners[0]]
        apart = changes.size(self.words, gap, rough=True) if is_clear(gap) else "not clearly"
        return f"{quoted(winners[0])} is fairest: it leaves {pair} {apart} apart in {meaning}."

    def _tied(self, winners: Sequence[str], honour: str) -> str:
        if len(winners) > _MOST_NAMED:
            count = len(self.summary["variants"])
            return f"Any of {len(winners)} of the {count} variants may be {honour}."
        return f"{listed([*map(quoted, winners)], 'or')} is {honour}; they are too close to call."

    def sentences(self) -> Iterator[str]:
        yield from map(self._gap_in_full, list(self._gaps.values())[:_MOST_TOLD])
        for name in [name for name in self._ranking() if name in self._rivals][:_MOST_TOLD]:
            yield changes.in_full(self.words, self._in_place(name), self._rivals[name])

    def _gap_in_full(self, gap: VariantDifference) -> str:
        words, groups, lead = self.words, self.summary["between"], f"With {quoted(gap['variant'])}"
        if is_clear(gap):
            first, second = map(words.player, groups)
            amount = changes.quantity(words, gap)
            return f"{lead}, {first} {changes.gets(words, gap)} {amount} than {second}."
        between = f"in {words.meaning(gap['metric'])} between {listed(groups)}"
        if gap["verdict"] == "undecided":
            return f"{lead}, there are too few {words.noun}s to tell of a gap {between}."
        return f"{lead}, there is no gap that matters {between}."

    def meanings(self) -> Mapping[str, str]:
        words, found = self.words, {}
        for name, variant in self.summary["variants"].items():
            values = opened(variant["values"])
            if [*map(words.value, values, values.values())] != [name]:
                unchanged = "the usual rules" if variant["values"] else "nothing changed"
                found[f"The variant {quoted(name)}"] = (
                    f"With {words.settings(values) or unchanged}."
                )
        return {**found, **super().meanings()}

    def method(self) -> Iterator[str]:
        yield (
            f"All variants share their random numbers, so differences are paired by "
            f"{self.words.noun}. A variant cannot be told from the {self._superlative} unless "
            "another beats it in a paired test at Bonferroni's level; those that remain include "
            f"it with {self.words.confidence} confidence."
        )

    # Tables.

    @property
    def _superlative(self) -> str:
        return "fairest" if self._gaps else "best"

    @property
    def _winners(self) -> Sequence[str]:
        """Nobody, if all are, or if the answer is not about what was ranked."""
        best = self.summary["best"]
        return best if self._gist.is_ranked and len(best) < len(self.summary["variants"]) else ()

    def _winner_label(self, name: str) -> str:
        doubt = "may be " if len(self._winners) > 1 else ""
        return doubt + self._superlative if name in self._winners else ""

    def _ranking(self) -> list[str]:
        gist, variants = self._gist, self.summary["variants"]
        return sorted(
            variants,
            key=lambda name: mean_in(variants[name], gist.player, gist.metric),
            reverse=self.words.metrics[gist.metric]["better"] == "more",
        )

    def table(self) -> TextTable:
        words, variants, groups = self.words, self.summary["variants"], self.summary["between"]
        player, metric, rows = self._gist.player, self._gist.metric, []
        if self._gaps:
            for name, gap in self._gaps.items():
                means = (words.mean(variants[name], group, metric) for group in groups)
                rows.append([name, *means, words.difference(gap), self._winner_label(name)])
            title = f"{capitalised(words.meaning(metric))}, the smallest gap first"
            return TextTable(title, ["variant", *groups, "gap", "verdict"], rows)
        by_variant = self._changes(metric)
        for name in self._ranking():
            row = by_variant.get(name)
            change, judged = (words.difference(row), verdict(row)) if row else ("baseline", "")
            mean = words.mean(variants[name], player, metric)
            rows.append([name, mean, change, self._winner_label(name) or judged])
        title = f"{words.title(metric, player)}, the best first"
        return TextTable(title, ["variant", "mean", "difference", "verdict"], rows)

    def tables(self) -> Iterator[TextTable]:
        for player in self.summary["subjects"]:
            yield means_table(self.words, "variant", self.summary["variants"], player)
        compared = (row["metric"] for row in self.summary["differences"])
        yield from map(self._tests, dict.fromkeys([*self._metrics, *compared]))

    def _tests(self, metric: str) -> TextTable:
        words = self.words
        return TextTable(
            f"Tests of {words.measure(metric, self._gist.player)}, against {self._baseline}",
            ["variant", "difference", "percent", "d", "p", "pairing", "verdict"],
            [
                [name, words.difference(row), percent(row["percent"]), *_test(row), verdict(row)]
                for name, row in self._changes(metric).items()
            ],
            _ON_THE_TESTS,
            detail=metric != self._gist.metric,
        )

    # Figures.

    def picture(self) -> Figure:
        if not self._gaps:
            return self._one_against_one() or self._changes_figure(self._gist.metric)
        first, second = self.summary["between"]
        title = f"{capitalised(self.words.meaning(self._gist.metric))}: {first} less {second}"
        return differences_figure(
            self.words,
            "gaps",
            title,
            self._gaps,
            marked=self._winners,
            remark=self._colour_caption(),
        )

    def figures(self) -> Iterator[Figure]:
        for metric in self._metrics[0 if self._gaps or self._one_against_one() else 1 :]:
            if changes.ever_differs(self._changes(metric).values()):
                yield self._changes_figure(metric)
        yield from point_figures(self.words, self.summary["variants"])

    def _one_against_one(self) -> Figure | None:
        """All metrics in percent, if there are just two variants: one metric would be a dot."""
        (name, own), *others = self._rivals.items()
        rows = [row_for(own, metric) for metric in self._metrics]
        if others or rows[0]["percent"] is None:
            return None
        title = (
            f"{quoted(name)} against {self._baseline}, for {self.words.player(self._gist.player)}"
        )
        return percent_figure(self.words, "differences", title, rows)

    def _changes_figure(self, metric: str) -> Figure:
        return differences_figure(
            self.words,
            f"differences-{metric}",
            f"{self.words.title(metric, self._gist.player)}, against {self._baseline}",
            self._changes(metric),
            marked=self._winners if metric == self._gist.metric and not self._gaps else (),
            remark=self._colour_caption(),
        )

    def _colour_caption(self) -> str:
        link = "is" if len(self._winners) == 1 else "cannot be told from"
        return f"Orange {link} the {self._superlative}."


def _test(row: Difference) -> list[str]:
    standardised, reduction = row["standardised"], row["variance_reduction"]
    return [
        "" if standardised is None else f"{standardised:+z.2f}",
        p_value(row["p_adjusted"]),
        "" if reduction is None else f"{reduction:,.1f}×",
    ]


REPORT = ComparisonReport
