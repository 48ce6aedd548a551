"""Search for the best strategy or values, and measure their gain on fresh replications.

docs/optimise.md gives the method.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from dicenight.basics.errors import InputError, Problem, suggest
from dicenight.jobs.common.experiment import (
    Experiment,
    Outcome,
    Topic,
    choose_subjects,
    paired,
    topic_of,
    wrong_unit,
)
from dicenight.jobs.common.job import AnyJob, Job, Size, Tidy
from dicenight.jobs.common.point import Observed
from dicenight.jobs.common.space import Space
from dicenight.jobs.common.summary import Difference, Labels, Point
from dicenight.jobs.optimise.block import (
    Constraint,
    JudgedConstraint,
    Judgement,
    Kept,
    OptimiseBlock,
    OptimiseSummary,
    Pace,
    Profile,
    Step,
    bands_of,
)
from dicenight.jobs.optimise.domain import Choice, Domain, Pacing, Ranged
from dicenight.jobs.optimise.search import search, tables_in_play, tries_all
from dicenight.jobs.optimise.trials import FEWEST_REPLICATIONS, ROUNDING, Aim, Limit, Result, Trials
from dicenight.model.metrics import Metric
from dicenight.scenario.conditions import EVERYBODY
from dicenight.scenario.configuration import Configuration
from dicenight.scenario.document import dumped
from dicenight.scenario.overrides import Override
from dicenight.scenario.questions import Precision, Quantity
from dicenight.scenario.scenario import Scenario
from dicenight.scenario.variation import Variation, vary
from dicenight.stats import estimates
from dicenight.stats.differences import Watched, judge_family
from dicenight.stats.estimates import Estimate
from dicenight.stats.series import Series
from dicenight.stats.tallies import Moments, Pairs, Tallies

if TYPE_CHECKING:
    from dicenight.jobs.common.runner import Runner

# A block's `subject_to`: checked before play, and judged on the fresh replications.


def read_limits(job: AnyJob, topic: Topic, written: Sequence[Constraint]) -> list[Limit]:
    limits, problems = [], list[Problem]()
    for at, constraint in enumerate(written):
        try:
            limits.append(_read(job, topic, at, constraint))
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    return limits


def _read(job: AnyJob, topic: Topic, at: int, constraint: Constraint) -> Limit:
    metrics = {metric.name: metric for metric in topic.metrics}
    if not (metric := metrics.get(constraint.metric)):
        hint = suggest(constraint.metric, metrics)
        cause = f"{constraint.metric!r} is no metric of every point; {hint}"
        raise job.refusal(["subject_to", at, "metric"], cause)
    if constraint.player:
        steps: list[str | int] = ["subject_to", at, "player"]
        if metric.per != "player":
            raise job.refusal(steps, f"{metric.name} is a metric of the whole room; leave it out")
        topic_of(job.scenario, job.name, job.variations, [constraint.player], player_at=steps)
    ends = {"at_least": constraint.at_least, "at_most": constraint.at_most}
    for key, end in ends.items():
        if end and (cause := _wrong_unit(end, metric)):
            raise job.refusal(["subject_to", at, key], cause)
    at_least, at_most = (end.plain if end else None for end in ends.values())
    return Limit(metric, constraint.player or topic.subject, at_least, at_most, constraint.chance)


def _wrong_unit(end: Quantity, metric: Metric) -> str:
    if end.unit == "%" and metric.kind in ("count", "seconds"):
        return f"is a percentage, and {metric.name} is no chance; give it in the metric's own unit"
    return wrong_unit(end, metric)


def tally_limits(aim: Aim, observed: Observed) -> Tallies:
    judged = (limit.judged(aim.series(observed, limit)) for limit in aim.limits)
    return Tallies({("limit", at): Moments.of(series) for at, series in enumerate(judged)})


def judge_limits(aim: Aim, tallies: Tallies, confidence: float) -> list[JudgedConstraint]:
    """From tallies of the scenario as written, and then of the best."""
    found: list[JudgedConstraint] = []
    for at, limit in enumerate(aim.limits):
        is_chance = limit.chance or limit.metric.kind == "chance"
        estimate = estimates.chances if is_chance else estimates.means
        as_written, best = (
            _judgement(limit, each) for each in estimate(tallies.moments["limit", at], confidence)
        )
        found.append(
            {
                "metric": limit.metric.name,
                "player": limit.player if limit.metric.per == "player" else None,
                "at_least": limit.at_least,
                "at_most": limit.at_most,
                "chance": limit.chance,
                "best": best,
                "as_written": as_written,
            }
        )
    return found


def _judgement(limit: Limit, estimate: Estimate) -> Judgement:
    verdict: Kept = "undecided"
    if estimate["low"] is not None and estimate["high"] is not None:
        # By [end of the limit, end of the interval].
        keeps = np.array(limit.slacks(np.array([estimate["low"], estimate["high"]]))) >= -ROUNDING
        verdict = "met" if keeps.all() else "undecided" if keeps.any(axis=1).all() else "missed"
    return {**estimate, "verdict": verdict}


# What each path does on its own, with all else held at the best.

_STEPS_OF_A_RANGE = 9


def profiles(trials: Trials, topic: Topic, best: Choice) -> list[Profile]:
    """They take what is left of the budget."""
    axes, found = trials.domain.axes, list[Profile]()
    for at, axis in enumerate(axes):
        values = sorted({best.values[at], *axis.spread(_STEPS_OF_A_RANGE)})
        line = trials.accepted([best.with_value(at, value) for value in values])
        each = trials.left / (len(axes) - at) / max(1, len(line))
        affordable = len(line) > 1 and each >= FEWEST_REPLICATIONS
        steps = _steps(trials, topic, best, at, line, each) if affordable else []
        found.append(
            {
                "path": trials.domain.dimensions[at].path,
                "value": _value(trials, best, at),
                "ranged": isinstance(axis, Ranged),
                "bound": axis.bound(best.values[at]),
                "matters": _matters(steps),
                "steps": steps,
            }
        )
    return found


def _steps(
    trials: Trials, topic: Topic, best: Choice, at: int, line: list[Choice], replications: float
) -> list[Step]:
    scores = trials.play(line, replications)
    line, scores = [line[place] for place in scores.played], scores[scores.played]
    if best not in line:
        return []
    metric = Series.of(scores.metric[:, None])
    judged = judge_family(
        Pairs.of(metric, metric[[line.index(best)] * len(line)]),
        topic.smallest_effect(topic.metric),
        trials.domain.scenario.questions.confidence,
        true_zero=topic.metric.true_zero,
    )
    return [
        {
            "value": _value(trials, choice, at),
            "mean": row["mean"],
            "se": row["se"],
            "low": row["low"],
            "high": row["high"],
            "verdict": row["verdict"],
            "within_limits": bool(within),
        }
        for choice, (row,), within in zip(line, judged, scores.within_limits, strict=True)
    ]


def _value(trials: Trials, choice: Choice, at: int) -> Any:
    return trials.domain.variation(choice).values[trials.domain.dimensions[at].path]


def _matters(steps: list[Step]) -> bool | None:
    """A path matters too if it decides whether the constraints are met."""
    verdicts = {step["verdict"] for step in steps}
    if verdicts & {"higher", "lower"} or len({step["within_limits"] for step in steps}) > 1:
        return True
    return None if "undecided" in verdicts or len(steps) < 2 else False


# Search for the best strategy or values, and measure their gain on fresh replications.
#
# docs/optimise.md gives the method.

# Some seconds of a compiled game, or a minute or two of SimPy.
_USUAL_ROLLS = {"compiled": 300_000_000, "interpreted": 3_000_000}
_USUAL_BUDGETS = 5_000, 2_000_000
_SHARE_OF_PROFILES = 0.15
_LABELS: list[Labels] = [{"variant": "as written"}, {"variant": "best"}]


class Optimisation(Job[OptimiseBlock, OptimiseSummary]):
    block_model = OptimiseBlock

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        block = self.block
        if "seed" in block.vary:
            raise self.refusal(["vary", "seed"], "a search among seeds would only find luck")
        self._space = Space(self, block.vary)
        self.variations = [vary(self.scenario), *self._space.probes]
        player = block.player or self._usual_player()
        self._topic = topic_of(self.scenario, self.name, self.variations, [player], block.metric)
        sign = {"most": 1, "least": -1, None: self._topic.sign}[block.goal]
        limits = read_limits(self, self._topic, block.subject_to)
        self._aim = Aim(player, self._topic.metric, sign, limits)
        self._pacing = self._read_pace(player)
        self._budget = block.budget or _usual_budget(self.scenario.base)

    def _usual_player(self) -> str:
        """A strategy is one player's: failing anybody else, the first one's."""
        base = self.scenario.base
        player = choose_subjects(base, self.variations)[0]
        return base.setup.names[0] if self.block.pace and player == EVERYBODY else player

    def _read_pace(self, player: str) -> Pacing | None:
        if not self.block.pace:
            return None
        place = self.scenario.place_of(self.name, "pace")
        change = Override(f"players.{player}.strategy", "steady", place)
        for path in self.block.vary:
            if f"{path}.".startswith(f"{change.path}."):
                raise self.refusal(["vary", path], "`pace` searches this already; keep one of them")
        vary(self.scenario, [change])  # A ghost, for one, has no strategy of its own.
        return Pacing.of(self.block.pace, change)

    def answer(self, runner: "Runner") -> OptimiseSummary:
        runner.expect(self._budget + 2 * self.scenario.questions.replications)
        trials, result = self.search(runner)
        domain, best = trials.domain, trials.domain.variation(result.winner)
        along_paths = profiles(trials, self._topic, result.winner)
        outcome, gains = self._confirm(runner, best)
        constraints = judge_limits(self._aim, outcome.tallies, self.scenario.questions.confidence)
        allowed = {"met", "undecided"} if result.within_limits else {"met"}
        gain = next(row for row in gains if row["metric"] == self._aim.metric.name)
        return {
            **outcome.header,
            "player": self._aim.player,
            "metric": self._aim.metric.name,
            "goal": "most" if self._aim.sign > 0 else "least",
            "best": {"values": best.values_in_turn, **outcome.points[1]},
            "as_written": outcome.points[0],
            "gains": gains,
            "improves": gain["verdict"] == ("higher" if self._aim.sign > 0 else "lower"),
            "feasible": all(each["best"]["verdict"] in allowed for each in constraints),
            "constraints": constraints,
            "evaluated": len(trials.evaluated),
            "tied": [
                domain.variation(choice).values for choice in result.tied if tries_all(trials)
            ],
            "profiles": along_paths,
            "pace": _pace_summary(domain.pacing, result.winner),
            "search": {
                "method": "every choice" if tries_all(trials) else "evolution",
                "budget": self._budget,
                "played": trials.spent,
                "refused": len(trials.refused),
                "refusal": next(iter(trials.refused.values()), None),
            },
        }

    def trials(self, runner: "Runner") -> Trials:
        domain = Domain.of(self.scenario, self._space.dimensions, self._pacing)
        trials = Trials(runner, domain, self._aim, self._budget)
        if pacing := self._pacing:
            tables = tables_in_play(trials, pacing, self._topic, self.variations)
            trials.domain = replace(domain, pacing=replace(pacing, tables=tables))
        return trials

    def search(self, runner: "Runner") -> tuple[Trials, Result]:
        trials = self.trials(runner)
        allowance = trials.left * (1 - _SHARE_OF_PROFILES if self.block.vary else 1)
        if not (result := search(trials, allowance)):
            reason = next(iter(trials.refused.values()))
            raise self.refusal([], f"the game refused all that was tried: {reason}")
        return trials, result

    def _confirm(self, runner: "Runner", best: Variation) -> tuple[Outcome, list[Difference]]:
        """On replications that the search never saw."""
        variations = [self.variations[0], best]
        topic, aim = self._topic, self._aim
        reported = {metric.name for metric in best.configuration.metrics}
        topic = replace(topic, metrics=[each for each in topic.metrics if each.name in reported])
        experiment = Experiment(self, topic, variations, _LABELS)

        def tally(observed: Observed) -> Tallies:
            own = {metric: series[:, :1] for metric, series in observed.items()}
            return paired("gains", own, [1], [0]) | tally_limits(aim, observed)

        def gains(outcome: Outcome) -> list[Difference]:
            return experiment.differences(outcome, "gains")[0]

        def watched(outcome: Outcome, precision: Precision) -> Watched:
            return [row for row in gains(outcome) if row["metric"] == precision.metric]

        outcome = experiment.play(runner, tally, who=aim.who, watched=watched)
        return outcome, gains(outcome)

    @staticmethod
    def points(summary: OptimiseSummary) -> list[tuple[Labels, Point]]:
        return list(zip(_LABELS, (summary["as_written"], summary["best"]), strict=True))

    @staticmethod
    def tables(summary: OptimiseSummary) -> Mapping[str, Tidy]:
        steps = [
            {"path": profile["path"], **step}
            for profile in summary["profiles"]
            for step in profile["steps"]
        ]
        return {"gains": summary["gains"], "profiles": steps}

    def found(self, summary: OptimiseSummary) -> Mapping[str, Mapping[str, Any]]:
        return {"best": summary["best"]["values"], "as written": {}}

    def as_written(self) -> Mapping[str, Any]:
        resolved = {"vary": self._space.as_stored(), "budget": self._budget}
        return dumped(self.block.model_copy(update={"vary": {}})) | resolved

    def size(self) -> Size:
        fresh = super().size()["replications"]
        rolls = round((self._budget + 2 * fresh) * self.scenario.base.rolls)
        return {"points": 2, "replications": fresh, "rolls": rolls, "values": []}


def _usual_budget(base: Configuration) -> int:
    """It goes by the game, not by `--engine`, so that either engine gives the same answer."""
    rolls = _USUAL_ROLLS["interpreted" if base.game.why_no_kernel(base.setup) else "compiled"]
    least, most = _USUAL_BUDGETS
    return int(float(f"{min(max(rolls / max(1, base.rolls), least), most):.1g}"))


def _pace_summary(pacing: Pacing | None, best: Choice) -> Pace | None:
    if not pacing:
        return None
    return {
        "path": pacing.change.path,
        "slowest": pacing.factors.low,
        "fastest": pacing.factors.high,
        "bands": bands_of(pacing.tables, best.rows),
    }


JOB = Optimisation
