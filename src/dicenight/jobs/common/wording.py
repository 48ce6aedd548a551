"""The words that a summary stores, so that its report needs neither the scenario nor the game."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, get_args

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from dicenight.basics.values import read_duration, read_money, read_word
from dicenight.jobs.common.summary import PathWords
from dicenight.model.game import Game
from dicenight.scenario.conditions import Conditions, PlayerEntry
from dicenight.scenario.configuration import Configuration
from dicenight.scenario.overrides import split_player
from dicenight.scenario.variation import Variation
from dicenight.timing.strategy import NAMED_STRATEGIES, Bounds, Condition, Rounds, Strategy, Times

# What a strategy does, in words that follow "Roll".

_SITUATIONS = {
    "always": "",
    "ahead": "when ahead",
    "level": "when level",
    "behind": "when behind",
    "head": "at the head table",
    "side": "at a side table",
}
_FAMILIAR_FACTORS = {0.1: "a tenth", 0.25: "a quarter", 0.5: "half", 2: "twice"}
_UNCHANGED = "at the usual speed throughout"


def strategies_in(configurations: Sequence[Configuration]) -> dict[str, str]:
    """By name, those that somebody plays. One that differs between configurations is left out."""
    played: dict[str, dict[int, object]] = {}
    for conditions in (configuration.conditions for configuration in configurations):
        for name in (entry.strategy for entry in conditions.players):
            if isinstance(name, str):
                own = conditions.strategies.get(name) or NAMED_STRATEGIES.get(name)
                played.setdefault(name, {})[id(own)] = own
    told = {name: {*map(describe_strategy, own.values())} for name, own in played.items()}
    found = {name: texts.pop() for name, texts in told.items() if len(texts) == 1}
    # The usual pace needs words only where it is tried against others.
    unusual = {name: text for name, text in found.items() if text != _UNCHANGED}
    return found if unusual and len(configurations) > 1 else unusual


def unnamed_strategies_in(configurations: Sequence[Configuration]) -> dict[str, str]:
    """By player or group, those that are written out in place, and never varied."""
    first, *others = (
        {entry.name: entry.strategy for entry in own.conditions.players} for own in configurations
    )
    return {
        name: describe_strategy(strategy)
        for name, strategy in first.items()
        if not isinstance(strategy, str) and all(other.get(name) == strategy for other in others)
    }


def describe_strategy(strategy: object) -> str:
    if not isinstance(strategy, Strategy):
        return "at the pace that a Python function chooses for each roll"
    factors = [(getattr(strategy, key), situation) for key, situation in _SITUATIONS.items()]
    factors += [(own.factor, " ".join(_circumstances(own))) for own in strategy.when]
    parts = [
        f"{times_as_fast(factor)} {situation or 'throughout'}"
        for factor, situation in factors
        if factor != 1
    ]
    return ", and ".join(parts) if len(parts) == 2 else "; ".join(parts) or _UNCHANGED


def times_as_fast(factor: float) -> str:
    return _FAMILIAR_FACTORS.get(factor, f"{factor:.3g} times") + " as fast"


def _circumstances(condition: Condition) -> Iterator[str]:
    if condition.table != "any":
        yield _SITUATIONS[condition.table]
    if lead := describe_lead(condition.lead):
        yield f"when {lead}"
    if total := _range(condition.total):
        yield f"with a total of {total}"
    if rounds := _range(condition.round, "later", "earlier"):
        yield f"in round {rounds}"
    if elapsed := _range(condition.elapsed, unit=" s"):
        yield f"after {elapsed}"


def describe_lead(bounds: Bounds) -> str:
    low, high = bounds.at_least, bounds.at_most
    familiar = {
        (0, 0): "level",
        (1, None): "ahead",
        (None, -1): "behind",
        (0, None): "not behind",
        (None, 0): "not ahead",
        (None, None): "",
    }
    if (low, high) in familiar:
        return familiar[low, high]
    if low is not None and low >= 0:
        return f"{_range(bounds)} ahead"
    if high is not None and high <= 0:
        mirrored = Bounds.model_construct(at_least=-high, at_most=None if low is None else -low)
        return f"{_range(mirrored)} behind"
    ends = [f"at most {-low} behind" if low else "", f"at most {high} ahead" if high else ""]
    return " and ".join(filter(None, ends))


def _range(
    bounds: Bounds | Rounds | Times | None, more: str = "more", less: str = "less", unit: str = ""
) -> str:
    low, high = (bounds.at_least, bounds.at_most) if bounds else (None, None)
    if low is None:
        return "" if high is None else f"{high:g}{unit} or {less}"
    if high is None:
        return f"{low:g}{unit} or {more}"
    return f"{low:g}{unit}" if low == high else f"{low:g} to {high:g}{unit}"


# Words for the paths that a job varies: from the game, else from the models, else from the key.

_PHASES = {"grab": "to grab the dice", "roll": "to roll", "score": "to score"}
_STATISTICS = {"mean": "mean", "sd": "spread of the", "low": "shortest", "high": "longest"}
# The keys that every game has, as they follow "the" or a player's name.
_NAMES = {
    "players": "number of players",
    "tempo": "tempo of the room",
    "tiring": "hourly tiring",
    "speed.mean": "mean speed",
    "speed.sd": "spread of speeds",
    "haste.comfort": "comfortable speed",
    "haste.fumble.lasts": "time lost to a fumble",
    **{f"haste.{mishap}.chance": f"chance of a {mishap}" for mishap in ("fumble", "miscount")},
    **{
        f"haste.{mishap}.power": f"growth of {mishap}s with hurry"
        for mishap in ("fumble", "miscount")
    },
    **{f"strategy.{lead}": f"pace when {lead}" for lead in ("ahead", "level", "behind")},
    "strategy.always": "pace",
    "strategy.head": "pace at the head table",
    "strategy.side": "pace at a side table",
    **{f"timing.{phase}": f"time {doing}" for phase, doing in _PHASES.items()},
    **{
        f"timing.{phase}.{key}": f"{statistic} time {doing}"
        for phase, doing in _PHASES.items()
        for key, statistic in _STATISTICS.items()
    },
}
_DESCRIPTIONS = {
    "speed": "At 2, a roll takes half the usual time.",
    "tiring": "How much longer a roll takes for each hour of play.",
    "count": "",
}


def opened(values: Mapping[str, Any]) -> dict[str, Any]:
    """With a path for each rule, in place of a whole block of rules."""
    found = dict(values)
    if isinstance(rules := found.get("rules"), Mapping):
        del found["rules"]
        return {f"rules.{key}": value for key, value in rules.items()} | found
    return found


def key_of(value: object) -> str:
    """The same for each spelling of a value."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(read_word(value)) if isinstance(value, str) else json.dumps(value, default=str)


