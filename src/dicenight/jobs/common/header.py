"""The part of a summary that says what was played, and in what words to tell of it."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import get_args

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from dicenight.basics.phrases import listed
from dicenight.basics.values import InUnit, Money, are_one_currency, money_text, read_word
from dicenight.basics.version import FORMAT
from dicenight.jobs.common.job import AnyJob
from dicenight.jobs.common.summary import MetricInfo, PathUnit, PathWords, Summary
from dicenight.model.game import Game, Stakes
from dicenight.model.metrics import Metric
from dicenight.scenario.conditions import Conditions, PlayerEntry
from dicenight.scenario.configuration import Configuration
from dicenight.scenario.document import dumped
from dicenight.scenario.overrides import split_player
from dicenight.scenario.variation import Variation
from dicenight.timing.entrant import Entrant, Mishap
from dicenight.timing.phases import DEFAULT_TIMING, Ticks
from dicenight.timing.strategy import NAMED_STRATEGIES, Bounds, Condition, Rounds, Strategy, Times

# Prizes that add up to less than this share of the pot are probably a slip.
_LEAST_PAID_OUT = 0.75


def header(
    job: AnyJob,
    configurations: Sequence[Configuration],
    subjects: Sequence[str],
    replications: int,
    engine: str,
    variations: Sequence[Variation] = (),
) -> Summary:
    """The fields that all summaries share, with words for the paths that any variation changes."""
    scenario, game = job.scenario, job.scenario.base.game
    setups = [configuration.setup for configuration in configurations]
    remarks = [game.remarks(setup) for setup in setups]
    common = [remark for remark in remarks[0] if all(remark in own for own in remarks)]
    obstacles = dict.fromkeys(each.why_no_kernel() for each in configurations if game.kernel)
    terms = [term for own in setups for term in game.luck_for(replace(own, remove_luck=True))]
    no_terms = "This game has no luck terms, so “remove_luck” takes nothing out."
    stakes = [game.stakes(setup) for setup in setups]
    written = [scenario.questions.currency, *(name for own in stakes for name in own.currencies)]
    currencies = list(dict.fromkeys(filter(None, written)))
    summary: Summary = {
        "format": FORMAT,
        "job": job.name,
        "title": scenario.questions.title or scenario.name,
        "game": game.name,
        "noun": game.noun,
        "seed": scenario.base.seed,
        "confidence": scenario.questions.confidence,
        "subjects": list(subjects),
        "metrics": {
            metric.name: _info(metric, game)
            for configuration in configurations
            for metric in configuration.metrics
            if not metric.raw
        },
        "own_metrics": [metric.name for metric in scenario.base.own.metrics],
        "rate_meanings": {rate.name: rate.meaning for own in setups for rate in game.rates(own)},
        "remarks": [
            *job.remarks,
            *common,
            *_money_remarks(stakes, currencies),
            *([no_terms] if scenario.questions.remove_luck and not terms else ()),
            *(f"SimPy played this, since {obstacle}." for obstacle in obstacles if obstacle),
        ],
        "assumed_timing": any(map(_uses_default_durations, configurations)),
        "remove_luck": scenario.base.setup.remove_luck,
        "luck_metrics": list(dict.fromkeys(name for term in terms for name in term.metrics)),
        "paths": words_for(scenario.base, dict.fromkeys((*job.variations, *variations))),
        "strategies": strategies_in(configurations),
        "unnamed_strategies": unnamed_strategies_in(configurations),
        "assumptions": assumptions(configurations),
        "replications": replications,
        "engine": engine,
        "currency": next(iter(currencies), ""),
    }
    if stakes[0].pot and len({own.pot for own in stakes}) == 1:
        summary["pot"] = stakes[0].pot
    return summary


def _info(metric: Metric, game: Game) -> MetricInfo:
    return {
        "meaning": metric.meaning,
        "better": metric.better,
        "per": metric.per,
        "kind": metric.kind,
        "headline": metric.headline,
        "sentence": metric.sentence,
        "true_zero": metric.true_zero,
        "money": metric.money,
        "plural": metric.is_plural,
        "explanation": game.wording.metrics.get(metric.name, ""),
    }


def _uses_default_durations(configuration: Configuration) -> bool:
    timings = {id(player.timing): player.timing for player in configuration.setup.players}
    defaults = [dumped(Ticks()), *dumped(DEFAULT_TIMING).values()]
    return any(part in defaults for timing in timings.values() for part in dumped(timing).values())


def _money_remarks(stakes: Sequence[Stakes], currencies: Sequence[str]) -> Iterator[str]:
    """The first of the `currencies` is the one that counts."""
    currency = next(iter(currencies), "")
    if not all(are_one_currency(*pair) for pair in combinations(currencies, 2)):
        yield (
            f"The scenario mixes the currencies {' and '.join(currencies)}. "
            f"Nothing is converted: every amount is taken to be in {currency}."
        )
    totals = {(round(sum(prize.amount for prize in own.prizes), 6), own.pot) for own in stakes}
    over = [(paid, pot) for paid, pot in totals if paid > round(pot, 6) > 0]
    short = [(paid, pot) for paid, pot in totals if paid < _LEAST_PAID_OUT * pot]
    where = "The" if len(totals) == 1 else "In some of what was played, the"
    for odd, how in ((over, "more"), (short, "far less")):
        if odd and any(own.prizes for own in stakes):
            paid, pot = max(sorted(odd), key=lambda pair: abs(pair[0] - pair[1]))
            yield (
                f"{where} prizes add up to {money_text(paid, currency)}, "
                f"which is {how} than the pot of {money_text(pot, currency)}."
            )


# What a job's configurations take for granted about their players, in sentences.


def assumptions(configurations: Sequence[Configuration]) -> list[str]:
    game = configurations[0].game
    setups = [configuration.setup for configuration in configurations]
    players = {player.kind: player for setup in setups for player in setup.players}.values()
    own = [game.wording.assumptions(setup) for setup in setups]
    return [
        "The dice are fair.",
        *_of_players(players, game.miscounts),
        *(sentence for sentence in own[0] if all(sentence in other for other in own)),
    ]


def _of_players(players: Collection[Entrant], can_miscount: bool) -> Iterator[str]:
    habits = {"tire": {*map(_tiring, players)}, "fumble": {*map(_fumbling, players)}}
    if can_miscount:
        habits["miscount"] = {_chance(player, player.haste.miscount) for player in players}
    for habit, amounts in habits.items():
        if given := amounts - {""}:
            who = "Where the scenario says so, players" if "" in amounts else "Players"
            extent = given.pop() if len(given) == 1 else "to different degrees"
            yield f"{who} {habit} {extent}. That is an assumption, not a measurement."
    if absent := [f"{habit}s" for habit, amounts in habits.items() if amounts == {""}]:
        yield f"Nobody {listed(absent, 'or')}."
    if any(player.speed_is_drawn for player in players):
        yield "Some speeds are drawn afresh each time that play begins, and hold until it ends."


def _tiring(player: Entrant) -> str:
    longer = _percent(player.tiring)
    return f"so that rolls take {longer} longer for each hour" if player.tiring else ""


def _fumbling(player: Entrant) -> str:
    fumble = player.haste.fumble
    chance = _chance(player, fumble)
    return f"{chance}, and lose {fumble.lasts:g} s each time" if fumble and chance else ""


def _chance(player: Entrant, mishap: Mishap | None) -> str:
    if not mishap or not mishap.chance:
        return ""
    share, comfort = _percent(mishap.chance), player.haste.comfort or 1
    doubled = _percent(mishap.chance_at(2))
    return f"with a chance of {share} a roll at speed {comfort:g} and of {doubled} at twice that"


def _percent(share: float) -> str:
    return f"{100 * share:.4g}%"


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
    """What each named strategy in play does. One that differs between points is left out."""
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
    """What each strategy does that is written out in place and never varied, by its player."""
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

_DOING = {"grab": "grab the dice"}
_STATISTICS = {"mean": "mean", "sd": "spread of the", "low": "shortest", "high": "longest"}
_TIME = re.compile(rf"timing\.(?!ticks)(\w+)(?:\.({'|'.join(_STATISTICS)}))?")
_UNITS: dict[str, PathUnit] = {"s": "seconds", "%": "share"}
# The keys that every game has, as they follow "the" or a player's name.
_NAMES = {
    "players": "number of players",
    "tempo": "tempo of the room",
    "tiring": "hourly tiring",
    "speed.mean": "mean speed",
    "speed.sd": "spread of speeds",
    "haste.comfort": "comfortable speed",
    "haste.fumble.lasts": "time lost to a fumble",
    "haste.fumble.chance": "chance of a fumble",
    "haste.fumble.power": "growth of fumbles with hurry",
    "haste.miscount.chance": "chance of a miscount",
    "haste.miscount.power": "growth of miscounts with hurry",
    **{f"strategy.{key}": f"pace {words}".strip() for key, words in _SITUATIONS.items()},
}
_DESCRIPTIONS = {
    "speed": "At 2, a roll takes half the usual time.",
    "tiring": "How much longer a roll takes for each hour of play.",
    "count": "",
}


def opened(values: Mapping[str, object]) -> dict[str, object]:
    """The same changes, with a path for each rule in place of a whole block of rules."""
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


def path_words(path: str, game: Game | None = None) -> PathWords:
    """Without the game, its own keys go by their spelling."""
    player, key = split_player(path)
    own, steps, name = _games_key(key), key.split("."), _name(key)
    fields = _fields_along(PlayerEntry if player else Conditions, steps)
    if own and game:
        fields = _fields_along(game.options if player else game.rules, steps[1:])
        if len(steps) == 2 and fields and (title := fields[0].title):
            name = title[:1].lower() + title[1:]
    name = (game and game.wording.names.get(own)) or f"the {name}"
    return {
        "name": name.removeprefix("the ") if player else name,
        "player": player,
        "unit": _unit(key, fields),
        "description": _DESCRIPTIONS.get(key, (fields and fields[-1].description) or ""),
        "meanings": {},
    }


def words_for(base: Configuration, variations: Iterable[Variation]) -> dict[str, PathWords]:
    """Words for each path that some variation changes, and for each value played there."""
    game, found = base.game, dict[str, PathWords]()
    values = [opened(variation.values) for variation in variations]
    paths = dict.fromkeys(path for own in values for path in own)
    written = {f"rules.{key}": value for key, value in base.resolved["rules"].items()}
    for path in paths:
        found[path] = path_words(path, game)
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
    if time := _TIME.fullmatch(key):
        doing = _DOING.get(time[1], time[1].replace("_", " "))
        return f"{_STATISTICS.get(time[2], '')} time to {doing}".strip()
    steps = (_games_key(key) or key).replace("_", " ").split(".")
    return _NAMES.get(key) or " ".join(
        str(int(step) + 1) if step.isdecimal() else step for step in steps
    )


def _unit(key: str, fields: Sequence[FieldInfo]) -> PathUnit:
    if _TIME.fullmatch(key):
        return "seconds"
    # A drawn speed borrows the distributions of durations, but not their unit.
    if not fields or key.startswith("speed"):
        return ""
    parts = list(_parts(fields[-1].rebuild_annotation()))
    if get_args(Money)[-1] in parts:
        return "money"
    return next((_UNITS[part.unit] for part in parts if isinstance(part, InUnit)), "")


def _games_key(key: str) -> str:
    """Empty for a key that every game has."""
    top, _, rest = key.partition(".")
    return rest if top in ("rules", "options") else ""


def _meaning(game: Game, path: str, value: object) -> str:
    _, key = split_player(path)
    if isinstance(value, Mapping) and (key == "strategy" or key.rpartition(".")[0] == "strategies"):
        with suppress(ValidationError):
            return describe_strategy(Strategy.model_validate(value))
    meanings = game.wording.values.get(_games_key(key))
    return meanings.get(key_of(value), "") if meanings else ""


def _fields_along(model: object, steps: Sequence[str]) -> list[FieldInfo]:
    """Empty if the steps leave the models."""
    fields = []
    for step in (step for step in steps if not step.isdecimal()):
        known = {
            field.alias or name: field
            for part in _parts(model)
            if isinstance(part, type) and issubclass(part, BaseModel)
            for name, field in part.model_fields.items()
        }
        if step not in known:
            return []
        fields.append(known[step])
        model = known[step].annotation
    return fields


def _parts(annotation: object) -> Iterator[object]:
    yield annotation
    for argument in get_args(annotation):
        yield from _parts(argument)
