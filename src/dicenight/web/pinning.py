"""A pinned scenario and the present one, as the two variants of a comparison."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from dicenight.basics.errors import InputError
from dicenight.jobs.common.job import job_blocks, with_jobs
from dicenight.scenario.document import placed
from dicenight.scenario.loading import resolve
from dicenight.scenario.scenario import Scenario
from dicenight.web.draft import PAGE
from dicenight.web.editing import as_text

_MOST_NAMED, _LONGEST_NAME = 2, 40

# A path, with its pinned value and its present one.
Contrast = tuple[str, Any, Any]


def against_pin(present: Scenario, pinned: Scenario) -> Scenario | None:
    """None if they play alike. Both get the present seed, so that their nights are paired."""
    if (game := pinned.base.game).name != present.base.game.name:
        raise InputError(f"The pinned setting is of another game, {game.name}. Unpin it.")
    contrasts = list(_contrasts(pinned.base.resolved, present.base.resolved))
    if not contrasts:
        return None
    paths, old, new = zip(*contrasts, strict=True)
    variants = {
        f"{_name_of(paths, old) or 'as it was'} (pinned)": dict(zip(paths, old, strict=True)),
        _name_of(paths, new) or "as it is now": dict(zip(paths, new, strict=True)),
    }
    block = placed({"variants": variants}, PAGE)
    document = present.source.document.without(*present.blocks).with_value("compare", block, PAGE)
    return with_jobs(resolve(replace(present.source, document=document), (), job_blocks(), []))


def _name_of(paths: Sequence[str], values: Sequence[Any]) -> str:
    """Such as "speed 2" or "rush", where a few words can tell all that differs."""
    keys = [path.rpartition(".")[2] for path in paths]
    if len(set(keys)) < len(keys) or any(isinstance(value, dict | list) for value in values):
        return ""
    if len(keys) == 1 and isinstance(word := values[0], str) and len(word) <= _LONGEST_NAME:
        return word.replace("_", " ")
    told = (
        f"no {key}" if value is None else f"{key} {as_text(value)}"
        for key, value in zip(keys, values, strict=True)
    )
    name = ", ".join(told).replace("_", " ")
    return name if len(keys) <= _MOST_NAMED and len(name) <= _LONGEST_NAME else ""


def _contrasts(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[Contrast]:
    """By the narrowest paths, since the report words a variant by its paths."""
    for key, before, after in _differing(old, new, ""):
        if key == "rules":
            yield from _differing(before, after, "rules.")
        elif key == "players" and _seating(before) == _seating(after):
            for one, other in zip(before, after, strict=True):
                prefix = f"players.{one['name']}."
                yield from _differing(_with_options_apart(one), _with_options_apart(other), prefix)
        elif key != "seed":
            yield key, before, after


def _differing(old: Mapping[str, Any], new: Mapping[str, Any], prefix: str) -> Iterator[Contrast]:
    for key in {**old, **new}:
        if old.get(key) != new.get(key):
            yield prefix + key, old.get(key), new.get(key)


def _with_options_apart(player: Mapping[str, Any]) -> dict[str, Any]:
    options = {f"options.{key}": value for key, value in player.get("options", {}).items()}
    return {key: value for key, value in player.items() if key != "options"} | options


def _seating(players: list[dict[str, Any]]) -> list[object]:
    """A path to a name would also reach a group of that name, so then no path is narrow enough."""
    groups = {entry.get("group") for entry in players}
    return [
        entry if entry["name"] in groups else [entry.get(key) for key in ("name", "count", "group")]
        for entry in players
    ]
