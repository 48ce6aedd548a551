"""From a file, a bundled name or a mapping, with overrides, to a checked scenario."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

from dicenight.basics.errors import InputError, Problem, RefusalError
from dicenight.basics.values import LONGEST_NAME, REPLACED_WHOLE, Model, read_none, read_word, shown
from dicenight.games.registry import Plugin, Registry
from dicenight.model.game import Game
from dicenight.scenario.conditions import Conditions
from dicenight.scenario.configuration import option_names, resolve_configuration
from dicenight.scenario.document import (
    Block,
    Checker,
    Items,
    Place,
    placed,
    unknown_key,
    without_references_to_nobody,
)
from dicenight.scenario.inheritance import Layer, Lineage, find_scenario
from dicenight.scenario.metrics import Definitions, name_of, spell_out_metrics, with_digest
from dicenight.scenario.overrides import Override, apply
from dicenight.scenario.questions import Questions
from dicenight.scenario.roster import listed_players
from dicenight.scenario.scenario import Scenario, Source
from dicenight.timing.strategy import NAMED_STRATEGIES
from dicenight.timing.strategy_function import Function, StrategyFunction, recall, remember

log = logging.getLogger("dicenight")

ScenarioLike = str | PathLike[str] | Mapping[str, Any] | Scenario
# Maps each spelling of a job's key to the job's name, and a function that gives its block's model.
JobBlocks = Mapping[str, tuple[str, Callable[[], type[Model] | None]]]

_KEYS = (*Questions.model_fields, *Conditions.model_fields, "extends")
_STRATEGIES = "strategies"


def load_scenario(
    given: ScenarioLike,
    overrides: Sequence[Override],
    plugins: Iterable[Plugin],
    job_blocks: JobBlocks,
) -> Scenario:
    """The blocks of jobs are held to their models here; the jobs themselves check the rest."""
    if isinstance(given, Scenario):
        # One of its functions may have changed since it was loaded.
        strategies = given.base.conditions.strategies.values()
        has_code = given.base.logged or any(isinstance(own, StrategyFunction) for own in strategies)
        return resolve(given.source, overrides, job_blocks, []) if overrides or has_code else given
    problems: list[Problem] = []
    lineage = Lineage(problems)
    if isinstance(given, Mapping):
        name, place = "scenario", Place("scenario", folder=Path())
        layer = lineage.complete(placed(given, place), place)
    else:
        try:
            file = find_scenario(str(given))
        except LookupError as error:
            raise InputError(Problem(str(error), str(given))) from error
        name, place, layer = file.stem, Place(str(file), 1), lineage.read(file)
    registry = Registry(plugins, inherited=lineage.plugins)
    source = Source(name, merged(layer, registry, job_blocks), place, registry)
    return resolve(source, overrides, job_blocks, problems)


def merged(layer: Layer, registry: Registry, job_blocks: JobBlocks) -> Block:
    """The models say which blocks are replaced whole, so the game must be found first."""

    def model_of(key: str) -> type[Model] | None:
        if key in job_blocks:
            return job_blocks[key][1]()
        with suppress(RefusalError):
            game = layer.merged().get("game")
            return registry.find(game).rules if key == "rules" and isinstance(game, str) else None
        return None

    def is_whole(keys: Sequence[str]) -> bool:
        model = model_of(keys[0])
        if len(keys) == 1 and model:
            # A block of free keys, such as the paths of a sweep, has no keys to go by.
            return model.model_config["extra"] == "allow"
        fields = Questions.model_fields if len(keys) == 1 else model.model_fields if model else {}
        return len(keys) <= 2 and keys[-1] in fields and REPLACED_WHOLE in fields[keys[-1]].metadata

    return layer.merged(is_whole)


def resolve(
    source: Source, overrides: Sequence[Override], job_blocks: JobBlocks, problems: list[Problem]
) -> Scenario:
    checker = Checker(source.document, source.place, problems)
    _spell_jobs_one_way(checker, job_blocks)
    _override(checker, [override for override in overrides if override.path == "game"])
    game = _find_game(checker, source.registry)
    written = checker.document.get("players", game.default_players if game else 0)
    place = checker.document.places.get("players", source.place)
    players = listed_players(written, place, problems, option_names(game))
    checker.document = checker.document.with_value("players", players, place)
    respelt = [_with_job_spelt_one_way(override, job_blocks) for override in overrides]
    spell_out_metrics(checker, source.registry)
    _override(checker, respelt, option_names(game))
    spell_out_metrics(checker, source.registry)
    checker.document = without_references_to_nobody(checker.document)
    checker.document = _with_functions_named(checker.document, source.registry, source.place)

    document = checker.document
    blocks = _read_blocks(checker, job_blocks)
    questions = checker.validate(Questions, Questions.own_keys(document))
    if game is None:
        checker.validate(Conditions, Conditions.own_keys(document))
        raise checker.failure()
    own = Definitions((questions and questions.metrics) or {}, source.registry, checker)
    base = resolve_configuration(game, checker, own)
    if base and game.schedule and not blocks and not problems:
        try:
            game.schedule.check_fixed(base.setup)
        except RefusalError as refusal:
            checker.add(refusal)
    if base is None or questions is None or problems:
        raise checker.failure()
    return Scenario(replace(source, document=document), questions, base, blocks)


def _spell_jobs_one_way(checker: Checker, job_blocks: JobBlocks) -> None:
    for key, value, place in checker.document.entries():
        if key in job_blocks and (name := job_blocks[key][0]) != key:
            if name in checker.document:
                checker.refuse([key], f"is another spelling of {name}, which is given too")
            checker.document = checker.document.without(key).with_value(name, value, place)


def _with_job_spelt_one_way(override: Override, job_blocks: JobBlocks) -> Override:
    key, dot, rest = override.path.partition(".")
    return (
        replace(override, path=job_blocks[key][0] + dot + rest) if key in job_blocks else override
    )


def _read_blocks(checker: Checker, job_blocks: JobBlocks) -> dict[str, Model]:
    blocks = {}
    for key, value in checker.document.items():
        model = job_blocks[key][1]() if key in job_blocks else None
        if model:
            if read_none(value) is not None and (block := checker.validate(model, value, [key])):
                blocks[key] = block
        elif key not in _KEYS:
            jobs = dict.fromkeys(name for name, model_of in job_blocks.values() if model_of())
            checker.refuse([key], unknown_key(key, (*jobs, *_KEYS)))
    return blocks


def _find_game(checker: Checker, registry: Registry) -> Game | None:
    name = checker.document.get("game")
    try:
        return registry.find(name) if isinstance(name, str) else None
    except RefusalError as refusal:
        checker.add(refusal)
        return None


def _override(checker: Checker, overrides: Sequence[Override], options: Sequence[str] = ()) -> None:
    for override in overrides:
        try:
            checker.document = _without_rivals(apply(checker.document, override, options), override)
        except InputError as error:
            checker.problems += error.problems


def _without_rivals(document: Block, override: Override) -> Block:
    """A value given by hand is not overruled by the file's precision, or by an axis."""
    if override.path == "replications":
        return document.without("precision")
    sweep = document.get("sweep")
    if isinstance(sweep, Block) and override.path in sweep:
        pinned = placed([override.value], override.place)
        sweep = sweep.with_value(override.path, pinned, override.place)
        return document.with_value("sweep", sweep, document.places["sweep"])
    return document


