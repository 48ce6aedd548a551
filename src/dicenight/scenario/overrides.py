"""Changes one value of a document, named by a dotted path."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from dicenight.basics.errors import InputError, Problem, suggest
from dicenight.basics.values import read_name, read_none, read_whole, read_word
from dicenight.scenario.conditions import EVERYBODY, MOST_PLAYERS, PlayerEntry
from dicenight.scenario.configuration import names_of
from dicenight.scenario.document import Block, Items, Place, dumped, placed, read_unquoted, settled
from dicenight.scenario.inheritance import make_room_for
from dicenight.scenario.roster import listed_players
from dicenight.scenario.yaml_reader import read_yaml
from dicenight.timing.phases import DEFAULT_TIMING
from dicenight.timing.strategy import NAMED_STRATEGIES

# A name may hold dots and equals signs, so it ends only where a player's key begins.
_PLAYER_PATH = rf"players\.(.+?)\.((?:{'|'.join(PlayerEntry.model_fields)})(?:\.[^=]*)?)"
# Below these keys of a job, the rest of a path is itself one key. Elsewhere they may be names.
_HOLDS_PATHS = re.compile(
    r"(?!(?:rules|metrics|strategies|timing)\.)"
    r"(sweep\.together|sweep|\w+\.variants\.[^.]+|\w+\.vary|\w+\.against)\.(.+)"
)


@dataclass(frozen=True)
class Override:
    path: str
    value: Any
    place: Place

    @property
    def player(self) -> str | None:
        """The player or group that it changes."""
        return split_player(self.path)[0]

    def refusal(self, cause: str) -> InputError:
        """The error for a path that leads nowhere."""
        return InputError(self.place.problem(cause, self.path, unreadable=True))


def split_player(path: str) -> tuple[str | None, str]:
    """The player or group that a path names, if any, and the key that follows."""
    found = re.fullmatch(_PLAYER_PATH, path)
    return (found[1], found[2]) if found else (None, path)


def given_by_hand(values: Mapping[str, Any], source: str, **keys: Any) -> list[Override]:
    """`values` are by path. Of the scenario's own `keys`, those that are None were not given."""
    if not isinstance(values, Mapping):
        raise InputError(Problem("expected a mapping, such as {'rules.sets': 2}", source))
    place = Place(source, folder=Path())
    return [
        *(Override(str(path), value, place) for path, value in values.items()),
        *(Override(key, value, Place("")) for key, value in keys.items() if value is not None),
    ]


def parse_override(text: str) -> Override:
    """Read PATH=VALUE from the command line."""
    place = Place("--set", folder=Path())
    found = re.fullmatch(rf"({_PLAYER_PATH}|[^=]+)=(.*)", text, re.DOTALL)
    if not found:
        raise InputError(place.problem(f"expected PATH=VALUE, not {text!r}"))
    path, written = found[1].strip(), found[found.re.groups].strip()
    if not written.startswith(("{", "[", "'", '"')):
        return Override(path, settled(read_unquoted(written), path), place)
    problems: list[Problem] = []
    value = read_yaml(written, Place(f"--set {path}", folder=Path()), problems, path)
    if problems:
        raise InputError(*problems)
    return Override(path, value, place)


def apply(document: Block, override: Override, options: Sequence[str] = ()) -> Block:
    """`document` must have its players as `listed_players` gives them."""
    path, value = override.path, placed(override.value, override.place)
    if path == "players":
        problems: list[Problem] = []
        value = listed_players(value, override.place, problems, options)
        if problems:
            raise InputError(*problems)
    elif path.startswith("players."):
        players = _change_players(document, override, value)
        return document.with_value("players", players, document.places["players"])
    holder = _HOLDS_PATHS.fullmatch(path)
    steps = [*holder[1].split("."), holder[2]] if holder else path.split(".")
    changed: Block = _put(document, steps, value, override, _defaults(override.place))
    return changed


