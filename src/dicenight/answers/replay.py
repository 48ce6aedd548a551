"""One replication again, in SimPy, with its trace."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from dicenight.basics.errors import InputError, Problem, suggest
from dicenight.execution.engines import Batch, play, play_one
from dicenight.games.registry import Plugin
from dicenight.jobs.common.job import job_of, load
from dicenight.measuring.own import MetricError, OwnMetrics
from dicenight.model.replication import Replication
from dicenight.model.trace import Event
from dicenight.scenario.configuration import Configuration
from dicenight.scenario.loading import ScenarioLike
from dicenight.scenario.overrides import Override
from dicenight.scenario.questions import MOST_REPLICATIONS
from dicenight.scenario.scenario import Scenario
from dicenight.scenario.variation import Changes, changes_of, vary
from dicenight.storage.runs import RECORD, SCENARIO, StoredRun, find_run

log = logging.getLogger("dicenight")

# The points that a stored run arrived at, by name, its answer first.
Found = Mapping[str, Changes]


@dataclass(frozen=True)
class Playthrough:
    title: str
    point: Configuration
    replication: int
    trace: list[Event]
    overall: dict[str, float]
    players: dict[str, dict[str, float]]


def scenario_to_replay(
    given: ScenarioLike, run: int | None, overrides: Sequence[Override], plugins: Iterable[Plugin]
) -> tuple[Scenario, Found]:
    """`given` may also be a results folder, which stands for the scenario of one of its runs."""
    folder = Path(given) if isinstance(given, str | PathLike) else None
    if folder and (run is not None or (folder / "runs").is_dir() or (folder / RECORD).is_file()):
        stored = find_run(folder, run)
        scenario = load(stored.folder / SCENARIO, overrides, plugins)
        if scenario.base.game.fingerprint != stored.record["fingerprint"]:
            log.warning("The game's code has changed since this run, so the replay may differ.")
        title = {"title": stored.record["title"]}
        titled = replace(scenario, questions=scenario.questions.model_copy(update=title))
        return titled, _found_by(stored, scenario, overrides)
    return load(given, overrides, plugins), {}


def _found_by(run: StoredRun, scenario: Scenario, overrides: Sequence[Override]) -> Found:
    """A path that the user sets keeps her value, also within a block that the run replaces."""
    job = run.record["job"]
    if job not in scenario.jobs:
        return {}

    def changes(values: Mapping[str, Any]) -> Changes:
        hers = [own for own in overrides if own.path.startswith(tuple(f"{x}." for x in values))]
        kept = {path: values[path] for path in values if all(x.path != path for x in overrides)}
        return [*changes_of(kept, scenario.place_of(job)), *hers]

    return {name: changes(own) for name, own in job_of(scenario, job).found(run.summary).items()}


def play_again(
    scenario: Scenario,
    replication: int,
    variant: str | None,
    point_number: int | None,
    found: Found | None = None,
) -> Playthrough:
    if not (isinstance(replication, int) and 0 <= replication < MOST_REPLICATIONS):
        cause = f"must be a whole number between 0 and {MOST_REPLICATIONS - 1:,}"
        raise InputError(Problem(cause, key="replication"))
    point = _chosen_point(scenario, variant, point_number, found or {}).removing_luck(False)
    played = Replication(point.setup, point.seed, replication, tracing=True)
    recorded = dict(play_one(point.game, played))
    if point.own.metrics:
        try:
            alone = play(Batch.of(point, range(replication, replication + 1), "simpy"))
            recorded |= {metric.name: alone[metric.name][0] for metric in point.own.metrics}
        except MetricError as error:  # The replay is how one finds out why.
            log.warning("%s The replay goes without the scenario's own metrics.", error)
            point = replace(point, own=OwnMetrics())
    values: dict[str, Any] = {
        metric.name: np.asarray(recorded[metric.name], int if metric.whole else float).tolist()
        for metric in point.metrics
    }
    own = {name: value for name, value in values.items() if isinstance(value, list)}
    return Playthrough(
        title=scenario.questions.title or scenario.name,
        point=point,
        replication=replication,
        trace=played.trace,
        overall={name: value for name, value in values.items() if name not in own},
        players={
            player: {name: value[seat] for name, value in own.items()}
            for seat, player in enumerate(point.seats)
        },
    )


def _chosen_point(
    scenario: Scenario, variant: str | None, number: int | None, found: Found
) -> Configuration:
    if variant is not None and number is not None:
        raise InputError("Name a variant or a point, not both.")
    if number is not None:
        sweep = job_of(scenario, "sweep").variations
        if not 0 <= number < len(sweep):
            raise InputError(Problem(f"must lie between 0 and {len(sweep) - 1}", key="point"))
        return sweep[number].configuration
    if variant is None and not found:
        return scenario.base
    if variant is None:
        variant, *others = found
        hint = f"; the run's other variants are {', '.join(map(repr, others))}" if others else ""
        log.warning("This plays the variant %r%s.", variant, hint)
    variations = (own for job in scenario.jobs for own in job_of(scenario, job).variations)
    named = found or {own.name: own.changes for own in variations if own.name}
    if variant not in named:
        cause = f"{variant!r} is no variant{' of this run' if found else ''}"
        raise InputError(Problem(f"{cause}; {suggest(variant, named)}", key="variant"))
    return vary(scenario, named[variant]).configuration
