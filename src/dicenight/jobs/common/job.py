"""What a job declares. Its command, function, scenario block and stored run follow from it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypedDict, TypeVar, cast

from dicenight.basics.errors import InputError, Problem, suggest
from dicenight.basics.values import Model
from dicenight.games.registry import Plugin, Registry
from dicenight.jobs import spellings
from dicenight.jobs.common.summary import Labels, Point, Summary
from dicenight.model.game import Game
from dicenight.scenario.document import Steps, dumped
from dicenight.scenario.loading import JobBlocks, ScenarioLike, load_scenario
from dicenight.scenario.overrides import Override
from dicenight.scenario.scenario import Scenario
from dicenight.scenario.schema import Schema, scenario_schema
from dicenight.scenario.variation import Variation

if TYPE_CHECKING:
    from dicenight.jobs.common.runner import Runner

OwnBlock = TypeVar("OwnBlock", bound=Model)
OwnSummary = TypeVar("OwnSummary", bound=Summary)

# Rows of JSON values, all with the same keys.
Tidy = Sequence[Mapping[str, object]]


class Workload(TypedDict):
    """What `check` tells. `values` are those of each point, where they are known beforehand."""

    points: int
    replications: int
    rolls: int
    values: list[dict[str, Any]]


class Job(ABC, Generic[OwnBlock, OwnSummary]):
    """The constructor checks all that can be checked before play, and raises InputError.

    That happens whenever a scenario with its block is loaded, so it must be quick, and its module
    must leave scipy, numba and pyarrow to the methods that play.
    """

    block_model: ClassVar[type[Model] | None]
    # The default for the scenario's `remove_luck`.
    removes_luck: ClassVar[bool] = True

    # The configurations that are known before play.
    variations: Sequence[Variation] = ()

    def __init__(self, scenario: Scenario) -> None:
        self.name = type(self).__module__.split(".")[2]
        wanted = scenario.questions.remove_luck
        base = scenario.base.removing_luck(self.removes_luck if wanted is None else wanted)
        self.scenario = replace(scenario, base=base)
        self.block = cast(OwnBlock, scenario.blocks.get(self.name))
        self.remarks: list[str] = []
        if cause := self.obstacle(base.game):
            raise self.refusal([], cause)

    @staticmethod
    def obstacle(game: Game) -> str:
        """Why the job cannot be done for that game at all, if it cannot."""
        return ""

    @abstractmethod
    def answer(self, runner: "Runner") -> OwnSummary:
        """Plays, and returns a summary that is the same on any workers, and after a resume."""

    @staticmethod
    @abstractmethod
    def points(summary: OwnSummary) -> list[tuple[Labels, Point]]:
        """Each point of a summary, with the columns that tell it from the others."""

    @staticmethod
    def tables(summary: OwnSummary) -> Mapping[str, Tidy]:
        """Tidy tables to store, besides the estimates of the points."""
        return {}

    def found(self, summary: OwnSummary) -> Mapping[str, Mapping[str, Any]]:
        """Points that a search arrived at, for a replay: by name, their paths and values.

        The answer comes first.
        """
        return {}

    def choices(self, summary: OwnSummary) -> Mapping[str, Mapping[str, Any]]:
        """Paths and values that a reader may adopt, by label, the best first."""
        return {}

    def as_written(self) -> Mapping[str, Any]:
        """The block with its defaults, such that it needs no other file."""
        return dumped(self.block)

    def size(self) -> Workload:
        precision = self.scenario.questions.precision
        count = precision.budget if precision else self.scenario.questions.replications
        return {
            "points": len(self.variations),
            "replications": count,
            "rolls": round(count * sum(each.configuration.rolls for each in self.variations)),
            "values": [each.values for each in self.variations],
        }

    def refusal(self, steps: Steps, cause: str) -> InputError:
        """About a value within the job's block."""
        return self.scenario.refusal([self.name, *steps], cause)


# For code that serves every job, and reads neither its block nor its own part of the summary.
AnyJob = Job[Any, Any]


# It needs no block, so every scenario asks for it.
_PLAIN_JOB = "run"


def job_class(name: str) -> type[AnyJob]:
    kind: type[AnyJob] = import_module(f"dicenight.jobs.{name}").JOB
    return kind


def _block_model(name: str) -> type[Model] | None:
    return job_class(name).block_model


def job_blocks() -> JobBlocks:
    return {spelt: (name, partial(_block_model, name)) for spelt, name in spellings().items()}


def schema_of_scenarios(registry: Registry) -> Schema:
    blocks = {spelt: model for spelt, name in spellings().items() if (model := _block_model(name))}
    return scenario_schema(registry, blocks)


def load(
    given: ScenarioLike, overrides: Sequence[Override] = (), plugins: Iterable[Plugin] = ()
) -> Scenario:
    scenario = load_scenario(given, overrides, plugins, job_blocks())
    return scenario if scenario.jobs else with_jobs(scenario)


def with_jobs(scenario: Scenario) -> Scenario:
    jobs: dict[str, AnyJob] = {}
    problems: list[Problem] = []
    for name in (_PLAIN_JOB, *scenario.blocks):
        try:
            jobs[name] = job_class(name)(scenario)
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    precision = scenario.questions.precision
    rivals = [each.name for job in jobs.values() for each in job.variations[1:] if each.name]
    if precision and precision.variant not in (None, *rivals):
        hint = suggest(precision.variant, rivals)
        cause = f"{precision.variant!r} is no variant besides the baseline; {hint}"
        raise scenario.refusal(["precision", "variant"], cause)
    return replace(scenario, jobs=jobs)


def job_of(scenario: Scenario, name: str) -> AnyJob:
    job = scenario.jobs.get(name)
    if not isinstance(job, Job):
        missing = f"this scenario has no {name} block; add one, or use `{_PLAIN_JOB}`"
        cause = job_class(name).obstacle(scenario.base.game) or missing
        raise InputError(scenario.source.place.problem(cause, name))
    return job
