"""Play the variants under `compare` on the same nights, and say which is best.

How does each differ from the first? With `between`, which leaves two groups closest?
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from pydantic import Field

from dicenight.basics.errors import InputError
from dicenight.basics.values import REPLACED_WHOLE, Model, Name, OrEmpty, read_name
from dicenight.jobs.common.experiment import (
    Experiment,
    ExperimentResult,
    Family,
    choose_subjects,
    family_of,
    topic_of,
    with_contrasts,
)
from dicenight.jobs.common.job import Job, Tidy
from dicenight.jobs.common.point import Observed
from dicenight.jobs.common.summary import Difference, Labels, Point, RankingSummary
from dicenight.scenario.conditions import Keyword
from dicenight.scenario.document import Block, dumped
from dicenight.scenario.loading import rules_of
from dicenight.scenario.overrides import Override
from dicenight.scenario.questions import Precision
from dicenight.scenario.scenario import Scenario
from dicenight.scenario.variation import stored_value, vary_all, warn_of_covered_paths
from dicenight.stats.differences import Watched, leads_of_gaps, smallest_set
from dicenight.stats.tallies import Moments, Pairs

if TYPE_CHECKING:
    from dicenight.jobs.common.runner import Runner

MOST_VARIANTS = 100

WrittenChanges = Annotated[dict[str, Any], OrEmpty]


class CompareBlock(Model):
    player: Name | None = Field(None, description="A player, a group, or * for the average.")
    metric: Keyword | None = Field(None, description="The metric to rank by.")
    between: tuple[Name, Name] | None = Field(
        None, description="Rank by how small the gap between these two groups is."
    )
    variants: Annotated[
        dict[Name, WrittenChanges], Field(min_length=2, max_length=MOST_VARIANTS), REPLACED_WHOLE
    ]


class Variant(Point):
    values: dict[str, object]


class VariantDifference(Difference):
    variant: str


class CompareSummary(RankingSummary):
    baseline: str
    best: list[str]
    variants: dict[str, Variant]
    differences: list[VariantDifference]
    # The differences for each subject after the first.
    other_differences: list[VariantDifference]
    # With `between`: the first group less the second in each variant, the smallest gap first.
    between: list[str]
    gaps: list[VariantDifference]


class CompareTally(NamedTuple):
    """`gaps` and `gap_leads` are there only with `between`."""

    differences: Family
    gaps: Pairs | None = None
    gap_leads: Sequence[Moments] = ()


CompareResult = ExperimentResult[CompareTally]


class Comparison(Job[CompareBlock, CompareSummary]):
    block_model = CompareBlock
    removes_luck = False

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        written = scenario.source.document[self.name]["variants"]
        wanted = [(read_name(name), self._changes(own or Block())) for name, own in written.items()]
        self.variations = vary_all(self.scenario, wanted, self.name)
        self.remarks += warn_of_covered_paths(self.variations)
        block = self.block
        self._check_between()
        player = block.player or (block.between and block.between[0])
        chosen = choose_subjects(self.scenario.base, self.variations)[:1]
        subjects = [player] if player else with_contrasts(chosen, self.variations)
        precision = scenario.questions.precision
        if precision and precision.player not in (None, subjects[0]):
            cause = f"must be the compared player, {subjects[0]}, or be left out"
            raise scenario.refusal(["precision", "player"], cause)
        self._topic = topic_of(self.scenario, self.name, self.variations, subjects, block.metric)
        if block.between and self._topic.metric.per != "player":
            raise self.refusal(["metric"], "is one of the whole room, and the same for both groups")

    def _changes(self, written: Block) -> list[Override]:
        changes = []
        for path, value, place in written.entries():
            if path == "extends":
                path, value = "rules", rules_of(value, place, self.scenario)
            changes.append(Override(path, value, place))
        # Rules that the variant gives as one block go over those that it extends.
        rules = [change for change in changes if change.path == "rules"]
        if len(rules) > 1:
            cause = "give `extends` or all of `rules`; paths such as rules.sets go with either"
            raise InputError(rules[1].place.problem(cause, "rules"))
        return changes

    def _check_between(self) -> None:
        between = self.block.between or ()
        for at, name in enumerate(between):
            topic_of(self.scenario, self.name, self.variations, [name], player_at=["between", at])
        if len(set(between)) == 1:
            raise self.refusal(["between"], "names one group twice")

    def answer(self, runner: "Runner") -> CompareSummary:
        names = [variant.name for variant in self.variations]
        labels: list[Labels] = [{"variant": name} for name in names]
        experiment = Experiment(self, self._topic, self.variations, labels)
        topic = self._topic

        def differences(result: CompareResult) -> list[VariantDifference]:
            judged = zip(names[1:], experiment.judge_all(result.tallies.differences), strict=True)
            return [{"variant": name, **row} for name, rows in judged for row in rows]

        def is_main(row: Difference) -> bool:
            return row["player"] in (topic.subject, None)

        def watched(result: CompareResult, precision: Precision) -> Watched:
            return [
                row
                for row in filter(is_main, differences(result))
                if row["metric"] == precision.metric and precision.variant in (None, row["variant"])
            ]

        who = self.block.between or ()
        result = experiment.play(runner, self._tally, who=[*topic.subjects, *who], watched=watched)
        rows, confidence = differences(result), self.scenario.questions.confidence
        leads = result.tallies.gap_leads
        best = smallest_set(leads, confidence) if leads else experiment.best(runner, result)
        return {
            **result.header,
            "player": topic.subject,
            "metric": topic.metric.name,
            "metric_is_named": topic.metric_is_named,
            "baseline": names[0],
            "best": [names[at] for at in best],
            "variants": {
                variant.name: {"values": variant.values, **point}
                for variant, point in zip(self.variations, result.points, strict=True)
            },
            "differences": [row for row in rows if is_main(row)],
            "other_differences": [row for row in rows if not is_main(row)],
            "between": list(self.block.between or ()),
            "gaps": self._gaps(experiment, result.tallies.gaps),
        }

    def _tally(self, observed: Observed) -> CompareTally:
        """The subjects are observed first, and then the two groups of `between`."""
        subjects = {name: own[:, : len(self._topic.subjects)] for name, own in observed.items()}
        differences = family_of(subjects, range(1, len(self.variations)), [0])
        if not self.block.between:
            return CompareTally(differences)
        first, second = (observed[self._topic.metric.name][:, [who]] for who in (-2, -1))
        return CompareTally(differences, Pairs.of(first, second), leads_of_gaps(first - second))

    def _gaps(self, experiment: Experiment, pairs: Pairs | None) -> list[VariantDifference]:
        if not (pairs and self.block.between):
            return []
        judged = experiment.judge(pairs, self._topic.metric)
        gaps: list[VariantDifference] = [
            {"variant": variant.name, **row, "player": self.block.between[0]}
            for variant, (row,) in zip(self.variations, judged, strict=True)
        ]
        return sorted(gaps, key=lambda gap: abs(gap["mean"]))

    def choices(self, summary: CompareSummary) -> Mapping[str, Mapping[str, object]]:
        variants, names = summary["variants"], list(summary["variants"])
        best_first = [names[at] for at in self._topic.ranked(list(variants.values()))]
        ranked = [gap["variant"] for gap in summary["gaps"]] or best_first
        return {name: variants[name]["values"] for name in ranked if variants[name]["values"]}

    @staticmethod
    def points(summary: CompareSummary) -> list[tuple[Labels, Point]]:
        return [({"variant": name}, point) for name, point in summary["variants"].items()]

    @staticmethod
    def tables(summary: CompareSummary) -> Mapping[str, Tidy]:
        return {name: summary[name] for name in ("differences", "other_differences", "gaps")}

    def as_written(self) -> Mapping[str, object]:
        variants = {
            variant.name: {own.path: stored_value(self.scenario, own) for own in variant.changes}
            for variant in self.variations
        }
        return dumped(self.block.model_copy(update={"variants": {}})) | {"variants": variants}


JOB = Comparison
