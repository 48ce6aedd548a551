"""The page's text, read as far as it can be: controls are needed most when it has a fault."""

import hashlib
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from dicenight.basics.errors import InputError, Problem, RefusalError
from dicenight.games.registry import Plugin, Registry
from dicenight.jobs import spellings
from dicenight.jobs.common.job import job_blocks, job_of, load, with_jobs
from dicenight.model.game import Game
from dicenight.scenario.configuration import option_names
from dicenight.scenario.document import Block, Items, Place, plain
from dicenight.scenario.inheritance import Layer, Lineage, find_scenario
from dicenight.scenario.loading import merged, resolve, rules_of
from dicenight.scenario.roster import listed_players
from dicenight.scenario.scenario import Scenario, Source
from dicenight.scenario.text_files import read_text
from dicenight.scenario.yaml_reader import read_yaml
from dicenight.scenario.yaml_writer import as_data
from dicenight.web.text import PAGE, checked_text, data_in, rewritten
from dicenight.web.work import gathering_notes

# In these, `players` has several values to try, and in a variant it has one.
_HOLD_CHOICES = ("sweep", "together", "vary")


@dataclass
class Draft:
    """`own` is what the text says, `inherited` what it extends, and `document` both together.

    `scenario` goes without the jobs that are `broken`, so that they stop only their own tabs.
    """

    name: str
    registry: Registry
    own: Block = field(default_factory=Block)
    inherited: Block = field(default_factory=Block)
    document: Block = field(default_factory=Block)
    game: Game | None = None
    scenario: Scenario | None = None
    problems: list[Problem] = field(default_factory=list)
    broken: dict[str, list[Problem]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def without_jobs(self, kept: Collection[str] = ()) -> Block:
        return self.document.without(*(key for key, job in spellings().items() if job not in kept))

    def resolved(self, document: Block, problems: Iterable[Problem] = ()) -> Scenario:
        source = Source(self.name, document, PAGE, self.registry)
        return with_jobs(resolve(source, (), job_blocks(), list(problems)))

    def digest(self, tab: str) -> str:
        """Of all that a tab's answer depends on."""
        return hashlib.sha256(repr(as_data(self.without_jobs([tab]))).encode()).hexdigest()[:16]


def read_draft(written: str | Block, name: str, registry: Registry) -> Draft:
    draft = Draft(name, registry)
    in_text: list[Problem] = []
    with gathering_notes() as draft.notes:
        try:
            is_text = isinstance(written, str)
            own: Any = read_yaml(checked_text(str(written)), PAGE, in_text) if is_text else written
            layer = Lineage(in_text).complete(own, PAGE)
            draft.document = merged(layer, registry, job_blocks())
            draft.own, draft.inherited = own, Layer(Block(), layer.parents).merged()
            _find_game_and_players(draft)
            draft.scenario = draft.resolved(draft.document, in_text)
        except InputError as error:
            draft.problems = list(error.problems)
        if draft.problems and draft.game and not in_text:
            _set_broken_jobs_aside(draft)
    return draft


def _find_game_and_players(draft: Draft) -> None:
    with suppress(RefusalError, InputError):
        draft.game = draft.registry.find(str(draft.document.get("game")))
        written = draft.document.get("players", draft.game.default_players)
        place = draft.document.places.get("players", PAGE)
        players = listed_players(written, place, [])
        draft.document = draft.document.with_value("players", players, place)


def _set_broken_jobs_aside(draft: Draft) -> None:
    jobs, broken = {spellings()[key] for key in draft.document if key in spellings()}, {}
    for job in jobs:
        try:
            draft.resolved(draft.without_jobs([job]).without("precision"))
        except InputError as error:
            broken[job] = list(error.problems)
    if broken:
        try:
            draft.scenario = draft.resolved(draft.without_jobs(jobs - broken.keys()))
            draft.broken = broken
        except InputError as error:  # the faults of the jobs may only follow from these
            draft.problems = list(dict.fromkeys([*error.problems, *draft.problems]))


@dataclass(frozen=True)
class Opening:
    """The scenario that the page begins with, as a text that names no file."""

    name: str
    text: str


def opening_of(given: str, plugins: Iterable[Plugin] = ()) -> Opening:
    """`given` comes from the command line, so it may name files. They are read here, once."""
    scenario = load(given, plugins=plugins)
    text = checked_text(read_text(find_scenario(given)))
    draft = read_draft(text, scenario.name, scenario.source.registry)
    if draft.scenario and _meaning(draft.scenario) == _meaning(scenario):
        return Opening(scenario.name, text)
    whole = {
        key: _with_files_read(value, key, scenario) if key in scenario.blocks else value
        for key, value in scenario.source.document.items()
    }
    return Opening(scenario.name, rewritten(text, spare_keys(data_in(text)) | whole))


def spare_keys(own: dict[str, Any]) -> dict[str, Any]:
    """Those that only hold anchors, and are no part of the scenario."""
    return {key: value for key, value in own.items() if key.startswith("x-")}


def _meaning(scenario: Scenario) -> list[object]:
    """With the points of its jobs, which may name files of their own."""
    jobs = (job_of(scenario, name) for name in scenario.blocks)
    points = (each.configuration.resolved for job in jobs for each in job.variations)
    return [scenario.to_dict(), *points]


def _with_files_read(value: Any, within: str, scenario: Scenario) -> Any:
    """Each roster as its players, and each variant's `extends` as its rules."""
    if isinstance(value, Items):
        return [_with_files_read(item, within, scenario) for item in value]
    if not isinstance(value, Block):
        return value
    found: dict[str, Any] = {}
    for key, part, place in value.entries():
        if key == "extends" and within != "variants":
            found["rules"] = rules_of(part, place, scenario)
        elif key != "players" or within == "variants":
            found[key] = _with_files_read(part, key, scenario)
        elif within in _HOLD_CHOICES and isinstance(part, Items):
            found[key] = [_roster_read(each, at, scenario) for each, at in part.entries()]
        else:
            found[key] = _roster_read(part, place, scenario)
    return found


def _roster_read(players: Any, place: Place, scenario: Scenario) -> Any:
    if isinstance(plain(players), int):
        return players
    return listed_players(players, place, [], option_names(scenario.base.game))
