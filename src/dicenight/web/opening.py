"""The scenario that the page begins with, as a text that names no file."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from dicenight.games.registry import Plugin
from dicenight.jobs.common.job import job_of, load
from dicenight.scenario.configuration import option_names
from dicenight.scenario.document import Block, Items, Place, plain
from dicenight.scenario.inheritance import find_scenario
from dicenight.scenario.loading import rules_of
from dicenight.scenario.roster import listed_players
from dicenight.scenario.scenario import Scenario
from dicenight.scenario.text_files import read_text
from dicenight.web.draft import checked_text, read_draft
from dicenight.web.editing import edit, edited

# In these, `players` has several values to try, and in a variant it has one.
_HOLD_CHOICES = ("sweep", "together", "vary")


@dataclass(frozen=True)
class Opening:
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
    edits = [edit([key], "set", part) for key, part in whole.items() if draft.own.get(key) != part]
    edits += [edit([key], "remove") for key in ("extends", *draft.own) if key not in whole]
    return Opening(scenario.name, checked_text(edited(text, edits)))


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