def rules_of(names: Any, place: Place, scenario: Scenario) -> Block:
    """The rules of the scenarios that a variant `extends`. They replace this scenario's whole."""
    problems: list[Problem] = []
    layer = Lineage(problems).complete(
        Block([("extends", "" if names is None else names, place)]), place
    )
    document, game = merged(layer, scenario.source.registry, {}), scenario.base.game.name
    rules = document.get("rules", Block())
    if read_word(document.get("game", game)) != read_word(game):
        cause = f"{shown(names)} is a scenario of {shown(document['game'])}, not of {game}"
        problems.append(place.problem(cause, "extends"))
    elif not isinstance(rules, Block):
        problems.append(document.places["rules"].problem("expected a block of keys", "rules"))
    if problems:
        raise InputError(*problems)
    if left_out := [key for key in scenario.source.document.get("rules", ()) if key not in rules]:
        cause = f"a variant with the rules of {shown(names)} goes without the scenario's own"
        log.warning("%s", place.problem(f"{cause}: {', '.join(left_out)}", "extends"))
    return Block(rules.entries())


# Python functions as strategies: each gets a name under `strategies`, so all is plain data.


def _with_functions_named(document: Block, registry: Registry, place: Place) -> Block:
    written = document.get(_STRATEGIES, Block())
    if not isinstance(written, Block):
        return document
    namer = _StrategyNamer(written, registry)
    named = namer.within(document.without(_STRATEGIES, "metrics"), place)
    if namer.strategies:
        place = document.places.get(_STRATEGIES, place)
        named = named.with_value(_STRATEGIES, namer.strategies, place)
    return Block([*document.entries(), *named.entries()])


class _StrategyNamer:
    def __init__(self, written: Block, registry: Registry) -> None:
        self.strategies, self._registry = written, registry
        self._names: dict[int, str] = {}
        for name, value, place in written.entries():
            if callable(value):
                self._define(name, value, place)
            elif isinstance(value, Block) and "function" in value:
                self._refresh(name, value, place)

    def within(self, value: Any, place: Place) -> Any:
        """`value`, with names in place of functions."""
        if isinstance(value, Block):
            self._offer_all_if_unknown(value.get("strategy"), place)
            return Block((key, self.within(part, at), at) for key, part, at in value.entries())
        if isinstance(value, Items):
            return Items((self.within(part, at), at) for part, at in value.entries())
        if callable(value):
            if id(value) not in self._names:
                self._define(next(filter(self._is_unused, _names_for(value))), value, place)
            return self._names[id(value)]
        function = self._registry.strategies.get(value) if isinstance(value, str) else None
        if function and self._is_free(value):
            self._define(read_word(value), function, place)
        return value

    def _offer_all_if_unknown(self, name: object, place: Place) -> None:
        """So that the refusal of a misspelt name can suggest one of the plug-ins'."""
        if isinstance(name, str) and self._is_unused(name):
            for known in self._registry.strategies.names():
                self.within(known, place)

    def _is_free(self, name: str) -> bool:
        return read_word(name) not in {*NAMED_STRATEGIES, *map(read_word, self.strategies)}

    def _is_unused(self, name: str) -> bool:
        return self._is_free(name) and not self._registry.strategies.get(name)

    def _define(self, name: str, function: Function, place: Place) -> None:
        entry = placed({"function": name, "digest": remember(function)}, place)
        self.strategies = self.strategies.with_value(name, entry, place)
        self._names[id(function)] = name

    def _refresh(self, name: str, entry: Block, place: Place) -> None:
        """Brings the digest of an entry that was stored or loaded before up to date."""
        digest = entry.get("digest")
        if function := self._registry.strategies.get(str(entry["function"])) or recall(digest):
            entry = with_digest(entry, function, "strategy", place)
        else:
            entry = entry.with_value("digest", digest or "unknown", place)
        self.strategies = self.strategies.with_value(name, entry, place)


def _names_for(function: Any) -> Iterator[str]:
    own = name_of(function)[: LONGEST_NAME // 2]
    name = read_word(own) if own.isidentifier() else "function"
    yield name
    yield from (f"{name}_{number}" for number in count(2))