def plain_words(path: str) -> PathWords:
    """What can be said with no game at hand."""
    player, key = split_player(path)
    return {
        "name": ("" if player else "the ") + _name(key),
        "player": player,
        "unit": _unit(key),
        "description": "",
        "meanings": {},
    }


def words_for(base: Configuration, variations: Iterable[Variation]) -> dict[str, PathWords]:
    """For each path that some variation changes, and for each value that is played there."""
    game, found = base.game, dict[str, PathWords]()
    values = [opened(variation.values) for variation in variations]
    paths = dict.fromkeys(path for own in values for path in own)
    written = {f"rules.{key}": value for key, value in base.resolved["rules"].items()}
    for path in paths:
        found[path] = _words(game, path)
        for value in (own.get(path, written.get(path)) for own in values):
            if meaning := _meaning(game, path, value):
                found[path]["meanings"][key_of(value)] = meaning
    if any(not isinstance(own.get("players", 0), int) for own in values):
        found["players"]["name"] = "the players"
    return found


def _name(key: str) -> str:
    top, _, rest = key.partition(".")
    if top == "strategies" and "." in rest:
        strategy, _, factor = rest.partition(".")
        return f"{_name(f'strategy.{factor}')} in “{strategy.replace('_', ' ')}”"
    steps = (_games_key(key) or key).replace("_", " ").split(".")
    return _NAMES.get(key) or " ".join(
        str(int(step) + 1) if step.isdecimal() else step for step in steps
    )


def _unit(key: str) -> Literal["", "seconds", "share"]:
    if key == "tiring" or (key.startswith("haste.") and key.endswith(".chance")):
        return "share"
    return "seconds" if key in _NAMES and key.startswith("timing.") else ""


def _games_key(key: str) -> str:
    """Empty for a key that every game has."""
    top, _, rest = key.partition(".")
    return rest if top in ("rules", "options") else ""


def _words(game: Game, path: str) -> PathWords:
    words, (player, key) = plain_words(path), split_player(path)
    own, steps = _games_key(key), key.split(".")
    if own:
        fields = _fields_along(game.options if player else game.rules, steps[1:])
    else:
        fields = _fields_along(PlayerEntry if player else Conditions, steps)
    if name := own and game.wording.names.get(own):
        words["name"] = name.removeprefix("the ") if player else name
    elif own and len(steps) == 2 and fields and (title := fields[0].title):
        words["name"] = ("" if player else "the ") + title[:1].lower() + title[1:]
    if fields:
        words["description"] = _DESCRIPTIONS.get(key, fields[-1].description or "")
        annotation = fields[-1].rebuild_annotation()
        if not key.startswith("speed") and _is_read_by(read_duration, annotation):
            words["unit"] = "seconds"
        elif _is_read_by(read_money, annotation):
            words["unit"] = "money"
    return words


def _meaning(game: Game, path: str, value: object) -> str:
    _, key = split_player(path)
    if isinstance(value, Mapping) and (key == "strategy" or key.rpartition(".")[0] == "strategies"):
        with suppress(ValidationError):
            return describe_strategy(Strategy.model_validate(value))
    meanings = game.wording.values.get(_games_key(key))
    return meanings.get(key_of(value), "") if meanings else ""


def _fields_along(model: Any, steps: Sequence[str]) -> list[FieldInfo]:
    """Empty if the steps leave the models."""
    fields = []
    for step in (step for step in steps if not step.isdecimal()):
        blocks = (
            own for own in _parts(model) if isinstance(own, type) and issubclass(own, BaseModel)
        )
        known = {
            own.alias or name: own for block in blocks for name, own in block.model_fields.items()
        }
        if step not in known:
            return []
        fields.append(known[step])
        model = known[step].annotation
    return fields


def _is_read_by(reader: object, annotation: Any) -> bool:
    return any(getattr(part, "func", None) is reader for part in _parts(annotation))


def _parts(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from _parts(argument)
