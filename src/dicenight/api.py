"""The jobs of the command line, for Python."""

from collections.abc import Iterable, Mapping
from functools import cache
from os import PathLike
from typing import Any, Protocol, TypedDict, Unpack

from dicenight.answers.exact import solve
from dicenight.answers.log import LogTables, play_and_log
from dicenight.answers.replay import play_again, scenario_to_replay
from dicenight.execution.options import Execution
from dicenight.games.registry import Plugin
from dicenight.jobs import purpose_of
from dicenight.jobs.common.answering import answer_and_store
from dicenight.jobs.common.job import load as load_with_jobs
from dicenight.report.replay import Replay
from dicenight.results import Results, path_argument, whole_argument
from dicenight.scenario.loading import ScenarioLike
from dicenight.scenario.overrides import given_by_hand
from dicenight.scenario.scenario import Scenario


class Options(TypedDict, total=False):
    """The keywords of every job. Each is like the option of the same name."""

    replications: int | None
    seed: int | None
    set: Mapping[str, Any] | None
    plugins: Iterable[Plugin]
    engine: str
    workers: int | None
    scheduler: str | None
    out: str | PathLike[str] | None
    report: bool


class JobFunction(Protocol):
    def __call__(self, scenario: ScenarioLike, **options: Unpack[Options]) -> Results: ...


@cache
def job_function(name: str) -> JobFunction:
    def job(
        scenario: ScenarioLike,
        *,
        replications: int | None = None,
        seed: int | None = None,
        set: Mapping[str, Any] | None = None,
        plugins: Iterable[Plugin] = (),
        engine: str = "auto",
        workers: int | None = None,
        scheduler: str | None = None,
        out: str | PathLike[str] | None = None,
        report: bool = True,
    ) -> Results:
        overrides = given_by_hand(set or {}, "set", replications=replications, seed=seed)
        loaded = load_with_jobs(scenario, overrides, plugins)
        execution = Execution(engine, whole_argument("workers", workers), scheduler)
        folder = None if out is None else path_argument("out", out)
        results = Results(answer_and_store(name, loaded, folder, execution, []))
        if report:
            results.report()
        return results

    # Under its public name, so that it can be pickled, and so that help() tells of it.
    job.__module__, job.__name__, job.__qualname__ = "dicenight", name, name
    job.__doc__ = f"{purpose_of(name)}\n\nEach keyword is like the option of the same name."
    return job


def load(
    scenario: ScenarioLike, *, set: Mapping[str, Any] | None = None, plugins: Iterable[Plugin] = ()
) -> Scenario:
    """Check a scenario: a path, a bundled name or a mapping. `set` overrides values by path."""
    return load_with_jobs(scenario, given_by_hand(set or {}, "set"), plugins)


def log(
    scenario: ScenarioLike,
    *,
    replications: int | None = None,
    seed: int | None = None,
    set: Mapping[str, Any] | None = None,
    plugins: Iterable[Plugin] = (),
    engine: str = "auto",
    workers: int | None = None,
    scheduler: str | None = None,
) -> LogTables:
    """Every roll and round of the replications that `run` plays, as Arrow tables."""
    overrides = given_by_hand(set or {}, "set", replications=replications, seed=seed)
    execution = Execution(engine, whole_argument("workers", workers), scheduler)
    return play_and_log(load_with_jobs(scenario, overrides, plugins), execution)


def exact(
    scenario: ScenarioLike, *, set: Mapping[str, Any] | None = None, plugins: Iterable[Plugin] = ()
) -> dict[str, Any]:
    """The game's exact answers, as `dicenight exact --json` prints them."""
    return solve(load(scenario, set=set, plugins=plugins))


def replay(
    scenario: ScenarioLike | Results,
    replication: int = 0,
    *,
    seed: int | None = None,
    variant: str | None = None,
    point: int | None = None,
    run: int | None = None,
    set: Mapping[str, Any] | None = None,
    plugins: Iterable[Plugin] = (),
) -> Replay:
    """One replication, event by event, of a scenario, of `Results` or of a results folder."""
    overrides = given_by_hand(set or {}, "set", seed=seed)
    given = scenario.folder if isinstance(scenario, Results) else scenario
    loaded, found = scenario_to_replay(given, whole_argument("run", run), overrides, plugins)
    number = whole_argument("replication", replication) or 0
    return Replay(play_again(loaded, number, variant, whole_argument("point", point), found))
