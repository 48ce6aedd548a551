"""Play the variants under `compare` on the same nights, and say which is best.

How does each differ from the first? With `between`, which leaves two groups closest?
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, NotRequired

from pydantic import Field

from dicenight.basics.errors import InputError, Problem
from dicenight.basics.values import REPLACED_WHOLE, Model, Name, OrEmpty, read_name
from dicenight.jobs.common.experiment import Experiment, Outcome, choose_subjects, paired, topic_of
from dicenight.jobs.common.job import Job, Tidy
from dicenight.jobs.common.point import Observed, SeriesReader
from dicenight.jobs.common.summary import Difference, Labels, Point, Summary
from dicenight.scenario.conditions import Keyword
from dicenight.scenario.document import Block, dumped
from dicenight.scenario.loading import rules_of
from dicenight.scenario.overrides import Override
from dicenight.scenario.questions import Precision
from dicenight.scenario.scenario import Scenario
from dicenight.scenario.variation import stored_value, vary_all, warn_of_covered_paths
from dicenight.stats.differences import Watched, leads_of_gaps, smallest_set
from dicenight.stats.tallies import Moments, Pairs, Tallies

if TYPE_CHECKING:
    from dicenight.jobs.common.runner import Runner

MOST_VARIANTS = 100

Changes = Annotated[dict[str, Any], OrEmpty]


class CompareBlock(Model):
    player: Name | None = Field(None, description="A player, a group, or * for the average.")
    metric: Keyword | None = Field(None, description="The metric to rank by.")
    between: tuple[Name, Name] | None = Field(
        None, description="Rank by how small the gap between these two groups is."
    )
    variants: Annotated[
        dict[Name, Changes], Field(min_length=2, max_length=MOST_VARIANTS), REPLACED_WHOLE
    ]


class Variant(Point):
    values: dict[str, Any]


class VariantDifference(Difference):
    variant: str


class CompareSummary(Summary):
    player: str
    metric: str
    baseline: str
    best: list[str]
    variants: dict[str, Variant]
    differences: list[VariantDifference]
    # With `between`: the first group less the second in each variant, the smallest gap first.
    between: NotRequired[list[str]]
    gaps: NotRequired[list[VariantDifference]]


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
        subjects = [player] if player else choose_subjects(self.scenario.base, self.variations)[:1]
        precision = scenario.questions.precision
        if precision and precision.player not in (None, *subjects):
            cause = f"must be the compared player, {subjects[0]}, or be left out"
            raise scenario.refusal(["precision", "player"], cause)
        self._topic = topic_of(self.scenario, self.name, self.variations, subjects, block.metric)
        if block.between and self._topic.metric.per != "player":
            raise self.refusal(
                ["metric"], "is one of the whole room, so no two groups differ in it"
            )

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
        if not (between := self.block.between):
            return
        problems: list[Problem] = []
        for at, name in enumerate(between):
            try:
                topic_of(
                    self.scenario, self.name, self.variations, [name], player_at=["between", at]
                )
            except InputError as error:
                problems += error.problems
        if between[0] == between[1]:
            problems += self.refusal(["between"], "names one group twice").problems
        if problems:
            raise InputError(*problems)

    def answer(self, runner: "Runner") -> CompareSummary:
        names = [variant.name for variant in self.variations]
        labels: list[Labels] = [{"variant": name} for name in names]
        experiment = Experiment(self, self._topic, self.variations, labels)

        def differences(outcome: Outcome) -> list[VariantDifference]:
            judged = zip(names[1:], experiment.differences(outcome, "differences"), strict=True)
            return [{"variant": name, **row} for name, rows in judged for row in rows]

        def watched(outcome: Outcome, precision: Precision) -> Watched:
            return [
                row
                for row in differences(outcome)
                if row["metric"] == precision.metric and precision.variant in (None, row["variant"])
            ]

        who = [self._topic.subject, *(self.block.between or ())]
        outcome = experiment.play(runner, self._tally, who=who, watched=watched)
        best = self._fairest if self.block.between else Experiment.best
        return {
            **outcome.header,
            "player": self._topic.subject,
            "metric": self._topic.metric.name,
            "baseline": names[0],
            "best": [names[at] for at in best(experiment, runner, outcome)],
            "variants": {
                variant.name: {"values": variant.values, **point}
                for variant, point in zip(self.variations, outcome.points, strict=True)
            },
            "differences": differences(outcome),
            "between": list(self.block.between or ()),
            "gaps": self._gaps(experiment, outcome),
        }

    def _gaps(self, experiment: Experiment, outcome: Outcome) -> list[VariantDifference]:
        if not self.block.between:
            return []
        judged = experiment.judge(outcome.tallies.pairs["gaps"], self._topic.metric)
        gaps: list[VariantDifference] = [
            {"variant": variant.name, **row}
            for variant, (row,) in zip(self.variations, judged, strict=True)
        ]
        for gap in gaps:
            gap["player"] = self.block.between[0]
        return sorted(gaps, key=lambda gap: abs(gap["mean"]))

    def _tally(self, observed: Observed) -> Tallies:
        subject = {metric: series[:, :1] for metric, series in observed.items()}
        found = paired("differences", subject, range(1, len(self.variations)), [0])
        if self.block.between:
            groups = observed[self._topic.metric.name]
            found.pairs["gaps"] = Pairs.of(groups[:, 1:2], groups[:, 2:])
        return found

    def _fairest(self, experiment: Experiment, runner: "Runner", outcome: Outcome) -> list[int]:
        metric = self._topic.metric
        observer = SeriesReader(experiment.configurations, [metric], self.block.between or ())

        def tally(observed: Observed) -> list[Moments]:
            return leads_of_gaps(observed[metric.name][:, 0] - observed[metric.name][:, 1])

        found = experiment.tally_again(runner, outcome, observer, tally)
        return smallest_set(found, self.scenario.questions.confidence)

    @staticmethod
    def points(summary: CompareSummary) -> list[tuple[Labels, Point]]:
        return [({"variant": name}, point) for name, point in summary["variants"].items()]

    @staticmethod
    def tables(summary: CompareSummary) -> Mapping[str, Tidy]:
        return {"differences": summary["differences"], "gaps": summary.get("gaps", [])}

    def as_written(self) -> Mapping[str, Any]:
        variants = {
            variant.name: {own.path: stored_value(self.scenario, own) for own in variant.changes}
            for variant in self.variations
        }
        return dumped(self.block.model_copy(update={"variants": {}})) | {"variants": variants}


JOB = Comparison