@lru_cache(maxsize=256)
def _defaults(place: Place) -> Block:
    """What a path starts from where the document is silent, as for timing.grab.mean."""
    defaults = {"timing": dumped(DEFAULT_TIMING), "strategies": NAMED_STRATEGIES}
    return Block(placed(defaults, place).entries())


def _put(node: Any, steps: list[str], value: Any, override: Override, default: Any) -> Any:
    if not steps:
        return value
    step, *rest = steps
    if isinstance(node, Items):
        if not (step.isdecimal() and len(step) < 10 and int(step) < len(node)):
            raise override.refusal(f"{step!r} is no place in this list; count from 0")
        entries = node.entries()
        entries[int(step)] = _put(node[int(step)], rest, value, override, None), override.place
        return Items(entries)
    if read_none(node) is None:
        node = Block()
    if not isinstance(node, Block):
        raise override.refusal(f"{step!r} cannot be set within the single value {node!r}")
    fallback = default.get(step) if isinstance(default, Block) else None
    child = node.get(step, None if step in ("timing", "strategies") else fallback)
    if step == "timing" and isinstance(child, Block):
        child = make_room_for(child, rest[:1])
    place = node.places.get(step, override.place) if rest else override.place
    return node.with_value(step, _put(child, rest, value, override, fallback), place)


def _change_players(document: Block, override: Override, value: Any) -> Any:
    players, found = document["players"], re.fullmatch(_PLAYER_PATH, override.path)
    if not found:
        hint = suggest(override.path.rpartition(".")[2], PlayerEntry.model_fields)
        raise override.refusal(f"expected players.NAME.KEY; for the key, {hint}")
    if not isinstance(players, Items):
        return players
    who, steps = _tidy_name(found[1]), found[2].split(".")
    entries = [part for entry, at in players.entries() for part in _single_out(entry, at, who)]
    chosen = [who in (EVERYBODY, *known_as(entry)) for entry, _ in entries]
    if not any(chosen):
        names = [name for entry, _ in entries for name in known_as(entry)]
        raise override.refusal(f"{who!r} is no player or group; {suggest(who, names)}")
    return Items(
        (_change_player(entry, steps, value, override, document) if changes else entry, at)
        for (entry, at), changes in zip(entries, chosen, strict=True)
    )


def _change_player(
    entry: Block, steps: list[str], value: Any, override: Override, document: Block
) -> Any:
    """A part of her strategy or timing is set within what she would play by otherwise."""
    defaults, strategy = _defaults(override.place), entry.get("strategy")
    room = defaultdict(Block, {key: own for key, own in document.items() if isinstance(own, Block)})
    if steps[0] == "strategy" and steps[1:] and isinstance(strategy, str):
        own = {read_word(name): factors for name, factors in room["strategies"].items()}
        named = (defaults["strategies"] | own).get(read_word(strategy), strategy)
        entry = entry.with_value("strategy", named, entry.places["strategy"])
    timing = Block(defaults["timing"].entries() + room["timing"].entries())
    return _put(entry, steps, value, override, placed({"timing": timing}, override.place))


def _tidy_name(name: Any) -> str:
    try:
        return read_name(name)
    except ValueError:
        return ""


def known_as(entry: Mapping[str, Any]) -> list[str]:
    return [_tidy_name(entry[key]) for key in ("name", "group") if key in entry]


def numbered_names(entry: Block) -> list[str]:
    """The names of a counted group's members; none for a single player."""
    try:
        count = read_whole(entry["count"]) if "count" in entry else 0
    except ValueError:
        count = 0
    return names_of(_tidy_name(entry.get("name")), min(count, MOST_PLAYERS + 1))


def _single_out(entry: Block, place: Place, who: str) -> list[tuple[Block, Place]]:
    """A counted group as separate players, if `who` is one of them."""
    group, names = _tidy_name(entry.get("name")), numbered_names(entry)
    if who not in names:
        return [(entry, place)]
    member = entry.without("count").with_value("group", entry.get("group", group), place)
    return [(member.with_value("name", name, place), place) for name in names]
