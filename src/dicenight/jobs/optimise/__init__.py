"""Search for the best strategy or values, and measure their gain on fresh replications.

This module has the block, the summary and the job. `domain` says what may be chosen, `race` plays
candidates against each other, and `search` has the steps. docs/optimise.md gives the method.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal, NotRequired, Self, TypedDict, cast

import numpy as np
from pydantic import BeforeValidator, Field, PlainValidator, model_validator

from dicenight.basics.errors import InputError, RefusalError, read_each, suggest
from dicenight.basics.limits import TooLongError
from dicenight.basics.values import REPLACED_WHOLE, AnySpelling, Model, Name, OrNone, Switch, Whole
from dicenight.jobs.common.experiment import (
    SEARCH_START,
    Experiment,
    ExperimentResult,
    Family,
    choose_subjects,
    family_of,
    topic_of,
    wrong_unit,
)
from dicenight.jobs.common.job import Job, Tidy, Workload
from dicenight.jobs.common.point import Observed, SeriesReader
from dicenight.jobs.common.space import Space, Vary, why_no_range
from dicenight.jobs.common.summary import Difference, Labels, Point, Summary
from dicenight.jobs.optimise.domain import Band, Candidate, Domain, Pacing, Variable, bands_of
from dicenight.jobs.optimise.race import Kept, Limit, Objective, Standings, Trials
from dicenight.jobs.optimise.search import profile, search, tries_all
from dicenight.scenario.conditions import EVERYBODY, Keyword
from dicenight.scenario.document import dumped
from dicenight.scenario.overrides import Override
from dicenight.scenario.questions import End, Precision, Range, read_chance
from dicenight.scenario.roster import names_a_roster
from dicenight.scenario.scenario import Scenario
from dicenight.scenario.variation import Variation, vary
from dicenight.stats import estimates
from dicenight.stats.differences import Verdict, Watched, judge_family
from dicenight.stats.estimates import Estimate
from dicenight.stats.series import Series, Values
from dicenight.stats.tallies import Moments, Pairs
from dicenight.timing.strategy import FASTEST, LARGEST_BOUND, SLOWEST

if TYPE_CHECKING:
    from dicenight.jobs.common.runner import Runner

_LEAST_BUDGET, _MOST_BUDGET = 1_000, 100_000_000
_MOST_CONSTRAINTS, _MOST_BANDS_EACH_WAY = 10, 8
# The usual budget: some seconds of a compiled game, or a minute or two of SimPy.
_COMPILED_ROLLS, _SIMPY_ROLLS, _USUAL_BUDGETS = 300_000_000, 3_000_000, (5_000, 2_000_000)
_MOST_PROBES, _REPLICATIONS_OF_A_PROBE = 6, 4
_LABELS: list[Labels] = [{"variant": "as written"}, {"variant": "best"}]

Goal = Literal["most", "least"]
# The tally of the fresh replications: the gains, and the series that each limit judges.
_Tally = tuple[Family, list[Moments]]


def _read_share(value: object) -> float:
    return read_chance(value, lambda share: 0 < share < 1, "above 0 and below 100%, as 0.9 or 90%")


_SHARE = Annotated[float, Field(gt=0, lt=1)]
_Share = Annotated[float, PlainValidator(_read_share, json_schema_input_type=_SHARE | str)]


class Constraint(Model):
    metric: Keyword
    player: Name | None = Field(None, description="The search's own player, if left out.")
    at_least: End | None = Field(None, title="At least")
    at_most: End | None = Field(None, title="At most")
    chance: _Share | None = Field(
        None,
        examples=["90%"],
        description="This share of single replications must keep to it, not the mean.",
    )

    @model_validator(mode="after")
    def _check_limits(self) -> Self:
        if self.at_least is None and self.at_most is None:
            raise RefusalError("", "needs a limit; say what it must be at least, at most or both")
        if self.at_least and self.at_most and self.at_least.plain > self.at_most.plain:
            raise RefusalError("at_most", "is below the lower limit, so nothing fits")
        return self


class PaceRange(Range):
    scale: Annotated[Literal["linear", "log"], AnySpelling] = "log"
    leads: Annotated[
        tuple[Annotated[Whole, Field(ge=1, le=LARGEST_BOUND)], ...],
        Field(max_length=_MOST_BANDS_EACH_WAY),
    ] = Field((1, 3, 6, 16), description="The leads at which the first bands begin, either way.")

    @model_validator(mode="after")
    def _check_factors(self) -> Self:
        for key, end in (("from", self.start), ("to", self.to)):
            if end.unit == "s" or not SLOWEST <= end.plain <= FASTEST:
                raise RefusalError(key, f"must be a factor between {SLOWEST} and {FASTEST}")
        if cause := why_no_range(self):
            raise RefusalError("", cause)
        return self


class OptimiseBlock(Model):
    player: Name | None = Field(None, description="A player, a group, or * for the average.")
    metric: Keyword | None = Field(None, description="The metric to make best.")
    goal: Annotated[Goal, AnySpelling] | None = Field(
        None, description="The metric's better direction, if left out."
    )
    pace: Annotated[PaceRange | None, OrNone] = Field(
        None,
        examples=[{"from": 0.5, "to": 2}],
        description="Search the player's whole strategy, with factors in this range.",
    )
    vary: Vary = Field({}, description="What to vary, each with a range or a list of choices.")
    subject_to: Annotated[
        tuple[Constraint, ...],
        Field(max_length=_MOST_CONSTRAINTS),
        BeforeValidator(lambda value: [value] if isinstance(value, dict) else value),
        Switch((None,), []),
        REPLACED_WHOLE,
    ] = ()
    budget: Annotated[Whole, Field(ge=_LEAST_BUDGET, le=_MOST_BUDGET)] | None = Field(
        None, description="The most replications that the search plays, over all that it tries."
    )

    @model_validator(mode="after")
    def _check_not_empty(self) -> Self:
        if not (self.pace or self.vary):
            raise RefusalError("", "has nothing to search; give a pace, something to vary, or both")
        return self


# The summary, whose fields docs/optimise.md explains. Release 1.1 lacks those not required.


class BestPoint(Point):
    values: dict[str, Any]


class Judgement(Estimate):
    """A constrained mean with its verdict; with a `chance`, the share that keeps the limit."""

    verdict: Kept


class JudgedConstraint(TypedDict):
    metric: str
    player: str | None
    at_least: float | None
    at_most: float | None
    chance: float | None
    best: Judgement
    as_written: Judgement


class ProfileStep(Estimate):
    """The metric with one path at `value`, less the metric of the best."""

    value: Any
    verdict: Verdict
    within_limits: bool


class Profile(TypedDict):
    """`matters` is None where the replications cannot tell."""

    path: str
    value: Any
    ranged: bool
    bound: str | None
    can_widen: NotRequired[bool]
    matters: bool | None
    smallest_effect: NotRequired[float]
    steps: list[ProfileStep]


class FoundPace(TypedDict):
    """`can_widen` has those of its factors that lie on a bound which the game lets one move."""

    path: str
    slowest: float
    fastest: float
    can_widen: NotRequired[list[float]]
    bands: list[Band]


class SearchEffort(TypedDict):
    method: Literal["every choice", "evolution"]
    budget: int
    played: int
    refused: int
    refusal: str | None


class OptimiseSummary(Summary):
    player: str
    metric: str
    goal: Goal
    best: BestPoint
    as_written: Point
    gains: list[Difference]
    improves: bool
    feasible: bool
    constraints: list[JudgedConstraint]
    changed: list[str]
    written: dict[str, Any]
    evaluated: int
    tied: list[dict[str, Any]]
    profiles: list[Profile]
    pace: FoundPace | None
    search: SearchEffort


def verdicts(summary: OptimiseSummary, point: Literal["best", "as_written"]) -> set[Kept]:
    return {constraint[point]["verdict"] for constraint in summary["constraints"]}


def changes_to_make(summary: OptimiseSummary) -> dict[str, Any]:
    """The values to adopt: none, unless the best is preferable to the scenario as written."""
    needed = summary["improves"] or "missed" in verdicts(summary, "as_written")
    paths = summary["changed"] if needed and summary["feasible"] else ()
    return {path: value for path, value in summary["best"]["values"].items() if path in paths}


def still_tied(tied: Sequence[dict[str, Any]], profiles: Sequence[Profile]) -> list[dict[str, Any]]:
    """The tied choices, less any that a profile tells from the best by the metric or a limit."""
    best = {each["path"]: each["value"] for each in profiles}
    told = [
        best | {each["path"]: step["value"]}
        for each in profiles
        for step in each["steps"]
        if step["verdict"] in ("higher", "lower") or not step["within_limits"]
    ]
    return [values for values in tied if values not in told]


class Optimisation(Job[OptimiseBlock, OptimiseSummary]):
    block_model = OptimiseBlock

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        block, base = self.block, self.scenario.base
        if "seed" in block.vary:
            raise self.refusal(["vary", "seed"], "a search among seeds would only find luck")
        self._space = Space(self, block.vary)
        self.variations = [vary(self.scenario), *self._space.probes]
        player = block.player or choose_subjects(base, self.variations)[0]
        if block.pace and not block.player and player == EVERYBODY:
            player = base.setup.names[0]
        self._topic = topic_of(self.scenario, self.name, self.variations, [player], block.metric)
        sign = {"most": 1, "least": -1, None: self._topic.sign}[block.goal]
        limits = read_each(self._read_limit, enumerate(block.subject_to))
        self._objective = Objective(player, self._topic.metric, sign, limits)
        self._pacing = self._read_pace(block.pace, player) if block.pace else None
        # The budget goes by the game, not by `--engine`, so that both engines give one answer.
        rolls = _SIMPY_ROLLS if base.why_no_kernel() else _COMPILED_ROLLS
        usual = np.clip(rolls / max(1, base.rolls), *_USUAL_BUDGETS)
        self._budget = block.budget or int(float(f"{usual:.1g}"))

    def _read_limit(self, at: int, constraint: Constraint) -> Limit:
        metrics = {metric.name: metric for metric in self._topic.metrics}
        if not (metric := metrics.get(constraint.metric)):
            hint = suggest(constraint.metric, metrics)
            cause = f"{constraint.metric!r} is no metric of every point; {hint}"
            raise self.refusal(["subject_to", at, "metric"], cause)
        if player := constraint.player:
            steps = "subject_to", at, "player"
            if metric.per != "player":
                cause = f"{metric.name} is a metric of the whole room; leave it out"
                raise self.refusal(steps, cause)
            topic_of(self.scenario, self.name, self.variations, [player], player_at=steps)
        ends = {"at_least": constraint.at_least, "at_most": constraint.at_most}
        for key, end in ends.items():
            if end and end.unit == "%" and metric.kind in ("count", "seconds"):
                cause = f"is a percentage, and {metric.name} is no chance; give it in its own unit"
                raise self.refusal(["subject_to", at, key], cause)
            if end and (cause := wrong_unit(end, metric)):
                raise self.refusal(["subject_to", at, key], cause)
        at_least, at_most = (end.plain if end else None for end in ends.values())
        return Limit(metric, player or self._topic.subject, at_least, at_most, constraint.chance)

    def _read_pace(self, pace: PaceRange, player: str) -> Pacing:
        place = self.scenario.place_of(self.name, "pace")
        change = Override(f"players.{player}.strategy", "steady", place)
        for path in self.block.vary:
            if f"{path}.".startswith(f"{change.path}."):
                cause = "the search for a pace covers this already; keep one of them"
                raise self.refusal(["vary", path], cause)
        vary(self.scenario, [change])  # A ghost, for one, has no strategy of its own.
        low, high = pace.start.plain, pace.to.plain
        factor = Variable(low, high, 1 if low <= 1 <= high else None, pace.scale)
        return Pacing(change, factor, sorted({*pace.leads, *(1 - lead for lead in pace.leads)}))

    def answer(self, runner: "Runner") -> OptimiseSummary:
        runner.expect(self._budget + 2 * self.scenario.questions.replications)
        trials, objective = self.trials(runner), self._objective
        if not (result := search(trials)):
            reason = next(iter(trials.refused.values()))
            raise self.refusal([], f"the game refused all that was tried: {reason}")
        result, lines = profile(trials, result)
        # Counted here, since `can_widen` offers the game more values, which it may refuse too.
        effort: SearchEffort = {
            "method": "every choice" if tries_all(trials) else "evolution",
            "budget": self._budget,
            "played": trials.spent,
            "refused": len(trials.refused),
            "refusal": next(iter(trials.refused.values()), None),
        }
        profiles = [self._profile(trials, result.winner, at, own) for at, own in enumerate(lines)]
        tied = [trials.domain.variation(own).values for own in result.tied if tries_all(trials)]
        best = trials.domain.variation(result.winner)
        fresh, gains, constraints = self._confirm(runner, best)
        allowed = {"met", "undecided"} if result.within_limits else {"met"}
        gain = next(row for row in gains if row["metric"] == objective.metric.name)
        return {
            **fresh.header,
            "player": objective.player,
            "metric": objective.metric.name,
            "goal": "most" if objective.sign > 0 else "least",
            "best": {"values": best.values_in_turn, **fresh.points[1]},
            "as_written": fresh.points[0],
            "gains": gains,
            "improves": gain["verdict"] == ("higher" if objective.sign > 0 else "lower"),
            "feasible": all(each["best"]["verdict"] in allowed for each in constraints),
            "constraints": constraints,
            "changed": [change.path for change in best.minimal.changes],
            "written": best.minimal.written,
            "evaluated": len(trials.evaluated),
            "tied": still_tied(tied, profiles),
            "profiles": profiles,
            "pace": _found_pace(trials, result.winner),
            "search": effort,
        }

    def trials(self, runner: "Runner") -> Trials:
        pacing, spent = self._tables_in_play(runner, self._pacing) if self._pacing else (None, 0)
        domain = Domain(self.scenario, self._space.dimensions, pacing)
        return Trials(runner, domain, self._objective, self._budget, spent)

    def _tables_in_play(self, runner: "Runner", pacing: Pacing) -> tuple[Pacing, int]:
        """Keeps the tables at which hurrying has an effect, and counts the replications played.

        Only play can tell, since a game names the kind of table anew for each roll.
        """

        def differ(observed: Observed) -> Values:
            changed = [series.values[1:] != series.values[:1] for series in observed.values()]
            return np.concatenate(changed, axis=1).any(axis=(1, 2)).astype(float)

        path, live, spent = f"players.{EVERYBODY}.strategy", np.zeros(len(pacing.tables)), 0
        paces = [Override(path, own, pacing.change.place) for own in ({}, {"head": 2}, {"side": 2})]
        numbers = range(SEARCH_START, SEARCH_START + _REPLICATIONS_OF_A_PROBE)
        for probe in self.variations[:_MOST_PROBES]:
            with suppress(InputError, TooLongError):
                rooms = [vary(self.scenario, [*probe.changes, one]).configuration for one in paces]
                reader = SeriesReader(rooms, self._topic.metrics, [self._topic.subject, EVERYBODY])
                spent += len(rooms) * len(numbers)
                live += runner.remembered("differ", reader, numbers, differ)
            if live.all():
                break
        return replace(pacing, tables=("any",)) if np.count_nonzero(live) == 1 else pacing, spent

    def _profile(self, trials: Trials, best: Candidate, at: int, line: Standings | None) -> Profile:
        domain, value, metric = trials.domain, best.values[at], self._topic.metric
        path, variable = domain.dimensions[at].path, domain.variables[at]
        steps, smallest = list[ProfileStep](), 0.0
        if line:
            means, own = Series.of(line.metric[:, None]), line.candidates.index(best)
            pairs = Pairs.of(means, means[[own] * len(line.candidates)])
            margin, level = self._topic.smallest_effect(metric), self.scenario.questions.confidence
            rows = judge_family(pairs, margin, level, true_zero=metric.true_zero)
            for each, (row,), within in zip(line.candidates, rows, line.within_limits, strict=True):
                step = {key: x for key, x in row.items() if key in ProfileStep.__required_keys__}
                step = {"value": domain.variation(each).values[path], **step}
                steps.append(cast(ProfileStep, step | {"within_limits": bool(within)}))
                smallest = row["smallest_effect"]
        beyond = (best.with_value(at, own) for own in variable.beyond(value))
        seen, kept = {own["verdict"] for own in steps}, {own["within_limits"] for own in steps}
        matters = bool(seen & {"higher", "lower"}) or len(kept) > 1
        return {
            "path": path,
            "value": domain.variation(best).values[path],
            "ranged": not variable.listed,
            "bound": variable.bound(value),
            "can_widen": bool(trials.accepted(beyond)),
            "matters": matters if matters or (steps[1:] and "undecided" not in seen) else None,
            "smallest_effect": smallest,
            "steps": steps,
        }

    def _confirm(
        self, runner: "Runner", best: Variation
    ) -> tuple[ExperimentResult[_Tally], list[Difference], list[JudgedConstraint]]:
        """The best against the scenario as written, on replications that the search never saw."""
        objective, reported = self._objective, {own.name for own in best.configuration.metrics}
        metrics = [metric for metric in self._topic.metrics if metric.name in reported]
        topic = replace(self._topic, metrics=metrics)
        experiment = Experiment(self, topic, [self.variations[0], best], _LABELS)

        def tally(observed: Observed) -> _Tally:
            own = {metric: series[:, :1] for metric, series in observed.items()}
            judged = (limit.judged(objective.series(observed, limit)) for limit in objective.limits)
            return family_of(own, [1], [0]), [Moments.of(series) for series in judged]

        def watched(so_far: ExperimentResult[_Tally], precision: Precision) -> Watched:
            (gains,) = experiment.judge_all(so_far.tallies[0])
            return [row for row in gains if row["metric"] == precision.metric]

        fresh = experiment.play(runner, tally, who=objective.who, watched=watched)
        gains, limits = fresh.tallies
        judged = list(map(self._judge, objective.limits, limits))
        return fresh, experiment.judge_all(gains)[0], judged

    def _judge(self, limit: Limit, moments: Moments) -> JudgedConstraint:
        """`moments` are those of the scenario as written, and then of the best."""
        is_chance = limit.chance or limit.metric.kind == "chance"
        estimate = estimates.chances if is_chance else estimates.means
        as_written, best = estimate(moments, self.scenario.questions.confidence)
        return {
            "metric": limit.metric.name,
            "player": limit.player if limit.metric.per == "player" else None,
            "at_least": limit.at_least,
            "at_most": limit.at_most,
            "chance": limit.chance,
            "best": {**best, "verdict": limit.verdict(best)},
            "as_written": {**as_written, "verdict": limit.verdict(as_written)},
        }

    @staticmethod
    def points(summary: OptimiseSummary) -> list[tuple[Labels, Point]]:
        return list(zip(_LABELS, (summary["as_written"], summary["best"]), strict=True))

    @staticmethod
    def tables(summary: OptimiseSummary) -> Mapping[str, Tidy]:
        steps = [{"path": own["path"], **x} for own in summary["profiles"] for x in own["steps"]]
        return {"gains": summary["gains"], "profiles": steps}

    def found(self, summary: OptimiseSummary) -> Mapping[str, Mapping[str, Any]]:
        best, written = summary["best"]["values"], summary["written"]
        values = {path: best[path] for path in best if path in summary["changed"]}
        if names_a_roster(values.get("players")) and written:
            values["players"] = written["players"]  # A stored run needs no other file.
        return {"best": values, "as written": {}}

    def choices(self, summary: OptimiseSummary) -> Mapping[str, Mapping[str, Any]]:
        return {"the best choice": values} if (values := changes_to_make(summary)) else {}

    def as_written(self) -> Mapping[str, Any]:
        resolved = {"vary": self._space.as_stored(), "budget": self._budget}
        return dumped(self.block.model_copy(update={"vary": {}})) | resolved

    def size(self) -> Workload:
        fresh = super().size()["replications"]
        rolls = round((self._budget + 2 * fresh) * self.scenario.base.rolls)
        return {"points": 2, "replications": fresh, "rolls": rolls, "values": []}


def _found_pace(trials: Trials, best: Candidate) -> FoundPace | None:
    if not (pacing := trials.domain.pacing):
        return None
    can_widen = {
        factor
        for table, pace in enumerate(best.paces)
        for band, factor in enumerate(pace.factors)
        for beyond in pacing.factor.beyond(factor)
        if trials.accepted([best.with_pace(table, pace.with_factor(band, beyond))])
    }
    return {
        "path": pacing.change.path,
        "slowest": pacing.factor.low,
        "fastest": pacing.factor.high,
        "can_widen": sorted(can_widen),
        "bands": bands_of(pacing.tables, best.paces),
    }


JOB = Optimisation
