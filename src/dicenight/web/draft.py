"""The page's text, read as far as it can be: controls are needed most when it has a fault."""

import hashlib
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dicenight.basics.errors import InputError, Problem, RefusalError
from dicenight.games.registry import Plugin, Registry
from dicenight.jobs import spellings
from dicenight.jobs.common.job import job_blocks, load, with_jobs
from dicenight.model.game import Game
from dicenight.scenario.document import Block
from dicenight.scenario.inheritance import Layer, Lineage, find_scenario
from dicenight.scenario.loading import merged, resolve
from dicenight.scenario.roster import listed_players
from dicenight.scenario.scenario import Scenario, Source
from dicenight.scenario.text_files import read_text
from dicenight.scenario.yaml_reader import read_yaml
from dicenight.scenario.yaml_writer import as_data
from dicenight.web.text import PAGE, checked_text, data_in, rewritten
from dicenight.web.work import gathering_notes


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
        """A hash of all that a tab's answer depends on, which leaves out other jobs' blocks."""
        return hashlib.sha256(repr(as_data(self.without_jobs([tab]))).encode()).hexdigest()[:16]


def read_draft(written: str | Block, name: str, registry: Registry) -> Draft:
    draft = Draft(name, registry)
    in_text: list[Problem] = []
    with gathering_notes() as draft.notes:
        try:
            own: Any = written
            if isinstance(written, str):
                own = read_yaml(checked_text(written), PAGE, in_text)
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


class Opening(NamedTuple):
    """The scenario that the page begins with, as a text that names no file."""

    name: str
    text: str


def opening_of(given: str, plugins: Iterable[Plugin] = ()) -> Opening:
    """`given` comes from the command line, so it may name files. They are read here, once."""
    scenario = load(given, plugins=plugins)
    meaning, document = scenario.to_dict(), scenario.source.document

    def meaning_on_page(text: str) -> dict[str, Any]:
        read = read_draft(text, scenario.name, scenario.source.registry).scenario
        return read.to_dict() if read else {}

    text = checked_text(read_text(find_scenario(given)))
    if meaning_on_page(text) != meaning:
        # The document holds the parents and the roster. A job's block may name more files.
        text = rewritten(text, spare_keys(data_in(text)) | document)
        read = meaning_on_page(text)
        blocks = {
            key: meaning[job]
            for key, job in spellings().items()
            if key in document and read.get(job) != meaning.get(job)
        }
        text = rewritten(text, data_in(text) | blocks)
    return Opening(scenario.name, text)


def spare_keys(own: dict[str, Any]) -> dict[str, Any]:
    """The `x-` keys, which only hold anchors and are no part of the scenario."""
    return {key: value for key, value in own.items() if key.startswith("x-")}
